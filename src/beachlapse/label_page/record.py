"""A study's frames as a person who labels meets them: those that have labels, and those worth labelling."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from beachlapse.config.classes import class_key
from beachlapse.config.loading import load_config
from beachlapse.errors import StudyError, under
from beachlapse.files.images import decode, open_header, upright_shape
from beachlapse.files.tables import read_arrays, read_table
from beachlapse.files.thumbnails import frame_bytes, read_small, shrunken
from beachlapse.files.videos import split_frame
from beachlapse.frames.listing import ListedFile
from beachlapse.labels.layers import image_digest
from beachlapse.labels.pairing import roboflow_source
from beachlapse.labels.sets import LabelledFrame
from beachlapse.launcher.command import run_to_end, snakemake_command
from beachlapse.learning.model_files import ModelCard
from beachlapse.segmentation.maps import Maps
from beachlapse.segmentation.suggestions import Look, describe, shortlist, usable_frames
from beachlapse.series.conditions import read_conditions
from beachlapse.workflow.bundles import segmented_files
from beachlapse.workflow.labels import find_part
from beachlapse.workflow.layout import FRAME_TABLE, WEIGHTS
from beachlapse.workflow.plan import make_plan

SMALL_WIDTH = 320
_ID_LENGTH = 32  # That of a digest in the table of frames.
_LONGEST_TIDE_GAP = pd.Timedelta(hours=3)
# A study with its own classes, or with an empty folder of labels, cannot run until it has been taught.
_UNTAUGHT = dict.fromkeys(("labels", "classes", "relevance", "segmentation"))


@dataclass(frozen=True, eq=False)
class Frame:
    id: str  # By its content, so it holds from one start to the next.
    path: str  # In its camera's archive. A labelled picture from elsewhere has only a name.
    read: Callable[[], bytes]
    camera: str = ""
    file: Path | None = None
    record: int | None = None  # Its place in the batches.
    local: pd.Timestamp | None = None
    tide: float = np.nan

    @cached_property
    def digest(self) -> str:
        return image_digest(self.read())

    @cached_property
    def shape(self) -> tuple[int, int]:
        return upright_shape(open_header(self.read()))

    @cached_property
    def small(self) -> np.ndarray:
        if self.file:
            return read_small(self.file, SMALL_WIDTH)
        return shrunken(decode(self.read()), SMALL_WIDTH)


def as_file(path: str) -> str:
    """The name of a frame's copy. That of a frame in a video is a JPEG."""
    video, number = split_frame(path)
    return f"{video}-{number}.jpg" if number else path


def flat_name(camera: str, path: str) -> str:
    """The same as one plain file name."""
    return re.sub(r"[^\w.-]+", "_", f"{camera}-{as_file(path)}").lstrip(".")[-200:]


