"""The waterline, the wet-dry line and the vegetation line of one frame, traced on its full-size mask.

The small map decides which bodies count, and the full-size mask where their edges are.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from beachlapse.config.classes import class_key
from beachlapse.segmentation.codes import CODE_BASE

LINES = ("waterline", "wet_dry", "vegetation")

_WATER_WORDS = {"water", "sea", "ocean", "river", "lake", "surf", "swash", "foam", "whitewater", "waves"}
_BEACH_WORDS = {"sand", "beach", "gravel", "shingle", "pebbles", "cobbles", "mud", "sediment", "land"}
_PLANT_WORDS = {"vegetation", "grass", "plants"}

_LEAST_BODY = 0.005  # Of the frame. A smaller one is a pool, a patch of foam or a tuft.
_LEAST_LAND = 0.1  # Of the largest body on the landward side. A smaller one is a bar or a breaking wave.
_SHORTEST = 3  # Cells of the small map.
_STEPS = 5  # Pixels over which a line's staircase is evened out.
_TOLERANCE = 0.3  # Pixels by which a line may stray when points are left out of it.


class Sides(NamedTuple):
    """Which classes, from 0, lie on each side of a line. Any other class hides it."""

    seaward: np.ndarray
    landward: np.ndarray


class Surfaces(NamedTuple):
    """What the classes are, by the words in their names. Each is a mask over the classes, from 0."""

    water: np.ndarray
    beach: np.ndarray
    wet_beach: np.ndarray
    plants: np.ndarray
    sky: np.ndarray

    @classmethod
    def of(cls, classes: Sequence[str]) -> "Surfaces":
        def named(words: set[str]) -> np.ndarray:
            found = np.zeros(256, bool)  # As long as OpenCV's look-up tables.
            found[: len(classes)] = [bool(words & set(class_key(name).split())) for name in classes]
            return found

        plants = named(_PLANT_WORDS)
        beach = named(_BEACH_WORDS) & ~plants
        return cls(
            named(_WATER_WORDS) & ~beach & ~plants, beach, beach & named({"wet"}), plants, named({"sky"})
        )

    def sides(self) -> dict[str, Sides]:
        """Of the lines that these classes allow."""
        lines = {"waterline": Sides(self.water, self.beach), "vegetation": Sides(self.beach, self.plants)}
        if self.wet_beach.any():
            lines["wet_dry"] = Sides(self.water | self.wet_beach, self.beach & ~self.wet_beach)
        return lines


def trace_lines(codes: np.ndarray, small: np.ndarray, surfaces: Surfaces) -> np.ndarray:
    """The lines of a mask of codes and of its small map, as (point, 3) float32.

    A point is its line's place in LINES, its column and its row. A row of NaN ends each unbroken piece.
    The sea is on the left of a piece, as the picture is seen.
    """
    classes = (small // CODE_BASE).astype(np.intp)
    is_sky = surfaces.sky.take(classes)
    points = [np.empty((0, 3))]
    for name, sides in surfaces.sides().items():
        for piece in _pieces(codes, _where_they_meet(classes, sides, is_sky), sides):
            points += [
                np.column_stack([np.full(len(piece), LINES.index(name)), piece]),
                np.full((1, 3), np.nan),
            ]
    return np.concatenate(points).astype(np.float32)


def _where_they_meet(classes: np.ndarray, sides: Sides, is_sky: np.ndarray) -> np.ndarray:
    """The cells of the small map in which the main bodies of both sides meet in plain view."""
    seaward, landward = sides.seaward.take(classes), sides.landward.take(classes)
    if not (seaward.any() and landward.any()):
        return np.zeros_like(seaward)
    hidden = ~seaward & ~landward
    sea = _sea(seaward, hidden, _grown(is_sky), _grown(landward))
    bodies, shares = _bodies(landward)
    is_large, is_main = shares >= _LEAST_BODY, shares >= _LEAST_LAND * shares.max()
    if (is_large & ~is_main).any():
        is_main |= _joined(bodies, hidden & ~is_sky, shares.argmax())
    land = (is_large & is_main).take(bodies)
    return _grown(sea) & _grown(land) & ~_grown(hidden)


def _sea(seaward: np.ndarray, hidden: np.ndarray, by_sky: np.ndarray, by_land: np.ndarray) -> np.ndarray:
    """The body that reaches from the land to the horizon, or else the largest; with what a pier cuts off."""
    bodies, shares = _bodies(seaward)
    is_large = shares >= _LEAST_BODY
    if is_large.sum() > 1:
        is_open = is_large & _touching(bodies, by_sky) & _touching(bodies, by_land)
        is_large &= _joined(bodies, hidden, np.argmax(shares + is_open))
    return is_large.take(bodies)


def _joined(bodies: np.ndarray, hidden: np.ndarray, main: np.integer) -> np.ndarray:
    """Which bodies may be one with the main body, behind what is hidden."""
    wholes, _ = _bodies((bodies > 0) | hidden)
    return _touching(bodies, wholes == wholes[bodies == main][0])


def _bodies(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's body, from 1, and each body's share of the frame."""
    _, bodies = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return bodies, np.bincount(bodies[mask]) / mask.size


