"""What each pass removes, and what it must keep."""

import pytest

import checker
from benchmarks.models import fischer
from benchmarks.observed_models import fddi, pipeline, train_gate
from checker.model.reductions import Reduction
from checker.model.results import ModelError
from checker.options import Options
from checker.source import InputError
from tests.checker.formats.reading import ask, read
from tests.checker.oracle.replay import Replay


def removed(text, query, reduction, suffix=".xta", **options):
    model = read(text, suffix)
    found = checker.removals(model.network, ask(model, query), Options(**options))
    return [each for each in found if each.reduction is reduction]


def looping(declarations, guard, updates):
    edge = f"s -> s {{ guard {guard}; assign {updates}; }}"
    process = f"process P() {{ clock x; state s; init s; trans {edge}; }}"
    return f"bool seen; {declarations}\n{process} system P;"


@pytest.mark.parametrize(
    ("declarations", "updates", "gone"),
    [
        ("int n;", "n = (n + 1) % 100", "n"),
        ("int n;", "n = n < 9 ? n + 1 : 0", "n"),
        ("int n, m;", "n = (n + 1) % 9, m = n * 3", "m n"),
        ("int n; void f() { n++; if (n == 10) n = 0; }", "f()", "n"),
        (
            "int h[3]; int[0,2] i; void f() { if (h[i] < 99) h[i]++; }",
            "f(), i = (i + 1) % 3",
            "h i",
        ),
        ("int n; void f() { seen = !seen; if (n < 9) n++; }", "f()", "n"),
        ("int n, m; void f(int &v) { v = (v + 1) % 5; }", "f(n), f(m), seen = m == 4", "n"),
        ("int h[3]; void f() { int i; for (i = 0; i < 3; i++) h[i] = i; }", "f()", "h"),
        ("int h[int[1,3]]; void f(int[1,3] k) { if (h[k] < 99) h[k]++; }", "f(2)", "h"),
        (
            "int[0,3] h[2]; int[0,1] i; void f() { if (h[i] < 3) { i = 0; h[i]++; } }",
            "i = 1, f()",
            "",
        ),
        ("int n;", "n++", ""),
        ("int n, m;", "m = (m + 1) % 3, n = 6 / m", ""),
        ("int h[3], i;", "i = (i + 1) % 4, h[i] = 1", ""),
        ("int n; void f() { while (n == 2) {} }", "n = (n + 1) % 3, f()", ""),
        ("int n; void f() { if (n == 2) return; seen = true; }", "n = (n + 1) % 3, f()", ""),
        ("int n; clock y; void f() { if (n == 2) y = 0; }", "n = (n + 1) % 3, f()", ""),
        ("int n; void f(int[0,1] v) {}", "n = (n + 1) % 3, f(n)", ""),
    ],
)
def test_slicing_keeps_what_is_needed_or_may_go_wrong(declarations, updates, gone):
    found = removed(looping(declarations, "true", updates), "E<> seen", Reduction.SLICING)
    assert sorted({each.what.split("'")[1] for each in found}) == gone.split()


def test_an_error_is_found_beside_what_is_sliced():
    model = read(looping("int[0,5] n; int laps;", "true", "laps = (laps + 1) % 9, n++"))
    with pytest.raises(ModelError, match="'n' would be 6") as caught:
        checker.check(model.network, ask(model, "A[] !seen"))
    assert len(caught.value.trace.steps) == 5


def test_a_partner_may_change_what_a_receiver_has_tested():
    text = """int[0,3] n; chan c;
    process S() { state a, b; init a; trans a -> b { sync c!; assign n = 3; }; }
    process R() { state a, b; init a; trans a -> b { guard n < 3; sync c?; assign n++; }; }
    system S, R;"""
    model = read(text)
    with pytest.raises(ModelError, match="'n' would be 4"):
        checker.check(model.network, ask(model, "E<> false"))


HANDOVER = """int[0,9] value; {kind} c;
process S() {{ state s; init s;
  trans s -> s {{ select v : int[0,9]; sync c!; assign value = v; }}; }}
process R() {{ int[0,1] odd; state s; init s;
  trans s -> s {{ sync c?; assign odd = value % 2; }}; }}
system S, R;"""


@pytest.mark.parametrize(("kind", "states"), [("chan", 2), ("broadcast chan", 10)])
def test_a_value_handed_over_is_forgotten(kind, states):
    model = read(HANDOVER.format(kind=kind))
    (result,) = checker.check(model.network, ask(model, "A[] R.odd < 2"))
    assert result.stats.discrete == states


def test_a_plain_int_in_a_clock_bound_gets_its_true_range():
    (found,) = removed(looping("int d;", "d < 5 && x >= d", "d++"), "E<> P.s", Reduction.RANGES)
    assert found.what == "the values of 'd' outside 0 to 5"


MUTEX = """typedef {ids} id_t; {declarations}
process P(const id_t me) {{ clock x; state idle, trying {{ x <= 2 }}, inside; init idle; trans
  idle -> trying {{ guard !taken; assign x = 0; }},
  trying -> inside {{ guard {guard}; assign owner = me, taken = true; }},
  inside -> idle {{ guard owner == me; assign taken = false; }}; }}
system P;"""


def groups(query, ids="int[0,3]", guard="true", declarations=""):
    text = MUTEX.format(
        ids=ids, guard=guard, declarations=f"id_t owner; bool taken; {declarations}"
    )
    return [each.what.count("P(") for each in removed(text, query, Reduction.SYMMETRY)]


