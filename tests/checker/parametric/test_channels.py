"""Unbounded lossy channels: forward and backward analysis, against each other and plain searches.

NQC2TA_SEEDS=500 runs a longer campaign.
"""

import itertools
import os
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import checker
from checker import formats
from checker.engine.budget import LimitReached
from checker.model.queues import bounded
from checker.parametric import Method, products, symbolic_graph, synthesis, synthesise
from checker.parametric.instances import Question
from checker.parametric.products import Factor
from checker.source import InputError, Source

SEEDS = int(os.environ.get("NQC2TA_SEEDS", "40"))
HEAD = "system s; signal a; b; c; buffer k :lossy of a, b, c; l :lossy of a, b, c;"
FACTORS = st.builds(
    Factor, st.frozensets(st.integers(0, 1), min_size=1), st.just(True)
) | st.builds(Factor, st.frozensets(st.integers(0, 1), min_size=1, max_size=1), st.just(False))
PRODUCTS = st.lists(FACTORS, max_size=3).map(tuple)
WORDS = ["".join(word) for size in range(9) for word in itertools.product("01", repeat=size)]


def language(product):
    pattern = re.compile(
        "".join(f"[{''.join(map(str, f.messages))}]{'?*'[f.repeats]}" for f in product)
    )
    return set(filter(pattern.fullmatch, WORDS))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(PRODUCTS, PRODUCTS)
def test_operations_on_products_are_those_on_their_words(first, second):
    words = language(first)
    assert products.includes(second, first) == (words <= language(second))
    assert language(products.put(first, 1)) == (words | {w + "1" for w in words}) & set(WORDS)
    rest = products.get(first, 1)
    left = {word for word in language(rest) if len(word) < 8} if rest is not None else set()
    assert left == {word[1:] for word in words if word.startswith("1")}


def load(text):
    return formats.parse_model(Source("m.if", text), ".if")


def ask(model, query, direction=None, timeout=30):
    queries = formats.parse_queries(Source("q", query), model.names)
    options, method = checker.Options(timeout=timeout), Method(direction)
    return synthesise(model.network, queries, model.unknowns, (), options, (), method)[0]


def random_rules(source):
    """For a process: (source, received, sent, target), where each message is (queue, signal)."""

    def message():
        return source.choice("kl"), source.choice("aabc")

    return [
        (
            source.randrange(4),
            source.choice((None, message())),
            [message() for _ in range(source.choice((0, 1, 1, 2)))],
            source.randrange(4),
        )
        for _ in range(source.randint(6, 9))
    ]


def as_if(rules, probe, extras=None):
    """From state 3 the process may go on to read the `probe`, and is then in state `end`."""
    lines = []
    for number, (start, received, sent, end) in enumerate(rules):
        guard, actions = extras[number] if extras else ("", [])
        actions = [*actions, *(f"output {signal} to {queue}" for queue, signal in sent)]
        reads = f"input {received[1]} from {received[0]}" if received else ""
        lines.append(
            f"from s{start} {reads} {guard} {'do' * bool(actions)} {', '.join(actions)} to s{end};"
        )
    for number, (queue, signal) in enumerate(probe, 3):
        lines.append(f"from s{number} input {signal} from {queue} to s{number + 1};")
    states = " ".join(f"s{number};" for number in range(1, 4 + len(probe)))
    return f"process P state s0 :init; {states} transition {' '.join(lines)}"


def explicit_search(rules, room):
    """All configurations with up to `room` messages in a queue. Any may be lost at any time."""
    seen, waiting = set(), [(0, "", "")]
    while waiting:
        state, *words = configuration = waiting.pop()
        if configuration in seen or max(map(len, words)) > room:
            continue
        seen.add(configuration)
        held = dict(zip("kl", words, strict=True))
        for queue, word in held.items():
            losses = (held | {queue: word[:n] + word[n + 1 :]} for n in range(len(word)))
            waiting += [(state, *each.values()) for each in losses]
        for start, received, sent, end in rules:
            if start == state and (not received or held[received[0]].startswith(received[1])):
                new = held | ({received[0]: held[received[0]][1:]} if received else {})
                for queue, signal in sent:
                    new[queue] += signal
                waiting.append((end, *new.values()))
    return seen


@pytest.fixture
def without_traces(monkeypatch):
    monkeypatch.setattr(synthesis, "_with_trace", lambda answer, *_: answer)


