"""Shorthands for reading a model from a string and asking about it."""

import pytest

from checker import check
from checker.formats import parse_model, parse_queries
from checker.source import InputError, Source

IDLE = "process Idle() { state s; init s; }\nsystem Idle;"


def read(text, suffix=".xta", host=None):
    return parse_model(Source(f"model{suffix}", text), suffix, host)


def ask(model, text):
    return parse_queries(Source("query", text), model.names)


def verdicts(model, *queries):
    return [each.satisfied for each in check(model.network, ask(model, "\n".join(queries)))]


def after(declarations, updates):
    """A model that runs the updates once, and is then in `P.done`."""
    edge = f"start -> done {{ assign {updates}; }}"
    return (
        f"{declarations}\nprocess P() {{ state start, done; init start; trans {edge}; }} system P;"
    )


def fault(marked, action):
    """The one error that `action` finds in the text, which must be where the text has `@@`."""
    before = marked[: marked.index("@@")].split("\n")
    with pytest.raises(InputError) as caught:
        action(marked.replace("@@", ""))
    (diagnostic,) = caught.value.diagnostics
    said = f"{diagnostic.message} ({diagnostic.hint})"
    assert (diagnostic.where.line, diagnostic.where.column) == (len(before), len(before[-1]) + 1), (
        said
    )
    return said
