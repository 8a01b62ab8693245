"""Rebuild the starter model from `sites` and `siftflow`, or score it with each site left out in turn."""

import argparse
from collections.abc import Sequence

import numpy as np
import torch
from common import THREADS, encoder_files, report_scores
from PIL import Image

from beachlapse.classes import BEACH_CLASSES, is_sand
from beachlapse.images import read_rgb
from beachlapse.labels.sets import find_labelled
from beachlapse.model_files import Model, ModelCard, write_model
from beachlapse.parallel import map_frames
from beachlapse.segmentation.backend import choose_backend
from beachlapse.segmentation.evaluation import confusion
from beachlapse.segmentation.fast.fitting import Recipe, fit_context, fit_detail, narrowing
from beachlapse.segmentation.fast.network import FastNetwork
from beachlapse.segmentation.fast.predictor import Encoder, load_encoder
from beachlapse.segmentation.fast.training import frame_views
from beachlapse.segmentation.fast.views import View, encode_view
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.segmentation.starter import STARTER
from beachlapse.training import repeatable, weights_of
from data import DATA

# An unseen beach needs a smoother and more cautious context than a labelled one. Textures are taken as they
# are: relative to the frame's mean, they fail on a view that is mostly trees or roofs.
RECIPE = Recipe(
    views=17 * 8,
    crops=8000,
    blend=(0.2, 0.5, 0.3),
    decay=0.012,
    texture_scale=(3, 3, 0, 0),
    sand_scale=0.18,
    rough_scale=1,
    balance=0.7,
    detail_steps=1200,
)
# Its 360 small photographs are unlike a fixed camera's frames; at full weight they lower the scores.
SIFTFLOW_WEIGHT = 0.04

ANY_SAND = len(BEACH_CLASSES) + 1
# SIFT Flow's sea; sky and sun; boat, building, person and rock; plant and tree; and sand, of any kind.
SIFTFLOW_LABELS = {1: [25], 2: [28, 31], 6: [4, 6, 18, 23], 7: [19, 32], ANY_SAND: [24]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["build", "leave-one-site-out"])
    action = parser.parse_args().action
    files = encoder_files()
    encoder = load_encoder(files, choose_backend())
    frames = find_labelled(DATA / "sites", [], BEACH_CLASSES)
    views = frame_views(frames, [*BEACH_CLASSES, "unknown"], encoder, 0, THREADS, RECIPE)
    photographs = siftflow_views(encoder)
    if action == "build":
        write_model(train(views, photographs), STARTER)
        return
    sites = [frame.label.parent.name for frame in frames]
    total = 0
    for site in sorted(set(sites)):
        model = train([v for v, s in zip(views, sites, strict=True) if s != site], photographs)
        left_out = [frame for frame, s in zip(frames, sites, strict=True) if s == site]
        counts = confusion(load_segmenter(model, files), left_out, THREADS)
        report_scores(site, counts)
        total = total + counts
    report_scores("All sites, pooled", total)


def train(of_frames: Sequence[Sequence[View]], photographs: Sequence[View], recipe: Recipe = RECIPE) -> Model:
    views = [view for of_frame in of_frames for view in of_frame]
    sands = torch.tensor(is_sand(BEACH_CLASSES))
    meanings = torch.cat([torch.eye(len(BEACH_CLASSES), dtype=torch.bool), sands[None]])
    drawn = [True] * len(BEACH_CLASSES)
    with repeatable(0, threads=1):
        network = FastNetwork(drawn)
        for parameter in network.context.parameters():
            torch.nn.init.zeros_(parameter)
        weights = [1.0] * len(views) + [SIFTFLOW_WEIGHT] * len(photographs)
        fit_context(network.context, [*views, *photographs], weights, meanings, BEACH_CLASSES, recipe)
        fit_detail(network.detail, network.context, views, recipe)
    # What the detail network learns of dry, wet and rough holds for these cameras only.
    correction = network.detail.correction.weight
    correction.data = torch.tensordot(narrowing(is_sand(BEACH_CLASSES), 0), correction.data, dims=1)
    n_frames = len(of_frames) + len(photographs)
    card = ModelCard(
        model="fast", classes=list(BEACH_CLASSES), drawn=drawn, source="starter", training_frames=n_frames
    )
    return Model(card, weights_of(network))


def siftflow_views(encoder: Encoder) -> list[View]:
    """Without crops: the outlines are too coarse to teach detail."""
    numbers = np.zeros(256, np.uint8)
    for number, theirs in SIFTFLOW_LABELS.items():
        numbers[theirs] = number

    def view(path) -> View:
        labels = numbers[np.asarray(Image.open(DATA / "siftflow" / "masks" / f"{path.stem}.png"))]
        return encode_view(read_rgb(path), labels, ANY_SAND, 0, encoder, np.random.default_rng(0))

    return map_frames(view, sorted((DATA / "siftflow" / "images").glob("*.jpg")), THREADS, "Encoding")


if __name__ == "__main__":
    main()
