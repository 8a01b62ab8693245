"""Mean IoU on the real test frames, at full size."""

import argparse
import json
import time

import numpy as np
from common import THREADS, encoder_files, fresh, report_scores, run, write_config

from beachlapse.classes import BEACH_CLASSES
from beachlapse.config.model import Segmentation
from beachlapse.model_files import read_model
from beachlapse.segmentation.evaluation import confusion
from beachlapse.segmentation.segmenter import load_segmenter
from beachlapse.segmentation.starter import STARTER
from beachlapse.segmentation.trainer import Trainer
from data import DATA, labelled

SITES = {"manly": ("Australia/Sydney", [""]), "duck": ("America/New_York", ["c1", "c4"])}


def main() -> None:
    parts = {"sites": sites, "three-frames": three_frames, "starter": starter, "paper": paper}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts, help="`paper` trains for most of an hour")
    parts[parser.parse_args().part]()


def sites() -> None:
    for site in SITES:
        through_the_workflow(site, "fast")


def paper() -> None:
    through_the_workflow("manly", "paper")


def through_the_workflow(site: str, model: str) -> None:
    timezone, cameras = SITES[site]
    study = fresh(f"{site}-{model}")
    write_config(
        study,
        site={"name": site, "timezone": timezone},
        cameras={camera or site: {"frames": DATA / site / "frames" / camera} for camera in cameras},
        labels={part: DATA / site / "labels" / part for part in ("train", "test")},
        segmentation={"model": model},
    )
    cost = run(study, "results/model/weights.safetensors")
    run(study, "results/model/metrics.json")
    metrics = json.loads((study / "results/model/metrics.json").read_text())
    report_scores(
        f"{site}, {model}, trained in {cost.seconds:.0f} s and {cost.peak_gb:.1f} GB",
        metrics["confusion_matrix"],
    )


def three_frames() -> None:
    frames, test, files = labelled("manly", "train"), labelled("manly", "test"), encoder_files()
    rng = np.random.default_rng(0)
    found = []
    for places in [[0, 3, 6], *(sorted(rng.choice(8, 3, replace=False).tolist()) for _ in range(5))]:
        start = time.perf_counter()
        model = Trainer([frames[place] for place in places], BEACH_CLASSES, Segmentation(), files).train()
        title = f"manly, frames {[place + 1 for place in places]}, {time.perf_counter() - start:.0f} s"
        found.append(report_scores(title, confusion(load_segmenter(model, files), test, THREADS)))
    print(f"Mean of the five random draws: {np.mean(found[1:]):.1f}")


def starter() -> None:
    segmenter = load_segmenter(read_model(STARTER), encoder_files())
    for site in SITES:
        frames = labelled(site, "train") + labelled(site, "test")
        report_scores(
            f"Starter on all {len(frames)} labelled frames of {site}", confusion(segmenter, frames, THREADS)
        )


if __name__ == "__main__":
    main()
