import numpy as np
import pytest

from beachlapse.series.calibration import folds
from beachlapse.series.intervals import Calibration, HeldOut, calibrate, interval


def held_out(rng, n, share=1.0):
    """Frames of two classes, in which some of the pixels in doubt are wrong."""
    frames = []
    for doubt in rng.integers(100, 2000, n):
        counts = np.array([[5000, doubt], [doubt, 5000]])
        frames.append(
            HeldOut(counts, counts.sum(axis=1) + rng.normal(0, doubt / 4) * np.array([1, -1]), share)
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


def test_faultless_labels_that_skip_half_the_frame_do_not_give_a_point():
    frames = [
        frame._replace(truth=frame.counts.sum(axis=1)) for frame in held_out(np.random.default_rng(0), 9, 0.5)
    ]
    assert calibrate(frames).scale == [0.5, 0.5]


def test_no_calibration_gives_no_number():
    assert np.isnan(interval(np.eye(2), np.array([0.5, 0.5]), Calibration(frames=3, note=""))).all()


def test_a_days_frames_share_a_fold():
    assert folds(["a", "a", "b", "c", "d", "b"], 3) == [[0, 1, 4], [2, 5], [3]]
    assert folds(["a", "b", "a"], 3) == [[0, 2], [1]]
    assert folds(["a"] * 4, 3) == [[0, 3], [1], [2]]
