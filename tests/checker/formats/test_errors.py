"""Each fault is reported where the text has `@@`."""

import os
import random
import re

import pytest

from checker.formats import read_model, write_model
from checker.source import InputError
from tests.checker.formats.programs import PROGRAMS
from tests.checker.formats.reading import IDLE, after, ask, fault, read, verdicts

DECLARATIONS = [
    ("int a\n@@int b;", "expected ',' or ';'"),
    ("int a = @@;", "expected an expression"),
    ("int a; @@/* never", "never closed"),
    ("int a = 1 @@“;", "left double quotation mark"),
    ("int a; bool @@a;", "already declared"),
    ("@@clok x;", "did you mean 'clock'"),
    ("int[0,3] a = @@4;", "outside the range 0..3"),
    ("int[1,3] @@a;", "give it an initial value"),
    ("@@int[3,1] a;", "empty"),
    ("int a[2] = @@{1, 2, 3};", "2 values are needed"),
    ("int a; int b[@@a];", "depends on the variable 'a'"),
    ("const int N = @@1 / 0;", "divides by zero"),
    ("const int N = @@65536 * 65536;", "32 bits"),
    (f"const int N = @@{'9' * 5000};", "too many digits"),
    ("int a = @@2.5;", "fraction"),
    ("@@urgent int a;", "only a channel"),
    ("@@double d;", "statistical"),
    ("const double d = @@1e-3;", "statistical"),
    ("void @@__ON_BEGIN__() {}", "not supported"),
    ("int a; void f() { a = @@3 ** a; }", "the base 2"),
    ("void f() { int a[600000], @@b[600000]; }", "1,000,000 values"),
    (f"int a; void f() {{ a = {'abs(' * 20}@@{'abs(' * 13}a{')' * 33}; }}", "10,000 terms"),
    ("@@hybrid clock h;", "statistical"),
    ("@@dynamic T();", "statistical"),
    ('@@import "a.so" { int f(); };', "external functions"),
    ("int f() { return @@f(); }", "recursion"),
    ("int @@f(int a) { if (a) return 1; }", "without returning"),
    ("void f() { @@return 1; }", "returns nothing"),
    ("void f() { while (true) @@break; }", "no 'break'"),
    ("void f(int &a) {} void g() { f(@@1); }", "must be a variable"),
    ("void f(int a) {} void g() { @@f(); }", "takes 1 argument, not 0"),
    ("clock x; bool f() { return @@x > 1; }", "clock constraint"),
    ("const int N = 1; void f() { @@N = 2; }", "only be read"),
    ("struct { int left; } s; void f() { s.@@lefy = 2; }", "did you mean 'left'"),
    ("int a[2], b[3]; void f() { a = @@b; }", "size or fields"),
    ("int f() { while (true) ; } const int N = @@f();", "steps"),
    ("int @@a[1000][1001];", "1,000,000 elements"),
    ("clock @@x[1001];", "1,000 clocks"),
    (f"int a = {'-(' * 120}@@{'-(' * 9}1{')' * 129};".replace("-(@@", "-@@(", 1), "nested"),
    ("process @@P() { state a; }", "one initial location"),
    ("process P() { state idle; init @@idel; }", "did you mean 'idle'"),
]
EDGES = [
    ("guard @@n = 1;", "write '=='"),
    ("guard @@bump() > 0;", "changes 'n'"),
    ("guard @@x < 1 || x > 2;", "one edge for each case"),
    ("guard @@x != 1;", "one edge for each case"),
    ("guard @@x + y < 1;", "difference of two"),
    ("guard @@2 * x < 1;", "multiplied"),
    ("guard x < @@0.5;", "fraction"),
    ("guard x >= 2,@@5s;", "with a point"),
    ("assign x = 2,@@5;", "with a point"),
    ("guard @@deadlock;", "only in a query"),
    ("guard @@x > 1; sync hurry!;", "urgent channel"),
    ("guard n == 1 @@assign n = 0;", "is a ';' missing"),
    ("@@gaurd n == 1;", "did you mean 'guard'"),
    ("sync hurry@@;", "expected '!' or '?'"),
    ("sync @@n!;", "not a channel"),
    ("select i : @@int;", "a range"),
    ("select i : int[0,1]; assign @@i = 0;", "only be read"),
    ("assign @@n == 1;", "write '='"),
    ("assign x = @@y + 1;", "x = y + c"),
    ("assign x = @@-1;", "negative"),
    ("assign n = @@x;", "is a clock"),
]
SYSTEMS = [
    ("process P() { clock x; state a { @@x >= 1 }; init a; } system P;", "only from above"),
    ("process P() { clock x; state a { x@@' == 0 }; init a; } system P;", "stopwatches"),
    ("process P() { state a, @@a; init a; } system P;", "already declared"),
    ("process P(int n) { state a; init a; } system @@P;", "needs a value for 'n'"),
    ("process P(int[0,2000] n) { state a; init a; } system @@P;", "2,000 processes"),
    ("process P(int[0,1] n) { state a; init a; } Q = P(@@2); system Q;", "outside the range"),
    ("chan c[2]; process P(chan &d) { state a; init a; } Q = P(@@c[2]); system Q;", "out of range"),
    ("process Belt() { state a; init a; } system @@Blet;", "did you mean 'Belt'"),
    ("process P() { state a; init a; } system P, @@P;", "listed twice"),
]
QUERIES = [
    ("E<> Idle.@@t", "has no 't'"),
    ("E<> @@Idel.s", "did you mean 'Idle.s'"),
    ("E<> @@s", "did you mean 'Idle.s'"),
    ("E<> @@Idle", "is a process"),
    ("n == 1@@", "a query is 'A[] p'"),
    ("A[] (n == 1@@", "expected ')'"),
    ("A[] @@n++ > 0", "must not change"),
    ("true --> true within @@n", "no constant value"),
    ("true --> true within @@-1", "negative"),
    ("@@E<> m == 1", "'meta'"),
    ("true --> true within 2@@,5s", "with a point"),
    ("true --> true within 2 @@sec", "50ms or 0.5s"),
    ("true @@\N{EN DASH}> true", "en dash"),
    ("A[] true @@AND true", "write 'and'"),
    ("@@'A[] true'", "quotation mark"),
    ("@@# remark", "starts with '//'"),
    ("sup: @@x - y", "single clock"),
    ("A[] @@forall (i : int[0,999999]) x > i", "200,000 cases"),
    ("@@Pr[<=10](<> n == 1)", "statistical"),
    ("@@simulate [<=10] { n }", "statistical"),
    ("@@control: A[] n == 0", "games"),
    ("@@A[] n == 0 under Safe", "strategies"),
]
SHARED = "int n; meta int m; clock x, y; urgent chan hurry; int bump() { return ++n; }\n"


