"""What a run works on: the checked config, the batches of frames and the labels.

The main process makes the plan. On a cluster each node reads the Snakefile again, and takes a stored copy.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from beachlapse.argus.station import StationPlan
from beachlapse.config.classes import BEACH_CLASSES, class_key
from beachlapse.config.loading import load_config
from beachlapse.config.model import Camera, Config
from beachlapse.errors import StudyError, under
from beachlapse.files.fingerprints import Contents
from beachlapse.files.videos import is_video, split_frame
from beachlapse.frames.listing import (
    Batch,
    ListedFile,
    Listing,
    check_archive,
    cut_batches,
    list_frames,
    no_frames,
    path_pattern,
)
from beachlapse.hyperspectral.facts import SceneFacts
from beachlapse.labels.sets import LabelledFrame
from beachlapse.learning import pretrained
from beachlapse.learning.model_files import read_runnable
from beachlapse.workflow.argus import plan_stations
from beachlapse.workflow.bundles import plan_bundles
from beachlapse.workflow.descriptions import to_json
from beachlapse.workflow.labels import plan_labels
from beachlapse.workflow.layout import STORED_PLAN, TEACHER, WEIGHTS, network_files
from beachlapse.workflow.mapping import plan_rasters
from beachlapse.workflow.side_files import check_side_files


@dataclass(frozen=True)
class Plan:
    config: Config
    batches: dict[str, Batch]  # By name, in file order.
    bundles: dict[str, list[str]]  # The names of the batches that one job segments.
    passed_over: dict[str, dict[str, int]]  # Files that are no pictures, by camera and suffix.
    train: list[LabelledFrame]
    test: list[LabelledFrame]
    stations: dict[str, StationPlan]  # By the name of their folder.
    survey_pixels: dict[str, int]
    scenes: dict[str, SceneFacts]
    # Of the inputs that are more than one plain file, or less: archives, rasters, cubes and labels.
    contents: Contents

    def store(self) -> None:
        STORED_PLAN.write_text(to_json(self))

    @classmethod
    def stored(cls) -> Self:
        return TypeAdapter(cls).validate_python(json.loads(STORED_PLAN.read_bytes()))


def make_plan(study: Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Check everything that can be checked before a job, and cut the batches."""
    config = load_config(study, overrides)
    contents = {str(archive): "" for archive in config.archives.values()}  # A batch lists its own files.
    with under(str(study / "config.yaml")):
        listings = {name: _list(name, camera, study) for name, camera in config.cameras.items()}
        files = {name: listing.frames for name, listing in listings.items()}
        _check_selections(config, files)
        check_side_files(config)
        _check_model(config)
        train, test = plan_labels(config, files, contents)
        stations = plan_stations(config, study, contents)
        config, survey_pixels, scenes = plan_rasters(config, study, contents)
    labels = {str(frame.label) for frame in (*train, *test)}
    batches: dict[str, Batch] = {}
    for name, camera in config.cameras.items():
        frames = [file for file in files[name] if f"{camera.frames}/{file.path}" not in labels]  # No masks.
        batches |= {batch.name: batch for batch in cut_batches(name, frames)}
    passed_over = {name: dict(listing.passed_over) for name, listing in listings.items()}
    bundles = plan_bundles(study, config, batches)
    return Plan(config, batches, bundles, passed_over, train, test, stations, survey_pixels, scenes, contents)


def _list(name: str, camera: Camera, study: Path) -> Listing:
    key = f"cameras.{name}"
    with under(f"{key}.frames"):
        check_archive(camera.frames, study)
        timed = [path_pattern(video.path) for video in camera.videos if video.path != "*"]
        files, passed_over = list_frames(camera.frames, lambda video: any(one.match(video) for one in timed))
        if not files:
            raise StudyError(no_frames(camera.frames, passed_over))
    if camera.only:
        pattern = path_pattern(camera.only)
        if not (files := [file for file in files if pattern.match(file.path)]):
            raise StudyError(f"{key}.only: no file matches {camera.only}. Correct it, or remove the key.")
    order = {file.path: index for index, file in enumerate(files)}
    for correction in camera.corrections:
        if missing := [path for path in (correction.first, correction.last) if path not in order]:
            raise StudyError(f"{key}.corrections: there is no {missing[0]}. Copy the path from frames.csv.")
        if order[correction.first] > order[correction.last]:
            raise StudyError(f"{key}.corrections: {correction.first} comes after `last`. Swap the two.")
    for video in camera.videos:
        pattern = path_pattern(video.path)
        if not any(is_video(path := split_frame(file.path)[0]) and pattern.match(path) for file in files):
            raise StudyError(f"{key}.videos: no video matches {video.path}. Correct it, or remove the entry.")
    return Listing(files, passed_over)


def _check_selections(config: Config, files: Mapping[str, list[ListedFile]]) -> None:
    for selection in (*config.triage.keep, *config.triage.drop):
        if selection.path:
            pattern = path_pattern(selection.path)
            cameras = [selection.camera] if selection.camera else files
            if not any(pattern.match(file.path) for name in cameras for file in files[name]):
                raise StudyError(f"triage: no frame matches {selection.path}. Copy the path from frames.csv.")


def _check_model(config: Config) -> None:
    if config.segmentation.weights:
        with under("segmentation.weights"):
            _check_borrowed(config.segmentation.weights, config)
    elif config.labels.train is None:
        if config.segmentation.model == "paper":
            raise StudyError(
                "labels.train: missing, and the model `paper` needs labels. Add it, or use `fast`."
            )
        if tuple(map(class_key, config.classes)) != BEACH_CLASSES:
            raise StudyError("labels.train: missing, and the starter model has the default classes. Add it.")
    if config.pretrained and (config.cameras or config.labels.train):
        pretrained.locate(pretrained.backbone_of(config.segmentation.model), config.pretrained)
        if TEACHER in network_files(config):
            pretrained.locate(pretrained.DINOV2_BASE, config.pretrained)


def _check_borrowed(weights: Path, config: Config) -> None:
    if config.labels.train:
        raise StudyError("labels.train is given too, which would train another model. Remove one of the two.")
    if not weights.is_file():
        raise StudyError(f"{weights} is not a file. Name the other study's {WEIGHTS}.")
    card = read_runnable(weights).card
    if card.source == "starter":
        raise StudyError(f"{weights} is the starter model, which any study has. Remove the key.")
    if card.model != config.segmentation.model:
        raise StudyError(f"{weights} is a `{card.model}` model. Set segmentation.model to {card.model}.")
    if list(map(class_key, card.classes)) != list(map(class_key, config.classes)):
        raise StudyError(f"{weights} has other classes. Write `classes: [{', '.join(card.classes)}]`.")
