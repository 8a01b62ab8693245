"""Gradual change in a series with gaps and autocorrelated noise, by generalised least squares.

Two imports take over a second, and wait until they are needed: most jobs only read what was found.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from beachlapse.findings.days import Days
from beachlapse.findings.estimates import Estimate

_KNOTS = 24


class Ramp(NamedTuple):
    """Level until day `start`, straight until day `end`, and level again."""

    start: int
    end: int
    level: float  # At the start.
    estimate: Estimate  # Of the change from start to end.


def straight_line(days: Days) -> Ramp:
    """Over the whole of a series of four days or more."""
    return _fit(days, days.day[0], days.day[-1])


def best_ramp(days: Days, shortest: int) -> Ramp:
    """The ramp of at least `shortest` days that fits best; a straight line where there is no room for one."""
    step, knots = _coarse_knots(days.day)
    starts = ends = knots
    while True:
        pairs, ramps = _ramps(days.day, starts, ends, shortest)
        start, end = pairs[:, np.abs(days.value @ ramps).argmax()]
        if step == 1:
            return _fit(days, start, end)
        step = max(step // 4, 1)
        starts, ends = (
            (np.searchsorted(days.day, knot) + step * np.arange(-8, 9)).clip(0, len(days) - 1)
            for knot in (start, end)
        )


def monotonic_runs(days: Days, least_turn: float) -> Iterator[Days]:
    """Cut where the series turns, as vegetation does each year."""
    from scipy.signal import find_peaks

    for stretch in days.stretches():
        smooth = stretch.usual()
        turns = [place for sign in (1, -1) for place in find_peaks(sign * smooth, prominence=least_turn)[0]]
        for start, end in pairwise([0, *sorted(turns), len(stretch)]):
            yield stretch[start:end]


def chance_of_rise(day: np.ndarray, series: np.ndarray, shortest: int) -> np.ndarray:
    """For each of `series`, (series, day), the p-value of its best rising ramp, as if none were searched."""
    _, knots = _coarse_knots(day)
    centred = series - series.mean(axis=1, keepdims=True)
    correlation = (centred @ _ramps(day, knots, knots, shortest)[1]).max(axis=1) / (
        np.linalg.norm(centred, axis=1) + 1e-9
    )
    freedom = len(day) - 2
    return stdtr(freedom, -correlation * np.sqrt(freedom / (1 - correlation**2)))


def _coarse_knots(day: np.ndarray) -> tuple[int, np.ndarray]:
    step = max(len(day) // _KNOTS, 1)
    return step, np.union1d(np.arange(0, len(day), step), len(day) - 1)


def _ramps(
    day: np.ndarray, starts: np.ndarray, ends: np.ndarray, shortest: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last days, (2, ramp), and the shapes with mean 0 and length 1, (day, ramp)."""
    pairs = day[np.stack(np.meshgrid(starts, ends)).reshape(2, -1)]
    pairs = pairs[:, pairs[1] - pairs[0] >= min(shortest, day[-1] - day[0])]
    ramps = _ramp(day[:, None], *pairs)
    ramps -= ramps.mean(axis=0)
    return pairs, ramps / np.linalg.norm(ramps, axis=0)


def _ramp(day: np.ndarray, start: np.ndarray | int, end: np.ndarray | int) -> np.ndarray:
    return np.clip((day - start) / (end - start), 0, 1)


def _fit(days: Days, start: int, end: int) -> Ramp:
    from statsmodels.regression.linear_model import OLS

    design = np.stack([np.ones(len(days)), _ramp(days.day, start, end)], axis=1)
    gaps = np.diff(days.day)
    memory = _autocorrelation(OLS(days.value, design).fit().resid)
    kept = memory ** (gaps / gaps.mean())
    # Prais and Winsten's transformation, for uneven steps.
    both = np.column_stack([days.value, design])
    both[1:] = (both[1:] - kept[:, None] * both[:-1]) / np.sqrt(1 - kept**2)[:, None]
    fit = OLS(both[:, 0], both[:, 1:]).fit()
    # The longer the memory, the fewer independent values there are to measure it by.
    freedom = max(fit.df_resid * (1 - memory) / (1 + memory), min(fit.df_resid, 5))
    return Ramp(int(start), int(end), fit.params[0], Estimate(fit.params[1], fit.bse[1] + 1e-6, freedom))


def _autocorrelation(residuals: np.ndarray) -> float:
    """Between neighbours. White noise on top hides it at lag 1, so a long series is asked at 3 too."""
    lags = (1, 3) if len(residuals) > 30 else (1,)
    power = residuals @ residuals + 1e-18
    found = max(max(residuals[lag:] @ residuals[:-lag] / power, 0) ** (1 / lag) for lag in lags)
    return min(found * (1 + 4 / len(residuals)), 0.97)  # A fit takes some of it out of its residuals.
