"""The stacked daily area fractions, after the paper's figure 9."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, DayLocator, date2num
from matplotlib.figure import Figure

from beachlapse.classes import class_colours, class_key
from beachlapse.report.style import headline

# From the bottom up, as a camera on the dune sees them. Other classes go below these.
_STACKING = ("vegetation", "object", "dry sand", "rough sand", "wet sand", "water", "sky")


def stacked_figure(daily: xr.Dataset) -> Figure:
    """One panel a camera. A day without a kept frame is left blank."""
    cameras = daily.camera.values
    figure = Figure(figsize=(10, 1.2 + 2.3 * len(cameras)))
    panels = figure.subplots(len(cameras), sharex=True, squeeze=False)[:, 0]
    for axes, camera in zip(panels, cameras, strict=True):
        _stack(axes, daily.area_fraction.sel(camera=camera))
        axes.set(title=camera, ylabel="Share of the image (%)", ylim=(0, 100))
    locator = DayLocator() if daily.sizes["time"] <= 12 else AutoDateLocator()
    panels[-1].xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    panels[-1].set_xlabel("Local date (blank: no kept frame)")
    handles, names = panels[0].get_legend_handles_labels()
    figure.legend(handles[::-1], names[::-1], loc="outside right center")
    headline(
        figure,
        f"{daily.site}: daily area fractions" + ", by the starter model" * (daily.model_source == "starter"),
    )
    return figure


def _stack(axes: Axes, fractions: xr.DataArray) -> None:
    classes = list(fractions["class"].values)
    days = date2num(fractions.time.values)
    edges = np.append(days, days[-1] + 1) - 0.5
    present = fractions.notnull().any("class").values
    # In a record of years a lone day is narrower than a pixel, so it is also drawn as a line.
    lone = present & ~np.append(present[1:], False) & ~np.append(False, present[:-1])
    below = np.where(present, 0.0, np.nan)
    for name, colour in sorted(
        zip(classes, class_colours(classes), strict=True), key=lambda c: _height(c[0])
    ):
        above = below + 100 * fractions.sel({"class": name}).fillna(0).values
        steps = (np.repeat(edges, 2)[1:-1], np.repeat(below, 2), np.repeat(above, 2))
        axes.fill_between(*steps, color=colour, linewidth=0, label=f" {name}")
        axes.vlines(days[lone], below[lone], above[lone], color=colour, linewidth=2)
        below = above
    margin = 0.005 * len(days)
    axes.set_xlim(edges[0] - margin, edges[-1] + margin)


def _height(name: str) -> int:
    return _STACKING.index(class_key(name)) if class_key(name) in _STACKING else -1
