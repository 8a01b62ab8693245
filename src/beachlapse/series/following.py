"""Following a camera that drifts or pans: the warp of each kept frame, back to a view's first picture.

A few frames a day are registered. Only where two of them disagree are the frames between them looked at.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from beachlapse.geometry.warps import STILL, Warp
from beachlapse.runtime.parallel import in_order
from beachlapse.series.landmarks import Landmarks, Sight

_EVERY = 24  # Frames, besides each day's first and last.
_LINKING_TRIES = 4  # Frames of a new view in which the old one is looked for.
_RECENT = 3  # Registered frames that are kept beside the first, since the beach changes.
_STEADY = 0.003  # Of the width. A frame that shows nothing takes its neighbours' warp if they differ by less.


def follow(
    frames: pd.DataFrame, sight: Callable[[int], Sight], threads: int = 1
) -> tuple[np.ndarray, list[Warp]]:
    """Each frame's `home`, the number of the view that it is registered to or 0, and its warp.

    `frames` are one camera's kept ones in order of time, with `day`, `status` and `view`; `sight` caches.
    """
    homes, warps = np.zeros(len(frames), int), [STILL] * len(frames)
    is_clear = (frames.status == "normal").to_numpy()
    track: _Track | None = None
    for view in np.unique(frames.view[frames.view > 0]):
        places = np.flatnonzero(frames.view == view)
        samples = _samples(places, frames.day.to_numpy()[places])
        clearest = sorted(samples, key=lambda place: not is_clear[place])
        if not (track and track.links_to(clearest[:_LINKING_TRIES])):
            track = _Track(view, sight, clearest[0])
        for place, warp in _filled(track.through(samples, is_clear, threads), places).items():
            homes[place], warps[place] = track.home, warp
    return homes, warps


def _samples(places: np.ndarray, days: np.ndarray) -> list[int]:
    ends = np.flatnonzero(days[1:] != days[:-1])
    return sorted({*places[ends], *places[ends + 1], *places[::_EVERY], places[-1]})


class _Gap(NamedTuple):
    """The frames between two registered ones, and the landmarks that were known by then."""

    first: int
    last: int
    before: Warp
    after: Warp
    landmarks: list[Landmarks]


class _Track:
    """The views that are registered to one first picture."""

    def __init__(self, home: int, sight: Callable[[int], Sight], first: int) -> None:
        self.home, self._sight = home, sight
        self._first = Landmarks(sight(first), STILL)
        self._recent: list[Landmarks] = []
        self._known = {first: STILL}
        self._warp = STILL

    def links_to(self, places: list[int]) -> bool:
        for place in places:
            if warp := self._locate(place, self._landmarks, self._warp):
                self._warp, self._known = warp, {place: warp}
                return True
        return False

    def through(self, samples: list[int], is_clear: np.ndarray, threads: int) -> dict[int, Warp]:
        """The warps of one view's samples, and of the needed frames between them, where they are found."""
        found: dict[int, Warp] = {}
        for between in in_order(self._between, self._gaps(samples, is_clear, found), threads):
            found |= between
        return found

    @property
    def _landmarks(self) -> list[Landmarks]:
        return [self._first, *self._recent]

    def _gaps(self, samples: list[int], is_clear: np.ndarray, found: dict[int, Warp]) -> Iterator[_Gap]:
        """Samples follow each other, into `found`. The gaps between them can be filled side by side."""
        last, lost = None, 0
        for place in samples:
            warp = self._locate(place, self._landmarks, self._warp)
            if warp and last is not None:
                yield _Gap(last, place, found[last], warp, self._landmarks)
            if warp:
                found[place] = self._warp = warp
                last, lost = place, 0
            elif is_clear[place]:
                lost += 1
            # After a storm nothing on a bare beach is as it was, so the camera is taken to be where it was.
            if is_clear[place] and (warp or lost >= _LINKING_TRIES):
                self._recent = [Landmarks(self._sight(place), self._warp), *self._recent[: _RECENT - 1]]

    def _between(self, gap: _Gap) -> dict[int, Warp]:
        first, last, before, after, landmarks = gap
        if before != after:
            for middle in sorted(range(first + 1, last), key=lambda place: abs(2 * place - first - last)):
                if warp := self._locate(middle, landmarks, before, after):
                    earlier = self._between(gap._replace(last=middle, after=warp))
                    return earlier | {middle: warp} | self._between(gap._replace(first=middle, before=warp))
        return {}

    def _locate(self, place: int, known: list[Landmarks], *guesses: Warp) -> Warp | None:
        if place in self._known:
            return self._known[place]
        sight = self._sight(place)
        for landmarks in known:
            if warp := landmarks.locate(sight, *guesses):
                return warp
        return None


def _filled(found: dict[int, Warp], places: np.ndarray) -> dict[int, Warp]:
    """The warps of all of a view's frames, but for those lost while the camera moved."""
    known = dict(sorted(found.items()))
    first, last = min(known), max(known)
    warps = {place: known[first if place < first else last] for place in places if not first < place < last}
    for start, end in pairwise(known):
        if known[start].distance(known[end]) < _STEADY:
            warps |= dict.fromkeys(range(start, end), known[start])
    return warps | known
