"""The command as users and scripts meet it."""

import io
import re
import subprocess
import sys
from pathlib import Path

import pytest

from checker.model.results import Stats
from nqc2ta.command import progress
from nqc2ta.command.options import SECTIONS

FILES = {
    "pulse.nqc": """\
#ifndef LENGTH
#define LENGTH 10
#endif
task main()
{
    On(OUT_A);
    Wait(LENGTH);
    Off(OUT_A);
}
""",
    "count.nqc": "int n;\ntask main()\n{\n    n = 0;\n    while (n < 50)\n        n += 1;\n}\n",
    "follow.nqc": """\
task main()
{
    SetSensor(SENSOR_1, SENSOR_TOUCH);
    until (SENSOR_1 == 1);
    On(OUT_A);
}
""",
    "follow.env.xta": """\
process Hand() {
    state start, away; commit start; init start;
    trans start -> away { assign SENSOR_1 = 0; };
}
system Hand;
""",
    "lamp.xta": """\
int[0, 3] flashes[2];
process Lamp() {
    clock x;
    state off { x <= 5 }, on; init off;
    trans off -> on { guard x >= 2; assign flashes[1] = 3; };
}
system Lamp;
""",
    "typo.nqc": "int delay;\ntask main()\n{\n\tWait(dealy);\n}\n",
    "pulse.q": "// Both hold.\nE<> OUT_A.on\nOUT_A.on --> !OUT_A.on within 200ms\n",
    "empty.q": "// Nothing yet.\n",
}
RACE = """\
int n;
task other() { int seen = n; n = seen + 1; }
task main() { n = 0; start other; int seen = n; n = seen + 1; }
"""


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("pulse.nqc --check pulse.q", 0),
        ("pulse.nqc --check pulse.q -DLENGTH=30", 1),
        ("pulse.nqc --check pulse.q -DLENGTH=30 -ULENGTH", 0),
        ("pulse.nqc --check pulse.q --no-reduce --order dfs --trace fastest", 0),
        ("pulse.nqc --check pulse.q --firmware ecrts2000 --timeout 1min --memory 2G", 0),
        ("pulse.nqc --check pulse.q --query 'E<> OUT_B.on'", 1),
        ("pulse.nqc --check pulse.q --query 'OUT_B.on --> OUT_A.on within 1s'", 3),
        ("pulse.nqc --query 'E<> OUT_B.on' --query 'OUT_B.on --> OUT_A.on within 1s'", 1),
        ("pulse.nqc --query 'A[] !OUT_A.on' --export pulse.rcx", 1),
        ("lamp.xta --query 'A<> Lamp.on'", 0),
        ("lamp.xta --query 'E<> Lamp.on' --engine minimal --workers 2 --observer Lamp", 0),
        ("--help", 0),
        ("", 2),
    ],
)
def test_exit_status(nqc2ta, line, status):
    assert nqc2ta(line).status == status


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.nqc", "cannot read"),
        ("pulse.nqc --explain", "no property was given"),
        ("pulse.nqc --set WIDTH=1", "no #define"),
        ("lamp.xta", "no property was given"),
        ("pulse.q", "a file of properties"),
        ("pulse.nqc --check empty.q", "no property here"),
        ("pulse.nqc --check missing.q", "cannot read"),
        ("pulse.nqc --query 'E<> OUT_D.on'", "OUT_D"),
        ("pulse.nqc --chekc pulse.q", "--check"),
        ("pulse.nqc --check pulse.q --timeout soon", "not a positive number"),
        ("pulse.nqc --check pulse.q --memory 0", "not a positive number"),
        ("pulse.nqc --check pulse.q --firmware 2.0", "no firmware '2.0'"),
        ("pulse.nqc --check pulse.q -TScout", "Scout"),
        ("pulse.nqc --check pulse.q -TRCX2 --firmware rcx-1.0", "cannot run"),
        ("pulse.nqc --check pulse.q --env follow.env.xta --no-env", "exclude each other"),
        ("lamp.xta --query 'E<> true' --fresh", "--fresh applies to programs"),
        ("lamp.xta -L", "no bytecode"),
        ("lamp.xta --init", "applies to programs"),
        ("pulse.nqc --init", "there already"),
        ("follow.nqc --init", "there already"),
        ("count.nqc --init --check count.q", "goes alone"),
        ("follow.nqc --simulate --input SENSOR_4=1", "not an input"),
        ("follow.nqc --simulate --input SENSOR_1=1@0,5s", "cannot read '5s'"),
        ("follow.nqc --simulate --input SENSOR_1=0,1", "two values at 0 ms"),
        ("follow.nqc --simulate --input SENSOR_1=1@0.5ms", "whole number"),
        ("follow.nqc --simulate --input SENSOR_1=1 --no-env", "exclude each other"),
        ("pulse.nqc --check pulse.q --timeout 2,5s", "not a comma"),
        ("lamp.xta --export lamp.pdf", "must end in"),
        ("lamp.xta --export ./lamp.xta", "that of an input"),
        ("lamp.xta --simulate --csv a.csv", "no verdict"),
        ("lamp.xta --query 'E<> true' --export a.xml --junit ./a.xml", "two outputs"),
        ("--html pulse.nqc count.nqc", "must end in .html or .htm"),
        ("lamp.xta --export nowhere/lamp.xml", "cannot write"),
        ("follow.nqc --export follow.env.xta", "that of an input"),
        ("pulse.nqc --export pulse.env.xml", "that of an input"),
        ("pulse.nqc -Lpulse.nqc", "that of an input"),
        ("pulse.nqc --export pulse.rcx --query 'E<> ('", ""),
    ],
)
def test_bad_input_is_explained_and_changes_no_file(nqc2ta, line, message):
    text, document = nqc2ta(line), nqc2ta(f"{line} --json")
    assert (text.status, document.status, text.out, document.err) == (2, 2, "", "")
    assert message in document.json["errors"][0]["message"] in text.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_an_error_points_at_its_place(nqc2ta):
    lines = nqc2ta("typo.nqc").err.splitlines()
    assert lines[0].startswith("typo.nqc:4:7: error: ")
    assert lines[1:] == [
        "  4 |     Wait(dealy);",
        "    |          ^^^^^",
        "  hint: did you mean 'delay'?",
    ]


