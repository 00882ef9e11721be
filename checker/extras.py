"""Libraries that only some features need."""

from importlib.util import find_spec

from checker.source import error

LIBRARIES = {"dask": "distributed", "parametric": "z3-solver"}  # by extra


def require(module: str, *, extra: str) -> None:
    """Says what to install if `module`, which comes with this `extra`, is missing."""
    if find_spec(module) is None:
        message = f"this needs the optional extra '{extra}': pip install {LIBRARIES[extra]}"
        raise error("", message, f'or, in the folder of the source:\npip install ".[{extra}]"')
