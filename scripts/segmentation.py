"""The jobs of rules/segmentation.smk. Each imports what it needs itself, so that it starts quickly."""

import json
import shutil
from pathlib import Path

from beachlapse.config.model import Training
from beachlapse.frames.listing import Batch
from beachlapse.labels.sets import LabelledFrame
from beachlapse.learning import pretrained
from beachlapse.learning.model_files import Model, ModelFiles, read_runnable, write_model
from beachlapse.segmentation.key_frames import KeyFrames
from beachlapse.segmentation.segmenter import load_segmenter


def fetch_backbone(name: str, given: Path | None, backbone: Path) -> None:
    shutil.copyfile(given or pretrained.locate(name), backbone)


def prepare_graph(name: str, given: Path | None, graph: Path) -> None:
    from beachlapse.segmentation.fast import graphs
    from beachlapse.workflow.code_version import code_version

    graphs.prepare_graph(name, given, code_version("segmentation.prepare_graph"), graph)


def train(
    frames: list[LabelledFrame],
    classes: list[str],
    training: Training,
    starter: Path,
    network: list[Path],
    weights: Path,
) -> None:
    from beachlapse.segmentation.trainer import Trainer

    write_model(Trainer(frames, classes, training, ModelFiles(*network), starter).train(), weights)


def take_model(source: Path, weights: Path) -> None:
    model = read_runnable(source)
    if model.card.source == "labels":
        model = Model(model.card.model_copy(update={"source": "borrowed"}), model.tensors)
    write_model(model, weights)


def evaluate(
    frames: list[LabelledFrame],
    views: list[KeyFrames | None],
    weights: Path,
    network: list[Path],
    threads: int,
    metrics: Path,
) -> None:
    from beachlapse.segmentation import evaluation

    segmenter = load_segmenter(read_runnable(weights), ModelFiles(*network))
    metrics.write_text(json.dumps(evaluation.evaluate(segmenter, frames, views, threads), indent=1))


def segment(
    archives: dict[str, Path],
    batches: list[Batch],
    weights: Path,
    network: list[Path],
    threads: int,
    folder: Path,
) -> None:
    from beachlapse.segmentation.batches import segment_batches

    segmenter = load_segmenter(read_runnable(weights), ModelFiles(*network))
    segment_batches(segmenter, archives, batches, threads, folder)