@pytest.mark.parametrize("file", ["pulse.nqc", "count.nqc", "follow.nqc", "lamp.xta"])
def test_with_no_property_a_next_command_is_suggested_and_works(nqc2ta, file):
    outcome = nqc2ta(file)
    (suggested,) = re.findall(r"^(?:next:)? +nqc2ta (.*)", outcome.out + outcome.err, re.MULTILINE)
    assert nqc2ta(suggested).status in (0, 1)


def test_a_program_alone_gets_the_built_in_checks(nqc2ta):
    Path("race.nqc").write_text(RACE)
    text, document = nqc2ta("race.nqc"), nqc2ta("race.nqc --json")
    assert (text.status, document.status, nqc2ta("pulse.nqc").status) == (1, 1, 0)
    assert re.search(r"^race.nqc:\d+:\d+: fault\[lost-update\]: ", text.out, re.MULTILINE)
    (finding,) = (each for each in document.json["findings"] if each["code"] == "lost-update")
    assert (finding["file"], finding["severity"]) == ("race.nqc", "fault")
    assert {"main", "other"} <= {row["who"] for row in finding["trace"]}


def test_control_characters_never_reach_the_terminal(nqc2ta):
    Path("odd\a.nqc").write_text("task main() { /* \x1b[2J \x9b \u202e */ nonsense(); }", "utf-8")
    err = nqc2ta("odd\a.nqc").err
    assert "?[2J" in err
    assert err.replace("\n", "").isprintable()


def test_an_internal_fault_is_still_one_document(nqc2ta, monkeypatch):
    monkeypatch.setattr("nqc2ta.jobs.dispatch.carry_out", lambda *_: 1 / 0)
    outcome = nqc2ta("pulse.nqc --json")
    assert outcome.status == 4
    assert "ZeroDivisionError" in outcome.json["errors"][0]["message"]


