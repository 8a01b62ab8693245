"""The study as the Snakefile and the rules see it."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from beachlapse.config.clocks import Clock
from beachlapse.config.model import Training
from beachlapse.config.settings import part
from beachlapse.errors import StudyError
from beachlapse.frames.listing import Batch
from beachlapse.learning import pretrained
from beachlapse.runtime.environment import JOB_ENVIRONMENT
from beachlapse.segmentation.key_frames import KeyFrames, views_of
from beachlapse.workflow import locks, upkeep
from beachlapse.workflow.descriptions import Call, Description, digest, to_json, without_locations
from beachlapse.workflow.layout import JOBS, PACKAGE, PIPELINE, SEGMENTED, description_file
from beachlapse.workflow.news import tell_fault
from beachlapse.workflow.plan import Plan, make_plan

# Our package alone is taken from its folder. The libraries beside it would hide those of conda's environment.
_JOB_IN_CONDA = (
    "import sys; sys.path.insert(0, sys.argv[1]); import beachlapse; del sys.path[0]; "
    "from beachlapse.workflow.job import main; main(*sys.argv[2:])"
)


def study_directory() -> str:
    """The working directory; in the checkout itself that is its demo study, drawn on first use."""
    if Path.cwd() != PIPELINE:
        return "."
    demo = PIPELINE / "demo"
    if not (demo / "config.yaml").exists():
        from beachlapse.synthetic.demo import write_demo

        write_demo(demo)
    return str(demo)


def shell_prefix(deployment: Iterable[object]) -> str:
    """The shell function `run_job LOG THREADS`, which runs a job and copies what it prints to its log.

    The interpreter's path stays out of the rules, or Snakemake would rerun them after a reinstall.
    """
    command = [sys.executable, "-P", "-m", "beachlapse.workflow.job"]
    if any(str(method).lower().endswith("conda") for method in deployment):
        command = ["python", "-P", "-c", _JOB_IN_CONDA, str(PACKAGE.parent)]
    variables = " ".join(f"{name}=${{{name}:-{value}}}" for name, value in JOB_ENVIRONMENT.items())
    call = f'{variables} {shlex.join(command)} "$1" "$2" 2>&1 | tee "$1" >&2'
    return f"set -euo pipefail; run_job() {{ {call}; }}; ".replace("{", "{{").replace("}", "}}")


class PlannedStudy:
    """The plan of the study in the working directory, in the forms that rules need."""

    def __init__(self, overrides: Mapping[str, Any], workflow: Any) -> None:
        """`workflow` is Snakemake's own."""
        self.directory, self._workflow = Path.cwd(), workflow
        try:
            if workflow.is_main_process:
                self.plan = make_plan(self.directory, overrides)
                locks.clear_stale_lock(self.directory)
            else:
                locks.join(self.directory)
                self.plan = Plan.stored()
        except (StudyError, OSError) as error:
            _stop(error)
        self.config = self.plan.config
        self.training = part(self.config.segmentation, Training)
        self._calls: dict[tuple[object, ...], Call] = {}  # By digest and wildcards.

    def job(
        self, function: str, *, unwatched: Mapping[str, Any] | None = None, **settings: Any
    ) -> Callable[[Any], str]:
        """A rule's one param: the digest of a function in scripts/ and of its settings.

        A setting may be a function of the job's wildcards. Those that are `unwatched` are left out of
        the digest: they change only the job's speed or memory, or else the name of its output too.
        """

        def resolved(given: Mapping[str, Any], wildcards: Any) -> dict[str, Any]:
            return {name: value(wildcards) if callable(value) else value for name, value in given.items()}

        def digest_of(wildcards: Any) -> str:
            values = resolved(settings, wildcards)
            key = digest(Call(function, values), self.plan.contents)
            if self._workflow.is_main_process and upkeep.lacks_input(self._workflow, digest_of, wildcards):
                key += ", waiting for an input"
            self._calls[key, *sorted(wildcards.items())] = Call(
                function, values | resolved(unwatched or {}, wildcards)
            )
            return key

        return digest_of

    def start(self) -> None:
        """Take the study for this run, and describe the jobs that have work to do."""
        try:
            locks.claim(self.directory)
            if change := upkeep.change_of_frames(self.plan):
                print(change, file=sys.stderr)
            shutil.rmtree(JOBS, ignore_errors=True)
            JOBS.mkdir(exist_ok=True)
            for job in self._workflow.dag.needrun_jobs():
                if job.log:
                    self._describe(job)
            self.plan.store()
            upkeep.remove_leftovers(self._workflow, self.config)
        except (StudyError, OSError) as error:
            _stop(error)

    def _describe(self, job: Any) -> None:
        """Inputs without a name are only waited for."""
        call = self._calls[job.params.job, *sorted(job.wildcards.items())]
        path = description_file(Path(job.log[0]))
        path.parent.mkdir(parents=True, exist_ok=True)
        files = dict(job.input.items()), dict(job.output.items())
        path.write_text(to_json(Description(*call, *files, asks_for_gpu=bool(job.resources.get("gpu")))))

    def finish(self) -> None:
        print(f"Results are in {self.directory / 'results'}", file=sys.stderr)

    def batch(self, wildcards: Any) -> Batch:
        return self.plan.batches[wildcards.batch]

    def archive(self, wildcards: Any) -> Path:
        return self.config.cameras[self.batch(wildcards).camera].frames

    def bundle(self, wildcards: Any) -> list[Batch]:
        return [self.plan.batches[name] for name in self.plan.bundles[wildcards.bundle]]

    def segmented(self, wildcards: object) -> list[Path]:
        """The file of each batch's counts and maps, in file order."""
        homes = {name: bundle for bundle, names in self.plan.bundles.items() for name in names}
        return [SEGMENTED / homes[name] / f"{name}.npz" for name in self.plan.batches]

    def each(self, pattern: str, names: Collection[str]) -> Callable[[object], list[str]]:
        """The pattern, for each of the batches or bundles.

        It is an input function, so that a study without cameras can still train a model and segment with it.
        """

        def files(wildcards: object) -> list[str]:
            if not names:
                advice = "Add one, as in `cameras: {north: {frames: /archive/north}}`"
                _stop(StudyError(f"{self.directory / 'config.yaml'}: cameras: missing. {advice}."))
            return [pattern.format(batch=name, bundle=name) for name in names]

        return files

    def given_weights(self, backbone: str) -> Path | None:
        """The user's own copy of a pretrained backbone, if the config names a folder of them."""
        return pretrained.locate(backbone, self.config.pretrained) if self.config.pretrained else None

    def test_views(self, wildcards: Any) -> list[KeyFrames | None]:
        return views_of([frame.image for frame in self.plan.test], self.plan.batches, self.config.archives)

    def of_cameras(self, key: str) -> dict[str, Any]:
        """One setting of each camera."""
        return {name: getattr(camera, key) for name, camera in self.config.cameras.items()}

    @property
    def clocks(self) -> dict[str, Clock]:
        return {name: part(camera, Clock) for name, camera in self.config.cameras.items()}

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """Those that shape the series, as the NetCDF files record them."""
        of_camera = {*Clock.model_fields, "views", "ignore", "ground"}
        shaping = {"site", "hours", "triage", "classes", "relevance", "intervals"}
        keys: dict[str, Any] = dict.fromkeys(shaping, True)
        keys |= {"segmentation": set(Training.model_fields), "cameras": {"__all__": of_camera}}
        settings = self.config.model_dump(include=keys, by_alias=True)
        return json.loads(without_locations(settings, self.plan.contents))

    @property
    def has_series(self) -> bool:
        """True too for a study with nothing to do, which is then told to add a camera."""
        return bool(self.config.cameras) or not (self.plan.train or self.config.has_branches)


def _stop(error: Exception) -> NoReturn:
    # Snakemake would wrap any exception, SystemExit too, in a traceback of the Snakefile.
    tell_fault(str(error))
    os._exit(1)
