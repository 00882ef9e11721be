"""A case in few enough words to debug from, even if no file format can hold it."""

from dataclasses import fields, is_dataclass, replace

from checker.model import expressions as e
from checker.model.network import Channel


def describe(network, query):
    lines = [_fields(query), _fields(replace(network, processes=()), skip="processes")]
    lines += map(_fields, (*network.variables, *network.channels, *network.functions))
    for process in network.processes:
        lines.append(f"process {process.name}, priority {process.priority}")
        lines += (f"  {_fields(part)}" for part in (*process.locations, *process.edges))
    return "\n".join(lines)


def _fields(node, skip="span"):
    shown = ((field, getattr(node, field.name)) for field in fields(node) if field.name != skip)
    return " ".join(f"{f.name}={_text(value)}" for f, value in shown if value != f.default)


def _text(node):
    match node:
        case e.Variable() | e.Clock() | e.Function() | Channel():
            return node.name
        case e.Const(value):
            return str(value)
        case e.Ref(name, indices) | e.ClockRef(name, indices):
            return _text(name) + (_text(indices) if indices else "")
        case e.Binary(op, left, right):
            return f"({_text(left)} {op} {_text(right)})"
        case e.ClockBound(left, right, bound, strict):
            op = "<" if strict else "<="
            return f"({_text(left or 0)} - {_text(right or 0)} {op} {_text(bound)})"
        case tuple():
            return f"[{', '.join(map(_text, node))}]"
    return f"{type(node).__name__}({_fields(node)})" if is_dataclass(node) else str(node)
