"""Libraries that only some features need."""

from importlib.util import find_spec

from checker.source import error


def require(module: str, *, extra: str) -> None:
    """Says what to install if `module`, which comes with this `extra`, is missing."""
    if find_spec(module) is None:
        hint = f'in the folder of nqc2ta\'s source, run: pip install ".[{extra}]"'
        raise error("", f"this needs '{module}', from the optional extra '{extra}'", hint)
