import shutil
from datetime import datetime, timedelta

import pytest
from helpers import DATA, beachlapse
from hypothesis import settings

from beachlapse.synthetic.scene import Beach, View
from beachlapse.synthetic.study import Shot, write_study

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip(f"the real files in {DATA} are absent")
    return DATA


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A small study with three training frames, run to its end. Tests that change it take `study`."""
    path = tmp_path_factory.mktemp("studies") / "Côte d'Opale $HOME"
    view = View(5, (150, 202), debris_pixels=(8, 16))
    shots = [
        Shot(
            "north",
            datetime(2018, 3, 1, 9) + timedelta(days=n // 4, hours=2 * (n % 4)),
            view,
            Beach(wet=0.08 + 0.006 * n, dry=0.2 + 0.025 * n, debris=12, vegetation=0.6),
            label={0: "train", 9: "train", 19: "train", 13: "test"}.get(n, ""),
        )
        for n in range(20)
    ]
    write_study(path, shots, per_folder=10)
    beachlapse("run", path)
    return path


@pytest.fixture
def study(finished, tmp_path):
    """A copy of `finished` in another place, with its files' times kept, as `mv` keeps them."""
    return shutil.copytree(finished, tmp_path / "moved study")
