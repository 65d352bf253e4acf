import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tcad_tcl import AdaptiveDetector, TCLRegressor
from tcad_tcl.core.threads import allowed_threads, by_chunks, on_one_thread, side_by_side


@pytest.mark.parametrize("n_rows", [1, 8_192, 8_193, 30_001])
def test_chunks_come_back_whole_and_in_order(n_rows):
    matrix = np.arange(2 * n_rows).reshape(-1, 2)
    rows, sums = by_chunks(lambda chunk: (matrix[chunk], matrix[chunk].sum(1)), matrix, "")
    np.testing.assert_array_equal(rows, matrix)
    np.testing.assert_array_equal(sums, matrix.sum(1))


def test_jobs_share_the_allowed_threads_and_start_none_of_their_own():
    all_three = threading.Barrier(3, timeout=30)

    def job():
        all_three.wait()
        return threading.get_ident(), allowed_threads()

    with threadpool_limits(3):
        threads, inside = zip(*side_by_side([job] * 6, ""), strict=True)
    assert len(set(threads)) == 3 and set(inside) == {1}


def test_brief_work_limits_its_own_thread_and_no_other():
    with threadpool_limits(3), ThreadPoolExecutor(1) as other:
        before = other.submit(allowed_threads).result()
        with on_one_thread():
            assert (allowed_threads(), other.submit(allowed_threads).result()) == (1, before)
        assert allowed_threads() == 3


def test_an_error_comes_through_and_leaves_the_limits_as_they_were():
    with threadpool_limits(2):
        before = threadpool_info()
        with pytest.raises(ZeroDivisionError):
            side_by_side([lambda: 1, lambda: 1 / 0], "")
        assert threadpool_info() == before


@pytest.mark.parametrize("width", [4, 20])
def test_a_large_batch_gets_the_same_report_on_any_number_of_threads(width):
    rng = np.random.default_rng(0)
    train, batch = rng.normal(size=(5_000, width)), rng.normal(size=(9_000, width))
    batch[:3, 0] = 30
    with threadpool_limits(1):
        alone = AdaptiveDetector(random_state=0).fit(train).adapt(batch).report(batch)
    with threadpool_limits(3):
        stored = pickle.dumps(AdaptiveDetector(random_state=0).fit(train))
        shared = pickle.loads(stored).adapt(batch).report(batch)
    pd.testing.assert_frame_equal(alone, shared, atol=1e-5)
    assert set(shared["score"].nlargest(3).index) == {0, 1, 2}
    assert 0.03 < shared["flag"].mean() < 0.07


def test_a_large_batch_gets_the_predictions_that_its_parts_get():
    rng = np.random.default_rng(0)
    train, new = rng.normal(size=(200, 3)), rng.normal(size=(9_000, 3))
    model = TCLRegressor(random_state=0).fit(train, train[:, 0] ** 2)
    in_parts = np.concatenate([model.predict(part) for part in np.split(new, 3)])
    with threadpool_limits(3):
        np.testing.assert_allclose(model.predict(new), in_parts, atol=1e-6)