def test_symmetry_covers_what_the_query_and_the_model_do_not_single_out():
    assert groups("A[] not deadlock", "scalar[4]") == [4]
    assert groups("A[] (sum (i : id_t) P(i).inside) < 2") == [4]
    assert groups("E<> P(0).inside") == [3]
    assert groups("E<> owner == 2") == [3]
    assert groups("E<> P(0).inside && P(1).inside") == [2, 2]
    assert groups("A[] not deadlock", guard="owner != 3") == [3]
    assert groups(
        "A[] not deadlock", guard="x >= d[me]", declarations="const int d[4] = {1, 2, 1, 1};"
    ) == [3]


def test_symmetry_is_not_used_where_it_would_show():
    assert groups("sup: owner") == []
    assert groups("A[] not deadlock", guard="owner <= me") == []
    assert groups("A[] not deadlock", guard="x - y < 1", declarations="clock y;") == []
    assert groups("taken --> !taken") == []


@pytest.mark.parametrize(("update", "count"), [("n = n || own", 1), ("n = own", 0)])
def test_receivers_whose_order_shows_are_not_interchangeable(update, count):
    text = f"""bool n; broadcast chan c;
    process S() {{ state s; init s; trans s -> s {{ sync c!; }}; }}
    process R() {{ bool own; state s; init s;
      trans s -> s {{ assign own = !own; }}, s -> s {{ sync c?; assign {update}; }}; }}
    A = R(); B = R(); system S, A, B;"""
    assert len(removed(text, "E<> n", Reduction.SYMMETRY)) == count


def test_a_scalar_set_without_processes_is_symmetric():
    text = """typedef scalar[5] job; bool done[job];
    process P() { state s; init s; trans s -> s { select j : job; assign done[j] = true; }; }
    system P;"""
    (found,) = removed(text, "E<> forall (j : job) done[j]", Reduction.SYMMETRY)
    assert "5 places in 'done'" in found.what


def test_symmetry_is_found_in_tchecker_models():
    (found,) = removed(str(fischer(4)), "A[] not deadlock", Reduction.SYMMETRY, ".tck")
    assert found.what.endswith("P1, P2, P3, P4")


CHAIN = """{kind} first, second;
process A() {{ clock x; state s {{ x <= 3 }}; init s;
  trans s -> s {{ guard x >= 2; sync first!; assign x = 0; }}; }}
process B() {{ clock x; state idle, busy {{ x <= 1 }}; init idle;
  trans idle -> busy {{ sync first?; assign x = 0; }}, busy -> idle {{ sync second!; }}; }}
process C() {{ clock x; int[0,3] n; state idle, busy {{ x <= 9 }}; init idle;
  trans idle -> busy {{ sync second?; assign x = 0; }},
  busy -> idle {{ assign {update}; }} {more}; }}
system A, B, C;"""
ALWAYS_READY = ", busy -> busy { sync second?; }"


def switched_off(query, kind="broadcast chan", update="x = 0", more="", **options):
    text = CHAIN.format(kind=kind, update=update, more=more)
    found = removed(text, query, Reduction.OBSERVER_SLICING, **options)
    return "".join(each.what.split()[2] for each in found)


def test_only_an_input_that_cannot_fail_is_switched_off():
    query = "response: B.busy --> B.idle"
    assert switched_off(query) == "C"
    assert switched_off(query, "chan", more=ALWAYS_READY) == "C"
    assert switched_off(query, "chan") == ""
    assert switched_off(query, update="n++") == ""


def test_nothing_is_switched_off_where_added_runs_would_show():
    assert switched_off("A[] not deadlock") == ""
    assert switched_off("B.busy --> B.idle") == ""
    assert switched_off("E<> B.busy", trace="shortest") == ""


def test_an_unknown_observer_is_refused():
    with pytest.raises(InputError, match="there is no process 'D'"):
        switched_off("E<> B.busy", observer="D")


def test_each_stage_is_switched_off_once_the_observer_is_past_it():
    case = pipeline(3)
    found = removed(case.text, case.query, Reduction.OBSERVER_SLICING)
    why = {each.what.split()[2]: each.why for each in found}
    assert "once Observer is in 's1'" in why["Source"]
    assert "once Observer is in 's3'" in why["Worker(0)"]
    assert "once Observer is in 'done'" in why["Worker(2)"]


def test_a_removal_says_where_and_for_which_queries():
    text = looping("int n;", "true", "n = (n + 1) % 3")
    (found,) = removed(text, "E<> seen\nseen --> n == 2", Reduction.SLICING)
    assert (found.span.line, found.why.endswith("for 'E<> seen'")) == (2, True)


def test_a_run_found_with_stages_switched_off_is_a_run_of_the_whole_pipeline():
    case = pipeline(3)
    model = read(case.text.replace("22 * N", "8 * N"))
    (query,) = ask(model, case.query)
    (result,) = checker.check(model.network, [query])
    Replay(model.network, query, result.trace).confirm(result)
    assert sum(process.name == "Source" for s in result.trace.steps for process, _ in s.edges) > 1


@pytest.mark.parametrize(
    ("case", "reduction", "states"),
    [(train_gate(4), Reduction.SLICING, 413), (fddi(10), Reduction.OBSERVER_SLICING, 22)],
)
def test_states_left_of_the_benchmarks(case, reduction, states):
    model = read(case.text)
    options = Options(reductions=frozenset([reduction]), timeout=60)
    (result,) = checker.check(model.network, ask(model, case.query), options)
    assert (result.satisfied, result.stats.stored) == (True, states)
