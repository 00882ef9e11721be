"""--find, --set and --param."""

import csv
import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nqc2ta.jobs.parallel.task import Task
from nqc2ta.report.grid import Grid

PULSE = "task main()\n{\n    On(OUT_A);\n    Wait(LENGTH);\n    Off(OUT_A);\n}\n"
FILES = {
    "plain.nqc": f"#define LENGTH 10\n{PULSE}",
    "guarded.nqc": f"#ifndef LENGTH\n#define LENGTH 10\n#endif\n{PULSE}",
    "included.nqc": f'#include "length.nqh"\n{PULSE}',
    "length.nqh": "#define LENGTH 10\n",
    "open.nqc": PULSE,
    "hand.xta": """\
const int LATER = 5;
process Hand() { clock t; state up { t <= LATER }, down; init up; trans up -> down {}; }
system Hand;
""",
    "sum.xta": """\
const int A = 1, B = 1;
int n;
process P() { state s, t; init s; trans s -> t { assign n = 12 / A + B; }; }
system P;
""",
}
SHORT = "--query 'OUT_A.on --> !OUT_A.on within 150ms'"
DIVIDES = "--query 'A[] 12 % A == 0'"

pytestmark = pytest.mark.usefixtures("one_process")


def values(settings_):
    return [
        tuple(each.values()) if len(each) > 1 else next(iter(each.values())) for each in settings_
    ]


@pytest.mark.parametrize(
    "program", ["plain.nqc", "guarded.nqc", "included.nqc", "open.nqc", "guarded.nqc -DLENGTH=99"]
)
def test_a_define_is_swept_however_the_program_gets_it(nqc2ta, program):
    outcome = nqc2ta(f"{program} {SHORT} --find LENGTH=12,18 --json")
    assert (outcome.status, outcome.json["results"][0]["safe"]) == (0, [{"LENGTH": 12}])


def test_a_constant_of_the_world_is_swept_with_a_define(nqc2ta):
    line = "plain.nqc --env hand.xta --query 'A[] time > 20 imply Hand.down'"
    found = nqc2ta(f"{line} --find LATER=20..21 --set LENGTH=1 --json").json
    assert found["safe"] == [{"LATER": 20}]


def test_the_safe_set_need_not_be_an_interval(nqc2ta):
    found = nqc2ta(f"sum.xta {DIVIDES} --find A=1..13 --json").json
    assert found["ranges"] == ["A = 1..4", "A = 6", "A = 12"]
    assert values(edge["setting"] for edge in found["edges"]) == [5, 7, 11, 13]
    assert all(edge["results"][0]["trace"] for edge in found["edges"])


def test_all_properties_must_hold_and_each_has_its_own_list(nqc2ta):
    found = nqc2ta(f"sum.xta {DIVIDES} --query 'A[] n < 5' --find A=3..6 --json").json
    assert [values(each["safe"]) for each in found["results"]] == [[3, 4, 6], [4, 5, 6]]
    assert values(found["safe"]) == [4, 6]


def test_an_edge_comes_with_a_command_that_repeats_it(nqc2ta):
    shown = nqc2ta(f"plain.nqc {SHORT} --find LENGTH=6..24:6").out
    assert "satisfied: 2 of 4 settings pass\n  LENGTH = 6,12\n" in shown
    (repeat,) = re.findall(r"^repeat: +nqc2ta (.*)", shown, re.MULTILINE)
    assert "--set LENGTH=18" in repeat
    assert nqc2ta(repeat).status == 1


def test_two_constants_give_a_map_and_a_table(nqc2ta):
    shown = nqc2ta("sum.xta --query 'A[] n <= 6' --find A=2..4 --find B=-1..2 --csv map.csv").out
    rows = re.findall(r"^ +(\d) +([#. ]+)$", shown, re.MULTILINE)
    assert [(a, marks.replace(" ", "")) for a, marks in rows] == [
        *(("2", "##.."), ("3", "####"), ("4", "####"))
    ]
    table = list(csv.DictReader(Path("map.csv").read_text().splitlines()))
    assert [(row["A"], row["B"]) for row in table if row["verdict"] != "satisfied"] == [
        *(("2", "1"), ("2", "2"))
    ]


def test_with_no_safe_setting_one_failure_is_shown(nqc2ta):
    outcome = nqc2ta(f"sum.xta {DIVIDES} --find A=7..9 --json")
    assert (outcome.status, outcome.json["results"][0]["satisfied"]) == (1, False)
    assert values(edge["setting"] for edge in outcome.json["edges"]) == [7]


def test_a_value_that_is_bad_input_stops_no_other(nqc2ta):
    outcome = nqc2ta("sum.xta --query 'A[] n < 99' --find A=0..2 --json")
    assert [point["status"] for point in outcome.json["points"]] == [2, 0, 0]
    assert "zero" in outcome.json["edges"][0]["errors"][0]["message"]
    assert outcome.status == 0


