"""How every figure looks and is saved."""

import io
import textwrap
from pathlib import Path
from weakref import WeakKeyDictionary

import matplotlib as mpl
from matplotlib.figure import Figure

from beachlapse.display.sections import DPI

_RENDERED: WeakKeyDictionary[Figure, dict[str, bytes]] = WeakKeyDictionary()

mpl.rcParams.update(
    {
        "text.parse_math": False,  # A $ in a name is a dollar sign.
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # Searching for a free place for each title takes a fifth of the drawing.
        "axes.titlesize": "medium",
        "date.converter": "concise",
        "legend.frameon": False,
        "pdf.fonttype": 42,
    }
)


def headline(figure: Figure, text: str) -> None:
    figure.suptitle(textwrap.fill(text, int(figure.get_figwidth() * 10)), x=0.01, ha="left")


def save(figure: Figure, *paths: Path) -> None:
    """Write a finished figure in each path's format."""
    for path in paths:
        path.write_bytes(rendered(figure, path.suffix[1:]))


def rendered(figure: Figure, form: str) -> bytes:
    """A finished figure's file. It is drawn once, for the results and for the page."""
    files = _RENDERED.setdefault(figure, {})
    if form not in files:
        file = io.BytesIO()
        undated = {"CreationDate": None} if form == "pdf" else None  # So that a rerun writes the same bytes.
        figure.savefig(file, format=form, dpi=DPI, metadata=undated)
        # Laying it out takes as long as drawing it, and once is enough. "none" would still draw it twice.
        with mpl.rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)
        files[form] = file.getvalue()
    return files[form]
