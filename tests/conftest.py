import os
import shutil
from datetime import datetime, timedelta

import pytest
from filelock import FileLock
from helpers import DATA, beachlapse
from hypothesis import settings
from playwright.sync_api import sync_playwright

from beachlapse.runtime.environment import JOB_ENVIRONMENT
from beachlapse.synthetic.scene import Beach, Scenery
from beachlapse.synthetic.study import Shot, write_study

os.environ.update(JOB_ENVIRONMENT)  # For what tests run themselves, as two workers share two cores.

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")

# These begin first, so that no core is left with a long file at the end.
SLOWEST = [
    "test_demo.py",
    "test_reruns.py",
    "test_faults.py",
    "test_commands.py",
    "test_argus_workflow.py",
    "test_models.py",
    "test_uav.py",
    "test_stored.py",
    "test_docs.py",
    "test_report.py",
    "test_hyperspectral.py",
]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [*SLOWEST, item.path.name].index(item.path.name))


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip(f"the real files in {DATA} are absent")
    return DATA


@pytest.fixture
def open_report():
    """Opens a study's report in chromium, and fails the test on any request or error."""
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    faults = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:

        def opened(study):
            page, address = browser.new_page(offline=True), (study / "results/report.html").as_uri()
            page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda fault: faults.append(str(fault)))
            page.goto(address)
            return page

        yield opened
    assert faults == []


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """A small study with three training frames, run to its end. Tests that change it take `study`."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    path = shared / "Côte d'Opale $HOME"
    with FileLock(shared / "finished.lock"):
        if not (path / "results/report.html").exists():
            write_small_study(path)
            beachlapse("run", path)
    return path


def write_small_study(path):
    view = Scenery(5, (150, 202), debris_pixels=(8, 16))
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


@pytest.fixture
def study(finished, tmp_path):
    """A copy of `finished` in another place, with its files' times kept, as `mv` keeps them."""
    return shutil.copytree(finished, tmp_path / "moved study")
