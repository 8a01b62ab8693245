"""90% intervals of area fractions, by conformal prediction on held-out folds of the training labels.

An interval is A ± scale × spread. The spread is a frame's own measure of doubt, and each class's scale is
how many spreads the held-out frames were really off by.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

LEVEL = 0.9
MIN_FRAMES = 9  # With n frames, the largest error is exceeded with a chance of 1 / (n + 1).


class Calibration(BaseModel):
    """What calibration.json holds."""

    format_version: int = 1
    level: float = LEVEL
    frames: int
    labelled_share: float | None = None
    scale: list[float | None] = []  # For each class; empty with too few frames.
    note: str

    @classmethod
    def read(cls, path: Path) -> "Calibration":
        return cls.model_validate_json(path.read_bytes())


class HeldOut(NamedTuple):
    """One labelled frame, segmented by a model that was not trained on it."""

    counts: np.ndarray  # (first, second), of labelled pixels.
    truth: np.ndarray  # (class,), of labelled pixels.
    whole: np.ndarray  # (first, second), of all pixels.


def calibrate(frames: list[HeldOut]) -> Calibration:
    """From MIN_FRAMES or more.

    The error is known on labelled pixels only, so it is measured against the spread there. A whole frame's
    spread also counts the doubt on what labels skip, mostly edges. No label vouches for that part, so the
    scale is never below its share of the class's doubt.
    """
    counts, truth, whole = (np.array(values) for values in zip(*frames, strict=True))
    errors = np.abs(counts.sum(axis=-1) - truth) / truth.sum(axis=-1, keepdims=True)
    rank = math.ceil(round((len(frames) + 1) * LEVEL, 9))
    scale = np.sort(errors / spread(counts), axis=0)[rank - 1]
    shares = counts.sum(axis=(1, 2)) / whole.sum(axis=(1, 2))
    scale = np.maximum(scale, 1 - shares @ spread(counts) / spread(whole).sum(axis=0))
    return Calibration(
        frames=len(frames),
        labelled_share=shares.mean(),
        scale=[value if drawn else None for value, drawn in zip(scale, truth.sum(axis=0), strict=True)],
        note=f"90%, calibrated on {len(frames)} frames",
    )


def spread(counts: np.ndarray) -> np.ndarray:
    """(..., class): half the share of pixels in doubt for or against a class, plus a small floor."""
    shares = counts / counts.sum(axis=(-2, -1), keepdims=True)
    first, second = shares.sum(axis=-1), shares.sum(axis=-2)
    return (first + second) / 2 - np.diagonal(shares, axis1=-2, axis2=-1) + 0.002 * first + 0.0002


def interval(
    counts: np.ndarray, area_fraction: np.ndarray, calibration: Calibration
) -> tuple[np.ndarray, ...]:
    """The lower and upper ends, (..., class); NaN without a calibration."""
    half = np.array(calibration.scale or np.nan, float) * spread(counts)
    return (area_fraction - half).clip(0, 1), (area_fraction + half).clip(0, 1)
