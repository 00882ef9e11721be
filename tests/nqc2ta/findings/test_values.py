"""The survey may rule out only what no run does.

For a long campaign, give a range of seeds: FINDINGS_SEEDS=100:2000 pytest -k test_values
"""

import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import checker
from nqc2ta.extract import Actor, Team, extract
from nqc2ta.extract.arithmetic import ARITHMETIC
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.firmware import Firmware
from nqc2ta.extract.flow import Flow
from nqc2ta.extract.terms import op
from nqc2ta.findings.numbers import TRUE_RESULT, Numbers, computed, overflows, remainders, union
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import OperandSource
from nqc2ta.rcx.program import Operand
from tests.campaigns import seeds
from tests.nqc2ta.findings.harness import compiled

words = st.sampled_from([-32768, -32767, -1, 0, 1, 32767]) | st.integers(-300, 300)
words |= st.integers(-32768, 32767)


@st.composite
def sets_with_a_member(draw):
    member = draw(words)
    around = (min(member, draw(words)), max(member, draw(words)))
    first = draw(st.sampled_from([(member, member), around]))
    return Numbers.of(first, *draw(st.lists(st.tuples(words, words), max_size=2))), member


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(list(ARITHMETIC)), sets_with_a_member(), sets_with_a_member())
def test_a_result_lies_in_the_computed_set(opcode, first, second):
    (olds, old), (values, value) = first, second
    if opcode.name == "DECREMENT_AND_JUMP":
        values, value = Numbers.exactly(1), 1
    results, may_overflow = computed(opcode, olds, values)
    assert ARITHMETIC[opcode](old, value).value in results
    assert may_overflow or opcode not in TRUE_RESULT or not overflows(opcode, old, value).value
    assert (op(old, "%", value).value if value else old) in remainders(olds, values)
    for symbol in ("<", "<=", "==", "!=", ">=", ">"):
        assert old in olds.satisfying(symbol, values) or not op(old, symbol, value).value


def random_program(seed):
    choose = random.Random(seed).choice

    def value():
        return choose(["a", "b", "c", "0", "1", "2", "7", "-3", "900", "Random(3)", "SENSOR_1"])

    def test():
        return f"{choose('abc')} {choose(['<', '<=', '==', '!=', '>'])} {value()}"

    def block(depth):
        return "\n".join(statement(depth) for _ in range(choose([1, 2, 3])))

    def statement(depth):
        name = choose("abc")
        simple = [
            lambda: f"{name} = {value()};",
            lambda: f"{name} {choose('+-*/&|')}= {value()};",
            lambda: f"{name} = {value()} {choose('+-*')} {choose('abc')} % {choose('abc35')};",
            lambda: f"{name} = {choose(['abs', 'sign'])}({choose('abc')});",
            lambda: f"{name}++;",
            lambda: choose(["start other;", "stop other;", "Wait(1);"]),
        ]
        nested = [
            lambda: f"if ({test()}) {{\n{block(depth - 1)}\n}} else {{\n{block(depth - 1)}\n}}",
            lambda: f"repeat ({choose('0235')}) {{\n{block(depth - 1)}\n}}",
            lambda: f"while ({test()}) {{\n{block(depth - 1)}\n}}",
            lambda: f"for ({name} = 0; {name} < 9; {name} += 2) {{\n{block(depth - 1)}\n}}",
        ]
        return choose(simple + nested * bool(depth))()

    main = f"SetSensor(SENSOR_1, SENSOR_TOUCH);\n{block(1)}\nstart other;\n{block(2)}"
    return f"int a, b, c;\ntask main() {{\n{main}\n}}\ntask other() {{\n{block(2)}\n}}"


@pytest.mark.parametrize("seed", seeds("FINDINGS", 20))
def test_a_random_run_stays_within_the_survey(seed):
    firmware = ["rcx-2.0", "rcx-1.0"][seed % 2]
    compilation = compiled(random_program(seed), firmware)
    model = extract(Team.lone(compilation, firmware), None, [], fresh=True, reduce=False)
    survey = Survey(Dataflow(Flow(compilation.program)), Firmware.named(firmware), model, True)
    trace = checker.simulate(model.network, seed, Fraction(600))
    checked = 0
    for step in trace.steps:
        role, edge = model.role(*step.edges[0]), step.edges[0][1]
        if role.actor is not Actor.TASK:
            continue
        nodes = [
            n for n in survey.nodes if (survey.flow.name(n.task), n.span) == (role.who, edge.span)
        ]
        assert nodes, f"line {edge.span.line} ran"
        checked += 1
        thens = [then for node in nodes for then in survey.successors(node)]
        for change in step.changes:
            if change.variable.name in ("a", "b", "c") and not step.idle_steps:
                operand = Operand(OperandSource.VARIABLE, "abc".index(change.variable.name))
                assert change.new in union(survey.values.of(then, operand) for then in thens)
    assert checked
