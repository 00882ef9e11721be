"""Checks in other processes, some of which die or hang."""

import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from checker.options import Options
from nqc2ta.jobs.parallel import processes
from nqc2ta.jobs.parallel.task import Task
from nqc2ta.jobs.request import Request
from nqc2ta.report import Status

FILES = {
    "pulse.nqc": '#include "length.nqh"\ntask main() { On(OUT_A); Wait(LENGTH); Off(OUT_A); }\n',
    "length.nqh": "#define LENGTH 10\n",
    "pulse.env.xta": "process Calm() { state s; init s; }\nsystem Calm;\n",
    "broken.nqc": "task main() {",
    "p.q": "OUT_A.on --> !OUT_A.on within 550ms\n",
}


def test_a_check_that_dies_or_hangs_takes_no_other_with_it(nqc2ta, monkeypatch):
    @dataclass(frozen=True)
    class Unruly(Task):
        def run(self):
            os._exit(1) if self.request.fresh else time.sleep(600)

    def task(kind, timeout, fresh=False):
        request = Request(
            (Path("pulse.nqc"),), (Path("p.q"),), fresh=fresh, options=Options(timeout=timeout)
        )
        return kind(request, {})

    monkeypatch.setattr(processes, "GRACE_SECONDS", 0)
    tasks = [task(Unruly, 60, fresh=True), task(Unruly, 0.1), task(Task, 60)]
    died, hung, sound = (report for _, report in processes.in_processes(tasks, 1, None))
    assert [each.status for each in (died, hung, sound)] == [3, 3, Status.SATISFIED]
    assert "died" in died.reason
    assert "stopped after 0.1 s" in hung.reason
    assert not [
        each for each in psutil.Process().children() if "Loky" in shlex.join(each.cmdline())
    ]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers are in another folder, where none of the files can be found."""
    distributed = pytest.importorskip("distributed", reason="the extra 'dask' is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        started = distributed.LocalCluster(
            host="127.0.0.1",
            protocol="tcp",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=50,
        )
    with started:
        yield started


def test_a_cluster_checks_a_class_without_a_shared_disk(nqc2ta, cluster):
    line = f"pulse.nqc broken.nqc --check p.q --scheduler {cluster.scheduler_address} --json"
    sound, broken = nqc2ta(line).json["submissions"]
    assert (sound["status"], sound["world"], broken["errors"][0]["line"]) == (0, "pulse.env.xta", 1)


def test_no_point_is_lost_with_a_worker(nqc2ta, cluster, monkeypatch):
    victim = psutil.Process(next(iter(cluster.workers.values())).pid)
    progress = "nqc2ta.command.progress.Progress.finished"
    monkeypatch.setattr(progress, lambda _, count, total: count == 2 and victim.kill())
    line = f"pulse.nqc --check p.q --find LENGTH=10..100:10 --scheduler {cluster.scheduler_address}"
    found = nqc2ta(f"{line} --json").json
    assert not victim.is_running()
    assert [point["status"] for point in found["points"]] == [0] * 5 + [1] * 5


def test_a_missing_extra_says_what_to_install(nqc2ta, monkeypatch):
    monkeypatch.setattr("checker.extras.find_spec", lambda _: None)
    outcome = nqc2ta("pulse.nqc --check p.q --find LENGTH=1..2 --scheduler tcp://127.0.0.1:8786")
    assert outcome.status == 2
    assert 'pip install ".[dask]"' in outcome.err
