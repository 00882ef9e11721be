"""Several bricks in one check: the link against the measurements, the world file, and the traces.

NQC2TA_SEEDS=200 runs a longer campaign against the unreduced search.
"""

import json
import os
import random
import re
from pathlib import Path

import pytest

from checker.model.pacing import silent_edges
from checker.source import Source
from nqc2ta.extract import extract
from nqc2ta.jobs.casting import cast_bricks
from nqc2ta.jobs.request import Request

SAMPLES = Path(__file__).parents[2] / "samples"
SEEDS = range(int(os.environ.get("NQC2TA_SEEDS", "6")))
LISTEN = "until (Message() != 0); got = Message();"
SAFE = "max_lost = 0"


def write_team(link=SAFE, start='"0s"', more="", firmware="rcx-2.0", **mains):
    """Each brick runs its own `main`, and the first one's is p.nqc."""
    tables = []
    for number, (name, main) in enumerate(mains.items()):
        file = f"{name}.nqc" if number else "p.nqc"
        Path(file).write_text(f"int got, n;\ntask main() {{ {main} }}\n")
        tables.append(f'[[brick]]\nname = "{name}"\nprogram = "{file}"\nfirmware = "{firmware}"')
        tables.append(f"start = {start}" if start else "")
    Path("p.env.toml").write_text("\n".join([*tables, "[infrared]", link, more]))


@pytest.fixture
def ask(nqc2ta):
    def results(*queries, options=""):
        Path("p.q").write_text("\n".join(queries))
        document = nqc2ta(f"p.nqc --check p.q --fresh --json --timeout 15 {options}").json
        assert not document.get("errors")
        return document["results"]

    return results


@pytest.fixture
def holds(ask):
    return lambda *queries, **settings: [each["satisfied"] for each in ask(*queries, **settings)]


def test_both_bricks_win_the_election(nqc2ta):
    outcome = nqc2ta(f"{SAMPLES}/election.nqc --check {SAMPLES}/election.q --json")
    first, *others = outcome.json["results"]
    assert (outcome.status, [each["satisfied"] for each in others]) == (1, [True] * 3)
    changes = {change for row in first["trace"] for change in row["changes"]}
    assert {"left.OUT_A: off -> forward", "right.OUT_A: off -> forward"} <= changes


def test_the_mended_election_has_one_winner(nqc2ta):
    assert nqc2ta(f"{SAMPLES}/election_mended.nqc --check {SAMPLES}/election.q").status == 0


def test_resending_meets_its_deadlines_with_two_losses_but_not_three(nqc2ta):
    assert nqc2ta(f"{SAMPLES}/resend.nqc --check {SAMPLES}/resend.q").status == 0
    deadline = "--query 'remote.SENSOR_1 == 1 --> robot.OUT_A.on within 650ms'"
    outcome = nqc2ta(f"{SAMPLES}/resend.nqc {deadline} --set infrared.max_lost=3")
    assert (outcome.status, outcome.out.count("|--1---x*")) == (1, 3)


@pytest.mark.parametrize(
    ("firmware", "least", "most"), [("rcx-1.0", 43.7, 48.4), ("rcx-2.0", 45.1, 50.6)]
)
def test_receiving_takes_the_measured_time(ask, firmware, least, most):
    """From the first bit, which is 0.4 ms after SendMessage, to the statement after the poll."""
    listen = "until (Message() != 0); got = 1;"
    write_team(a="Wait(5);\nSendMessage(7);\nWait(20);", b=listen, firmware=firmware)
    (result,) = ask("response: a.main.line == 4 --> b.got == 1")
    assert 41.2 < result["best_ms"] <= least + 0.3
    assert most + 0.4 <= result["worst_ms"] < most + 10


def test_a_later_message_overwrites_the_one_that_waits(holds):
    write_team(a="Wait(2); SendMessage(1); SendMessage(2); SendMessage(3);", b="")
    assert holds(
        "A[] b.Message() != 2",
        "A<> b.Message() == 1",
        "b.Message() == 1 --> b.Message() == 3 within 48ms",
        "b.Message() == 1 --> b.Message() == 3 within 41ms",
    ) == [True, True, True, False]


