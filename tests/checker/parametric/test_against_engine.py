"""On seeded random networks, what is said of each point of a grid is what the engine finds there.

NQC2TA_SEEDS=500 runs a longer campaign.
"""

import itertools
import os
import random
from dataclasses import replace

import pytest

import checker
from checker import formats
from checker.model.expressions import Binary, ClockBound, Const, Ref, Unary, Variable
from checker.model.queries import Form
from checker.model.results import ModelError
from checker.parametric import reach, synthesis, synthesise
from checker.parametric.instances import Question
from checker.source import InputError, Source
from tests.checker.oracle.generate import random_case

SEEDS = int(os.environ.get("NQC2TA_SEEDS", "14"))


@pytest.fixture(autouse=True)
def without_traces(monkeypatch):
    monkeypatch.setattr(synthesis, "_with_trace", lambda answer, *_: answer)


def loaded(declarations, query):
    source = Source("random", f"const int p = 0, q = 0; {declarations}")
    model = formats.parse_model(source, ".xta", formats.Host(unknowns=frozenset("pq")))
    return model.network, *formats.parse_queries(Source("q", query), model.names), model.unknowns


def timed_case(seed):
    """Two processes that race each other, with terms for all their times."""
    pick = random.Random(seed).choice

    def test(*ops):
        return f"{pick('xxy')} {pick(ops)} {pick(('p', 'q', 'p + q', '2 * p', 'q + 1', '2', '3'))}"

    def process(name):
        states = (f"{each} {{ {pick((test('<='), test('<='), 'true'))} }}" for each in "abc")
        edges = (
            f"{source} -> {target} {{ guard {test('>=', '>', '==', '<')}; {sync} assign {reset}; }}"
            for source, target in ("ab", "bc", pick(("ba", "ca", "aa")))
            for sync in [pick(("", "", "sync go!;", "sync go?;"))]
            for reset in [pick(("x = 0", "x = 0", "y = 0", "x = 1"))]
        )
        body = f"clock x; state {', '.join(states)}; init a; trans {', '.join(edges)};"
        return f"process {name}() {{ {body} }}"

    goal = pick(("P.b && Q.a", "P.c || Q.c", "Q.b && y > 3", "P.b && y - P.x < q", "deadlock"))
    text = f"clock y; broadcast chan go; {process('P')} {process('Q')} system P, Q;"
    return loaded(text, pick((f"E<> {goal}", f"A[] not ({goal})")))


def verdict(network, query, unknowns, point):
    """The engine's. A run that goes wrong may have met the goal before."""
    instance = Question(network, query).at({unknowns[name]: point[name] for name in point})
    try:
        return checker.check(instance.network, [instance.query])[0].satisfied
    except ModelError:
        return query.form is Form.POSSIBLY
    except InputError:
        return None


def featureful_case(seed):
    """Any feature of the model may occur, and most clock bounds are terms in `p` and `q`."""
    network, queries = random_case(seed)
    source = random.Random(seed)
    unknowns = {name: Variable(name, -32768, 32767) for name in "pq"}
    p, q = map(Ref, unknowns.values())
    choices = [p, q, p, q, Binary("+", p, q), Binary("+", q, Const(1)), Binary("/", p, Const(2))]

    def change(node):
        if not isinstance(node, ClockBound) or source.random() < 0.3:
            return node
        term = source.choice(choices)
        return replace(node, bound=term if node.left else Unary("-", term))

    forms = (Form.POSSIBLY, Form.INVARIANTLY, Form.WITHIN)
    query = source.choice([query for query in queries if query.form in forms])
    network = replace(network, variables=(*network.variables, *unknowns.values()))
    question = Question(network, query).rewritten(change)
    return question.network, question.query, unknowns


def counting_case(seed):
    """Two counters, moved by random loops between random bounds."""
    pick = random.Random(seed).choice

    def edge(source, target):
        counter, other = pick(("ij", "ji"))
        step = pick((1, 1, 2, 3))
        guard, change = pick(
            (
                (f"{counter} < {pick(('p', 'q', 'p + q', other))}", f"{counter} += {step}"),
                (f"{counter} <= p", f"{counter}++, {other} = {pick(('0', other, counter))}"),
                (f"{counter} > 0", f"{counter} -= {step}"),
                (f"{counter} {pick(('==', '>=', '!='))} q", f"{other} = 0"),
                (f"t == 1 && {counter} < q", f"{counter}++, t = 0"),
            )
        )
        return f"{source} -> {target} {{ guard {guard}; assign {change}; }}"

    arrows = ["aa", "ab", "bb", pick(("ba", "aa", "ab")), "bc"]
    text = f"""int i, j; clock t;
        process P() {{ state a, b, c; init a; trans {", ".join(edge(*each) for each in arrows)}; }}
        system P;"""
    goal = pick(("i == j + 3", "i + j == 5", "i > p + 1", "j == q && i > 0", "deadlock"))
    return loaded(text, f"E<> P.{pick('bc')} && {goal}")


def disagreements(network, query, unknowns, grid, timeout):
    """Also whether the answer is exact, and how many different verdicts it has on the grid."""
    (answer,) = synthesise(network, [query], unknowns, options=checker.Options(timeout=timeout))
    wrong, seen = [], set()
    for values in itertools.product(grid, repeat=len(unknowns)):
        point = dict(zip(unknowns, values, strict=True))
        holds, fails = (eval(text, {}, point) for text in (answer.constraint, answer.fails))
        if not (holds or fails or answer.exact):
            continue
        truth = verdict(network, query, unknowns, point)
        seen.add(truth)
        if (holds, fails) != (truth, not truth):
            wrong.append(point)
    return wrong, answer.exact, len(seen)


@pytest.mark.parametrize("case", [timed_case, counting_case, featureful_case])
def test_the_constraint_agrees_with_the_engine_on_a_grid(case):
    grid = (0, 1, 2, 5)
    outcomes = {seed: disagreements(*case(seed), grid, timeout=0.4) for seed in range(SEEDS)}
    assert {seed: wrong for seed, (wrong, _, _) in outcomes.items() if wrong} == {}
    assert sum(exact for _, exact, _ in outcomes.values()) > SEEDS // 3
    assert case is featureful_case or sum(each[2] > 1 for each in outcomes.values()) > SEEDS // 4


def test_boxes_agree_with_the_engine_on_a_grid(monkeypatch):
    monkeypatch.setattr(reach, "_suits_symbolic_search", lambda _: False)
    outcomes = [disagreements(*timed_case(seed), (0, 1, 3), 0.3) for seed in range(SEEDS // 2)]
    assert [wrong for wrong, _, _ in outcomes if wrong] == []
    assert any(decided for _, _, decided in outcomes)