def _touching(bodies: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.bincount(bodies[mask], minlength=bodies.max() + 1) > 0


def _grown(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)


def _pieces(codes: np.ndarray, meeting: np.ndarray, sides: Sides) -> Iterator[np.ndarray]:
    """Each is (point, 2), as column and row."""
    if not meeting.any():
        return
    cell = np.divide(codes.shape[::-1], meeting.shape[::-1])
    left, top, width, height = cv2.boundingRect(meeting.view(np.uint8))
    corner = np.maximum((left - 1, top - 1) * cell, 0).astype(int)
    end = np.ceil((left + width + 1, top + height + 1) * cell).astype(int)
    codes = codes[corner[1] : end[1], corner[0] : end[0]]
    shortest = max(_SHORTEST * cell.max(), _STEPS)
    for rim in cv2.findContours(_among(codes, sides.seaward), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(rim) < 4 * shortest:
            continue
        pixels = np.ascontiguousarray(rim[:, 0].T)
        columns, rows = ((pixels + corner[:, None] + 0.5) / cell[:, None]).astype(int)
        if not (is_meeting := meeting[rows, columns]).any():
            continue
        n_land, to_land = _land_beside(pixels, codes, sides.landward)
        # The line runs between the last pixel of one side and the first of the other.
        points = (pixels + corner[:, None] + 0.5 * to_land / np.maximum(n_land, 1)).T
        for run in _runs((n_land > 0) & is_meeting, shortest):
            yield _simplified(points[run])


def _among(codes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """A mask of the chosen classes."""
    lowest = (np.flatnonzero(chosen) * CODE_BASE).tolist()
    return reduce(np.bitwise_or, (cv2.inRange(codes, code, code + CODE_BASE - 1) for code in lowest))


def _land_beside(
    pixels: np.ndarray, codes: np.ndarray, landward: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many neighbours of each pixel, (2, pixel), are land, and the sum of the steps to them."""
    (x, y), (rows, columns) = pixels, codes.shape
    right, left, below, above = (
        landward.take(codes[place] // CODE_BASE).view(np.int8)
        for place in (
            (y, np.minimum(x + 1, columns - 1)),
            (y, np.maximum(x - 1, 0)),
            (np.minimum(y + 1, rows - 1), x),
            (np.maximum(y - 1, 0), x),
        )
    )
    return right + left + below + above, np.array([right - left, below - above])


def _runs(is_kept: np.ndarray, shortest: float) -> list[np.ndarray]:
    """The places of each unbroken stretch of a ring that is long enough."""
    first = int(is_kept.argmin())
    turned = np.concatenate([[False], is_kept[first:], is_kept[:first], [False]])
    ends = np.flatnonzero(turned[1:] != turned[:-1]).reshape(-1, 2).tolist()
    return [
        np.arange(first + start, first + end) % len(is_kept) for start, end in ends if end - start >= shortest
    ]


def _simplified(points: np.ndarray) -> np.ndarray:
    even = cv2.blur(np.ascontiguousarray(points, np.float32), (1, _STEPS), borderType=cv2.BORDER_REPLICATE)
    return cv2.approxPolyDP(even[:, None], _TOLERANCE, closed=False)[:, 0]