def test_a_brick_does_not_hear_itself(holds):
    write_team(a="SendMessage(5); Wait(10); got = Message();", b=LISTEN)
    assert holds("A[] a.Message() == 0 and a.got == 0", "E<> b.got == 5") == [True, True]


@pytest.mark.parametrize(("firmware", "heard"), [("rcx-1.0", 0), ("rcx-2.0", 44)])
def test_300_is_sent_as_its_low_byte_or_not_at_all(holds, firmware, heard):
    write_team(a="n = 300; SendMessage(n);", b=LISTEN, firmware=firmware)
    assert holds(f"A[] time > 100ms imply b.got == {heard}") == [True]


@pytest.mark.parametrize(
    ("pause", "link", "may_be_missed"),
    [
        (3, SAFE, True),
        (3, f'{SAFE}\ncollisions = "harmless"', False),
        (8, SAFE, False),
        (8, "max_lost = 1", True),
        (8, 'max_lost = "any"', True),
        (8, "", True),
    ],
)
def test_messages_that_overlap_may_each_be_lost(holds, pause, link, may_be_missed):
    write_team(link, a="SendMessage(1);", b=f"Wait({pause}); SendMessage(2);", c="")
    assert holds(
        "E<> c.Message() == 1",
        "E<> c.Message() == 2",
        "E<> time > 200ms and c.Message() == 1",
        "E<> a.SENT == 1 and time > 70ms and c.Message() == 0",
    ) == [True, True, may_be_missed, may_be_missed]


@pytest.mark.parametrize(
    ("pause", "more", "is_sure"), [(0, "", False), (5, "", True), (0, 'turnaround = "0ms"', True)]
)
def test_a_quick_answer_may_be_missed(holds, pause, more, is_sure):
    answer = f"{LISTEN} Wait({pause}); SendMessage(2);"
    write_team(f"{SAFE}\n{more}", a=f"SendMessage(1); {LISTEN}", b=answer)
    assert holds("E<> a.got == 2", "A<> a.got == 2") == [True, is_sure]


def test_a_message_that_several_bricks_miss_counts_once(holds):
    write_team("max_lost = 1", a="SendMessage(1); Wait(10); SendMessage(2);", b=LISTEN, c=LISTEN)
    assert holds(
        "E<> b.got == 2 and c.got == 2 and infrared.lost == 1",
        "E<> b.got == 1 and c.got == 2",
        "A<> b.got != 0 and c.got != 0",
    ) == [True, True, True]


def test_with_no_limit_on_losses_resending_may_never_succeed(holds):
    write_team("", a="while (true) { SendMessage(1); Wait(10); }", b=LISTEN)
    assert holds("A<> b.got == 1", "E<> b.got == 1 and time > 500ms") == [False, True]


def test_bricks_start_when_the_world_says(holds):
    write_team(start='["100ms", "300ms"]', a="SendMessage(1);", b=LISTEN)
    assert holds(
        "A[] time < 100ms imply not (a.started or a.main.running or a.main.line)",
        "A[] time > 301ms imply a.started and b.started",
        "E<> a.SENT == 1 and not b.started",
        "E<> b.got == 1 and not a.started",
        "A<> b.got == 1",
    ) == [True, True, True, False, False]


def test_by_default_a_brick_may_never_start(holds):
    write_team(start="", a="got = 1;", b="got = 1;")
    assert holds("a.got == 1 --> b.got == 1", "b.started --> b.got == 1") == [False, True]


def test_the_bricks_are_not_in_step(holds):
    write_team(a="Wait(10); got = 1;", b="Wait(10); got = 1;")
    assert holds("E<> a.got > b.got", "E<> a.got < b.got") == [True, True]


