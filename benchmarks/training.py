"""The neural estimators against the machine's arithmetic and against plain transcriptions."""

import time
from collections.abc import Callable, Iterator

import torch
from torch.nn.functional import cross_entropy, mse_loss
from torch.utils.data import DataLoader, TensorDataset

from tcad_tcl import MCM, TCAD, TCL
from tcad_tcl.core.table import TableEncoder
from tcad_tcl.study import data
from tcad_tcl.study.cells import Row
from tcad_tcl.study.isolated import time_and_memory
from tcad_tcl.study.jobs import controlled
from tcad_tcl.study.metrics import detection_metrics
from tcad_tcl.study.splits import split
from tests import transcriptions

PLAIN_EPOCHS = 3


def best_of(n: int, function: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return min(once() for _ in range(n))


def mcm() -> Iterator[Row]:
    """Training's useful arithmetic a second, beside that of one large float32 product."""
    square = torch.randn(2048, 2048)
    for name, epochs in [("wbc", 40), ("cardio", 12), ("mammography", 3), ("optdigits", 3)]:
        rows = split(data.load(name), 0).train
        model = MCM(epochs=0, calibration_share=0.0, random_state=0)
        with controlled(0):
            product_rate = 2 * len(square) ** 3 / best_of(4, lambda: square @ square)
            fixed = best_of(2, lambda: model.fit(rows))  # noqa: B023
            seconds = best_of(2, lambda: model.set_params(epochs=epochs).fit(rows)) - fixed  # noqa: B023
            peak = time_and_memory(lambda: model.set_params(epochs=1).fit(rows))["peak_mb"]  # noqa: B023
        d = rows.shape[1]
        weights = 3 * d * d + 2 * (d * 256 + 256 * 256 + 256 * 128)
        rate = 6 * weights * 15 * len(rows) * epochs / seconds  # 2 forward, 4 back, for 15 masks
        rates = {"gflops": rate / 1e9, "product_gflops": product_rate / 1e9}
        yield {"dataset": name, "n_rows": len(rows), **rates, "peak_mb": peak}


def _plain_mcm_epoch(rows: object) -> float:
    model = MCM(epochs=0).fit(rows)
    network, x = model.network_, torch.from_numpy(model.encoder_.transform(rows))
    generators = [
        [weight.detach().clone().requires_grad_() for weight in mask]
        for mask in transcriptions.mask_networks(network)
    ]
    weights = [*sum(generators, []), *network.encoder.parameters(), *network.decoder.parameters()]
    optimizer = torch.optim.Adam(weights, lr=0.005, weight_decay=1e-5)

    def epoch() -> None:
        for (batch,) in DataLoader(TensorDataset(x), batch_size=512, shuffle=True):
            optimizer.zero_grad()
            transcriptions.mcm_loss(network, batch, 5.0, generators).backward()
            optimizer.step()

    return best_of(PLAIN_EPOCHS, epoch)


def _tcad_on(name: str) -> Row:
    parts, row = split(data.load(name), 0), {"dataset": name}

    def run() -> None:
        detector = TCAD(random_state=0).fit(parts.train).adapt(parts.test)
        row.update(detection_metrics(parts.y, detector.decision_function(parts.test)))

    with controlled(0):
        plain_seconds = 200 * _plain_mcm_epoch(parts.train)
        cost = time_and_memory(run)
    return row | cost | {"peer_seconds": plain_seconds}


def tcad() -> Iterator[Row]:
    """Fit, adapt and score, beside 200 times the plain MCM's fastest training epoch."""
    return map(_tcad_on, data.ANOMALY)


def _plain_tcl(table: object, epochs: int) -> None:
    x = torch.from_numpy(TableEncoder().fit(table).transform(table))
    encoder = torch.nn.Sequential(
        torch.nn.Linear(x.shape[1], 64),
        torch.nn.BatchNorm1d(64),
        torch.nn.LeakyReLU(),
        torch.nn.Dropout(0.1),
    )
    decoder, projector = torch.nn.Linear(64, x.shape[1]), torch.nn.Linear(64, 16)
    weights = torch.nn.ModuleList([encoder, decoder, projector]).parameters()
    optimizer = torch.optim.AdamW(weights, lr=0.01)
    for _ in range(epochs):
        for (batch,) in DataLoader(TensorDataset(x), 256, shuffle=True, drop_last=True):
            e1, e2 = (
                encoder(batch + 0.1 * torch.randn_like(batch) * (torch.rand_like(batch) < 0.3))
                for _ in range(2)
            )
            z1, z2 = projector(e1), projector(e2)
            loss = (mse_loss(decoder(e1), batch) + mse_loss(decoder(e2), batch)) / 2
            loss += cross_entropy(z1 @ z2.T / 0.1, torch.arange(len(batch))) + mse_loss(z1, z2)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()


def _tcl_on(name: str) -> Row:
    table, model = data.load(name).X, TCL(random_state=0)
    with controlled(0):
        TCL(epochs=1).fit(table[:300])  # torch's one-off set-up
        cost = time_and_memory(lambda: model.fit(table))
        runs = [lambda: model.fit(table), lambda: _plain_tcl(table, model.epochs)]
        turns = [[best_of(1, run) for run in runs] for _ in range(2)]
        cost["seconds"], peer_seconds = map(min, zip(*turns, strict=True))
    return {"dataset": name, "n_rows": len(table), **cost, "peer_seconds": peer_seconds}


def tcl() -> Iterator[Row]:
    """Training, beside a DataLoader transcription of the same network."""
    return map(_tcl_on, ["year_sample", "california_housing", "microsoft_sample", "higgs_sample"])
