"""The papers' measures."""

import numpy as np
from sklearn import metrics

# From a tenth to tenfold, smallest change first, so that a tie changes nothing.
FACTORS = 10 ** (np.array(sorted(range(-10, 11), key=abs)) / 10)
N_SWEEPS = 2  # over the classes, since one's best weight depends on the others'


def f1_at_true_count(y: np.ndarray, scores: np.ndarray) -> float:
    """F1 when as many rows are flagged as there are anomalies.

    Rows tied at the cut share the places left, which gives the mean over every way to order them.
    """
    count = int(y.sum())
    cut = np.sort(scores)[-count]
    above, tied = scores > cut, scores == cut
    return float((y[above].sum() + y[tied].mean() * (count - above.sum())) / count)


def detection_metrics(y: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    return {
        "auc_roc": float(metrics.roc_auc_score(y, scores)),
        "auc_pr": float(metrics.average_precision_score(y, scores)),
        "f1": f1_at_true_count(y, scores),
    }


def label_metrics(y: np.ndarray, flags: np.ndarray) -> dict[str, float]:
    """The same three from 0/1 predictions, with a trapezoid PR area. Only for the scoring audit."""
    precision, recall, _ = metrics.precision_recall_curve(y, flags)
    return {
        "auc_roc": float(metrics.roc_auc_score(y, flags)),
        "auc_pr": float(metrics.auc(recall, precision)),
        "f1": float(metrics.f1_score(y, flags)),
    }


def macro_f1(y: np.ndarray, predicted: np.ndarray) -> float:
    """The mean F1 of the classes present in `y`, which are numbered from 0."""
    n_true = np.bincount(y)
    n_predicted = np.bincount(predicted, minlength=len(n_true))[: len(n_true)]
    n_right = np.bincount(y, weights=y == predicted)
    is_present = n_true > 0
    return float(np.mean(2 * n_right[is_present] / (n_true + n_predicted)[is_present]))


def class_weights(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """A factor on each class's probability, tuned for macro F1. For two, that is a threshold."""
    weights = np.ones(probabilities.shape[1])
    for label in np.tile(np.unique(y), N_SWEEPS):
        trials = np.tile(weights, (len(FACTORS), 1))
        trials[:, label] *= FACTORS
        weights = max(trials, key=lambda w: macro_f1(y, (w * probabilities).argmax(axis=1)))
    return weights


def classification_metrics(y: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Macro F1 of the likeliest class, and log-loss."""
    chance_of_truth = np.maximum(probabilities[np.arange(len(y)), y], 1e-7)
    log_loss = float(-np.log(chance_of_truth).mean())
    return {"macro_f1": macro_f1(y, probabilities.argmax(axis=1)), "log_loss": log_loss}


def regression_metrics(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    return {"rmse": float(metrics.root_mean_squared_error(y, predicted))}


def interval_metrics(y: np.ndarray, bounds: np.ndarray, level: float) -> dict[str, float]:
    """The share covered, and the interval score: the width, plus a charge for each miss."""
    low, high = bounds.T
    misses = np.maximum(low - y, y - high).clip(0)
    score = high - low + 2 / (1 - level) * misses
    return {"coverage": float(np.mean(misses == 0)), "interval_score": float(score.mean())}