class Record:
    """Opening one dates and grades the frames first, unless a run has done that."""

    def __init__(self, study: Path) -> None:
        self.study, self.config = study, load_config(study)
        if not self.config.cameras:
            raise StudyError(f"{study / 'config.yaml'}: cameras: missing, so there are no frames to label.")
        self._overrides: dict[str, None] = {}
        try:
            plan = make_plan(study)
        except StudyError:  # Any fault but the want of labels is raised again, here or just below.
            self._overrides = _UNTAUGHT
            plan = make_plan(study, _UNTAUGHT)
        self._batches = plan.batches
        self._places = [
            (name, place) for name, batch in plan.batches.items() for place in range(len(batch.files))
        ]
        self.train, self._test = self._labelled("train"), self._labelled("test")
        self._test_digests = {image_digest(frame.image_bytes()) for frame in self._test}
        self._is_water = [class_key(name) == "water" for name in self.config.classes]
        self._frames: dict[str, Frame] = {}
        table = self._up_to_date_table()
        table = table.assign(water=self._water()[table.record], tide=self._tide(table))
        self._table = table[~self._is_test(table) & (table.problem == "")]
        self.usable = usable_frames(self._table)

    def frame(self, frame_id: str) -> Frame:
        if frame_id not in self._frames:
            rows = self._table[self._table.digest == frame_id]
            if rows.empty:
                raise StudyError("This frame is no longer in the study.")
            row = rows.iloc[int((rows.status == "duplicate").argmin())]  # The copy that counts.
            file = self.config.archives[row.camera] / row.path
            local = None if pd.isna(row.local) else row.local
            read = partial(frame_bytes, file)
            frame = Frame(frame_id, row.path, read, row.camera, file, int(row.record), local, row.tide)
            self._frames.setdefault(frame_id, frame)
        return self._frames[frame_id]

    def frame_of(self, labelled: LabelledFrame) -> Frame:
        """The archive's own frame, where the label's image is one of them or a copy of one."""
        digest = image_digest(labelled.image_bytes())
        frame_id = digest[:_ID_LENGTH]
        if (self._table.digest == frame_id).any():
            return self.frame(frame_id)
        for other in self._in_videos.get(labelled.image.stem, []):
            if self.frame(other).digest == digest:
                return self.frame(other)
        return self._frames.setdefault(frame_id, Frame(frame_id, labelled.image.name, labelled.image_bytes))

    def candidates(self, count: int, taken: list[Frame]) -> list[Frame]:
        """About so many frames that span the record, none of which is `taken` or is a test frame."""
        free = self.usable[~self.usable.digest.isin([frame.id for frame in taken])]
        return [self.frame(digest) for digest in dict.fromkeys(shortlist(free, count).digest)]

    def look(self, frame: Frame, codes: np.ndarray) -> Look:
        return describe(frame.camera, frame.small, codes, self._is_water, frame.tide)

    def stored_codes(self, frame: Frame) -> np.ndarray | None:
        """The small map that the last run made of a frame."""
        if frame.record is None:
            return None
        batch, place = self._places[frame.record]
        return Maps([self._segmented[batch]])[place] if batch in self._segmented else None

    def first(self, camera: str) -> Frame | None:
        """A camera's first usable frame, which is the one that its regions refer to."""
        digests = self.usable.digest[self.usable.camera == camera]
        return self.frame(digests.iloc[0]) if len(digests) else None

    def sizes(self, camera: str) -> int:
        """How many different sizes a camera's frames have."""
        return len(self._table.loc[self._table.camera == camera, ["width", "height"]].drop_duplicates())

    @cached_property
    def has_weights(self) -> bool:
        """Whether a run has left a model of the study's present classes."""
        try:
            classes = ModelCard.read(self.study / WEIGHTS).classes
        except (StudyError, OSError):
            return False
        return list(map(class_key, classes)) == list(map(class_key, self.config.classes))

    @cached_property
    def _segmented(self) -> dict[str, Path]:
        return segmented_files(self.study) if self.has_weights else {}

    @cached_property
    def _in_videos(self) -> dict[str, list[str]]:
        """The frames of videos, by the stems that their copies have."""
        found = defaultdict(list)
        for camera, path, digest in self._table[["camera", "path", "digest"]].itertuples(index=False):
            if split_frame(path)[1]:
                for name in (as_file(path), flat_name(camera, path)):
                    found[_stem(name)].append(digest)
        return found

    def _labelled(self, part: str) -> list[LabelledFrame]:
        folder = getattr(self.config.labels, part)
        # A folder in the study is made with the first stroke. One elsewhere may be on a disk that is missing.
        if folder is None or (part == "train" and folder.is_relative_to(self.study) and not folder.exists()):
            return []
        files: dict[str, list[ListedFile]] = defaultdict(list)
        for batch in self._batches.values():
            files[batch.camera] += batch.files
        with under(str(self.study / "config.yaml")):
            return find_part(part, folder, self.config, files)

    def _up_to_date_table(self) -> pd.DataFrame:
        listed = [(batch.camera, file.path) for batch in self._batches.values() for file in batch.files]
        if (self.study / FRAME_TABLE).is_file():
            table = read_table(self.study / FRAME_TABLE)
            in_order = table.sort_values("record")
            if list(zip(in_order.camera, in_order.path, strict=True)) == listed:
                return table
        with tempfile.NamedTemporaryFile("w", suffix=".json") as overrides:
            json.dump(self._overrides, overrides)
            overrides.flush()
            arguments = [FRAME_TABLE, *(["--configfile", overrides.name] if self._overrides else [])]
            run_to_end(snakemake_command(self.study, arguments, with_summary=False))
        return read_table(self.study / FRAME_TABLE)

    def _water(self) -> np.ndarray:
        """The share of each frame that the last run took for water."""
        shares = []
        for name, batch in self._batches.items():
            shares.append(np.full(len(batch.files), np.nan))
            if name in self._segmented:
                areas = read_arrays([self._segmented[name]], "counts")["counts"].sum(axis=2)
                if areas.shape[1] == len(self._is_water):
                    shares[-1] = areas @ self._is_water / areas.sum(axis=1).clip(1)
        return np.concatenate(shares)

    def _tide(self, table: pd.DataFrame) -> np.ndarray:
        """The water level that was measured nearest to each frame's time."""
        tide, dated = np.full(len(table), np.nan), table.local.notna().to_numpy()
        for condition in read_conditions(self.config.conditions, self.config.site.timezone):
            if condition.kind == "tide":
                levels = condition.values.groupby(level=0).mean()
                tide[dated] = levels.reindex(
                    table.local[dated], method="nearest", tolerance=_LONGEST_TIDE_GAP
                )
        return tide

    def _is_test(self, table: pd.DataFrame) -> pd.Series:
        """By its content; or by its name, where the test label has an altered copy of it."""
        is_test = table.digest.isin([digest[:_ID_LENGTH] for digest in self._test_digests])
        known = set(table.digest)
        stems = {
            roboflow_source(frame.image) or frame.image.stem
            for frame in self._test
            if image_digest(frame.image_bytes())[:_ID_LENGTH] not in known
        }
        if stems:
            is_test |= np.array(
                [
                    _stem(as_file(path)) in stems or _stem(flat_name(camera, path)) in stems
                    for camera, path in zip(table.camera, table.path, strict=True)
                ]
            )
        return is_test


def _stem(path: str) -> str:
    return path[path.rfind("/") + 1 : path.rfind(".")]
