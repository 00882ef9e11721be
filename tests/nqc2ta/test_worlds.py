"""Worlds of parts as users meet them: their mistakes, --init, and the hint about pulses."""

import shutil
from pathlib import Path

import pytest

from nqc2ta.extract.parts import KINDS

ROOT = Path(__file__).parents[2]
BUTTON = '[[button]]\nsensor = "BUMPER"\nmin_press = "50ms"\n'
LIGHT = '[[light]]\nsensor = "EYE"\nmin_dwell = "50ms"\n'
BELT = (ROOT / "samples" / "sort.env.toml").read_text().partition("[[button]]")[0]
BELT = BELT.replace('"BELT"', '"A"').replace('"FLAP"', '"B"')
STOPS = "--query 'BUMPER == 1 --> !MOTOR.on within 50ms'"
FILES = {
    "bump.nqc": """\
#define BUMPER SENSOR_1
#define EYE SENSOR_2
#define MOTOR OUT_A
task main()
{
    SetSensor(BUMPER, SENSOR_TOUCH);
    SetSensor(EYE, SENSOR_LIGHT);
    Wait(10);
    while (true) {
        if (BUMPER == 1 || EYE < 40) Off(MOTOR);
        else On(MOTOR);
    }
}
""",
    "counter.xta": """\
process Counter() {
    int[0, 2] bricks;
    state away, there;
    init away;
    trans away -> there { guard conveyor.seen; sync now!; assign bricks = (bricks + 1) <? 2; },
        there -> away { guard !conveyor.seen; sync now!; };
}
system Counter;
""",
    "hand.xta": "process H() { state s; init s; trans s -> s { assign SENSOR_1 = 0; }; } system H;",
}