def test_a_world_drives_and_reads_each_brick(holds):
    Path("rod.xta").write_text(
        "process Rod() { state up, down; init up;\n"
        "trans up -> down { guard a.OUT_A.on; sync now!; assign b.SENSOR_1 = 1, MESSAGE = 9; }; }\n"
        "system Rod;"
    )
    write_team(a="On(OUT_A);", b="SetSensor(SENSOR_1, SENSOR_TOUCH); until (SENSOR_1); n = 1;")
    Path("p.env.toml").write_text('include = "rod.xta"\n' + Path("p.env.toml").read_text())
    assert holds(
        "A[] b.n == 1 imply a.OUT_A.on",
        "Rod.down --> b.n == 1 and a.Message() == 9 and b.Message() == 9 within 60ms",
        "E<> a.SENSOR_1 != b.SENSOR_1",
    ) == [True, True, True]


def test_each_brick_has_its_defines_firmware_and_names(nqc2ta, holds):
    Path("p.nqc").write_text(
        "#define TOP 3\n#define LAMP OUT_B\nint n;\ntask main() { n = ID + TOP; OnFor(LAMP, 50); }"
    )
    Path("p.env.toml").write_text(
        'brick = [{ name = "a", defines = { ID = 1 } },\n'
        '{ name = "b", defines = { ID = "2 * 2" }, firmware = "rcx-1.0" }]'
    )
    queries = "E<> a.n == a.ID + TOP and b.n == 7", "E<> b.LAMP.on and a.Timer(0) == 1"
    assert holds(*queries) == [True, True]
    assert holds("E<> a.n == 4 and b.n == 12", options="--set b.ID=9") == [True]
    for query, cause in [
        ("E<> n == 1", "did you mean 'a.n' or 'b.n'"),
        ("E<> ID == 1", "did you mean 'a.ID' or 'b.ID'"),
        ("E<> a.time > 1", "all bricks share one time"),
    ]:
        outcome = nqc2ta(f"p.nqc --query '{query}'")
        assert (outcome.status, cause in outcome.err) == (2, True)
    outcome = nqc2ta("p.nqc")
    assert outcome.status == 0
    assert "take 'a' alone" in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("world", "line", "cause"),
    [
        ("[[brick]]", 1, "needs 'name'"),
        ('[[brick]]\nname = "a"\n[[brick]]\nname = "a"', 4, "the name 'a' is taken"),
        ('[[brick]]\nname = "infrared"', 2, "is taken"),
        ('[[brick]]\nname = "a"\nprogram = "none.nqc"', 3, "there is no file none.nqc"),
        ('[[brick]]\nname = "a"\nprogram = "other.nqc"', 3, "no brick runs p.nqc"),
        ('[[brick]]\nname = "a"\nfirmware = "rcx-3"', 3, "'firmware' cannot be"),
        ('[[brick]]\nname = "a"\ndefines = ["ID"]', 3, "a value for each of some names"),
        ('[[brick]]\nname = "a"\ndefines = { ID = 1.5 }', 3, "takes a whole number"),
        ('[[brick]]\nname = "a"\nstart = ["2s", "1s"]', 3, "is below the shortest"),
        ('[[brick]]\nname = "a"\n[infrared]\nmax_lost = -1', 4, "from 0 to 100"),
        ('[[brick]]\nname = "a"\n[infrared]\nlost = 1', 4, "max_lost"),
        ("[infrared]\nmax_lost = 1", 1, "no bricks"),
        ("".join(f'[[brick]]\nname = "b{n}"\n' for n in range(7)), 13, "at most 6 bricks"),
        ('[[brick]]\nname = "a"\n[[button]]\nsensor = 1\nmin_press = "1s"', 4, "a.SENSOR_1"),
    ],
)
def test_a_bad_world_is_refused_at_its_line(nqc2ta, world, line, cause):
    for name in ("p.nqc", "other.nqc"):
        Path(name).write_text("task main() {}")
    Path("p.env.toml").write_text(world)
    outcome = nqc2ta("p.nqc --query 'E<> true'")
    assert outcome.status == 2
    assert f"p.env.toml:{line}:" in outcome.err
    assert cause in outcome.err


@pytest.mark.parametrize("raw", ["SendSerial(0, 3);", "SetSerialComm(SERIAL_COMM_4800);"])
def test_raw_traffic_is_refused(nqc2ta, raw):
    write_team(a="", b=raw)
    outcome = nqc2ta("p.nqc --query 'E<> true'")
    assert (outcome.status, "b.nqc:2" in outcome.err) == (2, True)


