import numpy as np
import pytest

from beachlapse.series.calibration import folds
from beachlapse.series.intervals import Calibration, HeldOut, calibrate, interval


def held_out(rng, n):
    """Frames of two classes, in which some of the pixels in doubt are wrong."""
    frames = []
    for doubt in rng.integers(100, 2000, n):
        counts = np.array([[5000, doubt], [doubt, 5000]])
        frames.append(
            HeldOut(counts, counts.sum(axis=1) + rng.normal(0, doubt / 4) * np.array([1, -1]), counts)
        )
    return frames


@pytest.mark.parametrize(("n", "expected"), [(9, 9 / 10), (12, 12 / 13), (19, 18 / 20), (50, 46 / 51)])
def test_coverage_is_what_conformal_theory_gives(n, expected):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        counts, truth, _ = map(np.array, zip(*held_out(rng, 20), strict=True))
        total = truth.sum(axis=1, keepdims=True)
        lower, upper = interval(counts, counts.sum(axis=2) / total, calibrate(held_out(rng, n)))
        covered.append((lower <= truth / total) & (truth / total <= upper))
    assert np.mean(covered) == pytest.approx(expected, abs=0.015)


def test_doubt_that_no_label_covers_counts_in_full():
    sure, truth = np.diag([4000, 4000]), np.array([4000, 4000])
    assert calibrate([HeldOut(sure, truth, sure)] * 9).scale == [0, 0]
    assert calibrate([HeldOut(sure, truth, 2 * sure)] * 9).scale == pytest.approx([0.5, 0.5])
    edges = np.array([[0, 1000], [1000, 0]])  # A fifth of the frame, and nearly all of its doubt.
    assert calibrate([HeldOut(sure, truth, sure + edges)] * 9).scale == pytest.approx([1, 1], abs=0.02)


def test_no_calibration_gives_no_number():
    assert np.isnan(interval(np.eye(2), np.array([0.5, 0.5]), Calibration(frames=3, note=""))).all()


def test_a_days_frames_share_a_fold():
    assert folds(["a", "a", "b", "c", "d", "b"], 3) == [[0, 1, 4], [2, 5], [3]]
    assert folds(["a", "b", "a"], 3) == [[0, 2], [1]]
    assert folds(["a"] * 4, 3) == [[0, 3], [1], [2]]
