"""Rebuild the starter model, and score it at sites that are left out of it. It takes about twenty minutes.

The errors that it makes there are kept in its file, for studies to borrow.
"""

import argparse
from collections.abc import Sequence
from functools import partial

import numpy as np
from common import THREADS, model_files
from scoring import IN_THE_STARTER, starter_without
from starter_pictures import INDOORS, PHOTOGRAPHS, Picture, pictures
from starter_training import Lesson, lesson, train

from beachlapse.config.classes import BEACH_CLASSES
from beachlapse.config.model import Segmentation
from beachlapse.learning.model_files import Model, read_model, write_model
from beachlapse.runtime.parallel import map_frames
from beachlapse.segmentation.fast.encoder import graph_encoder
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.segmentation.starter import STARTER
from beachlapse.segmentation.trainer import Trainer
from beachlapse.series.calibration import FEW, UNSEEN, errors_to_keep, hold_out
from beachlapse.series.intervals import HeldOut, stacked

# Sites with enough frames of the same cameras, to be taught by three and scored on the rest.
SAME_CAMERAS = {"duck": "c[14]/*", "sandbar": "*", "masonboro": "*"}
DRAWS = 2  # Of those three.

Errors = dict[str, list[HeldOut]]  # By site.


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    everything, files = pictures(), model_files()
    encoders = graph_encoder(files.graph), graph_encoder(files.teacher)
    places = range(len(everything))
    build(everything, map_frames(lambda n: lesson(everything[n], n, *encoders), places, THREADS, "Encoding"))


def build(everything: Sequence[Picture], lessons: Sequence[Lesson]) -> None:
    others = sorted({picture.site for picture in everything} - {*IN_THE_STARTER, PHOTOGRAPHS, INDOORS})
    folds = [*([site] for site in IN_THE_STARTER), others[0::2], others[1::2]]
    unseen: Errors = {}
    few: Errors = {}
    for fold in folds:
        model = train([one for one in lessons if one.site not in fold])
        for site in fold:
            write_model(model, starter_without(site))
            frames = [picture for picture in everything if picture.site == site]
            unseen[site] = held_out(model, frames)
            report(f"{site}, no labels", unseen[site])
            if site in SAME_CAMERAS:
                few[site] = taught_by_three(
                    site, [one for one in frames if one.image.match(SAME_CAMERAS[site])]
                )
                report(f"{site}, 3 frames", few[site])
    for site in IN_THE_STARTER:
        write_model(with_errors(read_model(starter_without(site)), unseen, few, site), starter_without(site))
    write_model(with_errors(train(lessons), unseen, few), STARTER)


def held_out(model: Model, frames: Sequence[Picture]) -> list[HeldOut]:
    return map_frames(partial(hold_out, load_segmenter(model, model_files())), frames, THREADS, "Scoring")


def taught_by_three(site: str, frames: Sequence[Picture]) -> list[HeldOut]:
    rng, found = np.random.default_rng(0), []
    for _ in range(DRAWS):
        shuffled = [frames[place] for place in rng.permutation(len(frames))]
        trainer = Trainer(shuffled[:3], BEACH_CLASSES, Segmentation(), model_files(), starter_without(site))
        found += held_out(trainer.train(), shuffled[3:])
    return found


def with_errors(model: Model, unseen: Errors, few: Errors, without: str = "") -> Model:
    tensors = dict(model.tensors)
    for kind, errors in ((UNSEEN, unseen), (FEW, few)):
        tensors |= errors_to_keep([one for site in errors if site != without for one in errors[site]], kind)
    return Model(model.card, tensors)


def report(title: str, frames: Sequence[HeldOut]) -> None:
    counts, truth, _ = stacked(frames)
    errors = np.abs(counts.sum(axis=2) - truth) / truth.sum(axis=1, keepdims=True)
    print(
        f"{title}: area fractions of {len(frames)} frames are {100 * errors.mean():.1f} points out",
        flush=True,
    )


if __name__ == "__main__":
    main()
