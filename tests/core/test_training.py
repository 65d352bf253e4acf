import copy

import pytest
import torch

from tcad_tcl.core.runtime import seeded
from tcad_tcl.core.training import Network, train


class Mean(Network):
    def __init__(self):
        super().__init__()
        self.value, self.batches = torch.nn.Parameter(torch.zeros(())), []

    def loss(self, x):
        self.batches.append(x.tolist())
        return (x - self.value).square().mean()


def test_an_epoch_shows_every_row_once_in_near_equal_batches():
    network = Mean()
    train(network, torch.arange(513.0), steps=2, batch_size=512, learning_rate=0.1)
    assert [len(batch) for batch in network.batches] == [257, 256]
    assert sorted(sum(network.batches, [])) == list(range(513))


@pytest.mark.parametrize("chunk_size", [None, 7])
def test_the_loop_is_adam_with_exponential_decay(chunk_size):
    x, network = torch.linspace(1, 3, 50), Mean()
    plain = copy.deepcopy(network)
    optimizer = torch.optim.Adam(plain.parameters(), lr=0.3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9)
    for _ in range(20):
        optimizer.zero_grad()
        plain.loss(x).backward()
        optimizer.step()
        schedule.step()
    settings = {"learning_rate": 0.3, "weight_decay": 0.1, "decay_per_epoch": 0.9}
    train(network, x, steps=20, batch_size=50, chunk_size=chunk_size, **settings)
    torch.testing.assert_close(network.value, plain.value)


def test_early_stopping_keeps_the_best_weights():
    network = Mean()
    stopping = {"validate": lambda: abs(network.value.item() - 1), "validate_every": 1}
    with seeded(0):
        assert train(
            network, torch.full([4], 9.0), steps=99, batch_size=4, learning_rate=0.1, **stopping
        )
    assert network.value.item() == pytest.approx(1, abs=0.05)
