"""Run by `make test-slurm`, which starts the daemons."""

import os
import shutil
import subprocess

import pytest
from helpers import assert_same_results, beachlapse

from beachlapse.synthetic import argus, hyperspectral, uav

ON_CLUSTER = [
    *("--profile", "slurm", "--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
]


@pytest.mark.skipif("BEACHLAPSE_TEST_SLURM" not in os.environ, reason="needs `make test-slurm`")
def test_a_cluster_run_equals_a_local_run(finished, tmp_path):
    study = shutil.copytree(
        finished, tmp_path / "study", ignore=shutil.ignore_patterns("results", "work", ".snakemake")
    )
    beachlapse("run", study, *ON_CLUSTER)
    assert_same_results(study, finished)
    jobs = subprocess.check_output(
        ["squeue", "--states=all", "--noheader", "--format=%k %T %C %m %l"], text=True
    )
    assert "rule_train COMPLETED 1 4000M 20:00" in jobs
    assert jobs.count("COMPLETED 8 4000M 30:00") == 1
    assert "fetch_backbone" not in jobs


@pytest.mark.skipif("BEACHLAPSE_TEST_SLURM" not in os.environ, reason="needs `make test-slurm`")
def test_the_branches_on_a_cluster_equal_a_local_run(tmp_path):
    (local := tmp_path / "local").mkdir()
    sections = [branch.write_demo(local) for branch in (argus, uav, hyperspectral)]
    (local / "config.yaml").write_text("".join(["site: {name: test, timezone: UTC}\n", *sections]))
    study = shutil.copytree(local, tmp_path / "cluster")
    beachlapse("run", local)
    beachlapse("run", study, *ON_CLUSTER)
    tables = [path.relative_to(local) for path in local.glob("results/*/*/*.csv")]
    assert {path.parts[1] for path in tables} == {"argus", "uav", "hyperspectral"}
    for path in tables:
        assert (study / path).read_text() == (local / path).read_text(), path