def test_a_met_deadline_shows_its_worst_time_and_slack(nqc2ta):
    line = "lamp.xta --query 'Lamp.off --> Lamp.on within 9'"
    (result,) = nqc2ta(f"{line} --json").json["results"]
    assert (result["satisfied"], result["best_ms"], result["worst_ms"]) == (True, 2, 5)
    assert "It takes 2 to 5, with 4 to spare." in nqc2ta(line).out


def test_a_model_has_values_and_a_trace_in_its_own_terms(nqc2ta):
    line = "lamp.xta --query 'sup: flashes[1]' --query 'E<> Lamp.on' --trace fastest --json"
    greatest, reached = nqc2ta(line).json["results"]
    assert greatest["value"] == 3
    assert reached["trace"][0] == {
        **{"time_ms": 2, "who": "Lamp", "file": "lamp.xta", "line": 5},
        **{"step": "off -> on", "changes": ["flashes[1]: 0 -> 3"]},
    }


def test_a_run_that_goes_wrong_is_bad_input_with_a_trace(nqc2ta):
    Path("lamp.xta").write_text(FILES["lamp.xta"].replace("[1] = 3", "[1]--"))
    outcome = nqc2ta("lamp.xta --query 'A[] true' --json")
    (fault,) = outcome.json["errors"]
    assert (outcome.status, fault["line"]) == (2, 5)
    assert 2 <= fault["trace"][-1]["time_ms"] <= 5


def test_a_failure_shows_the_program_and_a_command_that_repeats_it(nqc2ta):
    first = nqc2ta("pulse.nqc --check pulse.q -DLENGTH=30 --firmware rcx-1.0").out
    assert re.search(r"main +pulse.nqc:7 +Wait\(LENGTH\)", first)
    (repeat,) = re.findall(r"^repeat: +nqc2ta (.*)", first, re.MULTILINE)
    again = nqc2ta(repeat).out
    assert "-DLENGTH=30" in repeat
    assert first.partition("NOT SATISFIED")[2] == again.partition("NOT SATISFIED")[2] != ""


def test_a_long_loop_is_told_once_with_its_net_effect(nqc2ta):
    (result,) = nqc2ta("count.nqc --query 'A[] n < 50' --json").json["results"]
    changes = [change for row in result["trace"] for change in row["changes"] if "n:" in change]
    assert changes[-3:] == ["n: 0 -> 1", "n: 1 -> 49", "n: 49 -> 50"]


def test_the_world_beside_the_program_is_used_and_named(nqc2ta):
    beside, without = (nqc2ta(f"follow.nqc --query 'E<> OUT_A.on' {o}") for o in ("", "--no-env"))
    assert (beside.status, without.status) == (1, 0)
    assert "in the world follow.env.xta" in beside.out


@pytest.mark.parametrize("name", ["copy.xml", "copy.xta", "copy.tck"])
def test_an_exported_model_reads_back(nqc2ta, name):
    assert nqc2ta(f"lamp.xta --export {name}") == (0, f"wrote {name}\n", "")
    assert nqc2ta(f"{name} --query 'sup: flashes[1]' --json").json["results"][0]["value"] == 3


def test_an_exported_program_carries_its_properties(nqc2ta):
    nqc2ta("pulse.nqc -DLENGTH=30 --query 'E<> OUT_A.on' --query 'E<> OUT_B.on' --export p.xml")
    assert [each["satisfied"] for each in nqc2ta("p.xml --json").json["results"]] == [True, False]


def test_a_reduced_export_proves_but_gives_no_witness(nqc2ta):
    nqc2ta("pulse.nqc --query 'A[] !OUT_B.on' --query 'E<> OUT_A.on' --export-reduced r.xml")
    assert [each["satisfied"] for each in nqc2ta("r.xml --json").json["results"]] == [True, None]


