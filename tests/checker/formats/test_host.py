"""A model and its queries inside a larger system."""

import pytest

from checker.formats import Host, Names, Refusal, parse_queries
from checker.model.expressions import (
    Assign,
    Binary,
    Clock,
    ClockBound,
    ClockRef,
    Const,
    Ref,
    Reset,
    Variable,
)
from checker.model.network import Channel
from checker.source import Source
from tests.checker.formats.reading import IDLE, after, ask, fault, read

EYE, SPARE, MOTOR = Variable("eye", 0, 100), Variable("spare", 0, 100), Variable("motor", 0, 2)
TIME, NOW = Clock("time"), Channel("now", broadcast=True, urgent=True)
FORWARD = Binary("==", Ref(MOTOR), Const(1))
RESERVED = (
    "sum",
    "guard",
    "select",
    "init",
    "state",
    "sup",
    "response",
    "within",
    "deadlock",
    "clock",
    "exists",
)
HOST = Host(
    {
        "EYE": EYE,
        "SPARE": SPARE,
        "LEVEL": MOTOR,
        "OUT.fwd": FORWARD,
        "Timer(1)": Ref(SPARE),
        "Message()": Ref(EYE),
        "pair": (Ref(EYE), Ref(SPARE)),
        "time": TIME,
        "now": NOW,
        "hidden": Refusal("it is not modelled"),
    },
    frozenset({"EYE", "SPARE"}),
    ticks_per_unit=100,
)


def query(text, host=HOST):
    return parse_queries(Source("query", text), Names(host))[0]


@pytest.mark.parametrize(
    ("time", "ticks"),
    [
        ("3", 300),
        ("250ms", 25000),
        ("2.5s", 250000),
        ("0.5 s", 50000),
        ("0.25ms", 25),
        ("1s - 0.5", 99950),
        ("3 * 0.5", 150),
        ("2.5 / 2", 125),
        ("5 / 2", 200),
    ],
)
def test_times_become_ticks(time, ticks):
    assert query(f"true --> true within {time}").deadline == ticks
    assert query(f"A[] time <= {time}").condition == ClockBound(ClockRef(TIME), None, Const(ticks))
    network = read(after("clock x;", f"x = {time}"), host=HOST).network
    assert network.processes[0].edges[0].updates == (
        Reset(ClockRef(*network.clocks), Const(ticks)),
    )


def test_a_variable_bound_is_scaled_and_data_is_not():
    assert query("A[] time < EYE").condition.bound == Binary("*", Ref(EYE), Const(100))
    assert query("sup: 2s").measures == (Const(2000),)


def test_spelt_names():
    assert query("E<> OUT . fwd").condition == FORWARD
    assert query("E<> Timer(2 - 1) > Message()").condition == Binary(">", Ref(SPARE), Ref(EYE))
    assert query("sup: pair[1]").measures == (Ref(SPARE),)


@pytest.mark.parametrize("name", RESERVED)
def test_reserved_words_are_plain_names_in_queries(name):
    found = query(f"{name} --> {name} within 1", Host({name: EYE}))
    assert found.condition == found.reply == Ref(EYE)


def test_only_stores_that_can_run_count_as_assigned():
    functions = "void set(int &v) { v = LEVEL; } void unused() { SPARE = 1; }"
    model = read(after(functions, "set(EYE)"), host=HOST)
    assert set(model.assigned) == {"EYE"}
    assert set(model.used) == {"EYE", "SPARE", "LEVEL"}
    assert model.network.variables == ()


def test_a_model_may_declare_the_hosts_names_for_the_editor():
    declared = "int EYE; urgent broadcast chan now; struct { bool fwd; } OUT;"
    network = read(after(declared, "EYE = OUT.fwd"), host=HOST).network
    assert (network.variables, network.channels) == ((), ())
    assert network.processes[0].edges[0].updates == (Assign(Ref(EYE), FORWARD),)


@pytest.mark.parametrize(
    ("declarations", "updates", "said"),
    [
        ("", "@@LEVEL = 1", "only be read"),
        ("", "@@OUT.fwd = 1", "only be read"),
        ("", "EYE = @@0.5ms", "fraction"),
        ("clock x;", "x = @@0.001", "multiples of 0.01"),
        ("clock @@now;", "EYE = 1", "predeclared"),
        ("int @@EYE = 3;", "EYE = 1", "cannot be given a value"),
    ],
)
def test_faults_in_models(declarations, updates, said):
    assert said in fault(after(declarations, updates), lambda text: read(text, host=HOST))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("E<> @@OUT.fdw", "did you mean 'OUT.fwd'"),
        ("E<> @@OUT", "did you mean 'OUT.fwd'"),
        ("E<> @@eye", "did you mean 'EYE'"),
        ("E<> @@Timer(7)", "did you mean 'Timer(1)'"),
        ("E<> Timer(@@EYE)", "no constant value"),
        ("E<> pair[@@2]", "outside the range 0..1"),
        ("E<> @@hidden", "not modelled"),
        ("A[] @@not EYE < 3", "parentheses"),
    ],
)
def test_faults_in_queries(text, said):
    assert said in fault(text, query)


def test_a_shared_name_is_ambiguous_only_when_used():
    model = read(f"int EYE, own; {IDLE}")
    names = model.names.with_host(HOST)

    def both(text):
        return parse_queries(Source("query", text), names)

    assert both("E<> own")[0].condition == ask(model, "E<> own")[0].condition
    assert len(both("E<> exists (EYE : int[0,1]) EYE == SPARE")) == 1
    assert "ambiguous" in fault("E<> @@EYE", both)
