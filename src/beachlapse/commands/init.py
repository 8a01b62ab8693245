"""`beachlapse init`: a first config for an archive."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from beachlapse.config.values import zone
from beachlapse.errors import StudyError
from beachlapse.frames.cameras import FoundCamera, find_cameras


def init(study: Path, frames: Path, timezone: str | None, labels: Path | None) -> None:
    path = study / "config.yaml"
    if path.exists():
        raise StudyError(f"{path} exists already. Edit it, or name another directory.")
    if study.is_relative_to(frames):
        raise StudyError(f"{study} lies inside the archive. Name a directory outside it.")
    if labels and not labels.is_dir():
        raise StudyError(f"--labels: {labels} is not a folder.")
    try:
        zone(timezone or "UTC")
    except ValueError as error:
        raise StudyError(f"--timezone: {error}.") from None
    cameras = _with_distinct_names(find_cameras(frames))
    study.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(_lines(study.name, timezone, cameras, labels)) + "\n", encoding="utf-8")

    for camera in cameras:
        print(f"Camera {camera.name}: {camera.n_frames:,} image files in {camera.folder}")
    print(f"Wrote {path}. Check that each camera is one view.")
    if timezone is None:
        print("Fill in `timezone` there, such as America/Chicago: it defines the local day.")
    print(f"Next: beachlapse run {shlex.quote(str(study))}")


def _with_distinct_names(cameras: Sequence[FoundCamera]) -> list[FoundCamera]:
    uses = Counter(camera.name for camera in cameras)
    return [c._replace(name=f"{c.name}-{n}") if uses[c.name] > 1 else c for n, c in enumerate(cameras, 1)]


def _lines(
    name: str, timezone: str | None, cameras: Sequence[FoundCamera], labels: Path | None
) -> Iterator[str]:
    yield "site:"
    yield f"  name: {_quoted(name)}"
    yield f"  timezone: {_quoted(timezone) if timezone else ''}  # Defines the day, e.g. America/Chicago."
    yield ""
    yield "# Times without a zone are read in the site's. If a camera's clock ignores daylight saving,"
    yield '# add its fixed offset under `frames`, as in clock: "-06:00".'
    yield "cameras:"
    for camera in cameras:
        yield f"  {_quoted(camera.name)}:"
        yield f"    frames: {_quoted(camera.folder)}"
        if camera.only:
            yield f"    only: {_quoted(camera.only)}"
    yield ""
    yield '# hours: ["07:00", "18:00"]  # Local; the default. "00:00" to "24:00" keeps all.'
    yield ""
    if labels is None:
        yield "# Without labels the starter model is used. `beachlapse suggest` drafts some to correct."
        yield "# labels: {train: labels/train, test: labels/test}"
        return
    parts = {part: labels / part for part in ("train", "test") if (labels / part).is_dir()}
    yield "labels:"
    for part, folder in (parts or {"train": labels}).items():
        yield f"  {part}: {_quoted(folder)}"


def _quoted(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)
