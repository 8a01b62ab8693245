"""A study, from Python."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from beachlapse.config.loading import load_config
from beachlapse.errors import StudyError
from beachlapse.files.images import read_rgb
from beachlapse.files.links import is_loop
from beachlapse.frames.listing import Batch, find_batches
from beachlapse.launcher.command import run_to_end, snakemake_command
from beachlapse.learning.model_files import ModelFiles, read_runnable
from beachlapse.segmentation.codes import class_numbers
from beachlapse.segmentation.key_frames import KeyFrames, views_of
from beachlapse.segmentation.pictures import map_in_views
from beachlapse.segmentation.segmenter import Segmenter, load_segmenter
from beachlapse.workflow.bundles import segmented_files
from beachlapse.workflow.layout import FRAME_TABLE, STORED_PLAN, WEIGHTS, network_files, segmenting_threads
from beachlapse.workflow.plan import make_plan

if TYPE_CHECKING:  # They take a second to import, which a program that only segments need not spend.
    import pandas as pd
    import xarray as xr

Result = TypeVar("Result")


def open_study(directory: str | os.PathLike[str]) -> "Study":
    """The study whose config.yaml is in `directory`. A mistake in that file raises StudyError."""
    if is_loop(path := Path(directory).expanduser()):
        raise StudyError(f"{path} is a link that leads back to itself.")
    return Study(path.resolve())


class Study:
    """Runs a study, reads its results, and segments pictures with its model."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.config = load_config(directory)
        self._model: Segmenter | None = None
        self._batches: dict[str, Batch] | None = None
        self._in_view: dict[str, Segmenter] = {}  # By batch.

    def __repr__(self) -> str:
        return f"Study({str(self.directory)!r})"

    @property
    def classes(self) -> list[str]:
        """Their numbers in a mask start from 1."""
        return list(self.config.classes)

    def run(self, *targets: str, cores: int | None = None, profile: str | None = None) -> None:
        """Bring all results up to date, or only the `targets`, such as "results/frames.csv".

        All cores are used unless `cores` says otherwise. `profile="slurm"` sends the jobs to a cluster.
        """
        arguments = [*targets]
        if cores is not None:
            arguments += ["--cores", str(cores)]
        if profile:
            arguments += ["--profile", profile]
        self._run(arguments, with_summary=True)

    def frames(self) -> "xr.Dataset":
        """results/frames.nc: the area fractions of every readable frame."""
        return self._dataset("frames.nc")

    def daily(self) -> "xr.Dataset":
        """results/daily.nc: their means by camera and local day."""
        return self._dataset("daily.nc")

    def events(self) -> "pd.DataFrame":
        """results/events.csv: a row for each finding."""
        from beachlapse.findings.outputs import read_events

        return read_events(self._result("events.csv"))

    def shorelines(self) -> "pd.DataFrame":
        """results/shorelines.csv: a row for each kept frame and transect."""
        from beachlapse.shorelines.positions import read_positions

        return read_positions(self._result("shorelines.csv"))

    def class_maps(self, camera: str, start: str | None = None, end: str | None = None) -> "xr.DataArray":
        """The class numbers, (frame, row, column), that the latest run stored for a camera's kept frames.

        `start` and `end` are local dates, ends included. Each map has 240 x 320 of its frame's pixels.
        """
        from beachlapse.change_maps.frame_maps import frame_maps

        self._check_camera(camera)
        self._result("frames.nc")
        names = json.loads((self.directory / STORED_PLAN).read_bytes())["batches"]
        files = segmented_files(self.directory)
        if not files.keys() >= names.keys():
            raise StudyError(f"Some frames of {self.directory} have no map yet. Run the study.")
        batches = [files[name] for name in names]
        return frame_maps(self.directory / FRAME_TABLE, batches, self.classes, camera, start, end)

    def segment(self, picture: np.ndarray | str | os.PathLike[str], camera: str | None = None) -> np.ndarray:
        """Class numbers, (row, column), of an image file or of a (row, column, RGB) array of uint8.

        A file that is one of the study's frames comes out as it does in the series. Any other picture
        gains from `camera`, which lends it what the model learned of that camera's latest view.
        """
        batch = self._last_batch(camera) if camera is not None else None
        if not isinstance(picture, np.ndarray):
            path = Path(picture).expanduser()
            picture = read_rgb(path)
            batch = find_batches([path], self._listed(), self.config.archives)[0] or batch
        if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
            raise StudyError(
                f"A picture is (row, column, RGB) of uint8, not {picture.shape} of {picture.dtype}."
            )
        return class_numbers(self._for_batch(batch).segment(np.ascontiguousarray(picture))[0])

    def map_images(self, work: Callable[[Segmenter, Path], Result], images: Sequence[Path]) -> list[Result]:
        """`work` of each image file, with the segmenter that the series uses for it."""
        segmenter = self.segmenter()
        views = views_of(images, self._listed(), self.config.archives)
        return map_in_views(
            lambda adapted, place: work(adapted, images[place]), segmenter, views, self.threads
        )

    def segmenter(self, *other_targets: str) -> Segmenter:
        """The model, trained first if need be. It is kept until the next `run`.

        Any `other_targets` are brought up to date along with it.
        """
        if self._model is None or other_targets:
            network = network_files(load_config(self.directory))
            self._run([WEIGHTS, *network, *other_targets], with_summary=False)
            files = ModelFiles(*(self.directory / name for name in network))
            self._model = load_segmenter(read_runnable(self.directory / WEIGHTS), files)
        return self._model

    @property
    def threads(self) -> int:
        return min(os.cpu_count() or 1, segmenting_threads(self.config.segmentation.model))

    def _run(self, arguments: Sequence[str], with_summary: bool) -> None:
        self._model, self._batches, self._in_view = None, None, {}
        self.config = load_config(self.directory)
        run_to_end(snakemake_command(self.directory, arguments, with_summary))

    def _listed(self) -> dict[str, Batch]:
        if self._batches is None:
            self._batches = make_plan(self.directory).batches
        return self._batches

    def _check_camera(self, camera: str) -> None:
        if camera not in self.config.cameras:
            raise StudyError(f"{camera!r} is no camera of this study. Use {', '.join(self.config.cameras)}.")

    def _last_batch(self, camera: str) -> str:
        self._check_camera(camera)
        return [name for name, batch in self._listed().items() if batch.camera == camera][-1]

    def _for_batch(self, name: str | None) -> Segmenter:
        segmenter = self.segmenter()
        if name and name not in self._in_view:
            batch = self._listed()[name]
            keys = KeyFrames(self.config.archives[batch.camera], batch)
            self._in_view[name] = segmenter.for_view(keys, self.threads)
        return self._in_view[name] if name else segmenter

    def _dataset(self, name: str) -> "xr.Dataset":
        import xarray as xr

        return xr.load_dataset(self._result(name))

    def _result(self, name: str) -> Path:
        path = self.directory / "results" / name
        if not path.is_file():
            raise StudyError(f"{path} does not exist. Run the study first.")
        return path
