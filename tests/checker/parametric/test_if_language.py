"""What IF systems mean, and what is said of faulty ones."""

import pytest

import checker
from checker import formats
from checker.model.results import ModelError
from checker.parametric import synthesise
from checker.source import InputError, Source


def load(text, **host):
    return formats.parse_model(Source("m.if", f"system s; {text}"), ".if", formats.Host(**host))


def verdicts(text, *queries):
    """The engine's, which must also be those of the symbolic search."""
    model = load(text)
    asked = formats.parse_queries(Source("q", "\n".join(queries)), model.names)
    found = [result.satisfied for result in checker.check(model.network, asked)]
    assert [each.result.satisfied for each in synthesise(model.network, asked, {})] == found
    return found


def once(name, clauses):
    return f"process {name} state before :init; after; transition from before {clauses} to after;"


def test_the_forms_of_the_trex_slides():
    text = """
        signal overflow; empty;
        var c(1) : int; g(1) : int; N : int; a : range 0..2; no : int; t : clock; /* a clock */
        buffer env :queue: toenv of overflow, empty;
        gate channel1; channel2;
        sync ((motor | [channel1] | timer) | [channel2] | third) end;
        process motor state m_1 : init; transition
            from m_1 if a = 1 do a:=0, c:= c+1 to m_1;
            from m_1 sync channel1 if a = 2 do a := 0, c := c-1 to -;
        process timer state receiving :init tpc(t<=0); end; sending tpc(t<=320); end; transition
            from receiving do reset(t), no : = no + 1, output overflow to env to sending;
        process third state s :init; transition"""
    model = load(text)
    assert (list(model.unknowns), model.constants, model.unbounded) == (["N"], {"N", "g"}, True)
    assert load(text, constants={"N": 4}).unknowns == {}
    assert verdicts(text, "A[] t <= 320", "E<> t == 320 && no == 1", "A[] c == g") == [True] * 3


@pytest.mark.parametrize(
    ("composition", "together", "apart"),
    [
        ("", "ABC", []),
        ("sync A |[g]| (B |[g]| C);", "ABC", []),
        ("sync A |[g]| B;", "AB", ["C"]),
        ("sync (A ||| B) |[g]| C;", "", ["AC", "BC"]),
    ],
)
def test_who_meets_at_a_gate(composition, together, apart):
    text = f"gate g; {composition}" + "".join(once(name, "sync g") for name in "ABC")
    groups = ["A", "B", "C", "AB", "AC", "BC"]
    queries = [
        "E<> " + " and ".join(f"{'not ' * (p not in g)}{p}.after" for p in "ABC") for g in groups
    ]
    possible = [group for group, so in zip(groups, verdicts(text, *queries), strict=True) if so]
    assert sorted(possible) == sorted({together, *apart} & {*groups})


@pytest.mark.parametrize(
    ("kind", "may_skip", "may_fill"), [("", False, False), (":lossy", True, True)]
)
def test_a_bounded_buffer_keeps_order_and_has_so_much_room(kind, may_skip, may_fill):
    text = f"""type digit = range 1..4; signal m(digit, bool);
        var sent : range 0..4; got : digit; even : bool; taken : range 0..4;
        buffer q :queue {kind} :bound 2 of m;
        process S state s :init; transition
            from s if sent < 4 do output m(sent + 1, sent mod 2 = 1) to q, sent := sent + 1 to -;
        process R state r :init; transition
            from r input m(got, even) from q do taken := taken + 1 to -;"""
    assert not load(text).unbounded
    queries = ("E<> taken > 0 && got != taken", "E<> sent == taken + 3", "E<> sent == taken + 2")
    assert verdicts(text, *queries, "A[] even == (got % 2 == 0)") == [
        may_skip,
        may_fill,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("first", "second", "may_dawdle"),
    [
        ("", "", True),
        ("eager", "", False),
        ("eager if open", "", True),
        ("eager sync g", "sync g", False),
        ("eager sync g", "sync g if open", True),
        ("eager input m from q", "eager do output m to q", False),
        ("eager input m from q", "", True),
    ],
)
def test_time_stands_still_while_an_eager_transition_is_enabled(first, second, may_dawdle):
    text = "signal m; var t : clock; open : bool; buffer q :bound 1 of m; gate g;"
    text += once("A", first) + once("B", second)
    assert verdicts(text, "E<> A.before && t > 0") == [may_dawdle]


