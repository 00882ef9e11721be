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
from checker.source import Source
from tests.checker.oracle.generate import random_case

SEEDS = int(os.environ.get("NQC2TA_SEEDS", "20"))


@pytest.fixture(autouse=True)
def without_traces(monkeypatch):
    monkeypatch.setattr(synthesis, "_with_trace", lambda answer, *_: answer)


def timed_case(seed):
    """A random network in which about half of the clock bounds are terms in `p` and `q`."""
    network, queries = random_case(seed)
    source = random.Random(seed)
    unknowns = {name: Variable(name, -32768, 32767) for name in "pq"}
    p, q = map(Ref, unknowns.values())
    choices = [p, q, p, q, Binary("+", p, q), Binary("+", q, Const(1)), Binary("/", p, Const(2))]

    def change(node):
        if not isinstance(node, ClockBound) or source.random() < 0.5:
            return node
        term = source.choice(choices)
        return replace(node, bound=term if node.left else Unary("-", term))

    forms = (Form.POSSIBLY, Form.INVARIANTLY, Form.WITHIN)
    query = source.choice([query for query in queries if query.form in forms])
    network = replace(network, variables=(*network.variables, *unknowns.values()))
    question = Question(network, query)._rewritten(change)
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
    text = f"""const int p = 0, q = 0; int i, j; clock t;
        process P() {{ state a, b, c; init a; trans {", ".join(edge(*each) for each in arrows)}; }}
        system P;"""
    host = formats.Host(unknowns=frozenset("pq"))
    model = formats.parse_model(Source("random", text), ".xta", host)
    goal = pick(("i == j + 3", "i + j == 5", "i > p + 1", "j == q && i > 0", "deadlock"))
    (query,) = formats.parse_queries(Source("query", f"E<> P.{pick('bc')} && {goal}"), model.names)
    return model.network, query, model.unknowns


def disagreements(network, query, unknowns, grid, timeout):
    """Also whether the answer is exact, and whether it depends on the values."""
    (answer,) = synthesise(network, [query], unknowns, options=checker.Options(timeout=timeout))
    wrong, seen = [], set()
    for values in itertools.product(grid, repeat=len(unknowns)):
        point = dict(zip(unknowns, values, strict=True))
        holds, fails = (eval(text, {}, point) for text in (answer.constraint, answer.fails))
        if not (holds or fails or answer.exact):
            continue
        instance = Question(network, query).at({unknowns[name]: point[name] for name in point})
        try:
            truth = checker.check(instance.network, [instance.query])[0].satisfied
        except ModelError:  # the goal may be met before the run goes wrong
            truth = query.form is Form.POSSIBLY
        seen.add(truth)
        if (holds, fails) != (truth, not truth):
            wrong.append(point)
    return wrong, answer.exact, len(seen) > 1


@pytest.mark.parametrize(
    ("case", "grid"), [(timed_case, (0, 1, 2, 5)), (counting_case, (0, 1, 4, 7))]
)
def test_the_constraint_agrees_with_the_engine_on_a_grid(case, grid):
    outcomes = {seed: disagreements(*case(seed), grid, timeout=0.6) for seed in range(SEEDS)}
    assert {seed: wrong for seed, (wrong, _, _) in outcomes.items() if wrong} == {}
    assert sum(exact for _, exact, _ in outcomes.values()) > SEEDS // 3
    assert sum(varies for _, _, varies in outcomes.values()) > SEEDS // 10


def test_boxes_agree_with_the_engine_on_a_grid(monkeypatch):
    monkeypatch.setattr(reach, "_suits_symbolic_search", lambda _: False)
    outcomes = [disagreements(*timed_case(seed), (0, 1, 3), 0.3) for seed in range(SEEDS // 2)]
    assert [wrong for wrong, _, _ in outcomes if wrong] == []
    assert any(exact for _, exact, _ in outcomes)
