"""Large tables. Each cell runs in its own process, on every core."""

from collections.abc import Iterator

import numpy as np
from pyod.models.knn import KNN
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

import tcad_tcl
from tcad_tcl.study import data
from tcad_tcl.study.cells import Row
from tcad_tcl.study.isolated import in_own_process, time_and_memory

# Fewer epochs than the default keep the run short, and make the part that grows a larger share.
ESTIMATORS = {
    "AdaptiveDetector": {},
    "TCAD": {"epochs": 5},
    "MCM": {"epochs": 1, "n_masks": 3},
    "TCL": {},
    "TCLClassifier": {},
    "TCLRegressor": {},
}


def enlarged(
    X: np.ndarray, y: np.ndarray, n_rows: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Real rows drawn with replacement and jittered, since no table here has this many."""
    rng = np.random.default_rng(seed)
    chosen = rng.integers(len(X), size=n_rows)
    is_indicator = np.isin(X, (0, 1)).all(axis=0)  # a real one is never blurred
    jitter = np.where(is_indicator, 0, 0.05 * X.std(axis=0))
    return X[chosen] + jitter * rng.normal(size=(n_rows, X.shape[1])), y[chosen]


def _detect(name: str, n_rows: int, ours: bool) -> Row:
    dataset = data.load(name)
    X, y = dataset.X.to_numpy(dtype=float), dataset.y
    if name == "covtype_sample":  # its rarest class is the anomaly
        y = (y == np.bincount(y).argmin()).astype(int)
    half = np.random.default_rng(0).random(len(y)) < 0.5
    train, _ = enlarged(X[half & (y == 0)], y, n_rows)
    batch, truth = enlarged(X[~half], y[~half], n_rows, seed=1)
    detector, scores = tcad_tcl.AdaptiveDetector(random_state=0), []

    def run() -> None:
        if ours:
            scores.append(detector.fit(train).adapt(batch).decision_function(batch))
        else:
            scaler = StandardScaler().fit(train)
            knn = KNN(n_jobs=-1).fit(scaler.transform(train))
            scores.append(knn.decision_function(scaler.transform(batch)))

    return time_and_memory(run) | {"auc_roc": roc_auc_score(truth, scores[0])}


def adaptive() -> Iterator[Row]:
    """Fit, adapt and score, beside PyOD's KNN, whose time on a narrow table varies twofold."""
    for name, n_rows, n_runs in [
        ("magic.gamma", 2_000, 3),
        ("wilt", 100_000, 3),
        ("magic.gamma", 100_000, 3),
        ("waveform", 100_000, 1),
        ("covtype_sample", 100_000, 1),
    ]:
        row = {"dataset": name, "n_rows": n_rows}
        for prefix, is_ours in {"": True, "peer_": False}.items():
            runs = [in_own_process(_detect, name, n_rows, is_ours) for _ in range(n_runs)]
            fastest = min(runs, key=lambda run: run["seconds"])
            row |= {prefix + measure: value for measure, value in fastest.items()}
        yield row


def _fit_and_apply(name: str, n_rows: int) -> Row:
    dataset = data.load("jannis_sample")
    X, y = enlarged(dataset.X.to_numpy()[:, :32], (dataset.y == 3).astype(int), n_rows)
    model = getattr(tcad_tcl, name)(random_state=0, **ESTIMATORS[name])

    def run() -> None:
        model.fit(X, y if is_classifier(model) or is_regressor(model) else None)
        if hasattr(model, "adapt"):
            model.adapt(X)
        (model.transform if name == "TCL" else model.predict)(X)

    return time_and_memory(run)


def tenfold() -> Iterator[Row]:
    for name in ESTIMATORS:
        for n_rows in (10_000, 100_000, 1_000_000):
            yield {"method": name, "n_rows": n_rows} | in_own_process(_fit_and_apply, name, n_rows)