def world(text):
    Path("bump.env.toml").write_text(text, encoding="utf-8", newline="")


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        (BUTTON.replace("button", "buton"), 1, "did you mean 'button'?"),
        (BUTTON.replace("min_press", "minpress"), 3, "did you mean 'min_press'?"),
        (BUTTON.replace('"50ms"', "50"), 3, 'write "50ms" or "50s"'),
        (BUTTON.replace('"50ms"', "50ms"), 3, 'in quotes: min_press = "50ms"'),
        (BUTTON.replace('"50ms"', "\u201c50ms\u201d"), 3, "quotation mark"),
        (BUTTON.replace("50ms", "2 seconds"), 3, 'write "2s"'),
        (BUTTON.replace("50ms", "0,5s"), 3, "is not a time"),
        (BUTTON.replace("50ms", "-5ms"), 3, "is not a time"),
        (BUTTON.replace("50ms", "99min"), 3, "up to 30min"),
        (BUTTON.replace("BUMPER", "BUMPR"), 2, "did you mean 'BUMPER'?"),
        (BUTTON.replace("BUMPER", "MOTOR"), 2, "not a port"),
        (BUTTON.replace("BUMPER", "EYE"), 2, "gives SENSOR_2 SENSOR_LIGHT"),
        (BUTTON + 'max_press = "20ms"', 4, "below the shortest"),
        (BUTTON + "count = true", 4, "whole numbers"),
        (BUTTON + 'name = "state"', 4, "is reserved"),
        (BUTTON + 'name = "a; system b"', 4, "cannot be a name"),
        (BUTTON + 'first = [\n  "1s",\n  "2s",\n]\nfrist = 1', 8, "did you mean 'first'?"),
        (BUTTON + 'include = "hand.xta"', 4, "before the first part"),
        (f"# two\n{BUTTON}\n{BUTTON}", 7, "line 3 already drives SENSOR_1"),
        ("[button]\n[button]", 2, "start each with [[button]]"),
        ('\n[[button]]\nsensor = "BUMPER"', 2, 'add a line such as min_press = "50ms"'),
        ('min_press = "50ms"', 1, "such as [[button]]"),
        (LIGHT + "[light.bands]\ndark = 3\nbright = 200", 4, "from 0 to 101"),
        (LIGHT + "bands = { dark = [40, 30], bright = 60 }", 4, "[30, 40]"),
        (BELT.replace('"yellow"', '"yelow"'), 15, "did you mean 'yellow'?"),
        (BELT.replace('"800ms"', '"100ms"'), 8, "seen for up to 150ms"),
        (BELT.replace('reach = "100ms"', 'reach = "1s"'), 14, "two bricks could be in reach"),
        (BELT.replace('"1s"', '"20min"'), 13, "more than 12 bricks"),
        (BELT.partition("distance")[0], 10, "this flap needs 'distance'"),
        (BELT[BELT.index("[[flap]]") :], 4, "needs a conveyor"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_mistake_is_named_with_its_line(nqc2ta, text, line, said):
    world(text)
    outcome = nqc2ta("bump.nqc --export bump.dot")
    assert outcome.status == 2
    assert outcome.err.startswith(f"bump.env.toml:{line}:")
    assert said in outcome.err


@pytest.mark.parametrize("text", ["a = " + "[" * 20_000, "a = " + "9" * 9000, "\n" * 501])
def test_a_monstrous_world_is_refused(nqc2ta, text):
    world(text)
    assert nqc2ta("bump.nqc --export bump.dot").err.startswith("bump.env.toml: error")


def test_a_trace_points_at_the_part_however_the_file_was_saved(nqc2ta):
    world("\ufeff# Ünits\r\n\r\n" + BUTTON.replace("\n", "\r\n").replace("50ms", "1 MS"))
    (result,) = nqc2ta(f"bump.nqc {STOPS} --json").json["results"]
    presses = [row for row in result["trace"] if row["step"] == "is pressed"]
    assert (presses[0]["file"], presses[0]["line"]) == ("bump.env.toml", 3)


def test_a_time_of_a_part_can_be_set(nqc2ta):
    world(BUTTON)
    statuses = [nqc2ta(f"bump.nqc {STOPS} --set button.min_press={ms}").status for ms in (1, 50)]
    assert statuses == [1, 0]


@pytest.mark.parametrize(("highest", "status"), [(39, 0), (40, 1)])
def test_every_level_of_a_band_counts(nqc2ta, highest, status):
    world(f"{LIGHT}bands = {{ dark = [36, {highest}], bright = 60 }}")
    query = "--query 'EYE < 50 --> !MOTOR.on within 50ms' --fresh"
    assert nqc2ta(f"bump.nqc {query}").status == status
    assert nqc2ta("bump.nqc --query 'E<> EYE == 38'").status == 0


def test_levels_that_nothing_tells_apart_cost_nothing(nqc2ta):
    def states(dark):
        world(f"{LIGHT}bands = {{ dark = {dark}, bright = 60 }}")
        return nqc2ta("bump.nqc --query 'A[] EYE < 70' --json").json["results"][0]["stats"][
            "discrete"
        ]

    assert states([0, 39]) == states(0)


def test_parts_mix_with_automata(nqc2ta):
    world(f'include = "counter.xta"\n{BELT}')
    assert nqc2ta("bump.nqc --query 'E<> Counter.bricks == 2 and flap.home'").status == 0
    world(f'include = "hand.xta"\n{BUTTON}')
    assert "bump.env.toml:3:1 drives SENSOR_1" in nqc2ta(f"bump.nqc {STOPS}").err


def test_an_export_means_the_same(nqc2ta):
    world(BELT.replace("[[flap]]", "count = 1\n[[kicker]]"))
    assert nqc2ta("bump.nqc --query 'E<> conveyor.seen' --export bump.xml").status == 0
    assert nqc2ta("bump.xml").status == 0


@pytest.mark.parametrize("query", [STOPS, "--query 'EYE < 40 --> !MOTOR.on within 50ms'"])
def test_the_hint_gives_lines_that_rule_the_pulse_out(nqc2ta, query):
    failure = nqc2ta(f"bump.nqc {query}")
    assert failure.status == 1
    lines = failure.out.partition("add this to bump.env.toml:\n")[2].partition("\n\n")[0]
    world(lines)
    assert nqc2ta(f"bump.nqc {query}").status == 0


def test_there_is_no_hint_about_a_pulse_that_the_world_made(nqc2ta):
    world(BUTTON.replace("50ms", "1ms"))
    failure = nqc2ta(f"bump.nqc {STOPS} --query 'A[] true'")
    assert failure.status == 1
    assert "SENSOR_1 is" not in failure.out


@pytest.mark.parametrize("name", ["sort", "follower", "race"])
def test_a_starter_is_good_input_with_all_its_suggestions(nqc2ta, name):
    shutil.copy(ROOT / "samples" / f"{name}.nqc", ".")
    assert nqc2ta(f"{name}.nqc --init").status == 0
    parts, properties = Path(f"{name}.env.toml"), Path(f"{name}.q")
    parts.write_text(parts.read_text().replace("\n# m", "\nm"))
    lines = properties.read_text().split("\n")
    asked = [line.removeprefix("// ") for line in lines[1:] if not line.endswith(".")]
    assert any("-->" in line for line in asked) or name == "race"
    properties.write_text("\n".join(asked))
    assert "[[" in parts.read_text()
    assert nqc2ta(f"{name}.nqc --check {name}.q --export {name}.xta --timeout 0.001").status != 2


def test_a_starter_knows_the_thresholds_and_the_reaction(nqc2ta):
    nqc2ta("bump.nqc --init")
    assert "bands = { low = [0, 39], high = [40, 101] }" in Path("bump.env.toml").read_text()
    assert "// BUMPER == 1 --> !MOTOR.on within 50ms" in Path("bump.q").read_text()


def test_every_setting_is_documented():
    sections = (ROOT / "docs" / "worlds.md").read_text().split("\n### ")
    for kind, settings in KINDS.items():
        (section,) = (each for each in sections if f"`{kind}`" in each.partition("\n")[0])
        assert [key for key in settings if f"`{key}`" not in section] == []
