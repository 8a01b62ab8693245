"""The sea's horizon: a smooth curve along an edge of the picture, with no water above it and no sky below."""

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from beachlapse.segmentation.fast.planes import resized

_LEAST_OPEN = 0.15  # Share of the columns in which water must lie right under sky.
_BELOW = 0.015  # Share of the height that counts as right under.
_SEARCH = 0.05  # Share of the height by which the classes' own boundary may be out.
_PIECES = 16  # The edge is measured in so many pieces of the curve.
_FAINTEST = 0.006  # A step in the logarithm of brightness that JPEG's noise can make.
_STAYING = 0.7  # The cost of moving a piece as far as the search goes.
_TRIED = 19  # Heights, for each end of the curve and for its middle.
_FINE_REACH = 4  # Rows.
_MARGIN = 0.1  # Share of the width by which the curve is carried past the last open column.


def find_horizon(sky: np.ndarray, water: np.ndarray, colour: np.ndarray) -> np.ndarray | None:
    """The horizon's row in each column, from the top of the frame; NaN in columns that it does not reach.

    `sky` and `water` are probabilities, (row, column), and `colour` is (3, row, column).
    """
    rows, columns = sky.shape
    lowest_sky = np.cumsum(cv2.transpose(sky) - np.float32(0.5), axis=1).argmax(axis=1)
    under = np.minimum(lowest_sky + np.arange(1, _BELOW * rows + 2, dtype=int)[:, None], rows - 1)
    every = np.arange(columns)
    is_open = (sky[lowest_sky, every] > 0.5) & (water[under, every].mean(axis=0) > 0.5)
    open_columns = every[is_open]
    if len(open_columns) < max(_LEAST_OPEN * columns, 2 * _PIECES):
        return None
    curve = _robust_curve(open_columns, lowest_sky[is_open] + 1.0, 0.005 * rows)
    curve = _onto_edge(curve, colour, open_columns)
    reached = np.abs(every - every.clip(open_columns[0], open_columns[-1])) <= _MARGIN * columns
    return np.where(reached, curve(every), np.nan)


def part_at(horizon: np.ndarray, sky: np.ndarray, water: np.ndarray) -> None:
    """Share out what is sky or water by the side of the horizon that it is on, in place."""
    reached = np.flatnonzero(np.isfinite(horizon))
    span = slice(reached[0], reached[-1] + 1)
    both = sky[:, span] + water[:, span]
    above = horizon[span].astype(np.float32) - np.arange(len(sky), dtype=np.float32)[:, None]
    np.multiply(both, above.clip(0, 1), out=sky[:, span])
    np.subtract(both, sky[:, span], out=water[:, span])


def _onto_edge(curve: Polynomial, colour: np.ndarray, columns: np.ndarray) -> Polynomial:
    """The curve, moved to where the even sky ends in a step: first as a whole, and then piece by piece."""
    middles = np.array([part.mean() for part in np.array_split(columns, _PIECES)])
    reach = round(_SEARCH * colour.shape[1]) + 2
    doubt = _STAYING * np.linspace(-1, 1, 2 * reach + 1)[:, None] ** 2
    rows = _best_parabola(np.log1p(_steps(curve, colour, columns, reach)) - doubt, middles)
    curve = Polynomial.fit(middles, curve(middles) + rows - reach, 2)
    weights = _steps(curve, colour, columns, _FINE_REACH) ** 4 + 1e-12
    moves = np.arange(-_FINE_REACH, _FINE_REACH + 1) @ weights / weights.sum(axis=0)
    return _robust_curve(middles, curve(middles) + moves, 1.0)


def _steps(curve: Polynomial, colour: np.ndarray, columns: np.ndarray, reach: int) -> np.ndarray:
    """(row, piece): the change of colour within `reach` rows of the curve, against that in the sky above."""
    clear = max(round(_BELOW * colour.shape[1]), 2)  # Rows of sky against which a step is measured.
    offsets = np.arange(-reach - clear - 1, reach + 2)
    across, down = np.broadcast_arrays(columns, curve(columns) - 0.5 + offsets[:, None])
    places = np.stack([across, down], axis=2).astype(np.float32)
    strips = [
        cv2.remap(plane, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for plane in colour
    ]
    *pieces, depth = resized(np.array([*strips, places[..., 1]]), (len(offsets), _PIECES))
    brightness, red, blue = (piece[2:] - piece[:-2] for piece in pieces)
    steps = np.sqrt(brightness**2 + (red**2 + blue**2) / 4)
    in_sky = np.lib.stride_tricks.sliding_window_view(steps, clear - 1, axis=0).mean(axis=2)
    has_sky = depth[clear + 1 : -1] > clear  # A step at the very top is a time stamp's.
    return has_sky * steps[clear:] / (in_sky[: 2 * reach + 1] + _FAINTEST)


def _best_parabola(scores: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """A row for each piece of `scores`, (row, piece): the parabola with the highest sum."""
    x = np.interp(middles, middles[[0, -1]], (-1, 1))
    through_ends_and_middle = np.array([x * (x - 1) / 2, 1 - x**2, x * (x + 1) / 2])
    tried = np.linspace(0, len(scores) - 1, _TRIED)
    parabolas = np.stack(np.meshgrid(tried, tried, tried), axis=-1).reshape(-1, 3) @ through_ends_and_middle
    near = cv2.dilate(scores, np.ones((int(tried[1]) | 1, 1), np.uint8))
    rows = parabolas.round().astype(int).clip(0, len(scores) - 1)
    return parabolas[near[rows, np.arange(_PIECES)].sum(axis=1).argmax()]


def _robust_curve(x: np.ndarray, y: np.ndarray, tolerance: float) -> Polynomial:
    """A parabola, since a wide lens bends the horizon. Points further out than `tolerance` count little."""
    weights = np.ones(len(x))
    for _ in range(6):
        curve = Polynomial.fit(x, y, 2, w=weights)
        weights = 1 / np.sqrt(1 + ((curve(x) - y) / tolerance) ** 2)
    return curve
