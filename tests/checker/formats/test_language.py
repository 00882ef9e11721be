"""What UPPAAL's language means once it is read."""

import pytest

from checker import check
from checker.formats import own_queries
from checker.model.expressions import Storage
from checker.model.queries import Form
from tests.checker.formats.programs import PROGRAMS
from tests.checker.formats.reading import IDLE, after, ask, read, verdicts


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name):
    declarations, updates, claim = PROGRAMS[name]
    model = read(after(declarations, updates))
    assert verdicts(model, f"E<> P.done && {claim}", f"E<> P.done && !({claim})") == [True, False]


COUNTERS = """
typedef int[1,2] id;
int total[id];
process Add(const id who, int &sum, int step) {
    int first = step;
    state a, b; init a;
    trans a -> b { assign step++, sum += step; };
}
Each(const id k) = Add(k, total[k], 10 * k);
system Each;
"""


def test_partial_instantiation_with_every_kind_of_parameter():
    model = read(COUNTERS)
    assert [process.name for process in model.network.processes] == ["Each(1)", "Each(2)"]
    claim = "forall (k : id) Each(k).first == 10 * k && total[k] == (Each(k).b ? 10 * k + 1 : 0)"
    assert verdicts(model, f"A[] {claim}", "E<> (sum (k : id) Each(k).b) == 2") == [True, True]


def test_a_process_picked_by_a_variable():
    model = read("""
        int[0,1] last;
        process P(const int[0,1] me) { state a, b; init a; trans a -> b { assign last = me; }; }
        system P;""")
    assert verdicts(model, "E<> P(last).a && P(1 - last).b", "E<> P(last).b && P(1 - last).a") == [
        False,
        True,
    ]


def test_a_guarded_process_index_may_leave_its_range():
    claim = "A[] forall (k : id) k < 2 imply Each(k + 1).who == 2"
    assert verdicts(read(COUNTERS), claim) == [True]


@pytest.mark.parametrize(
    ("guard", "earliest"),
    [
        ("5 <= x", 5),
        ("x + 2 >= 5", 3),
        ("!(x < 4)", 4),
        ("x < 4 imply n == 1", 4),
        ("n == 0 ? x >= 6 : x >= 1", 6),
        ("x >= (n == 0 ? 6 : 1)", 6),
        ("forall (i : int[1,3]) x >= i", 3),
        ("x - y >= 0 && y >= n + 2", 2),
    ],
)
def test_forms_of_clock_guard(guard, earliest):
    model = read(f"""clock x, y; int n;
        process P() {{ state a, b; init a; trans a -> b {{ guard {guard}; }}; }} system P;""")
    assert check(model.network, ask(model, "inf{P.b}: x"))[0].values == (earliest,)


@pytest.mark.parametrize(
    ("first", "second", "storage"),
    [
        ("assign m = 3, n = m;", "", Storage.META),
        ("assign set(), n = m;", "", Storage.META),
        ("sync c!; assign m = 3;", "", Storage.META),
        ("assign m = 3;", "assign n = m;", Storage.STATE),
        ("assign m = 3;", "guard m == 3; assign n = 3;", Storage.STATE),
        ("assign m = 3;", "assign maybe(), n = m;", Storage.STATE),
        ("assign m = 3;", "sync d!;", Storage.STATE),
    ],
)
def test_a_meta_variable_is_kept_only_if_a_later_transition_reads_it(first, second, storage):
    listen = "sync d?" if "d!" in second else "sync c?"
    model = read(f"""meta int m; int n; chan c, d;
        void set() {{ m = 3; }} void maybe() {{ if (n == 0) return; m = 1; }}
        process P() {{ state a, b, end; init a;
            trans a -> b {{ {first} }}, b -> end {{ {second} }}; }}
        process Q() {{ state a; init a; trans a -> a {{ {listen}; assign n = m; }}; }}
        system P{", Q" * ("sync" in first + second)};""")
    assert model.network.variables[0].storage is storage
    assert verdicts(model, "E<> P.end", "A[] P.end imply n == 3") == [True, True]


def test_priorities():
    model = read("""
        chan a, b[2][2], c; chan priority a, b[1] < default < b[0][1];
        process P() { state s; init s; trans s -> s { sync b[0][1]!; }; }
        Q = P(); R = P(); system P < Q, R;""")
    network = model.network
    assert [each.priorities for each in network.channels] == [(0,), (1, 2, 0, 0), ()]
    assert network.default_priority == 1
    assert network.processes[0].edges[0].sync.channel is network.channels[1]
    assert [each.priority for each in network.processes] == [0, 1, 1]


VERSION_3 = """
const N 2, T[2] {5, 6};
int n; clock x;
process P(int counter; const a, b) {
    state s { x <= 3, x <= 2 }, t, u; init s;
    trans s -> t { guard x >= 1, n =< 0; assign counter := a + b + T[1]; }, -> u { };
}
Q := P(n, N, 1);
system Q;
"""


def test_version_3_passes_variables_by_reference():
    assert verdicts(read(VERSION_3), "E<> n == 9", "E<> Q.u", "E<> Q.s && x > 2") == [
        True,
        True,
        False,
    ]


def test_not_binds_loosely_only_in_old_files():
    claim = "E<> not false && false"
    assert verdicts(read(VERSION_3), claim) == [True]
    assert verdicts(read(IDLE), claim) == [False]


def test_one_old_habit_does_not_make_a_file_old():
    model = read("""const int N = 1; int n;
        process P(int copy) { state a, b; init a;
            trans a -> b { guard n == 0, N == 1; assign copy = 5; }; }
        Q = P(N); system Q;""")
    assert verdicts(model, "E<> Q.copy == 5") == [True]


def test_any_branch_may_be_taken():
    model = read("""int n;
        process P() { state a, b, c; branchpoint fork; init a;
            trans a -> fork { assign n = 1; }, fork -> b { assign n *= 2; probability 9; },
                fork -> c { probability 1; }; }
        system P;""")
    assert verdicts(model, "E<> P.b && n == 2", "E<> P.c && n == 1", "E<> P.a && n") == [
        True,
        True,
        False,
    ]


def test_a_long_conjunction_is_not_deep():
    model = read(f"int n; {IDLE}")
    assert verdicts(model, "A[] " + " && ".join(f"n != {i}" for i in range(1, 2000))) == [True]


def test_q_file_with_comments_and_continued_lines():
    text = "// one\nE<> n == 0 \\\n  && true // two\n\n/* three\nA[] false\n*/\n"
    text += "sup { n > 0 } : n, x\r\n"
    first, second = ask(read(f"int n; clock x; {IDLE}"), text)
    assert (first.text, first.span.line) == ("E<> n == 0 && true", 2)
    assert (second.form, len(second.measures), second.span.line) == (Form.SUP, 2, 8)


def test_stored_queries_and_ignored_sections():
    model = read(
        f"int n; {IDLE} progress {{ n; }} gantt {{ G: n == 0 -> 1; }} query {{ sup{{n == 0}}: n }}"
    )
    assert [query.text for query in own_queries(model)] == ["sup{n == 0}: n"]
