"""The jobs, on the true masks of a sloping beach whose wide camera pans; and a study through the workflow."""

import runpy
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely
import xarray as xr
from helpers import ROOT, planned
from PIL import Image

import beachlapse
from beachlapse.config.classes import BEACH_CLASSES
from beachlapse.config.conditions import Conditions
from beachlapse.config.model import Camera
from beachlapse.config.places import Outline
from beachlapse.display.sections import Section
from beachlapse.errors import StudyError
from beachlapse.files.tables import read_table, store_table
from beachlapse.segmentation.batches import measure_mask
from beachlapse.segmentation.codes import CODE_BASE
from beachlapse.segmentation.lines import Surfaces
from beachlapse.segmentation.maps import Maps, write_batch
from beachlapse.segmentation.starter import STARTER
from beachlapse.series.parts import Parts
from beachlapse.series.views import register
from beachlapse.shorelines.positions import read_positions
from beachlapse.synthetic.scene import WATER, Beach, Scenery
from beachlapse.synthetic.sloping import SLOPE, Rig, on_the_map

RIG = Rig((360, 480), 300, is_fisheye=True, dip=0.45)
WIDTHS, LEVELS = (35, 35, 29, 29), (-0.4, 0.1, 0.5, -0.1)  # By day, and by frame of each day.
PAN = 6  # The first frame after it, which is in the middle of a day.
CONTROL = [
    (5, -15, 1.4),
    (5, 14, 1.4),
    (12, 0, 1.4),
    (16, -28, 1.4),
    (15, 27, 1.4),
    (40, -25, 0),
    (45, 20, 0),
]
JOBS = runpy.run_path(str(ROOT / "scripts/shorelines.py"))


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    folder, rows, measured = tmp_path_factory.mktemp("sloping"), [], []
    panned = replace(RIG, turn=0.06, dip=0.43)
    for number in range(16):
        day, frame = divmod(number, 4)
        rgb, truth = (RIG if number < PAN else panned).draw(WIDTHS[day], LEVELS[frame], seed=number)
        Image.fromarray(rgb).save(folder / f"{number}.jpg", quality=92)
        codes = (truth.astype(np.int16) - 1) * (CODE_BASE + 1)
        measured.append(measure_mask(codes, np.zeros((7, 7)), Surfaces.of(BEACH_CLASSES)))
        time = datetime(2022, 2, 27, 8) + timedelta(day, hours=2 * frame)
        rows.append((number, f"{number}.jpg", time, LEVELS[frame], 1 + (number >= PAN)))
    write_batch(measured, "CPU", folder / "batch.npz")
    table = pd.DataFrame(rows, columns=["record", "path", "time", "level", "view"])
    table[["time", "level"]].to_csv(folder / "tide.csv", index=False)
    table = table.assign(local=table.time, day=table.time.dt.normalize(), height=360, width=480)
    table = table.assign(camera="c", status="normal")
    views = {"c": Camera(frames=folder).views}
    store_table(
        register(table, {"c": folder}, views, Maps([folder / "batch.npz"]), BEACH_CLASSES), folder / "views"
    )
    store_table(table.drop(columns="view"), folder / "table")
    points = [(*panned.pixel_of(x, y, z), *on_the_map(x, y), z) for x, y, z in CONTROL]
    pd.DataFrame(points, columns=["column", "row", "x", "y", "z"]).to_csv(folder / "points.csv", index=False)
    return folder


def settings(record, tide=True, **keys):
    camera = Camera.model_validate({"frames": record, **keys})
    return {
        **{key: {"c": getattr(camera, key)} for key in ("transects", "ignore", "ground")},
        "conditions": Conditions.model_validate({"tide": record / "tide.csv"} if tide else {}),
        "site": {"name": "Slope", "timezone": "UTC"},
        "table": record / "table",
        "views": record / "views",
        "maps": [record / "batch.npz"],
        "weights": STARTER,
    }


def measure(out, given):
    files = {"csv": out / "s.csv", "netcdf": out / "s.nc", "geopackage": out / "s.gpkg"}
    JOBS["measure_shorelines"](**given, level=None, events=out / "e.csv", **files)
    return read_positions(files["csv"]), xr.load_dataset(files["netcdf"]).sel(camera="c")


