"""The jobs of rules/series.smk. Each imports what it needs itself, so that it starts quickly."""

from pathlib import Path
from typing import Any

from beachlapse.config.model import Training
from beachlapse.config.places import Ground, Outline, Views
from beachlapse.labels.sets import LabelledFrame


def calibrate(
    frames: list[LabelledFrame],
    classes: list[str],
    training: Training,
    folds: int,
    starter: Path,
    network: list[Path],
    threads: int,
    calibration: Path,
) -> None:
    from beachlapse.series.calibration import calibrate_on_folds

    scales = calibrate_on_folds(frames, classes, training, network, folds, threads, starter)
    calibration.write_text(scales.model_dump_json(indent=1))


def find_views(
    archives: dict[str, Path],
    settings: dict[str, Views],
    classes: list[str],
    table: Path,
    maps: list[Path],
    threads: int,
    periods: Path,
    numbers: Path,
) -> None:
    from beachlapse.files.tables import read_table, store_table, write_csv
    from beachlapse.segmentation.maps import Maps
    from beachlapse.series import views

    frames, stored = read_table(table), Maps(maps)
    found, view = views.find_views(frames, archives, settings, stored, classes)
    registered = views.register(frames.assign(view=view), archives, settings, stored, classes, threads)
    write_csv(views.with_homes(found, frames.join(registered)), periods)
    store_table(registered, numbers)


def frame_series(
    ignore: dict[str, list[Outline]],
    ground: dict[str, list[Ground]],
    relevance: list[tuple[str, str]] | None,
    recorded: dict[str, Any],
    table: Path,
    views: Path,
    maps: list[Path],
    weights: Path,
    calibration: Path,
    netcdf: Path,
) -> None:
    from beachlapse.files.tables import read_arrays
    from beachlapse.series.netcdf import provenance, write_netcdf
    from beachlapse.series.study_series import StudySeries

    frames = StudySeries(ignore, relevance, table, views, maps, weights, calibration).whole_frames(ground)
    devices = ", ".join(sorted(set(read_arrays(maps, "device")["device"])))
    write_netcdf(frames.assign_attrs(provenance(recorded, weights), device=devices), netcdf)
