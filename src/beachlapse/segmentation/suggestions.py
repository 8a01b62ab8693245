"""Choosing frames to label: typical of what the model doubts, and unlike each other."""

from collections.abc import Sequence

import cv2
import numpy as np
import pandas as pd

from beachlapse.frames.triage import KEPT
from beachlapse.segmentation.codes import class_numbers, is_uncertain

_MOST_COMPARED = 1500


def shortlist(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """About `count` usable frames that span each camera's light, weather and dates, without any network."""
    usable = table[table.status.isin(KEPT)]
    if usable.empty:  # Frames without a date, or outside the hours, still teach.
        usable = table[table.quality.isin(KEPT) & ~table.status.isin(("duplicate", "excluded"))]
    chosen: list[int] = []
    for _, frames in usable.groupby("camera", sort=False):
        frames = frames.iloc[:: len(frames) // _MOST_COMPARED + 1]
        hour = (frames.local - frames.day).dt.total_seconds()
        traits = np.column_stack([frames.brightness, frames.contrast, hour, np.arange(len(frames))])
        share = max(count // usable.camera.nunique(), 4)
        chosen += list(
            frames.index[
                cover(_similarity([np.nan_to_num(t)[:, None] for t in traits.T]), np.ones(len(frames)), share)
            ]
        )
    return table.loc[chosen]


def describe(rgb: np.ndarray, codes: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray, float]:
    """A frame's colours, its predicted classes, and the share of it that is in doubt."""
    colours = cv2.resize(rgb, (8, 6), interpolation=cv2.INTER_AREA).ravel().astype(float)
    sample = codes[::4, ::4]
    shares = np.bincount(class_numbers(sample).ravel(), minlength=n_classes + 1) / sample.size
    return colours, np.sqrt(shares), float(is_uncertain(sample).mean())


def choose(
    described: Sequence[tuple[np.ndarray, np.ndarray, float]], cameras: Sequence[str], count: int
) -> list[int]:
    """Places in `described`. The first `len(cameras)` are candidates, and the rest are labelled already."""
    colours, shares, doubt = (np.array(values) for values in zip(*described, strict=True))
    n, names = len(cameras), np.array(cameras)
    similarity = _similarity([colours, shares])
    # A label helps its own camera most; and each camera counts alike, however many frames it has.
    same_camera = names[:, None] == names
    need = (doubt[:n] + 0.02) / same_camera.sum(axis=1)
    covered = similarity[n:, :n].max(axis=0, initial=0)
    return cover(similarity[:n, :n] * np.where(same_camera, 1, 0.3), need, count, covered)


def cover(similarity: np.ndarray, need: np.ndarray, count: int, covered: np.ndarray | float = 0) -> list[int]:
    """Greedily pick the rows that leave the least `need` without a similar pick."""
    chosen: list[int] = []
    for _ in range(min(count, len(need))):
        gains = np.maximum(similarity - covered, 0) @ need
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, similarity[chosen[-1]])
    return chosen


def _similarity(traits: Sequence[np.ndarray]) -> np.ndarray:
    """From 0 to 1, (frame, frame). Each trait is (frame, value) and has an equal say."""
    squared = [((trait[:, None] - trait) ** 2).sum(axis=2) for trait in traits]
    return np.exp(-np.mean([distance / (distance.mean() + 1e-12) for distance in squared], axis=0))
