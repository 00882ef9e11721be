"""Cases that random networks hardly ever hit: the integer limit, and the corners of shortcuts."""

import pytest

import checker
from checker.analysis.states import TOO_LONG
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.model.results import ModelError
from checker.options import Options
from tests.checker.engine.networks import read


@pytest.fixture(params=[True, False], ids=["reduced", "plain"])
def ask(request):
    options = Options(reduce=request.param, timeout=60)
    return lambda text, query: checker.check(*read(text, query), options)[0]


def test_a_deadlock_that_depends_on_a_difference_of_clocks(ask):
    """In `s`, x = 9 and y = 10 simulate x = 3 and y = 5, and only the latter are stuck."""
    text = """clock x, y; process P() {
        state i, a { y <= 1 }, late { x <= 9 }, b { y <= 2 }, soon { x <= 3 }, detour, s, end;
        urgent i, detour, s; init i;
        trans i -> a {}, a -> late { guard y == 1; assign x = 0; }, late -> s { guard x == 9; },
            i -> b {}, b -> soon { guard y == 2; assign x = 0; }, soon -> detour { guard x == 3; },
            detour -> s {}, s -> end { guard y - x > 2; }, s -> end { guard x >= 6; },
            end -> end {}; }
        system P;"""
    assert ask(text, "A[] not deadlock").satisfied is False


@pytest.mark.parametrize(
    ("channels", "sync", "system"),
    [
        ("", "", "Q < P"),
        ("broadcast chan c; chan priority default < c;", "sync c!;", "Q, P"),
    ],
)
def test_time_can_diverge_on_a_cycle_that_outranks_all_else(ask, channels, sync, system):
    """No guard shows that its laps take time, so the search adds a metronome."""
    text = f"""clock x, t; {channels}
        process P() {{ state s; init s; trans s -> s {{ {sync} assign x = 0; }}; }}
        process Q() {{ state waiting {{ x <= 1 }}, done; init waiting; }} system {system};"""
    assert ask(text, "response: Q.waiting --> Q.done").satisfied is False
    assert ask(text, "sup: t").values == (None,)
    diverging = f"// nqc2ta must_diverge: true\n{text}"
    assert ask(diverging, "Q.waiting --> Q.done").satisfied is False


def two_ways(unit):
    """The way that is found first takes 8 units, and the other 6."""
    slow, quick = (f"{{ guard x >= {count * unit}; assign x = 0; }}" for count in (4, 3))
    return f"""clock t; process P() {{ clock x; state a, b, c, d, end; init a;
        trans a -> b {slow}, b -> end {slow}, a -> c {quick}, c -> d {quick}, d -> end {{}}; }}
        system P;"""


@pytest.mark.parametrize("unit", [10, 10**4, MAX_CONSTANT // 7])
def test_an_inf_beyond_every_constant_of_the_model(ask, unit):
    assert ask(two_ways(unit), "inf { P.end }: t").values == (6 * unit,)


def test_an_inf_beyond_the_largest_constant_is_undecided(ask):
    result = ask(two_ways(10**8), "inf { P.end }: t")
    assert (result.satisfied, result.reason) == (None, TOO_LONG)


@pytest.mark.parametrize("laps", [2, 3, 5, 9])
def test_sums_of_the_largest_constant_do_not_wrap(ask, laps):
    text = f"""clock t; int[0,9] n; process P() {{ clock x; state s {{ x <= {MAX_CONSTANT} }};
        init s; trans s -> s {{ guard x >= {MAX_CONSTANT} && n < 9; assign x = 0, n++; }}; }}
        system P;"""
    assert ask(text, f"E<> n == {laps} && t <= {MAX_CONSTANT}").satisfied is False
    assert ask(text, f"E<> n == {laps} && t - P.x < {MAX_CONSTANT}").satisfied is False
    assert ask(text, f"E<> n == {laps}").trace.end_time == laps * MAX_CONSTANT
    assert ask(text, f"n == 0 --> n == {laps} within {MAX_CONSTANT - 1}").satisfied is False
    for query in ("sup { n < %d }: t", "inf { n == %d }: t", "response: n == 0 --> n == %d"):
        assert ask(text, query % laps).satisfied is None


@pytest.mark.parametrize(
    ("labels", "query", "said"),
    [
        (f"guard x >= {MAX_CONSTANT + 1};", "E<> P.b", "above the largest"),
        ("guard x >= n * 8192;", "E<> P.b", "above the largest"),
        ("guard x >= n * n;", "E<> P.b", "32 bits"),
        ("assign x = n * 8192;", "A[] P.x >= 0", "above the largest"),
        ("assign n = n * n;", "A[] n >= 0", "32 bits"),
        ("", f"A[] P.x <= {MAX_CONSTANT + 1}", "above the largest"),
        ("", "A[] n * n >= 0", "32 bits"),
        ("assign n = 0;", "A[] 1 / n >= 0", "zero"),
    ],
)
def test_what_does_not_fit_is_an_error(ask, labels, query, said):
    text = f"""int[0,65536] n = 65536; int unused; process P() {{ clock x; state a, b; init a;
        trans a -> b {{ {labels} }}, b -> b {{ assign unused = 1; }}; }} system P;"""
    with pytest.raises(ModelError, match=said):
        ask(text, query)