def test_what_goes_wrong_under_every_setting_is_an_error(nqc2ta):
    outcome = nqc2ta("sum.xta --query 'A[] n < 99' --set A=0 --find B=1..2 --json")
    assert (outcome.status, len(outcome.json["errors"])) == (2, 1)


def test_an_interrupted_sweep_keeps_its_points_and_is_undecided(nqc2ta, monkeypatch):
    run = Task.run

    def until_three(task):
        if task.request.constants["A"] == 3:
            raise KeyboardInterrupt
        return run(task)

    monkeypatch.setattr(Task, "run", until_three)
    outcome = nqc2ta(f"sum.xta {DIVIDES} --find A=1..4 --json")
    (result,) = outcome.json["results"]
    assert (outcome.status, result["satisfied"]) == (3, None)
    assert (values(result["safe"]), values(result["undecided"])) == ([1, 2], [3, 4])


def test_a_file_is_read_once_for_all_settings(nqc2ta, monkeypatch):
    run = Task.run
    monkeypatch.setattr(Task, "run", lambda task: Path("length.nqh").write_text("}") and run(task))
    assert nqc2ta(f"included.nqc {SHORT} --find LENGTH=1..2 --json").json["ranges"] == [
        "LENGTH = 1..2"
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"plain.nqc {SHORT} --find LENGHT=1..2", "did you mean 'LENGTH'"),
        (f"plain.nqc {SHORT} --set LENGHT=1", "no #define"),
        (f"plain.nqc {SHORT} --find OUT_A=1..2", "no #define"),
        (f"sum.xta {DIVIDES} --find n=1..2", "no constant named 'n'"),
        (f"sum.xta {DIVIDES} --find A=2..1", "empty range"),
        (f"sum.xta {DIVIDES} --find A=1..2:0", "not of the form"),
        (f"sum.xta {DIVIDES} --find A=1ms..2ms", "no unit"),
        (f"sum.xta {DIVIDES} --find A=1..2 --find A=3..4", "given twice"),
        (f"sum.xta {DIVIDES} --find A=1..2 --set A=3", "both --find and --set"),
        (f"sum.xta {DIVIDES} --find A=1..999999999 --find B=1..999999999", "the most is"),
        (f"sum.xta {DIVIDES} --find A=1..2 --export a.xml", "exclude each other"),
        (f"plain.nqc {SHORT} --param LENGTH", "--find LENGTH="),
        (f"sum.xta {DIVIDES} --param C", "no constant named 'C'"),
        (f"sum.xta {DIVIDES} --assume 'A > 0'", "--param has named none"),
        (f"sum.xta {DIVIDES} --param B --set B=1", "both --set and --param"),
        ("sum.xta --query 'A[] m' --find A=1..2", "'m'"),
        (f"sum.xta {DIVIDES} --scheduler tcp://127.0.0.1:8786", "--find"),
    ],
)
def test_a_mistake_is_told_once_and_before_any_check(nqc2ta, one_process, line, message):
    outcome = nqc2ta(line)
    assert (outcome.status, outcome.out, one_process) == (2, "", [])
    assert message in outcome.err


GRID = Grid(("a", "b", "c"), ((1, 2, 3, 4), (0, 10, 25), (-1, 0)))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sets(st.sampled_from(list(product(*GRID.axes)))))
def test_boxes_hold_each_setting_once_and_no_other(chosen):
    boxes = GRID.boxes(chosen)
    assert sorted(each for box in boxes for each in product(*box)) == sorted(chosen)
    for box in boxes:
        for run, axis in zip(box, GRID.axes, strict=True):
            assert run == axis[axis.index(run[0]) :][: len(run)]


def test_a_full_grid_is_one_box():
    (box,) = GRID.boxes(product(*GRID.axes))
    assert GRID.describe(box) == "a = 1..4, b = 0,10,25, c = -1..0"


def test_an_unknown_of_the_world_gets_its_constraint(nqc2ta):
    pytest.importorskip("z3", reason="the extra 'parametric' is not installed")
    line = "hand.xta --query 'A[] Hand.t > 20 imply Hand.down' --param LATER --assume 'LATER > 3'"
    outcome = nqc2ta(f"plain.nqc --env {line} --json")
    (result,) = outcome.json["results"]
    holds = [n for n in range(30) if eval(result["constraint"], {"LATER": n})]
    assert (outcome.status, result["exact"], holds) == (1, True, list(range(4, 21)))
    assert "--param LATER --assume 'LATER > 3'" in result["repeat"]
    assert "It holds exactly when" in nqc2ta(f"{line} --export hand.aut").out
    assert Path("hand.aut").read_text().startswith("des")
