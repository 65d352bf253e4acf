"""The loop that trains every neural method, and the one that applies it."""

import copy
import math
from collections.abc import Callable, Iterator
from itertools import count, islice

import numpy as np
import torch
from torch import Tensor, nn

from .progress import track

MAX_ROWS_PER_EPOCH = 100_000


class Network(nn.Module):
    """A neural method: something with a loss to minimise on a batch."""

    def loss(self, *batch: Tensor) -> Tensor:
        raise NotImplementedError


def steps_per_epoch(n_rows: int, batch_size: int) -> int:
    return math.ceil(min(n_rows, MAX_ROWS_PER_EPOCH) / batch_size)


def _batches(n_rows: int, batch_size: int) -> Iterator[Tensor]:
    # Near-equal batches: 513 rows make 257 and 256, never 512 and 1.
    for _ in count():
        order = torch.randperm(n_rows)[:MAX_ROWS_PER_EPOCH]
        yield from order.tensor_split(steps_per_epoch(n_rows, batch_size))


def train(
    network: Network,
    *data: Tensor,
    steps: int,
    batch_size: int,
    learning_rate: float,
    weight_decay: float = 0.0,
    decoupled: bool = False,
    decay_per_epoch: float = 1.0,
    chunk_size: int | None = None,
    validate: Callable[[], float] | None = None,
    validate_every: int = 100,
    patience: int = 3,
) -> bool:
    """Minimise `network.loss` with Adam (AdamW if `decoupled`); return whether it stopped early.

    `chunk_size` gathers a batch's gradient in pieces that fit the processor's cache, which is
    exact for a loss that is a mean over rows. With `validate`, training stops after `patience`
    checks without a lower value and the best weights are kept.
    """
    # Freeing one large block makes glibc keep freed memory instead of faulting it in every step.
    np.empty(31 * 2**20, dtype=np.uint8)
    optimizer = (torch.optim.AdamW if decoupled else torch.optim.Adam)(
        network.parameters(), lr=learning_rate, weight_decay=weight_decay, fused=True
    )
    epoch_length = steps_per_epoch(len(data[0]), batch_size)
    best, best_state, waited = math.inf, None, 0
    network.train()
    batches = islice(_batches(len(data[0]), batch_size), steps)
    for step, rows in enumerate(track(batches, "Training", steps)):
        rows = rows.to(data[0].device)
        optimizer.param_groups[0]["lr"] = learning_rate * decay_per_epoch ** (step // epoch_length)
        optimizer.zero_grad()
        for chunk in rows.tensor_split(math.ceil(len(rows) / (chunk_size or len(rows)))):
            loss = network.loss(*(column.index_select(0, chunk) for column in data))
            loss.backward(torch.full_like(loss, len(chunk) / len(rows)))
        optimizer.step()
        if validate and ((step + 1) % validate_every == 0 or step + 1 == steps):
            network.eval()
            value, waited = validate(), waited + 1
            network.train()
            if value < best:
                best, best_state, waited = value, copy.deepcopy(network.state_dict()), 0
            if waited >= patience:
                break
    if best_state is not None:
        network.load_state_dict(best_state)
    network.zero_grad()
    network.eval()
    return waited >= patience


@torch.no_grad()
def in_chunks(function: Callable[[Tensor], Tensor], rows: Tensor, size: int = 512) -> Tensor:
    """Fills one tensor: small results kept between large temporaries would fragment the heap."""
    first = function(rows[:size])
    results = first.new_empty(len(rows), *first.shape[1:])
    results[:size] = first
    for start in range(size, len(rows), size):
        results[start : start + size] = function(rows[start : start + size])
    return results


def apply(network: nn.Module, method: str, matrix: np.ndarray, device: str) -> np.ndarray:
    """Run a method on a float64 copy, so that rounding does not tie a row to its batch."""
    function = getattr(copy.deepcopy(network).to(device, torch.float64).eval(), method)
    rows = torch.from_numpy(matrix)
    return in_chunks(lambda x: function(x.to(device, torch.float64)).cpu(), rows).numpy()
