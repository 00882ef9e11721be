"""Reading TChecker's .tck format."""

import pytest

from tests.checker.formats.reading import fault, read, verdicts

HEAD = """system:test  # a comment
event:a
event:b
clock:1:x
int:1:0:9:0:P.n
int:2:-1:9:1:v
process:P
location:P:start{initial: : invariant: x <= 5}
location:P:end{labels: done, either}
"""


def read_tck(text):
    return read(text, ".tck")


@pytest.mark.parametrize(
    ("attributes", "claim"),
    [
        ("provided: 1 < x <= 2 : do: P.n = 3;", "P.n == 3 && x > 1"),
        ("provided: !v[0] == 5 : provided: x == 5", "x >= 5"),
        ("do: P.n = (if v[0] == 1 && v[1] then 7 else 8) : do: x = P.n", "P.n == 7 && x >= 7"),
        ("do: local i = 0; while i < 2 do v[i] = i + 4; i = i + 1 end", "v[0] == 4 && v[1] == 5"),
        ("do: if P.n == 1 then nop else local t[2]; t[1] = 6; P.n = t[0] + t[1] end", "P.n == 6"),
    ],
)
def test_guards_and_statements(attributes, claim):
    model = read_tck(f"{HEAD}edge:P:start:end:a{{{attributes}}}")
    assert verdicts(model, "E<> done", f"A[] P.end imply {claim}") == [True, True]


def test_a_store_out_of_range_disables_the_edge():
    assert verdicts(read_tck(HEAD + "edge:P:start:end:a{do: P.n = 10}"), "E<> done") == [False]


def test_vectors_update_in_their_own_order_and_other_events_move_alone():
    model = read_tck(f"""{HEAD}edge:P:start:end:a{{do: P.n = P.n * 2}}
process:Q
location:Q:s{{initial:}}
location:Q:t{{labels: either}}
edge:Q:s:s:b{{do: P.n = 3}}
edge:Q:s:t:a
sync:Q@b:P@a""")
    assert (
        verdicts(model, "A[] done imply P.n == 6", "E<> done", "E<> either && P.start")
        == [True] * 3
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("edge:P:start:end:a{do: x = @@x + 1}", "x = y + c"),
        ("edge:P:start:end:a{provided: @@P.m > 1}", "did you mean 'P.n'"),
        ("@@edge:P:strat:end:a", "did you mean 'start'"),
        ("@@edge:P:start:end:c", "event 'c' is not declared"),
        ("@@edge:P:start:end", "has the form"),
        ("@@edge:P:start:end:a{do: x = 0", "no closing"),
        ("@@egde:P:start:end:a", "did you mean 'edge'"),
        ("@@int:1:0:1:2:k", "outside the range"),
        ("@@clock:one:k", "not a 32-bit integer"),
        ("@@clock:1:v", "already declared"),
        ("@@sync:P@a:P@b", "only once"),
        ("@@process:Q\nlocation:Q:s", "no initial location"),
        ("@@process:Q\nlocation:Q:s{initial:}\nlocation:Q:t{initial:}", "several initial"),
    ],
)
def test_faults(line, said):
    assert said in fault(HEAD + line, read_tck)
