"""The periods in which each camera kept one view: what was detected, with the user's corrections."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from beachlapse.config.classes import class_key
from beachlapse.config.places import Views
from beachlapse.files.thumbnails import read_small
from beachlapse.frames.triage import KEPT
from beachlapse.geometry.warps import STILL
from beachlapse.segmentation.codes import CODE_BASE, class_numbers
from beachlapse.segmentation.lines import Surfaces
from beachlapse.segmentation.maps import Maps
from beachlapse.series.following import follow
from beachlapse.series.framing import WARP_COLUMNS
from beachlapse.series.landmarks import WIDTH, Sight
from beachlapse.series.registration import COLUMNS, edge_spectrum
from beachlapse.series.view_changes import Change, Glimpse, find_changes

PERIOD_COLUMNS = ["camera", "view", "start", "end", "n_frames", "cause", "shift_right", "shift_down"]


def find_views(
    table: pd.DataFrame,
    archives: Mapping[str, Path],
    settings: Mapping[str, Views],
    maps: Maps,
    classes: Sequence[str],
) -> tuple[pd.DataFrame, np.ndarray]:
    """One row a view, in local time, and the view of each row of `table`: from 1, or 0 if unsure."""
    periods, numbers = [], np.zeros(len(table), int)
    for name, frames in table[table.status.isin(KEPT)].groupby("camera", sort=False):
        archive, views = archives[str(name)], settings[str(name)]
        detected = _detected(frames, archive, maps, classes) if views.detect else []
        for number, (seen, cause, shift) in enumerate(_corrected(frames, detected, views), 1):
            numbers[(table.camera == name) & table.time.between(seen.time.iloc[0], seen.time.iloc[-1])] = (
                number
            )
            periods.append((name, number, seen.local.iloc[0], seen.local.iloc[-1], len(seen), cause, *shift))
    return pd.DataFrame(periods, columns=PERIOD_COLUMNS), numbers


def register(
    table: pd.DataFrame,
    archives: Mapping[str, Path],
    settings: Mapping[str, Views],
    maps: Maps,
    classes: Sequence[str],
    threads: int = 1,
) -> pd.DataFrame:
    """For each row of `table`, which has `view`: that, its `home` and its warp. See `following.follow`.

    A frame that is not kept goes with the kept one before it in its view.
    """
    found = pd.DataFrame([STILL] * len(table), table.index, WARP_COLUMNS, float).assign(home=table.view)
    for name, frames in table[table.view > 0].groupby("camera", sort=False):
        if settings[str(name)].follow:
            kept = frames[frames.status.isin(KEPT)]
            homes, warps = follow(
                kept, _sights(kept, archives[str(name)], maps, Surfaces.of(classes)), threads
            )
            of_kept = pd.DataFrame(warps, kept.index, WARP_COLUMNS).assign(home=homes)
            found.loc[frames.index] = of_kept.reindex(frames.index).ffill().bfill().astype({"home": int})
    return found.assign(view=table.view)


def with_homes(periods: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The views, each with the one that it is registered to. `table` has `view` and `home`."""
    homes = table.groupby(["camera", "view"]).home.max()
    return periods.assign(
        registered_to=[homes[key] for key in zip(periods.camera, periods.view, strict=True)]
    )


def _sights(frames: pd.DataFrame, archive: Path, maps: Maps, surfaces: Surfaces) -> Callable[[int], Sight]:
    is_firm = ~(surfaces.water | surfaces.wet_beach | surfaces.sky)

    @lru_cache(8)
    def sight(place: int) -> Sight:
        rgb = read_small(archive / frames.path.iloc[place], WIDTH)
        return Sight(rgb, is_firm[maps[frames.record.iloc[place]] // CODE_BASE])

    return sight


def _detected(frames: pd.DataFrame, archive: Path, maps: Maps, classes: Sequence[str]) -> list[Change]:
    sky = [number for number, name in enumerate(classes, 1) if class_key(name) == "sky"]

    @lru_cache(32)
    def picture(place: int) -> Glimpse:
        rgb = read_small(archive / frames.path.iloc[place], COLUMNS)
        return Glimpse(edge_spectrum(rgb), np.isin(class_numbers(maps[frames.record.iloc[place]]), sky))

    return list(find_changes(frames, picture))


def _corrected(
    frames: pd.DataFrame, detected: Sequence[Change], views: Views
) -> Iterator[tuple[pd.DataFrame, str, tuple[float, float]]]:
    """Each view's frames, what began it, and by how much the scene was shifted."""
    unknown = (np.nan, np.nan)
    cuts = [
        (last + 1, first, "shifted" if shift else "replaced", (shift.right, shift.down) if shift else unknown)
        for last, first, shift in detected
        if frames.day.iloc[first].date() not in views.remove
    ]
    for moment in views.add:
        start = pd.Timestamp(moment)
        end = start if isinstance(moment, datetime) else start + pd.Timedelta(days=1)
        cuts.append(
            (int((frames.local < start).sum()), int((frames.local < end).sum()), "configured", unknown)
        )
    place, cause, moved = 0, "first", unknown
    for stop, resume, next_cause, next_moved in [*sorted(cuts), (len(frames), 0, "", unknown)]:
        if stop > place:
            yield frames.iloc[place:stop], cause, moved
            cause, moved = next_cause, next_moved
        place = max(place, resume)
