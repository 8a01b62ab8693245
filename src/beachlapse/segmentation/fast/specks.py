"""Clearing objects of one cell that the model is not sure of. They are grain, or the edge of a shadow."""

import cv2
import numpy as np

_NEIGHBOURS = np.array([(1, 1, 1), (1, 0, 1), (1, 1, 1)], np.uint8)
# Probabilities of `object`: below the first it seldom wins, and from the second a lone cell stays.
_FAINT, _SURE = 0.3, 0.9
_COMPANY = 0.5  # A cell with a neighbour above this is part of something.


def clear_specks(probabilities: np.ndarray, place: int) -> None:
    """Give such cells of the class at `place` to the other classes, in place."""
    own = probabilities[place]
    is_speck = (own > _FAINT) & (own < _SURE) & (cv2.dilate(own, _NEIGHBOURS) < _COMPANY)
    rows, columns = np.unravel_index(np.flatnonzero(is_speck), own.shape)
    probabilities[:, rows, columns] /= 1 - own[rows, columns]
    own[rows, columns] = 0
