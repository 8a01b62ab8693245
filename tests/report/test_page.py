"""The page as a reader uses it, with real keys, clicks and taps, on a small synthetic record."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

from beachlapse.display.sections import Paragraph, Section, Table, address
from beachlapse.display.style import save
from beachlapse.report import page as report
from beachlapse.report import plotted
from beachlapse.report.gaps import short_gaps
from beachlapse.report.illustrations import Illustrations
from beachlapse.series.conditions import Condition
from beachlapse.series.daily import daily_series
from beachlapse.series.netcdf import SHARES
from beachlapse.workflow.layout import TEMPLATES

CLASSES = ["water", "dry sand"]
CAMERAS = ["north", "south"]
# Each frame's camera, local time and share of water. 0.12349 gives 12.4% if it is first rounded to 0.1235.
DENSE = [
    ("north", "2017-12-01 12:00", 0.12349),
    ("north", "2017-12-02 12:00", 0.2),
    ("north", "2017-12-04 09:00", 0.3),
    ("north", "2017-12-04 15:30", 0.5),
    ("north", "2017-12-10 12:00", 0.2),
    ("south", "2017-12-02 12:00", 0.7),
]
SPARSE = [("north", f"{day} 12:00", 0.2) for day in ("2012-03-01", "2017-12-04", "2017-12-05", "2019-06-30")]
EVENTS = pd.DataFrame(
    {
        "camera": "north",
        "kind": ["inundation", "a_new_kind"],
        "start": pd.to_datetime(["2017-12-04", "2017-12-01"]),
        "before": pd.to_datetime(["2017-12-02", "2017-12-01"]),
        "end": pd.to_datetime(["2017-12-04", "2017-12-10"]),
        "description": ["The <b>sea</b> came in.", "Something lasted."],
    }
)


def record_of(shots, status="normal"):
    table = pd.DataFrame(shots, columns=["camera", "local", "water"]).assign(status=status, view=1)
    table["local"] = pd.to_datetime(table.local)
    table["day"] = table.local.dt.normalize()
    area = np.column_stack([table.water, 1 - table.water])
    shares = dict.fromkeys(SHARES, 0 * area + 0.004)
    shares |= {"area_fraction": area, "interval_lower": area - 0.02, "interval_upper": area + 0.03}
    frames = xr.Dataset(
        {name: (("frame", "class"), values, {"comment": "90%"}) for name, values in shares.items()},
        {"class": CLASSES}
        | {name: ("frame", table[name].to_numpy()) for name in ("camera", "status", "day", "view")},
    )
    tide = Condition(
        "tide", "m", pd.Series([-0.5, 1.5], pd.to_datetime(["2017-12-04 03:00", "2017-12-04 09:00"]))
    )
    return table, plotted.plotted_series(table, frames, daily_series(frames, CAMERAS), EVENTS, [tide])


def write_page(study, shots, cards=()):
    table, series = record_of(shots)
    days = [
        report.Day(
            camera=camera,
            date=day.date(),
            view=1,
            about=f"{camera}-{day:%d}.jpg",
            pictures=3 * [address(Image.new("RGB", (8, 6), (day.day, 0, 0)), lossless=True)],
        )
        for camera, day in table[["camera", "day"]].drop_duplicates().itertuples(index=False)
    ]
    wide = Table(caption="Wide.", header=12 * ["Mapped as vegetation"], rows=[12 * ["1,234,567"]])
    lapse = report.TimeLapse(
        opening="Two cameras.",
        stories=dict.fromkeys(CAMERAS, 40 * "Much happened here. "),
        classes=dict(zip(CLASSES, series["colours"], strict=True)),
        stacking=series["stacking"],
        days=days,
        cards=cards,
        files=Section(title="Files", blocks=[wide]),
        model=Section(title="Model", blocks=[Paragraph(text="Run `<i>`.")], citations=["A. doi:10.1/(2)x."]),
    )
    (study / "results").mkdir()
    png, pdf = study / "figure.png", study / "figure.pdf"
    save(Figure(figsize=(10, 1)), png, pdf)
    figures = Illustrations(png, png, study, png, pdf, pdf, pdf)
    html = report.render(TEMPLATES, "Site", lapse, json.loads(json.dumps(series)), figures, [])
    (study / "results/report.html").write_text(html, encoding="utf-8")
    return study


@pytest.fixture(scope="module")
def dense(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("dense"), DENSE)


def test_a_later_day_is_never_captioned_before(tmp_path, open_report):
    cards = [
        report.EventCard(title=title, dates="", text="", before=before, after=1, is_minor=False)
        for title, before in (("Flood", 0), ("High water", 2))
    ]
    page = open_report(write_page(tmp_path, DENSE, cards))
    assert words(page, "article:has-text('Flood') .pair").startswith("Before: ")
    assert words(page, "article:has-text('High water') .pair").startswith("An ordinary day: ")


def place(page, selector, across, down=0.5):
    """A point in an element, by shares of its width and height."""
    page.locator(selector).first.scroll_into_view_if_needed()
    box = page.locator(selector).first.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def test_a_typed_date_arrives_whole_and_an_empty_day_stays_chosen(dense, open_report):
    page = open_report(dense)
    assert "water 12.3% 10.3 to 15.3 0.4" in words(page, "#shares")
    page.focus("#date")
    page.keyboard.type("12042017")
    assert page.input_value("#date") == "2017-12-04"
    assert words(page, "#about").startswith("north-04.jpg. 2 frames kept")
    assert "water 40.0% 38.0 to 43.0" in words(page, "#shares")
    assert "The <b>sea</b> came in." in words(page, "#happening")

    def assert_empty(date):
        assert page.input_value("#date") == date
        assert words(page, "#about").startswith("No kept frame that day.")
        assert not page.is_visible("#frame")
        assert not page.is_visible("#shares")

    page.select_option("#camera", "south")
    assert_empty("2017-12-04")
    page.select_option("#camera", "north")
    page.press("#earlier", "Enter")
    assert_empty("2017-12-03")
    page.mouse.click(*place(page, "#strip", 0.65))
    assert_empty("2017-12-07")
    page.keyboard.press("ArrowRight")
    assert_empty("2017-12-08")
    page.click("#nearest >> text=10 Dec 2017")
    assert page.is_visible("#frame")
    page.click("#earlier-kept")
    assert page.input_value("#date") == "2017-12-04"

    page.focus("#date")
    page.keyboard.type("01152016")
    assert_empty("2016-01-15")
    assert "The record runs from 1 Dec 2017 to 10 Dec 2017" in words(page, "#about")
    page.click("#later")
    assert page.input_value("#date") == "2017-12-01"


def test_the_series_give_their_values_down_to_one_frame(dense, open_report):
    page = open_report(dense)
    north = "#chart .ground"  # That camera's background, which spans the time axis.
    page.mouse.move(*place(page, north, 0.35))
    assert "Mean of 2 frames" in words(page, "#tip")
    assert "water 40.0% 38.0 to 43.0" in words(page, "#tip")
    assert "Tide that day: 0.5 m (−0.5 to 1.5)" in words(page, "#tip")
    page.mouse.move(*place(page, north, 0.25))
    assert "3 Dec 2017 north No kept frame that day." in words(page, "#tip")
    page.mouse.move(*place(page, "#chart .mark", 0.5))
    assert words(page, "#tip") == "Inundation, between 2 Dec 2017 and 4 Dec 2017. The <b>sea</b> came in."
    assert page.locator("#strip .mark").count() == 2
    assert "A new kind" in words(page, "#legend")

    page.mouse.click(*place(page, north, 0.35))
    assert page.input_value("#date") == "2017-12-04"
    page.click("text=Its frames")
    page.select_option("#class", label="water")
    assert words(page, "#shown").endswith("at its local time, with its 90% interval, on 4 Dec 2017.")
    page.mouse.move(*place(page, north, 15.5 / 24))
    assert "4 Dec 2017, 15:30 north One frame Share 90% interval water 50.0% 48.0 to 53.0" in words(
        page, "#tip"
    )

    page.click("#zoom-all")
    page.mouse.move(*place(page, north, 0.15))
    page.mouse.down()
    page.mouse.move(*place(page, north, 0.45))
    page.mouse.up()
    assert words(page, "#shown").endswith("from 2 Dec 2017 to 5 Dec 2017.")


def test_on_a_phone_and_on_paper_and_saving_a_figure(dense, open_report):
    page = open_report(dense)
    with page.expect_download() as saved:
        page.click("#series >> text=PDF")
    assert saved.value.path().read_bytes() == (dense / "figure.pdf").read_bytes()
    with page.expect_download() as saved:
        page.click("#series >> text=PNG")
    png = Image.open(io.BytesIO(saved.value.path().read_bytes()))
    assert (png.format, png.size) == ("PNG", (1500, 150))
    assert page.get_attribute(".citations a", "href") == "https://doi.org/10.1/(2)x"
    assert page.inner_text("code") == "<i>"

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_selector("text=Scroll sideways for more columns")
    page.wait_for_function("() => element('chart').getBBox().width < 390")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    chart = page.locator("#chart").bounding_box()
    assert page.evaluate("scrollY") + chart["y"] + chart["height"] < 800
    assert page.locator("section:has(h2:text('Model')) img").bounding_box()["width"] >= 800

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the page's margins.
    assert page.locator(".wide table").bounding_box()["width"] <= 688
    assert page.is_visible("#series img")


def test_the_days_of_a_sparse_record_are_wide_enough_to_tap(tmp_path, open_report):
    page = open_report(write_page(tmp_path, SPARSE))
    # Four days and two gaps of half a day's width.
    for across, day in ((0.1, "1 Mar 2012"), (0.4, "4 Dec 2017"), (0.6, "5 Dec 2017"), (0.9, "30 Jun 2019")):
        page.mouse.move(*place(page, "#chart .ground", across))
        assert words(page, "#tip").startswith(f"{day} north Mean of 1 frame ")
    page.uncheck("#short-gaps")
    x, y = place(page, "#chart .ground", 0)
    page.mouse.move(x + 2, y)  # Five days along, but on the first day's widened bar.
    assert words(page, "#tip").startswith("1 Mar 2012")


def test_a_record_without_a_kept_frame_has_nothing_to_plot():
    series = record_of(DENSE, status="dark")[1]
    assert [(camera["days"], camera["frames"]) for camera in series["cameras"]] == [([], []), ([], [])]
    assert series["gaps"] is None


def test_a_long_records_frames_are_thinned_but_no_day_is_lost(monkeypatch):
    monkeypatch.setattr(plotted, "MOST_SHARES", 6)
    series = record_of(DENSE)[1]
    north = series["cameras"][0]
    assert series["step"] == 2
    assert [frame[0] // 1440 for frame in north["frames"]] == [day[0] for day in north["days"]]
    assert north["days"][2][1:3] == (2, [400, 600])


@given(st.sets(st.integers(1, 3000), max_size=40))
def test_every_day_with_frames_is_as_wide_as_the_next_and_wider_than_a_gap(later):
    days = np.array(sorted({0, 3001, *later}))
    gaps = short_gaps(days.astype("datetime64[D]"))
    starts, ends = (np.interp(days + step, gaps.times, gaps.places) for step in (0, 1))
    assert set(ends - starts) == {1}
    assert ((starts[1:] > ends[:-1]) == (np.diff(days) > 1)).all()
    assert (starts[1:] - ends[:-1] < 1).all()


def test_a_full_or_short_record_keeps_true_time():
    for days in (np.arange(0, 200, 2), np.array([0, 20]), np.array([], int)):
        assert short_gaps(days.astype("datetime64[D]")) is None
