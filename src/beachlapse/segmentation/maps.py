"""What is kept of each frame's mask, so that regions, transects and the report need no network."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beachlapse.files.tables import write_arrays

SHAPE = (240, 320)  # Whatever the frame's proportions.


class Measured(NamedTuple):
    counts: np.ndarray  # Of the codes, (first, second).
    small: np.ndarray  # The codes at the centres of SHAPE cells.
    lines: np.ndarray  # See `lines.trace_lines`.


def sampled(length: int, axis: int) -> np.ndarray:
    """The rows (axis 0) or columns of a frame that are at the centres of the map's."""
    return (2 * np.arange(SHAPE[axis]) + 1) * length // (2 * SHAPE[axis])


def write_batch(frames: Sequence[Measured], device: str, target: Path) -> None:
    """Each frame has arrays of its own, so that one can be read without the others."""
    arrays = {"counts": np.array([frame.counts for frame in frames]), "device": np.array([device])}
    for place, frame in enumerate(frames):
        arrays |= {f"map{place}": frame.small, f"lines{place}": frame.lines}
    write_arrays(arrays, target)


class Maps:
    """The maps and lines of a study's batches, by a frame's `record` in the table of frames."""

    def __init__(self, batches: Sequence[Path]) -> None:
        self._lock = threading.Lock()  # Threads share the open files.
        self._open = lru_cache(4)(lambda batch: np.load(batches[batch], allow_pickle=False))
        sizes = [sum(name.startswith("map") for name in self._open(batch)) for batch in range(len(batches))]
        self._ends = np.cumsum([0, *sizes])

    def __len__(self) -> int:
        return int(self._ends[-1])

    def __getitem__(self, record: int) -> np.ndarray:
        return self._read("map", record)

    def lines(self, record: int) -> np.ndarray:
        return self._read("lines", record)

    def _read(self, name: str, record: int) -> np.ndarray:
        batch = int(np.searchsorted(self._ends, record, "right")) - 1
        with self._lock:
            return self._open(batch)[f"{name}{record - self._ends[batch]}"]
