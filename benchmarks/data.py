"""The real frames and labels in ../shared/data, which are not part of the project."""

import sys
from pathlib import Path

from beachlapse.classes import BEACH_CLASSES
from beachlapse.labels.sets import LabelledFrame, find_labelled

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

if not DATA.is_dir():
    sys.exit(f"This benchmark reads {DATA}, which is not there.")


def labelled(site: str, part: str) -> list[LabelledFrame]:
    """The `train` or `test` labels of `manly` or `duck`, by date."""
    archived = map(str, (DATA / site / "frames").rglob("*.jpg"))
    return find_labelled(DATA / site / "labels" / part, archived, BEACH_CLASSES)
