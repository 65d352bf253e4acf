"""The papers' measures."""

import numpy as np
from sklearn import metrics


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


def classification_metrics(y: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Macro F1 of the likeliest class, over the classes present in `y`, and log-loss."""
    predicted = probabilities.argmax(axis=1)
    macro_f1 = metrics.f1_score(y, predicted, labels=np.unique(y), average="macro")
    chance_of_truth = np.maximum(probabilities[np.arange(len(y)), y], 1e-7)
    return {"macro_f1": float(macro_f1), "log_loss": float(-np.log(chance_of_truth).mean())}


def regression_metrics(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    return {"rmse": float(metrics.root_mean_squared_error(y, predicted))}
