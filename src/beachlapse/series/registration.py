"""How far one picture is shifted against another, whatever the light, the fog and the tide."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from beachlapse.frames.sharpness import BORDER

ROWS, COLUMNS = 240, 320
_PADDED = (320, 480)  # Room for shifts of up to a third of the height and half of the width.


class Match(NamedTuple):
    strength: float  # The correlation's peak, in standard deviations of the rest.
    right: float  # How far the scene moved, as a share of the width...
    down: float  # ...and of the height.


def edge_directions(grey: np.ndarray) -> np.ndarray:
    """The direction of the edge at each pixel, as a complex number that is near 0 where there is none.

    Angles are doubled, so an edge counts the same when the sun makes its dark side the bright one.
    """
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)
    right, down = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    weight = 1 / (right * right + down * down + 8**2)  # Faint edges are mostly JPEG's own.
    parts = (right * right - down * down) * weight, 2 * right * down * weight
    return cv2.merge(parts).view(np.complex64)[..., 0]


def edge_spectrum(rgb: np.ndarray) -> np.ndarray:
    """The spectrum of the directions of a picture's edges, without a banner's rows."""
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    directions = edge_directions(grey)
    border = round(ROWS * BORDER) + 2
    directions = directions[border:-border]
    # Horizons, crests and shorelines would match at any shift along them.
    directions -= cv2.blur(directions.view(np.float32).reshape(-1, COLUMNS, 2), (15, 1)).view(np.complex64)[
        ..., 0
    ]
    return fft.fft2(directions, _PADDED)


def match(first: np.ndarray, second: np.ndarray) -> Match:
    """Between two edge spectra."""
    cross = second * first.conj()
    cross *= 1 / np.sqrt(np.abs(cross) + 1e-9)
    correlation = np.ascontiguousarray(fft.ifft2(cross, overwrite_x=True).real)
    peak = np.unravel_index(correlation.argmax(), _PADDED)
    down, right = ((place + size // 2) % size - size // 2 for place, size in zip(peak, _PADDED, strict=True))
    return Match(float(correlation[peak] / (correlation.std() + 1e-9)), right / COLUMNS, down / ROWS)
