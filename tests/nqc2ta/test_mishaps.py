"""Ctrl-C, a lack of memory or of disk, and unusual surroundings."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from nqc2ta.jobs.parallel import processes
from nqc2ta.jobs.request import _quoted_for_windows

FILES = {
    "pulse.nqc": "task main() { On(OUT_A); Wait(10); Off(OUT_A); }\n",
    "vast.xta": """\
int[0, 30000] a, b;
process P() {
    state s; init s;
    trans s -> s { guard a < 30000; assign a++; }, s -> s { guard b < 30000; assign b++; };
}
system P;
""",
    "old.xml": "what was there",
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def raising(failure):
    def fail(*_):
        raise failure

    return fail


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
def test_a_search_that_is_cut_short_keeps_the_verdicts_so_far(nqc2ta, monkeypatch, failure):
    def searching(_, stats):
        if stats.stored > 200_000:
            raise failure

    monkeypatch.setattr("nqc2ta.command.progress.Progress.searching", searching)
    line = "vast.xta --no-reduce --timeout 60 --query 'E<> a == 1' --query 'A[] a + b >= 0' --json"
    outcome = nqc2ta(line)
    assert [each["satisfied"] for each in outcome.json["results"]] == [True, None]
    assert "time limit" not in outcome.out
    assert outcome.status == 3


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
def test_before_any_search_it_is_undecided_too(nqc2ta, monkeypatch, failure):
    monkeypatch.setattr("nqc2ta.jobs.single.load", raising(failure))
    outcome = nqc2ta("pulse.nqc --json")
    assert (outcome.status, len(outcome.json["errors"])) == (3, 1)


@pytest.mark.parametrize(("failure", "status"), [(OSError(28, "Full"), 2), (KeyboardInterrupt, 3)])
def test_an_export_that_fails_leaves_things_as_they_were(nqc2ta, monkeypatch, failure, status):
    monkeypatch.setattr(Path, "replace", raising(failure))
    assert nqc2ta("pulse.nqc --export old.xml").status == status
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


@posix_only
def test_a_private_file_stays_private(nqc2ta):
    Path("old.xml").chmod(0o600)
    assert nqc2ta("pulse.nqc --export old.xml").status == 0
    assert stat.S_IMODE(Path("old.xml").stat().st_mode) == 0o600


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_link_leads_an_export_to_its_input(nqc2ta, link):
    link("vast.xta", "alias.xta")
    assert "that of an input" in nqc2ta("vast.xta --export alias.xta").err


def test_an_included_file_is_an_input_too(nqc2ta):
    Path("names.dot").write_text("#define N 1\n")
    Path("user.nqc").write_text('#include "names.dot"\ntask main() {}\n')
    assert "that of an input" in nqc2ta("user.nqc --export names.dot").err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf_8_can_be_written_about(nqc2ta):
    name = os.fsdecode(b"caf\xe9.nqc")
    Path("pulse.nqc").rename(name)
    assert nqc2ta(f"{name} -Lpulse.lst --query 'E<> OUT_A.on' --csv m.csv").status == 0
    assert "caf?.nqc" in Path("pulse.lst").read_text()


@posix_only
@pytest.mark.parametrize("redirection", [">&-", "2>&-", "| true"])
def test_a_closed_stream_is_no_fault(nqc2ta, redirection):
    script = f'{{ "$0" -m nqc2ta pulse.nqc -L; echo $? > status; }} {redirection}'
    done = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, check=False)
    assert (Path("status").read_text(), done.stderr) == ("0\n", b"")


@posix_only
def test_a_worker_is_deaf_to_ctrl_c_from_its_start():
    interrupted = "import signal; signal.raise_signal(signal.SIGINT)"
    with processes._ctrl_c_held():
        assert subprocess.run([sys.executable, "-c", interrupted], check=False).returncode == 0
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_a_command_for_windows_has_double_quotes():
    words = [r"C:\lego\sort.nqc", "--query", "E<>x", "-DN=1", "S=0,1@5ms", "my robot.nqc"]
    line = " ".join(map(_quoted_for_windows, words))
    assert line == r'C:\lego\sort.nqc --query "E<>x" -DN=1 "S=0,1@5ms" "my robot.nqc"'