def test_forward_and_backward_agree_and_contain_a_bounded_search(without_traces):
    verdicts = []
    for seed in range(SEEDS):
        source = random.Random(seed)
        rules = random_rules(source)
        found = explicit_search(rules, room=3)
        witnessed = [each[1:] for each in sorted(found) if each[0] == 3]
        longest = max(witnessed, key=lambda words: len("".join(words)), default=("", ""))
        # One probe that the bounded search has seen, and one that goes a little beyond it.
        seen = [
            (queue, signal) for queue, word in zip("kl", longest, strict=True) for signal in word
        ]
        beyond = [*seen, *((source.choice("kl"), source.choice("abc")) for _ in range(seed % 3))]
        for probe in (seen, beyond + beyond * (seed % 2)):
            model, query = load(HEAD + as_if(rules, probe)), f"E<> P.s{3 + len(probe)}"
            forward, backward = (
                ask(model, query, way, 0.5).result.satisfied for way in ("forward", "backward")
            )
            assert None in (forward, backward) or forward == backward, seed
            assert False not in (forward, backward) or not (witnessed and probe is seen), seed
            verdicts.append((forward, backward))
    assert min(verdicts.count((True, True)), verdicts.count((False, False))) > SEEDS // 3


def listed_configurations(rules):
    """As a regular expression for texts such as `2/ab/c`, or None if the search does not end."""
    model = load(HEAD + as_if(rules, ()))
    try:
        _, listing = symbolic_graph(model.network, {}, (), checker.Options(timeout=1))
    except LimitReached:
        return None
    lines = re.findall(r"\d+: P.s(\d); k = (.*), l = (.*)", listing.replace("empty", ""))
    return re.compile("|".join(map("/".join, lines)).replace(" + ", "|").replace(" ", ""))


def test_the_listed_contents_include_those_of_a_bounded_search():
    ended = 0
    for seed in range(SEEDS // 2):
        rules = random_rules(random.Random(seed))
        if listed := listed_configurations(rules):
            ended += 1
            found = ("/".join(map(str, each)) for each in explicit_search(rules, 3))
            assert all(map(listed.fullmatch, found)), seed
    assert ended > SEEDS // 3


def test_channels_combine_with_clocks_counters_and_parameters(without_traces):
    extras = [
        *[("", [])] * 3,
        *[
            ("if x >= p", ["reset x"]),
            ("if y <= 2", []),
            ("if x = 1", ["reset x"]),
            ("", ["reset y"]),
        ],
        *[("if n < p", ["n := n + 1"]), ("if n >= 2", [])],
    ]
    seen = set()
    for seed in range(SEEDS // 2):
        source = random.Random(seed)
        rules = random_rules(source)
        text = as_if(rules, [(source.choice("kl"), "a")], [source.choice(extras) for _ in rules])
        model = load(f"{HEAD} var p, n : int; x, y : clock; {text} from s4 do n := 0 to -;")
        answers = [ask(model, "E<> P.s4 && y <= 3", way, 0.3) for way in ("forward", "backward")]
        for p in (0, 2, 4):
            instance = Question(model.network, answers[0].result.query).at({model.unknowns["p"]: p})
            finite = bounded(instance.network, dict.fromkeys(model.network.queues, 4))
            truth = checker.check(finite, [instance.query])[0].satisfied
            for answer in answers:
                assert not eval(answer.fails if truth else answer.constraint, {"p": p}), seed
                seen |= {truth} if answer.exact else set()
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("transitions", "contents"),
    [
        ("from s do output a to k to t; from t do output b to k to s;", "(a + b)*"),
        ("from s do output a to k to -; from s do output b to k to t;", "a* b?"),
        (
            "from s do output a to k to t;"
            "from t input a from k do output a to k, output a to k to -;",
            "a*",
        ),
        ("from s do output a to k to t; from t input a from k do output a to k to -;", "a?"),
        ("from s do output a to k to -; from s to t; from t do output b to k to s;", "(a + b)*"),
        ("from s to t;", "empty"),
    ],
)
def test_the_contents_are_printed(transitions, contents):
    model = load(f"{HEAD} process P state s :init; t; transition {transitions}")
    assert ask(model, "A[] true").remarks == (f"k can hold: {contents}", "l can hold: empty")


def test_backward_analysis_settles_what_forward_analysis_never_does():
    """No expression says that at most N messages are in the channel."""
    model = load(f"""{HEAD} var N, n : int;
        process P state s :init; t; u; v; transition
        from s if n < N do output a to k, n := n + 1 to -;  from s do output b to k to t;
        from t input b from k to u;  from u input a from k to v;""")
    assert ask(model, "A[] not P.v", "forward", timeout=0.3).result.satisfied is None
    assert ask(model, "A[] not P.v", timeout=10).result.satisfied


@pytest.mark.parametrize("query", ["A[] not deadlock", "A<> P.s"])
def test_what_cannot_be_asked(query):
    with pytest.raises(InputError, match="unbounded channels"):
        ask(load(f"{HEAD} process P state s :init; transition"), query)
