"""Area fractions and the paper's potential errors, from counts of pixels by first and second class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Areas(NamedTuple):
    """Shares of the image, each (..., class)."""

    area_fraction: np.ndarray  # A, equation 3.
    error_upper: np.ndarray  # δ+, equation 5: uncertain pixels in which the class came second.
    error_lower: np.ndarray  # δ−, equation 6: uncertain pixels in which it came first.
    error: np.ndarray  # δ, equation 7.


def areas(counts: np.ndarray, relevance: ArrayLike) -> Areas:
    """`counts` is (..., first, second), with certain pixels on the diagonal; `relevance` is equation 4."""
    shares = counts / counts.sum(axis=(-2, -1), keepdims=True)
    in_doubt = shares * np.asarray(relevance)
    upper, lower = in_doubt.sum(axis=-2), in_doubt.sum(axis=-1)
    return Areas(shares.sum(axis=-1), upper, lower, (upper + lower) / 2)
