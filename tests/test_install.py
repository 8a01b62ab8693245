"""The environment files agree, and `make` refuses a system that the pins do not fit."""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib

import pytest
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from beachlapse.workflow import planned

ENVS = ROOT / "envs"
SUPPORTED = runpy.run_path(str(ENVS / "supported.py"))
PINS = (ENVS / "requirements.txt").read_text().splitlines()
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


def make(*arguments, **environment):
    command = ["make", "--no-print-directory", "-C", ROOT, *arguments]
    inherited = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "PYTHON")}
    return subprocess.run(command, capture_output=True, text=True, env=inherited | environment)


def test_the_conda_file_holds_the_pins():
    *_, from_pip = YAML(typ="safe").load(ENVS / "beachlapse.yaml")["dependencies"]
    assert from_pip == {"pip": PINS}, "Run `make conda-file`."


def test_every_dependency_is_pinned():
    """The CPU install takes the pins and nothing else."""
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = {Requirement(line).name for line in PINS}
    assert {canonicalize_name(Requirement(line).name) for line in needed} <= pinned, "Run `make pins`."


def test_a_job_under_conda_takes_only_our_package_from_beside_the_launcher(tmp_path, monkeypatch):
    package = tmp_path / "l'été $HOME" / "beachlapse"
    (package / "workflow").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "workflow/job.py").write_text("import packaging\nmain = print")
    (package.parent / "packaging.py").write_text("raise ImportError('made for another Python')")
    monkeypatch.setattr(planned, "PACKAGE", package)
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=os.pathsep)
    script = planned.shell_prefix(["conda"]).format() + "run_job job.log 2"
    subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "job.log").read_text() == "job.log 2\n"


def test_a_job_gets_our_environment_variables_unless_the_user_set_them(tmp_path, monkeypatch):
    (program := tmp_path / "python").write_text("#!/bin/sh\necho $OMP_WAIT_POLICY $MALLOC_TOP_PAD_\n")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    script = planned.shell_prefix([]).format() + "run_job job.log 2"
    own = {"PATH": os.environ["PATH"], "MALLOC_TOP_PAD_": "7"}
    subprocess.run(["bash", "-c", script], cwd=tmp_path, env=own, check=True)
    assert (tmp_path / "job.log").read_text() == "PASSIVE 7\n"


@pytest.mark.parametrize(
    ("system", "named"),
    [
        (("Linux", "x86_64", "2.28"), None),
        (("Linux", "aarch64", "2.39"), None),
        (("Darwin", "arm64", "14.0"), None),
        (("Linux", "x86_64", "2.5"), "glibc 2.5"),
        (("Linux", "x86_64", ""), "without glibc"),
        (("Linux", "ppc64le", "2.34"), "ppc64le"),
        (("Darwin", "arm64", "13.7.1"), "macOS 13.7.1"),
        (("Darwin", "x86_64", "15.1"), "Intel Mac"),
        (("Windows", "AMD64", ""), "Windows"),
    ],
)
def test_a_system_is_accepted_or_named(system, named):
    fault = SUPPORTED["system_fault"](*system)
    assert named in fault if named else not fault


def test_a_python_is_accepted_or_named():
    fault = SUPPORTED["python_fault"]
    assert not fault("3.13", can_compile=False)
    assert not fault("3.14", can_compile=True)
    assert "C compiler" in fault("3.14", can_compile=False)
    assert "Python 3.15" in fault("3.15", can_compile=True)


@needs_make
def test_make_stops_before_it_installs_anything(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import platform\nplatform.machine = lambda: 'riscv64'")
    for target in ("demo", "install-cpu"):
        done = make(target, f"VENV={tmp_path}/venv", f"PYTHON={sys.executable}", PYTHONPATH=str(tmp_path))
        assert done.returncode
        assert done.stderr.count("cannot be installed") == 1
        assert not (tmp_path / "venv").exists()


@needs_make
def test_make_passes_over_a_python_that_is_not_supported(tmp_path):
    for name, status in (("python3", 1), ("python3.13", 1), ("python3.12", 0)):
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {status}\n")
        (tmp_path / name).chmod(0o755)
    done = make("--dry-run", f"VENV={tmp_path}/venv", PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert "python3.12 -m venv" in done.stdout


@needs_make
def test_the_cpu_install_leaves_another_alone(tmp_path):
    (tmp_path / "bin").mkdir()
    assert "Remove it first" in make("install-cpu", f"VENV={tmp_path}", "CONDA=false").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bin"]
