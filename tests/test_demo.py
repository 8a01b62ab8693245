"""The demo's known areas, through the whole workflow."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import beachlapse
from PIL import Image

from beachlapse.classes import BEACH_CLASSES

CLASSES = list(BEACH_CLASSES)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo")
    beachlapse("demo", path)
    return path


@pytest.fixture(scope="module")
def truth(demo):
    return pd.read_csv(demo / "truth.csv", parse_dates=["clock"]).fillna("")


def test_each_frame_has_its_planted_status_and_time(demo, truth):
    frames = truth.merge(
        pd.read_csv(demo / "results/frames.csv", parse_dates=["time"]), on=["camera", "path"]
    )
    assert len(frames) == len(truth)
    assert frames.status.tolist() == frames.fault.replace({"": "normal", "broken": "unreadable"}).tolist()
    assert (frames.time.dt.tz_localize(None) - frames.clock == pd.Timedelta(hours=6)).all()


def test_the_known_daily_areas_come_back(demo, truth):
    daily = xr.load_dataset(demo / "results/daily.nc")
    for camera, kept in truth[truth.fault.isin(["", "hazy"])].groupby("camera"):
        days, found = kept.resample("D", on="clock"), daily.sel(camera=camera)
        assert found.n_frames.values.tolist() == days.size().tolist()
        assert (found.n_frames == 0).sum() == 1
        # This also asks for NaN on the day without frames.
        np.testing.assert_allclose(found.area_fraction.T, days[CLASSES].mean(), atol=0.012)


def test_the_intervals_cover_and_a_days_is_no_narrower_than_its_frames(demo, truth):
    frames = xr.load_dataset(demo / "results/frames.nc").to_dataframe().reset_index()
    frames = frames.merge(truth.melt(["camera", "path", "label"], CLASSES, "class"))
    frames = frames[frames.status.isin(["normal", "hazy"])].assign(
        width=lambda f: f.interval_upper - f.interval_lower
    )
    assert (
        frames.value.between(frames.interval_lower, frames.interval_upper)[frames.label == ""].mean() > 0.85
    )
    assert frames.width.mean() < 0.04
    daily = pd.read_csv(demo / "results/daily.csv").dropna()
    mean_width = frames.groupby(["camera", "day", "class"]).width.mean()
    daily = daily.sort_values(["camera", "time", "class"])
    np.testing.assert_allclose(daily.interval_upper - daily.interval_lower, mean_width, atol=1e-5)


def test_the_fractions_are_those_of_the_masks(demo, tmp_path):
    frame = xr.load_dataset(demo / "results/frames.nc").isel(frame=20)
    image = demo / "frames" / frame.camera.item() / frame.path.item()
    beachlapse("segment", demo, image, "--out", tmp_path, "--overlays")
    mask = np.asarray(Image.open(tmp_path / f"{image.stem}.png"))
    assert mask.shape == (480, 640)
    shares = np.bincount(mask.ravel(), minlength=8) / mask.size
    assert shares == pytest.approx([0, *frame.area_fraction.values], abs=1e-12)
    assert Image.open(tmp_path / f"{image.stem}.overlay.jpg").size == (640, 480)


def test_the_test_labels_are_scored(demo):
    metrics = json.loads((demo / "results/model/metrics.json").read_text())
    assert np.sum(metrics["confusion_matrix"]) == 2 * 480 * 640
    assert metrics["mean_iou"] > 0.9


@pytest.mark.parametrize("name", ["daily.nc", "frames.nc"])
def test_the_files_follow_cf(demo, name):
    checker = Path(sys.executable).with_name("compliance-checker")
    done = subprocess.run([checker, "--test=cf:1.8", demo / "results" / name], capture_output=True, text=True)
    assert "All tests passed" in done.stdout, done.stdout + done.stderr
