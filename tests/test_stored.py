"""What users stored with a release still opens. tests/stored has a synthetic study of each format version."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from helpers import beachlapse

from beachlapse.argus.ensemble import load_ensemble
from beachlapse.argus.pictures import read_daytimex
from beachlapse.errors import StudyError
from beachlapse.files.images import read_rgb
from beachlapse.hyperspectral.model import SpectralModel
from beachlapse.hyperspectral.reflectance import Spectra
from beachlapse.learning import pretrained
from beachlapse.learning.model_files import FORMAT_VERSION, ModelFiles, read_model, read_runnable
from beachlapse.segmentation.key_frames import KeyFrames
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.series.intervals import IntervalScales
from beachlapse.uav.model import UavModel
from beachlapse.uav.orthomosaic import open_orthomosaic
from beachlapse.workflow.layout import WEIGHTS
from beachlapse.workflow.plan import make_plan

STUDIES = [Path(__file__).parent / "stored" / str(version) for version in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("stored", STUDIES, ids=lambda path: path.name)
def test_a_stored_study_opens(stored):
    plan = make_plan(stored)
    assert (len(plan.train), len(plan.test), sum(len(batch.files) for batch in plan.batches.values())) == (
        2,
        1,
        6,
    )
    assert IntervalScales.read(stored / "results/model/calibration.json").frames == 2
    assert read_model(stored / WEIGHTS).card.training_frames == 2


def test_the_first_formats_model_is_trained_again_from_its_labels(tmp_path):
    study = shutil.copytree(STUDIES[0], tmp_path / "study")
    with pytest.raises(StudyError, match="Run its study again"):
        read_runnable(study / WEIGHTS)
    beachlapse("run", study, "results/frames.nc", "--config", "intervals={folds: 0}")
    assert read_runnable(study / WEIGHTS).card.format_version == FORMAT_VERSION
    old, new = (xr.load_dataset(path / "results/frames.nc") for path in (STUDIES[0], study))
    np.testing.assert_allclose(new.area_fraction, old.area_fraction, atol=0.05)


@pytest.mark.parametrize("stored", STUDIES[1:], ids=lambda path: path.name)
def test_a_stored_model_gives_its_results(stored):
    backbone = ModelFiles(pretrained.locate(pretrained.DINOV2_SMALL))
    (batch,) = make_plan(stored).batches.values()
    segmenter = load_segmenter(read_runnable(stored / WEIGHTS), backbone)
    segmenter = segmenter.for_view(KeyFrames(stored / "frames/north", batch), 1)
    frames = xr.load_dataset(stored / "results/frames.nc")
    for path, fractions in zip(frames.path.values, frames.area_fraction.values, strict=True):
        _, counts = segmenter.segment(read_rgb(stored / "frames/north" / path))
        # The stored results came through the quantised backbone, and these do not.
        np.testing.assert_allclose(counts.sum(axis=1) / counts.sum(), fractions, atol=0.01)


@pytest.mark.parametrize("stored", STUDIES, ids=lambda path: path.name)
def test_new_results_have_all_that_stored_ones_had(stored, finished):
    for name in ("frames.nc", "daily.nc"):
        old, new = (xr.load_dataset(study / "results" / name) for study in (stored, finished))
        assert set(old.dims) == set(new.dims)
        assert all(new[key].dims == variable.dims for key, variable in old.variables.items())
        assert set(old.attrs) <= set(new.attrs)
    for name in ("frames.csv", "triage.csv", "daily.csv"):
        old, new = ((study / "results" / name).read_text().split("\n")[0] for study in (stored, finished))
        assert new.startswith(old)


def test_the_stored_models_of_the_branches_give_their_results():
    stored = STUDIES[0] / "branches"  # Their format has not changed since.
    plan, results = make_plan(stored), stored / "results"

    station = plan.stations["tower"]
    weights = [results / "argus/tower/model/fast.safetensors"]
    ensemble = load_ensemble(weights, pretrained.locate(pretrained.RESNET_18))
    found = [ensemble.probabilities(read_daytimex(image, station)).mean(axis=0) for image in station.images]
    np.testing.assert_allclose(
        found, pd.read_csv(results / "argus/tower/states.csv").filter(like="p_"), atol=0.01
    )

    survey = UavModel.read(results / "uav/spit/model.safetensors")
    with open_orthomosaic(plan.config.uav.surveys["spit"]) as mosaic:
        maps = {"uav/spit": (survey.card, survey.classify(mosaic.read(survey.card.recipe.bands))[0])}
    scene = SpectralModel.read(results / "hyperspectral/ramp/model.safetensors")
    spectra = Spectra(plan.config.hyperspectral.scenes["ramp"])
    maps["hyperspectral/ramp"] = scene.card, scene.classify(spectra, *scene.tiles(spectra.grid.shape)).numbers
    for folder, (card, numbers) in maps.items():
        with rasterio.open(results / folder / "classes.tif") as raster:
            assert np.mean(card.legend.to_ids(numbers) == raster.read(1)) > 0.995
