"""Clearing objects of one cell that the model is not sure of. They are grain, or the edge of a shadow."""

import cv2
import numpy as np

_NEIGHBOURS = np.array([(1, 1, 1), (1, 0, 1), (1, 1, 1)], np.uint8)
_SURE = 0.9


def clear_specks(probabilities: np.ndarray, place: int) -> None:
    """Give such cells of the class at `place` to the other classes, in place."""
    own = probabilities[place]
    wins = own >= probabilities.max(axis=0)
    is_speck = wins & (own < _SURE) & (cv2.dilate(wins.view(np.uint8), _NEIGHBOURS) == 0)
    rows, columns = np.unravel_index(np.flatnonzero(is_speck), own.shape)
    probabilities[:, rows, columns] /= 1 - own[rows, columns]
    own[rows, columns] = 0
