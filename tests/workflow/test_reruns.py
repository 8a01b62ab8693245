"""After a change, a rerun does only the work that the change needs, and gives what a clean run would."""

import os
import shutil
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import ROOT, append_config, assert_same_results, beachlapse, planned
from PIL import Image

from beachlapse.config.classes import BEACH_CLASSES
from beachlapse.segmentation.key_frames import KeyFrames
from beachlapse.synthetic.gopro import write_frame
from beachlapse.synthetic.scene import Beach, Scenery
from beachlapse.workflow.plan import make_plan

REPORT = {"describe_series": 1, "write_report": 1}
FIGURES = REPORT | {"draw_series": 1}
SERIES = FIGURES | {"frame_series": 1, "daily_series": 1, "map_changes": 1}
TABLE = SERIES | {"measure_shorelines": 1, "tabulate_frames": 1, "draw_triage": 1, "find_views": 1}
MODEL = SERIES | {
    "measure_shorelines": 1,
    "find_views": 1,
    "train": 1,
    "calibrate": 1,
    "evaluate": 1,
    "segment": 1,
}
ONE_BATCH = TABLE | {"ingest": 1, "segment": 1}


def new_frame(path, day):
    write_frame(Scenery(5, (150, 202)).draw(Beach(dry=0.9), day)[0], path, datetime(2018, 3, day, 10))


def add_card(study):
    new_frame(study / "frames/north/card 2/G0010001.JPG", 9)


def delete_frame(study):
    (study / "frames/north/DCIM/100GOPRO/G0010004.JPG").unlink()


def replace_with_older(study):
    path = study / "frames/north/DCIM/101GOPRO/G0010002.JPG"
    new_frame(path, 3)
    os.utime(path, (1e9, 1e9))


def edit_label(study, part="train"):
    path = min((study / "labels" / part).rglob("*.png"))
    mask = np.array(Image.open(path))
    mask[:10] = 0
    Image.fromarray(mask).save(path)
    os.utime(path, (1e9, 1e9))


def add_region(study):
    config = study / "config.yaml"
    region = "regions: {dune: {polygon: [[0, 100], [200, 100], [0, 150]]}}"
    config.write_text(config.read_text().replace("clock:", f"{region}, clock:"))


def move_archive(study):
    (study / "frames").rename(study.parent / "elsewhere")
    config = study / "config.yaml"
    config.write_text(config.read_text().replace("frames/north", "../elsewhere/north"))


@pytest.mark.parametrize(
    ("change", "work"),
    [
        pytest.param(lambda study: None, {}, id="study moved"),
        (move_archive, {}),
        (add_card, ONE_BATCH),
        (delete_frame, ONE_BATCH),
        (replace_with_older, ONE_BATCH | {"evaluate": 1}),
        (edit_label, MODEL),
        (add_region, FIGURES | {"region_series": 1}),
        pytest.param(lambda study: edit_label(study, "test"), REPORT | {"evaluate": 1}, id="test label"),
        pytest.param(lambda study: append_config(study, "triage: {hazy_below: 0.9}"), TABLE, id="threshold"),
        pytest.param(lambda study: append_config(study, "hours: [10, 14]"), TABLE, id="hours"),
        pytest.param(lambda study: append_config(study, "relevance: [[sky, water]]"), SERIES, id="relevance"),
    ],
)
def test_only_the_needed_work_is_planned(study, change, work):
    change(study)
    assert planned(study) == work


def test_a_reinstall_changes_nothing_and_a_changed_computation_reruns_its_stage(study, tmp_path, monkeypatch):
    installed = tmp_path / "installed"
    for name in ("src", "rules", "scripts", "profiles", "envs"):
        shutil.copytree(ROOT / name, installed / name, copy_function=shutil.copyfile)
    shutil.copyfile(ROOT / "Snakefile", installed / "Snakefile")
    monkeypatch.setenv("PYTHONPATH", str(installed / "src"))
    module = installed / "src/beachlapse/frames/sharpness.py"
    module.write_text(module.read_text() + "# A comment.\n")
    reader = installed / "src/beachlapse/labels/cvat.py"
    reader.write_text(reader.read_text().replace("it holds tracks.", "it has tracks."))
    assert planned(study) == {}
    module.write_text(module.read_text().replace("BORDER = 0.07", "BORDER = 0.08"))
    assert planned(study) == TABLE | {"ingest": 2}


def test_a_rerun_after_many_changes_equals_a_clean_run_on_other_cores(study, tmp_path):
    for change in (add_card, delete_frame, replace_with_older, edit_label):
        change(study)
    append_config(study, f"hours: [10, 14]\nclasses: {[*BEACH_CLASSES, '=kelp $x$']}")
    clean = shutil.copytree(
        study, tmp_path / "clean", ignore=shutil.ignore_patterns("results", "work", ".snakemake")
    )
    beachlapse("run", study, "--cores", "1")
    beachlapse("run", clean, "--cores", "3", env=os.environ | {"TZ": "Asia/Tokyo", "LC_ALL": "C"})
    assert_same_results(study, clean)
    daily = xr.load_dataset(study / "results/daily.nc")
    assert daily.n_frames.values.tolist() == [[2, 2, 3, 2, 2, 0, 0, 0, 1]]
    # The class that nobody drew is missing, not zero.
    assert daily.area_fraction.isnull().all(["camera", "time"]).values.tolist() == [False] * 7 + [True]
    assert pd.read_csv(study / "results/daily.csv")["class"][7] == "'=kelp $x$"


def test_a_damaged_frame_changes_no_other(study, finished):
    """But for a key frame, which may change those of its batch."""
    batch = next(iter(make_plan(study).batches.values()))
    spare = KeyFrames(study / "frames/north", batch).candidates()[-1]
    name, path = spare.path, study / "frames/north" / spare.path
    path.write_bytes(path.read_bytes()[:2000])
    beachlapse("run", study, "results/frames.nc")
    before, after = (xr.load_dataset(s / "results/frames.nc") for s in (finished, study))
    xr.testing.assert_identical(after, before.drop_isel(frame=batch.files.index(spare)))
    before, after = (
        pd.read_csv(s / "results/frames.csv", index_col="path").drop(columns="reason")
        for s in (finished, study)
    )
    assert after.status[name] == "unreadable"
    pd.testing.assert_frame_equal(after.drop(name), before.drop(name))
