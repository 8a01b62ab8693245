"""Recovering and non-recovering periods: do the peaks of dry sand grow from cycle to cycle (section 3.3)?"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from beachlapse.findings.days import Days
from beachlapse.findings.events import between
from beachlapse.findings.finding import Finding
from beachlapse.findings.trends import Ramp, best_ramp, chance_of_rise, straight_line

SHORTEST = 45  # Days.
FEWEST_PEAKS = 4
LEAST_RISE = 0.07  # Of the beach.
_PAPERS_RISE = 0.2  # Of the beach: 15 points of 75. A period is not recovering only if it rules that out.
_SPARSEST = 3  # Days between frames, beyond which the peaks are not seen and nothing is ruled out.
_CHANCE, _SHUFFLES = 0.025, 999
_FEWEST_DAYS = 12  # For a trend of total sand.
_APART = 6  # Days between peaks.


def dry_sand_peaks(dry: Days) -> Days:
    """The top of each cycle. Bumps on a cycle's flank, and cycles that began in a gap, do not count."""
    from scipy.signal import find_peaks  # Slow to import, and most jobs only read what was found.

    if len(dry) < 3:
        return dry[:0]
    day = np.arange(dry.day[0], dry.day[-1] + 1)
    value = np.interp(day, dry.day, dry.value)
    # Without its trend, so that a series that only rises has peaks too.
    cycles = value - pd.Series(value).rolling(41, center=True, min_periods=1).mean().to_numpy()
    places, about = find_peaks(cycles, distance=_APART, prominence=0, wlen=41)
    prominence = np.zeros(len(day))
    prominence[places] = about["prominences"]
    places = places[prominence[places] >= 0.35 * maximum_filter1d(prominence, 41)[places]]
    gaps = np.diff(dry.day, prepend=dry.day[0])
    return dry[np.isin(dry.day, day[places]) & (gaps <= np.median(gaps) + 2)]


def periods(dry: Days, beach: float, inundations: Sequence[Finding]) -> list[Finding]:
    """They cover the view from its first day to its last."""
    cuts = [flood.start for flood in inundations]
    return list(_periods(dry_sand_peaks(dry), dry.day, cuts, beach))


def total_sand(sand: Days, period: Finding, inundations: Sequence[Finding]) -> Iterator[Finding]:
    """The paper's evidence of accretion: its trend over a period, and never across an inundation."""
    for days in between(sand[(sand.day >= period.start) & (sand.day <= period.end)], inundations):
        if len(days) >= _FEWEST_DAYS and days.day[-1] - days.day[0] >= SHORTEST:
            start, end, level, estimate = straight_line(days)
            yield Finding("total_sand", start, end, start, end, estimate, level)


def _periods(peaks: Days, day: np.ndarray, cuts: Sequence[int], beach: float) -> Iterator[Finding]:
    if not len(day):
        return
    first, last = int(day[0]), int(day[-1])
    peaks = peaks[(peaks.day >= first) & (peaks.day <= last)]
    if not _is_enough(peaks, last - first):
        yield Finding("too_short", first, last, first, last)
    elif rise := _clearest_rise(
        peaks, [first, *(cut for cut in cuts if first < cut <= last), last + 1], beach
    ):
        # Peaks are days apart, so a rise may have run on past the last one, up to an inundation.
        later = peaks.day[peaks.day > rise.end]
        stop = min((cut for cut in cuts if cut > rise.end), default=last + 1)
        end = rise.end if (later < stop).any() else int(day[day < stop][-1])
        yield from _periods(peaks, day[day < rise.start], cuts, beach)
        yield Finding("recovering", rise.start, end, rise.start, rise.end, rise.estimate, rise.level)
        yield from _periods(peaks, day[day > end], cuts, beach)
    else:
        line = straight_line(peaks)
        may_rise = line.estimate.with_interval.upper > _PAPERS_RISE * beach
        may_rise |= line.estimate.is_rise(LEAST_RISE * beach, 0.05)
        kind = "too_short" if may_rise or (last - first) / len(day) > _SPARSEST else "not_recovering"
        yield Finding(kind, first, last, line.start, line.end, line.estimate, line.level)


def _clearest_rise(peaks: Days, bounds: Sequence[int], beach: float) -> Ramp | None:
    """An inundation may or may not set the peaks back, so stretches are tried with and without each.

    Searching so many stretches and ramps finds a rise in noise too. So the same search is made in shuffled
    peaks, and the real one must do better than nearly all of those.
    """
    shuffled = np.random.default_rng(0).permuted(np.tile(peaks.value, (_SHUFFLES, 1)), axis=1)
    orders = np.vstack([peaks.value, shuffled])
    stretches, chances = [], []
    for start, stop in combinations(range(len(bounds)), 2):
        within = (peaks.day >= bounds[start]) & (peaks.day < bounds[stop])
        tried = stop - start <= 3 or stop - start == len(bounds) - 1
        if tried and _is_enough(peaks[within], bounds[stop] - bounds[start]):
            stretches.append(peaks[within])
            chances.append(chance_of_rise(peaks.day[within], orders[:, within], SHORTEST))
    least = np.min(chances, axis=0)
    if (least <= least[0]).mean() > _CHANCE:
        return None
    stretch = stretches[np.argmin(chances, axis=0)[0]]
    ramp = best_ramp(stretch, SHORTEST)
    # Shuffling takes no account of autocorrelation, but the ramp's own error does.
    if not ramp.estimate.is_rise(LEAST_RISE * beach, 0.025):
        return None
    # The best fit levels off early where the rise slackens, but the rise goes on up to the highest peak.
    return ramp._replace(end=max(ramp.end, int(stretch.day[stretch.value.argmax()])))


def _is_enough(peaks: Days, span: int) -> bool:
    return len(peaks) >= FEWEST_PEAKS and span >= SHORTEST