def test_an_eager_time_out_comes_on_time():
    text = """var t, u : clock; process A state a :init; b; c; transition
        from a eager if t >= 3 do reset t to b;  from b eager if t = 2 to c;"""
    assert verdicts(text, "A[] u > 5 imply A.c", "E<> A.c && u < 5") == [True, False]
    with pytest.raises(InputError, match="only as a time-out"):
        load(text.replace("do reset t", ""))


def test_enumerations_identities_and_the_environment():
    text = """const LAST = 2; type colour = enum red, green, blue; signal paint(colour); stop;
        var shown : colour; who : pid; what : sid; buffer world :fromenv of paint;"""
    text += once(
        "A", "input paint(shown) from world if shown <> green do who := self, what := stop"
    )
    queries = (
        "E<> shown == LAST",
        "E<> shown == green",
        "A[] A.after imply who == 1 && what == stop",
    )
    assert verdicts(text, *queries) == [True, False, True]


@pytest.mark.parametrize("kind", [":bound 1", ":lossy"])
def test_a_value_outside_a_signal_s_range_is_a_fault_with_a_run(kind):
    model = load(
        f"signal m(range 0..1); n; buffer q {kind} of m, n;" + once("A", "do output m(2) to q")
    )
    queries = formats.parse_queries(Source("q", "A[] A.before"), model.names)
    with pytest.raises(ModelError, match="outside its range"):
        synthesise(model.network, queries, {})


@pytest.mark.parametrize(
    ("declarations", "clauses", "message"),
    [
        ("signal m; buffer q :queue of m;", "", "must be lossy or have a bound"),
        ("signal m; buffer q :stack :lossy of m;", "", "':stack' is not supported"),
        ("signal m; buffer q :bound 0 of m;", "", "from 1 to"),
        ("signal m(int); buffer q :lossy of m;", "", "different messages"),
        ("signal m; n; buffer q :lossy of m;", "input n from q", "does not carry 'n'"),
        ("signal m; buffer q :lossy of m;", "do output m(1) to q", "has 0 parameters"),
        ("signal m; buffer q :toenv of m;", "input m from q", "has no inputs"),
        (
            "signal m; var t : clock; buffer q :lossy of m;",
            "eager input m from q",
            "unbounded buffer",
        ),
        ("var t : clock;", "eager if t > 3", "only as a time-out"),
        ("var t : clock; b : bool;", "eager if t = 3 and b", "only as a time-out"),
        ("var t : clock;", "delayable", "not supported"),
        ("var r : real;", "do r := 1", "only be a parameter"),
        ("var x : colour;", "", "no type 'colour'"),
        ("var x : bool; x : bool;", "", "already declared"),
        ("var x : bool;", "do x := true if x", "'do' comes last"),
        ("gate g;", "sync h", "no gate 'h'"),
        ("gate g; sync A |[g]| B;", "", "no process 'B'"),
        ("", "if y", "'y' is not declared"),
        ("", "if 1 # 2", "unexpected '#'"),
        ("var x bool;", "", "unexpected 'bool': expected"),
        ("", f"if {'not ' * 5000} true", "nested"),
        (f"sync {'A ||| ' * 5000} A;", "", "nested"),
    ],
    ids=lambda text: text[:30],
)
def test_faults_are_reported_with_their_place(declarations, clauses, message):
    with pytest.raises(InputError, match=rf"m\.if:1:\d+: .*{message}"):
        load(declarations + once("A", clauses))
