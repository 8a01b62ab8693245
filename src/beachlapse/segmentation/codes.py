"""One number a pixel that holds its class and its doubt.

A code is 64 x first + second, with classes from 0. `first` is the most probable class. `second` is the
runner-up where the two are close enough to be in doubt, and repeats `first` elsewhere.
"""

import math

import numpy as np

CODE_BASE = 64


def doubt_threshold(n_classes: int) -> float:
    """The largest P - Q that the Heaviside term of equations 5 and 6 counts as uncertain."""
    return 1 / math.log2(n_classes)


def class_numbers(codes: np.ndarray) -> np.ndarray:
    """The most probable class, from 1."""
    return (codes // CODE_BASE + 1).astype(np.uint8)


def is_uncertain(codes: np.ndarray) -> np.ndarray:
    return codes // CODE_BASE != codes % CODE_BASE


def count_codes(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """The counts, (first, second), of any selection of codes."""
    counts = np.bincount(codes.ravel(), minlength=CODE_BASE * CODE_BASE)
    return counts.reshape(CODE_BASE, CODE_BASE)[:n_classes, :n_classes]
