import filecmp
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import xarray as xr
from helpers import ROOT, append_config, beachlapse
from PIL import Image

from beachlapse.config.classes import BEACH_CLASSES
from beachlapse.config.loading import load_config
from beachlapse.config.model import Segmentation
from beachlapse.errors import StudyError
from beachlapse.files.images import read_rgb
from beachlapse.labels.sets import LabelledFrame
from beachlapse.learning import pretrained
from beachlapse.learning.model_files import Model, ModelFiles, read_model, write_model
from beachlapse.learning.training import pixel_loss
from beachlapse.segmentation import paper_training
from beachlapse.segmentation.backend import Host
from beachlapse.segmentation.codes import class_numbers
from beachlapse.segmentation.fast import export
from beachlapse.segmentation.fast.backbone import BLOCKS, Backbone
from beachlapse.segmentation.fast.graphs import prepare_graph
from beachlapse.segmentation.on_device import OnDevice
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.segmentation.starter import STARTER
from beachlapse.segmentation.trainer import Trainer
from beachlapse.synthetic.gopro import write_frame
from beachlapse.synthetic.scene import DRY, ROUGH, SKY, WATER, WET, Beach, Scenery
from beachlapse.workflow.code_version import code_version
from beachlapse.workflow.layout import WEIGHTS, network_files


@pytest.fixture(scope="module")
def files(finished):
    return ModelFiles(*(finished / name for name in network_files(load_config(finished))))


@pytest.fixture(scope="module")
def model(finished):
    return read_model(finished / WEIGHTS)


def picture(shape, seed=77):
    return Scenery(5, shape, debris_pixels=(8, 16)).draw(Beach(debris=12, vegetation=0.6), seed)


def labelled(folder, rgb, labels):
    write_frame(rgb, folder / "a.jpg", None)
    Image.fromarray(labels).save(folder / "a.png")
    return [LabelledFrame(folder / "a.png", folder / "a.jpg")]


def test_unlabelled_pixels_do_not_count_in_the_loss():
    logits, weights = torch.randn(2, 3, 4, 4), torch.tensor([1.0, 2.0, 3.0])
    labels = torch.randint(1, 4, (2, 4, 4))
    labels[1] = 0
    expected = torch.nn.functional.cross_entropy(logits[:1], labels[:1] - 1, weights)
    assert pixel_loss(logits, labels, weights) == pytest.approx(expected)
    assert pixel_loss(logits[1:], labels[1:], weights) == 0


def test_median_frequency_weights():
    # Frequencies: 90 of 200, 100 of 200, and 10 of the 100 in the one frame that has the class.
    weights = paper_training.median_frequency_weights(np.array([[50, 40, 10, 0], [40, 60, 0, 0]]))
    assert weights == pytest.approx([1, 0.9, 4.5, 0])


def test_the_backbone_is_timms_at_its_own_size(files):
    backbone, rgb = (
        Backbone(pretrained.DINOV2_SMALL, files.backbone),
        torch.tensor(picture((518, 518))[0])[None],
    )
    normalised = ((rgb - backbone.mean) / backbone.deviation).permute(0, 3, 1, 2)
    expected = backbone.vit.forward_intermediates(
        normalised, list(BLOCKS), norm=True, intermediates_only=True
    )
    torch.testing.assert_close(
        backbone(rgb), torch.cat(expected, dim=1).permute(0, 2, 3, 1), atol=1e-3, rtol=1e-3
    )


@pytest.mark.parametrize("shape", [(1, 1), (50, 70), (333, 17), (481, 643)])
def test_any_size_is_counted_without_its_padding(model, files, shape):
    codes, counts = load_segmenter(model, files).segment(np.resize(picture((150, 202))[0], (*shape, 3)))
    assert codes.shape == shape
    assert counts.sum() == shape[0] * shape[1]


@pytest.mark.parametrize(
    "device",
    ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))],
)
def test_the_device_path_agrees_with_the_exported_graphs(model, files, finished, device):
    rgb = read_rgb(finished / "frames/north/DCIM/100GOPRO/G0010005.JPG")
    ours, theirs = (
        load_segmenter(model, files, backend).segment(rgb)[1] for backend in (Host(), OnDevice(device))
    )
    assert theirs.sum() == ours.sum()
    assert np.abs(theirs - ours).max() / ours.sum() < 0.01  # One backbone is quantised.


