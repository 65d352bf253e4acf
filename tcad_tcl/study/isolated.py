"""Time and peak memory of a call, in a process of its own."""

import threading
import time
from collections.abc import Callable
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor


def time_and_memory(function: Callable[[], Any]) -> dict[str, float]:
    """Wall seconds, and this process's resident memory at the start and at its peak, in MB."""
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(0.02):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        function()
        seconds = time.perf_counter() - start
        sizes.append(process.memory_info().rss)
    finally:
        finished.set()
        watcher.join()
    return {"seconds": seconds, "start_mb": sizes[0] / 1e6, "peak_mb": max(sizes) / 1e6}


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1) as executor:
        return executor.submit(function, *arguments).result()
