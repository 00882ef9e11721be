"""Named constants that are given other values, or kept unknown."""

import pytest

from checker.formats import Host
from checker.model.expressions import Binary, Const, Ref
from tests.checker.formats.reading import IDLE, ask, fault, read, verdicts

MODEL = """
const int N = 2, a = 3, twice = 2 * a, row[2] = {a, 7};
typedef int[1, N] id;
process P(const id me) {
    const int k = 5, a = twice;
    clock x;
    state s { x <= k }, t { x <= a }, u { x <= row[me - 1] };
    init s;
}
system P;
"""


def bounds(**host):
    model = read(MODEL, host=Host(**host))
    return model, [[at.invariant.bound for at in p.locations] for p in model.network.processes]


def test_new_values_reach_everything_derived_from_them():
    _, found = bounds(constants={"N": 1, "a": 4, "k": 9, "elsewhere": 1})
    assert found == [[Const(9), Const(8), Const(4)]]
    model, found = bounds(constants={"k": 1, "P(2).k": 2, "P(2).a": 0})
    assert found == [[Const(1), Const(6), Const(3)], [Const(2), Const(0), Const(7)]]
    assert {"N", "a", "twice", "k", "P(1).k", "P(2).a"} <= model.constants
    assert "row" not in model.constants


def test_unknowns_stay_symbolic():
    model, found = bounds(unknowns=frozenset({"a", "k"}))
    a, k = Ref(model.unknowns["a"]), Ref(model.unknowns["k"])
    twice = Binary("*", Const(2), a)
    assert found == [[k, twice, a], [k, twice, Const(7)]]
    assert ask(model, "sup: twice")[0].measures == (twice,)
    assert verdicts(model, "A[] a == 3 && P(1).k == 5") == [True]


@pytest.mark.parametrize(
    "declaration", ["int b[@@n];", "const int m = n + 1; int[0, @@m] v;", "int v = @@n;"]
)
def test_an_unknown_is_refused_where_its_value_is_needed(declaration):
    host = Host(unknowns=frozenset("n"))
    said = fault(f"const int n = 2; {declaration} {IDLE}", lambda text: read(text, host=host))
    assert "'n' cannot be left unknown" in said


def test_a_new_value_must_fit_the_type():
    host = Host(constants={"n": 4})
    said = fault(f"const int[0,3] @@n = 2; {IDLE}", lambda text: read(text, host=host))
    assert "cannot be 4" in said