@pytest.mark.parametrize(("text", "said"), DECLARATIONS, ids=lambda each: each[:30])
def test_declarations(text, said):
    assert said in fault(f"{text}\n{IDLE}", read)


@pytest.mark.parametrize(("labels", "said"), EDGES)
def test_edges(labels, said):
    text = f"{SHARED}process P() {{ state a; init a; trans a -> a {{ {labels} }}; }} system P;"
    assert said in fault(text, read)


@pytest.mark.parametrize(("text", "said"), SYSTEMS)
def test_systems(text, said):
    assert said in fault(text, read)


@pytest.mark.parametrize(("text", "said"), QUERIES)
def test_queries(text, said):
    assert said in fault(text, lambda query: ask(read(SHARED + IDLE), query))


def test_every_wrong_query_is_reported():
    with pytest.raises(InputError) as caught:
        ask(read(IDLE), "E<> one\nE<> true\nA[] (")
    assert [each.where.line for each in caught.value.diagnostics] == [1, 3]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("guard " * 100_000, ".xta"),
        (after("", "/* " * 100_000), ".xta"),
        (after("int a;", "a" + ".b" * 10_000), ".xta"),
        ("system:s\nprocess:P\nlocation:P:a{a" + " " * 300_000 + "b}", ".tck"),
        ("system:s\nsync:a" + " " * 300_000 + "b", ".tck"),
    ],
    ids=range(5),
)
def test_text_that_a_backtracking_scan_would_never_finish(text, suffix):
    with pytest.raises(InputError):
        read(text, suffix)


@pytest.mark.parametrize("suffix", [".xta", ".xml", ".tck"])
def test_files_as_people_save_them(suffix, tmp_path):
    clean = write_model(read(after("int n;", "n = 1 /* größe */")).network, suffix)
    path = tmp_path / f"mödel 1{suffix.upper()}"
    for encoding, newline in ("utf-8-sig", "\r\n"), ("latin-1", "\r"):
        path.write_text(clean, encoding, newline=newline)
        assert verdicts(read_model(path), "E<> n == 1", "E<> n == 2") == [True, False]
    path.write_text(clean, "utf-16")
    with pytest.raises(InputError) as caught:
        read_model(path)
    assert "not UTF-8" in caught.value.diagnostics[0].hint


def test_a_model_needs_a_system():
    with pytest.raises(InputError, match="no 'system' line"):
        read("")


@pytest.mark.parametrize("suffix", [".xta", ".xml", ".tck"])
def test_damaged_models_are_read_or_refused(suffix):
    source = random.Random(1)
    networks = (read(after(*program[:2])).network for program in PROGRAMS.values())
    texts = [re.findall(r"\w+|\W", write_model(network, suffix)) for network in networks]
    words = [word for text in texts for word in text]
    refused, tries = 0, int(os.environ.get("FUZZ_CASES", 400))
    for _ in range(tries):
        damaged = list(source.choice(texts))
        damaged[source.randrange(len(damaged))] = source.choice(words)
        try:
            read("".join(damaged), suffix)
        except InputError:
            refused += 1
    assert tries // 10 < refused < tries
