"""An export reads back with the same meaning, or is refused."""

import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from checker import check
from checker.formats import Host, own_queries, write_model
from checker.model.expressions import Const
from checker.model.queries import Form
from checker.model.walk import has_clocks
from checker.source import InputError
from tests.checker.formats.programs import PROGRAMS
from tests.checker.formats.reading import after, ask, read, verdicts
from tests.checker.oracle.generate import random_case

SUFFIXES = [".xml", ".xta", ".tck"]


def answers(network, queries):
    return [
        (each.satisfied, each.values, each.worst if each.satisfied else None)
        for each in check(network, queries)
    ]


def round_trip(network, queries, suffix):
    model = read(write_model(network, suffix, queries), suffix)
    return model.network, own_queries(model)


def assert_survives(text, queries, suffix, expected, source=".xta"):
    model = read(text, source)
    asked = ask(model, "\n".join(queries))
    assert verdicts(model, *queries) == expected
    assert answers(*round_trip(model.network, asked, suffix)) == answers(model.network, asked)


@pytest.mark.parametrize("suffix", [".xta", ".tck"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name, suffix):
    declarations, updates, claim = PROGRAMS[name]
    queries = [f"E<> P.done && {claim}", f"E<> P.done && !({claim})"]
    assert_survives(after(declarations, updates), queries, suffix, [True, False])


def broadcast(sender, deaf, other):
    """`Deaf` starts committed and cannot receive, which must not let the broadcast through."""
    return f"""broadcast chan go; int n;
        process Sender() {{ state a, b; {sender} init a; trans a -> b {{ sync go!; }}; }}
        process Deaf() {{ state a, b; {deaf} init a; trans a -> b {{ guard n == 1; sync go?; }}; }}
        process Other() {{ state a, b; {other} init a;
            trans a -> b {{ guard n == 0; sync go?; }}; }}
        system Sender, Deaf, Other;"""


NETWORKS = {
    "deaf_committed": (broadcast("", "commit a;", ""), {"E<> Sender.b": False}),
    "sender_committed": (broadcast("commit a;", "commit a;", ""), {"E<> Other.b && Deaf.a": True}),
    "receiver_committed": (
        broadcast("", "commit a;", "commit a;"),
        {"E<> Other.b && Deaf.a": True},
    ),
    "urgent_once_enabled": (
        """urgent chan go[2]; int[0,1] n; clock x;
        process A() { state a, b; init a; trans a -> b { sync go[n]!; }; }
        process B() { state a, b; init a; trans a -> b { select i : int[1,1]; sync go[i]?; }; }
        process C() { state a { x <= 3 }, b; init a; trans a -> b { guard x == 3; assign n = 1; }; }
        system A, B, C;""",
        {"E<> A.a && x == 3": True, "E<> A.a && x > 3": False},
    ),
    "conditional_bounds": (
        """bool slow; clock x;
        process P() { state a { slow || x <= 2 }, b; init a;
            trans a -> b { guard slow imply x > 7; },
                a -> a { guard x == 2; assign slow = true; }; }
        system P;""",
        {
            "E<> P.a && !slow && x > 2": False,
            "E<> P.b && slow && x <= 7": False,
            "E<> P.a && x > 9": True,
        },
    ),
    "awkward_names": (
        """int end, event, X, Pr, P_1; typedef struct { int b; } t; t a; int a_b;
        process P(const int[0,1] i) { int X; state edge, local; init edge;
            trans edge -> local { assign end++, event = 2, X = 3, Pr = 4, a.b = 5,
                a_b = 6, P_1 = 7; }; }
        system P;""",
        {"E<> P(1).local && P(1).X + X == 3 && end + event + Pr + a.b + a_b + P_1 == 25": True},
    ),
}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", NETWORKS)
def test_networks(name, suffix):
    text, claims = NETWORKS[name]
    assert_survives(text, list(claims), suffix, list(claims.values()))
    again = read(write_model(read(text).network, suffix), suffix)
    assert verdicts(again, *claims) == list(claims.values())


def reaches_in_tchecker(text, label):
    command = ["tck-reach", "-a", "aLU-covreach", "-l", label]
    run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    assert run.returncode == 0, run.stderr
    return "REACHABLE true" in run.stdout


@pytest.mark.skipif(shutil.which("tck-reach") is None, reason="TChecker is not installed")
@pytest.mark.parametrize("name", [*NETWORKS, *PROGRAMS])
def test_tchecker_itself_agrees(name):
    if name in NETWORKS:
        text, claims = NETWORKS[name]
    else:
        declarations, updates, claim = PROGRAMS[name]
        text = after(declarations, updates)
        claims = {"E<> P.done": True, f"E<> P.done && !({claim})": False}
    model = read(text)
    queries = ask(model, "\n".join([*claims, "E<> true"]))
    written = write_model(model.network, ".tck", queries)
    for number, (query, holds) in enumerate(zip(queries, [*claims.values(), True], strict=True), 1):
        if not has_clocks(query.condition):
            assert reaches_in_tchecker(written, f"query{number}") == holds, query.text


def test_a_vector_of_three_becomes_a_broadcast():
    lines = ["system:s", "event:e", "int:1:0:999:0:n", "clock:1:x"]
    for digit, name in enumerate("ABC", 1):
        lines += [f"process:{name}", f"location:{name}:a{{initial:}}", f"location:{name}:b"]
        lines.append(f"edge:{name}:a:b:e{{provided: x >= {digit} : do: n = n * 10 + {digit}}}")
    text = "\n".join([*lines, "sync:B@e:C@e:A@e"])
    assert_survives(text, ["E<> n == 231", "E<> A.b && x < 3"], ".xml", [True, False], ".tck")


RELAY = """chan pass; int level; clock x;
    process Source() { state a, b { x <= 2.5 }, c { x <= 4 }, d; init a;
        trans a -> b { assign x = 0; }, b -> c { sync pass!; assign level = 1; },
            c -> d { assign level = 1; }; }
    process Undo() { state s; init s; trans s -> s { sync pass?; assign level = 0; }; }
    system Source, Undo;"""


def test_the_observer_for_uppaal_ignores_half_done_transitions():
    model = read(RELAY, host=Host(ticks_per_unit=10))
    wait = "Source.b --> level == 1"
    queries = ask(model, f"{wait} within 4\n{wait} within 3.9\nresponse: {wait}")
    as_uppaal_sees_it = write_model(model.network, ".xml", queries).replace("// nqc2ta ", "// ")
    plain = read(as_uppaal_sees_it, ".xml")
    translated = own_queries(plain)
    assert [each.form for each in translated] == [Form.INVARIANTLY, Form.INVARIANTLY, Form.SUP]
    assert answers(plain.network, translated) == [
        (True, (), None),
        (False, (), None),
        (True, (40,), None),
    ]


def test_an_observer_that_the_model_has_come_to_use_is_kept():
    model = read(RELAY, host=Host(ticks_per_unit=10))
    text = write_model(model.network, ".xml", ask(model, "Source.b --> level == 1 within 4"))
    assert len(read(text, ".xml").network.clocks) == 1
    edited = read(text.replace("level = 0", "level = pending1"), ".xml")
    assert len(edited.network.clocks) == 2


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_marks(suffix):
    model = read(RELAY, host=Host(ticks_per_unit=10))
    marked = replace(model.network, must_diverge=True, over_approximate=True)
    marked = replace(marked, pace=marked.clocks[0])
    queries = ask(model, "Source.b --> level == 1 within 3.9\nA[] Source.b imply x <= 2.5")
    again = read(write_model(marked, suffix, queries), suffix)
    network = again.network
    assert (network.ticks_per_unit, network.must_diverge, network.over_approximate) == (
        10,
        True,
        True,
    )
    assert network.clocks == (network.pace,)
    assert not network.range_errors_disable
    assert own_queries(again)[0].deadline == 39
    assert ask(again, "A[] x <= 2.5")[0].condition.bound == Const(25)


def test_what_a_format_cannot_hold_is_refused_with_its_line():
    ranked = read("process P() {\nstate a; init a; } Q = P(); system P < Q;").network
    with pytest.raises(
        InputError, match=r"model.xta:2:7: a .tck file cannot hold process priorities"
    ):
        write_model(ranked, ".tck")
    late = read(
        "system:s\nclock:1:x\nprocess:P\nlocation:P:a{initial: : invariant: x >= 0}", ".tck"
    )
    with pytest.raises(InputError, match=r"model.tck:4:1: .* from below"):
        write_model(late.network, ".xml")


def test_comments_stay_text():
    network = read(after("int n;", "n = 1")).network
    (process,) = network.processes
    comment = '</label> "\\N" &lt; \x01 */ }\n// nqc2ta over_approximate: true'
    edges = (replace(process.edges[0], comment=comment),)
    network = replace(network, processes=(replace(process, edges=edges),))
    for suffix in SUFFIXES:
        again = read(write_model(network, suffix), suffix)
        assert not again.network.over_approximate
        assert verdicts(again, "E<> n == 1") == [True]
    assert r"</label> \"\\N\" &amp;lt;" in write_model(network, ".dot")


def test_no_two_things_are_drawn_in_one_place():
    root = ElementTree.fromstring(write_model(random_case(3)[0], ".xml"))
    for template in root.iter("template"):
        drawn = [each for each in template.iter() if "x" in each.attrib and each.tag != "nail"]
        assert len({(each.get("x"), each.get("y")) for each in drawn}) == len(drawn) > 0