def draw(record, out, given):
    """The section on shorelines. The maps go into `out`, with one event from the first day to the last."""
    days = {"before": pd.Timestamp(2022, 2, 27), "after": pd.Timestamp(2022, 3, 2)}
    store_table(pd.DataFrame([{"camera": "c", "view": 2, "kind": "erosion", **days}]), out / "events")
    parts = {"shorelines_part": out / "a.json", "maps_part": out / "b.json"}
    inputs = {"archives": {"c": record}, "widths": out / "s.nc", "findings": out / "events"}
    JOBS["map_changes"](**given, **inputs, **parts, losses=out / "e.csv", folder=out / "maps")
    return Section.read(out / "a.json")


def ground(record, **keys):
    return {"control_points": record / "points.csv", "frame": "9.jpg", "elevation": 1.4, **keys}


def test_metres_go_on_through_a_pan_into_every_output(record, tmp_path):
    transects = {
        "=world": {"world": [on_the_map(0, 12), on_the_map(70, 12)]},
        "01": {"pixels": [RIG.pixel_of(10, -15, 1.4).tolist(), RIG.pixel_of(50, -15, 1.4).tolist()]},
    }
    given = settings(record, ground=ground(record, crs="EPSG:32618"), transects=transects)
    rows, widths = measure(tmp_path, given)
    truth = np.subtract.outer(WIDTHS, np.divide(LEVELS, SLOPE)).ravel()
    for name, start in (("=world", 0), ("01", 10)):
        assert rows.position[rows.transect == name].tolist() == pytest.approx(truth - start, abs=0.8)
        assert widths.beach_width.sel(transect=name).values == pytest.approx(
            np.subtract(WIDTHS, start), abs=0.6
        )
    assert widths.slope.values == pytest.approx([SLOPE] * 2, rel=0.06)
    assert set(rows.unit) == {"m"}

    about, _, shapes, _ = pyogrio.raw.read(tmp_path / "s.gpkg", layer="c_waterline")
    assert about["crs"] == "EPSG:32618"
    assert (
        shapely.distance(shapely.from_wkb(shapes), shapely.points([on_the_map(x, 0) for x in truth])).max()
        < 0.8
    )

    assert "residuals" in draw(record, tmp_path, given).blocks[-1].caption
    with rasterio.open(tmp_path / "maps/c.view1.wet.tif") as raster:
        # The face at x = 31.2 is 0.3 m high, and is mapped at the berm's level, so at 28.6.
        spots = [on_the_map(x, 5) for x in (15, 28.6, 60)]
        assert [water for _, water in raster.sample(spots)] == [0, 0.5, 1]
    maps = xr.load_dataset(tmp_path / "maps/c.view1.nc")
    column, row = RIG.pixel_of(32, 0, 0)
    spot = maps.sel(column=column, row=row, method="nearest")
    assert (spot.commonest_class == WATER).values.tolist() == [False, True]
    assert spot.class_before.item() != spot.class_after.item() == WATER
    assert maps.change.sel({"class": "wet sand", "became": "water"}).item() > 0.005
    assert maps.n_frames.min() == PAN  # What the camera turned away from.


def test_without_settings_transects_are_laid_and_widths_are_uncorrected_pixels(record, tmp_path):
    rows, widths = measure(tmp_path, settings(record, tide=False))
    assert (rows.transect.nunique(), set(rows.unit)) == (5, {"px"})
    positions = rows.position.to_numpy().reshape(4, 4, 5)
    assert positions[1] == pytest.approx(positions[0], abs=1)  # The same beach, before and after the pan.
    assert (positions[2] < positions[1] - 5).all()
    assert not widths.corrected.any()
    assert "uncorrected" in widths.beach_width.comment


@pytest.mark.parametrize("lacking", ["water", "kept frames"])
def test_a_record_with_nothing_to_measure_has_empty_results(record, tmp_path, lacking):
    given = settings(record)
    if lacking == "water":
        sand = measure_mask(np.full(RIG.shape, 2 * CODE_BASE), np.zeros((7, 7)), Surfaces.of(BEACH_CLASSES))
        write_batch([sand] * 16, "CPU", tmp_path / "sand.npz")
        given["maps"] = [tmp_path / "sand.npz"]
    else:
        store_table(read_table(record / "views").assign(view=0, home=0), tmp_path / "views")
        given["views"] = tmp_path / "views"
    rows, widths = measure(tmp_path, given)
    assert len(rows) == widths.beach_width.size == 0
    assert pyogrio.read_info(tmp_path / "s.gpkg")["features"] == 0
    section = draw(record, tmp_path, given)
    assert ("no waterline was found" in section.model_dump_json()) == (lacking == "water")