def test_traces_have_a_lane_for_each_brick(nqc2ta):
    answer = f"{LISTEN} Wait(5); SendMessage(22);"
    write_team("max_lost = 1", a=f"SendMessage(1); {LISTEN}", b=answer)
    query = "A[] not (b.SENT == 22 and a.got == 0 and time > 300ms)"
    text = nqc2ta(f"p.nqc --fresh --query '{query}' --html r.html").out
    assert re.search(r"\|--1--->\*.*a message arrives.*\*x--22--\|.*is lost", text, re.S)
    assert re.search(r"a > b +_*\|1=+_+\n", text)
    assert re.search(r"b > a +_+x+_+\n", text)
    (run,) = re.findall(r'"application/json">(.*?)</script>', Path("r.html").read_text("utf-8"))
    run = json.loads(run)
    assert list(dict.fromkeys(lane["brick"] for lane in run["lanes"])) == ["", "a", "b"]
    told = [(each["route"], each["value"], each["is_lost"]) for each in run["messages"]]
    assert told == [("a > b", 1, False), ("b > a", 22, True)]


@pytest.mark.parametrize("suffix", [".xml", ".tck"])
def test_an_export_reads_back(nqc2ta, suffix):
    write_team(a="SendMessage(1);", b=LISTEN, firmware="ecrts2000")
    queries = "--query 'E<> b.got == 1' --query 'E<> b.got == 2'"
    nqc2ta(f"p.nqc --fresh {queries} --export m{suffix}")
    results = nqc2ta(f"m{suffix} --json").json["results"]
    assert [each["satisfied"] for each in results] == [True, False]


def test_each_brick_idles_by_itself(nqc2ta, ask):
    write_team(a="Wait(6000); SendMessage(1);", b=LISTEN)
    team, _, setting = cast_bricks(Request((Path("p.nqc"),)), Path("p.env.toml"), alone=False)
    network = extract(team, setting.world, [Source("q", "E<> b.got")]).network
    silent = silent_edges(network)
    owners = {(p.name[0], silent[e]) for p in network.processes for e in p.edges if e in silent}
    assert owners == {("a", 0), ("b", 1)}
    (result,) = ask("A[] b.got == 1 imply time > 60s")
    assert result["satisfied"]
    assert result["stats"]["visited"] < 20_000  # each brick goes through as many rounds


def _random_main(rng, value):
    statements = [
        f"SendMessage({value});",
        f"SendMessage({value});",
        "until (Message() != 0);",
        "ClearMessage();",
        "got = Message();",
        "if (Message() != 0) n = 1;",
        f"Wait({rng.randint(1, 5)});",
    ]
    return " ".join(rng.choices(statements, k=3)) + " got = Message(); n += 2;"


@pytest.mark.parametrize("seed", SEEDS)
def test_reductions_change_no_answer(ask, seed):
    rng = random.Random(seed)
    write_team(
        rng.choice([SAFE, "max_lost = 1", ""]),
        rng.choice(['"0s"', '["0s", "20ms"]']),
        firmware="ecrts2000",
        a=_random_main(rng, 1),
        b=_random_main(rng, 2),
    )
    queries = (
        "E<> a.got == 2 and b.got == 1",
        "A[] a.n >= 2 imply b.n >= 2 or b.got == 0",
        f"E<> b.got == 1 and time < {rng.randint(45, 110)}ms",
        f"a.started --> a.n >= 2 and b.n >= 2 within {rng.randint(40, 130)}ms",
    )
    exact = ask(*queries, options="--no-reduce")
    if any(each["satisfied"] is None for each in exact):
        pytest.skip("too large for the unreduced search")
    for reduced, plain in zip(ask(*queries), exact, strict=True):
        assert reduced["satisfied"] == plain["satisfied"]
        if plain.get("worst_ms"):
            assert (
                reduced["best_ms"] <= plain["best_ms"] <= plain["worst_ms"] <= reduced["worst_ms"]
            )