def test_one_partly_labelled_frame_with_classes_of_ones_own(files, tmp_path):
    rgb, truth = picture((150, 202))
    classes = ["kelp", "Sea", "sky", "beach"]
    labels = np.select([truth == WATER, truth == SKY, np.isin(truth, (DRY, WET, ROUGH))], [2, 3, 4]).astype(
        np.uint8
    )
    frames = labelled(tmp_path, rgb, labels * (np.arange(202) < 120).astype(np.uint8))
    trained = Trainer(frames, classes, Segmentation(), files).train()
    assert trained.card.drawn == [False, True, True, True]
    codes, counts = load_segmenter(trained, files).segment(picture((150, 202), 3)[0])
    assert (class_numbers(codes) == labels)[labels > 0].mean() > 0.97
    assert counts[0].sum() == counts[:, 0].sum() == 0


def test_the_papers_model_learns_and_is_stored(tmp_path):
    rgb, truth = picture((70, 90))
    files = ModelFiles(pretrained.locate(pretrained.RESNET_18))
    labels = np.where(truth == SKY, SKY, WET).astype(np.uint8)
    trainer = Trainer(
        labelled(tmp_path, rgb, labels), BEACH_CLASSES, Segmentation(model="paper", epochs=25), files
    )
    write_model(trainer.train(), tmp_path / "model")
    segmenter = load_segmenter(read_model(tmp_path / "model"), files)
    found = class_numbers(segmenter.segment(rgb)[0])
    assert min((found[labels == number] == number).mean() for number in (SKY, WET)) > 0.6
    assert segmenter.segment(picture((650, 50))[0])[1].sum() == 650 * 50


def test_a_foreign_or_newer_model_file_is_refused(tmp_path):
    path = tmp_path / "weights"
    path.write_bytes(b"\x80\x04 a pickle")
    with pytest.raises(StudyError, match="not a beachlapse model"):
        read_model(path)
    write_model(Model(read_model(STARTER).card.model_copy(update={"format_version": 99}), {}), path)
    with pytest.raises(StudyError, match="Upgrade"):
        read_model(path)


def test_a_few_points_teach_a_class_and_its_edge(files, tmp_path):
    rgb, truth = picture((150, 202))
    classes = ["sea", "not sea"]
    wanted = np.where(truth == WATER, 1, 2).astype(np.uint8)
    is_clicked = np.random.default_rng(0).random(truth.shape) < 0.003
    trained = Trainer(labelled(tmp_path, rgb, wanted * is_clicked), classes, Segmentation(), files).train()
    found = class_numbers(load_segmenter(trained, files).segment(picture((150, 202), 3)[0])[0])
    assert (found == wanted).mean() > 0.98


def test_a_backbone_is_prepared_once_for_a_user(finished, tmp_path, monkeypatch):
    monkeypatch.delattr(export, "export_backbone")  # The study `finished` has been prepared already.
    prepare_graph(
        pretrained.DINOV2_SMALL, None, code_version("segmentation.prepare_graph"), tmp_path / "graph"
    )
    assert filecmp.cmp(tmp_path / "graph", finished / "work/network/backbone.onnx", shallow=False)


def test_the_gpu_check_runs_on_torchs_cpu_device():
    arguments = [
        "--device",
        "cpu",
        "--frames",
        "4",
        "--batches",
        "2",
        "--shape",
        "60",
        "80",
        "--processes",
        "1",
    ]
    printed = subprocess.check_output([sys.executable, ROOT / "benchmarks/gpu.py", *arguments], text=True)
    assert "differ from the CPU's by 0.00 points" in printed


def test_the_papers_model_runs_through_the_workflow(tmp_path):
    study = shutil.copytree(
        ROOT / "tests/stored/2", tmp_path / "study", ignore=shutil.ignore_patterns("results")
    )
    append_config(study, "segmentation: {model: paper, epochs: 1}")
    beachlapse("run", study, "results/frames.nc")
    frames = xr.load_dataset(study / "results/frames.nc")
    assert (frames.model, frames.sizes["frame"]) == ("paper", 6)
    np.testing.assert_allclose(frames.area_fraction.sum("class"), 1)