def test_what_is_ignored_hides_the_line(record, tmp_path):
    transects = {name: {"pixels": [[x, 300], [x, 60]]} for name, x in (("a", 100), ("b", 380))}
    ignore = {"polygon": [[0, 0], [200, 0], [200, 360], [0, 360]]}
    rows, _ = measure(tmp_path, settings(record, transects=transects, ignore=ignore))
    assert rows.groupby("transect").position.count().tolist() == [0, 16]


@pytest.mark.parametrize(
    ("transect", "message"),
    [
        ({"pixels": [[240, 300], [240, 60]], "frame": "x.jpg"}, "none of the camera's frames"),
        ({"pixels": [[900, 300], [900, 60]]}, "outside the 480x360 frame"),
        ({"pixels": [[240, 3], [240, 300]]}, "above the horizon"),
    ],
)
def test_a_transect_that_cannot_be_meant_is_named(record, tmp_path, transect, message):
    with pytest.raises(StudyError, match=rf"cameras\.c\.transects\.a: .*{message}"):
        measure(tmp_path, settings(record, ground=ground(record), transects={"a": transect}))


def test_a_region_follows_the_pan(record):
    table = read_table(record / "table", record / "views")
    parts = Parts("c", [], table, Maps([record / "batch.npz"]), 7)
    counts = dict(parts.region("r", [Outline(polygon=[(100, 155), (380, 155), (380, 195), (100, 195)])]))
    water = [counts[number][0, 0] / counts[number].sum() for number in (2, 6)]
    assert 0.1 < water[0] < 0.9
    assert water[1] == pytest.approx(water[0], abs=0.03)


def test_another_scene_is_not_registered_to_the_first(record, tmp_path):
    table = read_table(record / "table")[:4].assign(view=[1, 1, 2, 2])
    for number in range(4):
        Image.fromarray(Scenery(number // 2, RIG.shape).draw(Beach(), number)[0]).save(
            tmp_path / f"{number}.jpg"
        )
    views = {"c": Camera(frames=tmp_path).views}
    found = register(table, {"c": tmp_path}, views, Maps([record / "batch.npz"]), BEACH_CLASSES)
    assert found.home.tolist() == [1, 1, 2, 2]


def test_a_swaying_camera_is_registered_alike_on_any_number_of_threads(record, tmp_path):
    table = read_table(record / "table")[:12].assign(view=1)
    sways = np.random.default_rng(0).integers(-6, 7, len(table))
    for name, sway in zip(table.path, sways, strict=True):
        Image.fromarray(np.roll(Image.open(record / "0.jpg"), sway, axis=1)).save(tmp_path / name)
    given = table, {"c": tmp_path}, {"c": Camera(frames=tmp_path).views}, Maps([record / "batch.npz"])
    one, three = (register(*given, BEACH_CLASSES, threads) for threads in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)
    assert -one.warp_pan.to_numpy() * RIG.shape[1] == pytest.approx(sways - sways[0], abs=1)


def test_a_first_run_has_shorelines_and_class_maps(finished):
    study = beachlapse.open_study(finished)
    rows = study.shorelines()
    assert len(rows) == 20 * 5
    assert rows.position.notna().mean() > 0.8
    assert "uncorrected for the tide" in (finished / "results/report.html").read_text()
    maps = study.class_maps("north", "2018-03-02", "2018-03-02")
    water = study.frames().area_fraction.sel({"class": "water"})[4:8]
    assert (maps == WATER).mean(["row", "column"]).values == pytest.approx(water.values, abs=0.005)


def test_editing_a_transect_reruns_no_network(study):
    config = study / "config.yaml"
    config.write_text(
        config.read_text().replace("clock:", "transects: {a: {pixels: [[9, 99], [9, 9]]}}, clock:")
    )
    assert not {"segment", "find_views", "frame_series"} & (work := planned(study).keys())
    assert "measure_shorelines" in work