def test_an_image_is_checked_like_its_source(nqc2ta):
    assert nqc2ta("count.nqc --export count.rcx").status == 0
    assert nqc2ta("count.rcx --query 'sup: n' --json").json["results"][0]["value"] == 50


def test_a_listing_goes_to_the_screen_or_to_an_attached_name(nqc2ta):
    shown = nqc2ta("-L pulse.nqc").out
    nqc2ta("pulse.nqc -Lpulse.lst")
    assert "Wait(LENGTH);" in shown
    assert shown.split() == Path("pulse.lst").read_text().split()


def test_the_files_of_init_can_be_checked_as_it_says(nqc2ta):
    Path("follow.env.xta").unlink()
    (line,) = re.findall(r"then run: +nqc2ta (.*)", nqc2ta("follow.nqc --init").out)
    outcome = nqc2ta(f"{line} --json").json
    assert (outcome["world"], outcome["errors"]) == ("follow.env.toml", [])


def test_a_failure_by_a_short_pulse_has_a_diagram_and_a_hint(nqc2ta):
    line = "follow.nqc --no-env --query 'SENSOR_1 == 1 --> OUT_A.on within 1s'"
    assert re.search(r"SENSOR_1 .*hint: .*min_press", nqc2ta(line).out, re.DOTALL)
    assert "min_press" in nqc2ta(f"{line} --json").json["results"][0]["hint"]


@pytest.mark.parametrize(("script", "worst"), [("1@0.5s", 500), ("0,1@2s,0@3s", 2000)])
def test_a_script_sets_a_sensor_on_time(nqc2ta, script, worst):
    line = f"follow.nqc -DBUMP=SENSOR_1 --input BUMP={script} --query 'inf{{SENSOR_1 == 1}}: time'"
    assert nqc2ta(f"{line} --json").json["results"][0]["value"] == worst


def test_explain_names_the_line_of_what_is_left_out(nqc2ta):
    line = "lamp.xta --query 'E<> Lamp.on' --explain"
    assert re.search(r"^lamp.xta:\d+:\d+: .*flashes", nqc2ta(line).out, re.MULTILINE)
    assert any("flashes" in each["what"] for each in nqc2ta(f"{line} --json").json["removed"])
    assert nqc2ta(f"{line} --no-reduce --json").json["removed"] == []


def test_the_html_report_is_written_whatever_the_verdict(nqc2ta):
    outcome = nqc2ta("pulse.nqc --check pulse.q -DLENGTH=30 --html report.html")
    assert (outcome.status, outcome.out.splitlines()[-1]) == (1, "wrote report.html")
    assert "Wait(LENGTH)" in Path("report.html").read_text(encoding="utf-8")


def test_the_manual_has_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "command.md").read_text(encoding="utf-8")
    shown = [option for options in SECTIONS.values() for option in options if not option.hidden]
    assert [each.opts[0] for each in shown if f"`{each.opts[0]}" not in manual] == []


def test_a_seed_fixes_the_simulation(nqc2ta):
    first, again, other = (
        nqc2ta(f"pulse.nqc --simulate --duration 1s --seed {seed} --json").json["simulation"]
        for seed in (5, 5, 6)
    )
    assert first == again != other
    assert [row["line"] for row in first if row["who"] == "main"][-4:-1] == [6, 7, 8]


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.Progress(stream) as display:
        display.searching(Stats(stored=12345))
    assert ("12,345 states" in stream.getvalue()) is terminal


@pytest.mark.parametrize("line", ["--help", "typo.nqc", "pulse.nqc --query E<>(", "lamp.xta -L"])
def test_help_and_errors_load_no_heavy_library(nqc2ta, line):
    started = [sys.executable, "-X", "importtime", "-m", "nqc2ta", *line.split()]
    log = subprocess.run(started, capture_output=True, text=True, check=False).stderr
    loaded = set(re.findall(r"^import time:.*\| +(\w+)", log, re.MULTILINE))
    assert loaded & {"click", "numba", "numpy", "networkx", "rich"} == {"click"}
