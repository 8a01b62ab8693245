"""Which of a camera's frames do not show its view: the service bench, the ground, the inside of a car.

Frames are linked into scenes by the directions of their edges, which light, fog, floods and snow leave
largely alone. A scene that lasts is a view. One that interrupts a view is not.
"""

from itertools import product

import numpy as np
import pandas as pd

LONGEST_INTERRUPTION = 7  # Days with frames.
_REACH = 2 * LONGEST_INTERRUPTION + 1  # Days with frames, across which two frames are compared.
_SHORTEST_VIEW = 3  # Days with frames that a view needs, before a scene at the record's end is doubted.

_FAINT_EDGE = 0.05  # A step in log brightness, from one pixel of a thumbnail to the next.
_REPEATS = 0.7  # A frame so like an earlier one of its day is judged with it.
# Two frames are linked if the correlations of their edges and of their colours reach any of these pairs.
_LINKS = ((0.4, 0.0), (0.25, 0.45), (0.0, 0.8))
_SHIFTS = list(product((-2, -1, 0, 1, 2), (-4, -2, -1, 0, 1, 2, 4)))  # Of a thumbnail's rows and columns.


def off_view(thumbnails: np.ndarray, days: np.ndarray, bodies: np.ndarray) -> np.ndarray:
    """For each frame. `days` numbers the days with frames, in order, and `bodies` the cameras."""
    stands_for = np.arange(len(days))
    for day in np.unique(days):
        frames = np.flatnonzero(days == day)
        stands_for[frames] = frames[_first_alike(thumbnails[frames])]
    examples, example_of = np.unique(stands_for, return_inverse=True)
    scene = _scenes(thumbnails[examples], days[examples])[example_of]
    spans = pd.Series(days).groupby(scene).agg(["min", "max", "nunique", "size"])
    spans["bodies"] = pd.Series(bodies).groupby(scene).agg(frozenset)
    short = spans[spans["nunique"] <= LONGEST_INTERRUPTION]
    return np.isin(scene, short.index[[_is_stray(span, spans) for _, span in short.iterrows()]])


def _is_stray(span: pd.Series, spans: pd.DataFrame) -> bool:
    larger = spans[spans["size"] > span["size"]]
    if ((larger["min"] <= span["min"]) & (larger["max"] >= span["max"])).any():
        return True
    # A single day on which the camera was set up, taken down or moved from one view to the next.
    views = larger[larger["nunique"] >= _SHORTEST_VIEW]
    return span["nunique"] == 1 and any(span["bodies"] & bodies for bodies in views["bodies"])


def _first_alike(thumbnails: np.ndarray) -> np.ndarray:
    """The place of the frame that stands for each."""
    edges = _unit(_edges(thumbnails))
    stands_for = np.full(len(edges), -1)
    while (waiting := np.flatnonzero(stands_for < 0)).size:
        first = waiting[0]
        stands_for[[first, *waiting[edges[waiting] @ edges[first] >= _REPEATS]]] = first
    return stands_for


def _scenes(thumbnails: np.ndarray, days: np.ndarray) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph  # Slow to import, and most jobs need only the names here.

    edges, colours = _edges(thumbnails), _colours(thumbnails)
    links = []
    for start in range(0, days.max() + 1, _REACH):
        near = np.flatnonzero((days >= start) & (days < start + 2 * _REACH))
        by_edges, by_colours = _likeness(edges[near]), _likeness(colours[near])
        is_linked = np.any([(by_edges >= edge) & (by_colours >= colour) for edge, colour in _LINKS], axis=0)
        links.append(near[np.argwhere(is_linked)])
    first, second = np.concatenate(links).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(days), len(days)))
    return csgraph.connected_components(graph, directed=False)[1]


def _edges(thumbnails: np.ndarray) -> np.ndarray:
    """Angles are doubled, so an edge counts the same whichever side is the bright one."""
    down, across = np.gradient(_logarithm(thumbnails), axis=(1, 2))
    strength = (down**2 + across**2).sum(axis=3, keepdims=True) + _FAINT_EDGE**2
    doubled = [(across**2 - down**2).sum(axis=3), (2 * across * down).sum(axis=3)]
    return np.stack(doubled, axis=3) / strength


def _colours(thumbnails: np.ndarray) -> np.ndarray:
    bands = _logarithm(thumbnails)
    return bands - bands.mean(axis=(1, 2), keepdims=True)


def _logarithm(thumbnails: np.ndarray) -> np.ndarray:
    return np.log(thumbnails + np.float32(10))  # The offset quietens the noise in shadows.


def _likeness(pictures: np.ndarray) -> np.ndarray:
    """The correlation of each pair of (frame, row, column, band), at the shift that suits it best."""
    best = np.zeros((len(pictures), len(pictures)), np.float32)
    for down, across in _SHIFTS:
        one = pictures[:, _overlap(down), _overlap(across)]
        other = pictures[:, _overlap(-down), _overlap(-across)]
        best = np.maximum(best, _unit(one) @ _unit(other).T)
    return best


def _overlap(shift: int) -> slice:
    return slice(shift, None) if shift >= 0 else slice(shift)


def _unit(pictures: np.ndarray) -> np.ndarray:
    flat = pictures.reshape(len(pictures), -1)
    return flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-6)
