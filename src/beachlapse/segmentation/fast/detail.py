"""A small network that looks at each cell alone, and finds what is too small for a token, such as debris."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import cv2
import numpy as np

from beachlapse.segmentation.fast.planes import blurred, resized

LOOKS = 9
LOCAL_LOOKS = 6  # The first ones, which depend only on what is near.
FLOOR = 0.002  # No class starts below this probability, so that a cell's own look can still win.
_SURROUNDINGS = 8  # Cells.
_CHUNK = 4096  # Cells at once, which then stay in the processor's cache.
_STRONGEST = 20  # Of a correction, in logits.


class Detail(NamedTuple):
    """One hidden layer, from a cell's looks and probabilities to a correction of its logits."""

    of_looks: np.ndarray  # (hidden, LOOKS).
    of_beliefs: np.ndarray  # (hidden, class).
    bias: np.ndarray  # (hidden, 1).
    correction: np.ndarray  # (class, hidden).

    @classmethod
    def among(cls, tensors: Mapping[str, np.ndarray]) -> Self:
        return cls(*(tensors[f"detail.{name}"] for name in cls._fields))

    def tensors(self) -> dict[str, np.ndarray]:
        return {f"detail.{name}": tensor for name, tensor in self._asdict().items()}

    def correct(self, probabilities: np.ndarray, looks: np.ndarray, drawn: np.ndarray) -> None:
        """Change `probabilities`, (class, row, column), in place. Classes that are not `drawn` stay 0."""
        beliefs, looks = probabilities.reshape(len(probabilities), -1), looks.reshape(LOOKS, -1)
        weights = np.hstack([self.of_looks, self.of_beliefs, self.bias])
        inputs = np.ones((weights.shape[1], _CHUNK), np.float32)
        zeros = np.zeros((len(weights), _CHUNK), np.float32)  # A maximum with an array is far quicker.
        for start in range(0, beliefs.shape[1], _CHUNK):
            size = min(_CHUNK, beliefs.shape[1] - start)
            inputs[:LOOKS, :size] = looks[:, start : start + size]
            inputs[LOOKS:-1, :size] = beliefs[:, start : start + size]
            hidden = weights @ inputs
            odds = self.correction @ np.maximum(hidden, zeros, out=hidden)
            cv2.exp(odds.clip(-_STRONGEST, _STRONGEST, out=odds), odds)
            odds *= inputs[LOOKS:-1] + np.float32(FLOOR)
            odds[~drawn] = 0
            np.multiply(odds[:, :size], 1 / odds.sum(axis=0)[:size], out=beliefs[:, start : start + size])


def looks_of(colour: np.ndarray) -> np.ndarray:
    """(LOOKS, row, column): a cell and its neighbours against the surroundings; those against the frame."""
    rows, columns = colour.shape[1:]
    coarse = resized(colour, (max(rows // 4, 1), max(columns // 4, 1)))
    surroundings = resized(blurred(coarse, _SURROUNDINGS / 4), (rows, columns))
    looks = np.empty((LOOKS, rows, columns), np.float32)
    np.subtract(colour, surroundings, out=looks[:3])
    for own, near in zip(looks[:3], looks[3:6], strict=True):
        cv2.blur(own, (3, 3), near)
    np.subtract(surroundings, coarse.mean(axis=(1, 2), keepdims=True), out=looks[6:])
    return looks
