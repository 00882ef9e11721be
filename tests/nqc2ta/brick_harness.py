"""Asking questions about an NQC text."""

import tempfile
from pathlib import Path

from checker import Options, check
from checker.source import Source
from nqc2ta.extract import FIRMWARES, Team, extract
from nqc2ta.nqc import CompileOptions, compile_source


def model(program, *queries, firmware="rcx-2.0", world=None, fresh=False, reduce=True):
    compilation = compile_source(Source("p.nqc", program), CompileOptions(FIRMWARES[firmware]))
    sources = [Source("query", query) for query in queries]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.xta") if world else None
        if path:
            path.write_text(world)
        return extract(Team.lone(compilation, firmware), path, sources, fresh=fresh, reduce=reduce)


def answer(program, query, **settings):
    built = model(program, query, **settings)
    (result,) = check(built.network, built.queries, Options(timeout=60), built.world)
    assert result.satisfied is not None, result.reason
    return result


def holds(program, query, **settings):
    return answer(program, query, **settings).satisfied


def response(program, left, right, **settings):
    """The best and worst time in milliseconds."""
    result = answer(program, f"response: {left} --> {right}", **settings)
    return float(result.best), float(result.worst)


def script(*steps):
    """A world that makes each assignment at its time, in ms or a (from, to) window of them."""
    states, edges = [], []
    for number, (time, assignment) in enumerate(steps):
        earliest, latest = time if isinstance(time, tuple) else (time, time)
        states.append(f"s{number} {{ t <= {latest} }}")
        edges.append(
            f"s{number} -> s{number + 1} {{ guard t >= {earliest}; assign {assignment}; }}"
        )
    return (
        f"process Script() {{ clock t; state {', '.join(states)}, s{len(steps)}; init s0;\n"
        f"trans {', '.join(edges)}; }}\nsystem Script;"
    )
