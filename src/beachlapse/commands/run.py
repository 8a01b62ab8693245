"""`beachlapse run`: Snakemake, on our workflow and a study."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from beachlapse.errors import StudyError
from beachlapse.workflow import locks
from beachlapse.workflow.layout import PROFILES, SNAKEFILE

_ONLY_LOOKING = {"-n", "--dry-run", "--dryrun", "--dag", "--rulegraph", "--filegraph", "--summary", "--lint"}


def run(study: Path, snakemake_arguments: Sequence[str] = ()) -> None:
    """Become Snakemake, so that signals and the exit status are its own."""
    command = _snakemake(study, snakemake_arguments)
    sys.stdout.flush()
    os.execv(command[0], command)


def build(study: Path, targets: Sequence[str]) -> None:
    """Bring some of a study's files up to date, and return."""
    if status := subprocess.run(_snakemake(study, [*targets, "--quiet", "all"]), check=False).returncode:
        sys.exit(status)


def _snakemake(study: Path, arguments: Sequence[str]) -> list[str]:
    if not (study / "config.yaml").is_file():
        raise StudyError(f"{study / 'config.yaml'} does not exist. Write one with `beachlapse init`.")
    if not _ONLY_LOOKING.intersection(arguments):
        locks.refuse_second_run(study)
    arguments = [
        str(PROFILES / word) if (before, word) == ("--profile", "slurm") else word
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]
    # All cores, unless a profile or a later --cores says otherwise.
    cores = [] if any(word.startswith("--profile") for word in arguments) else ["--cores", "all"]
    return [sys.executable, "-m", "snakemake", "-s", str(SNAKEFILE), "-d", str(study), *cores, *arguments]
