"""Runs the command in a scratch folder that holds the test module's `FILES`."""

import json
import shlex
from typing import NamedTuple

import pytest

from nqc2ta import command


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def nqc2ta(request, tmp_path, monkeypatch, capsys):
    for name, text in getattr(request.module, "FILES", {}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NQC2TA_TRACEBACK", raising=False)

    def run(line):
        return Outcome(command.run(shlex.split(line)), *capsys.readouterr())

    return run


@pytest.fixture
def one_process(monkeypatch):
    """Saves a sweep or a class the start of its processes. Gives the tasks that have run."""
    started = []

    def in_turn(tasks, *_):
        for number, task in enumerate(tasks):
            started.append(task)
            yield number, task.run()

    monkeypatch.setattr("nqc2ta.jobs.parallel.processes.in_processes", in_turn)
    return started
