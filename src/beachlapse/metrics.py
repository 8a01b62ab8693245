"""Scores from a confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, (true class, predicted class), from class numbers that start at 1. A truth of 0 is skipped."""
    side = n_classes + 1
    counts = np.bincount((truth.astype(np.int32) * side + predicted).ravel(), minlength=side * side)
    return counts.reshape(side, side)[1:, 1:]


def scores(confusion: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    """The segmentation paper's tables 1 to 3 as fractions of 1, with None where a score is undefined.

    What the paper calls precision is `recall` here, and its global precision is `pixel_accuracy`.
    Means are over the classes that occur in the truth.
    """
    hits, true, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    occurs = true > 0
    with np.errstate(invalid="ignore"):
        recall, precision = hits / true, hits / predicted
        iou = np.where(occurs, hits / (true + predicted - hits), np.nan)
        normalised = confusion / true[:, None]
    return {
        "classes": list(classes),
        "pixel_accuracy": float(hits.sum() / true.sum()),
        "mean_recall": float(recall[occurs].mean()),
        "mean_precision": float(np.nan_to_num(precision[occurs]).mean()),
        "mean_iou": float(iou[occurs].mean()),
        "weighted_iou": float(np.average(iou[occurs], weights=true[occurs])),
        "per_class": {
            name: dict(zip(("recall", "precision", "iou"), _defined(row), strict=True))
            for name, row in zip(classes, np.stack([recall, precision, iou], axis=1), strict=True)
        },
        "confusion_matrix": confusion.tolist(),
        "normalised_confusion_matrix": [_defined(row) for row in normalised],
    }


def _defined(values: np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else float(value) for value in values]
