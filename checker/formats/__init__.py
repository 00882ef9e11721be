"""Reading and writing models and queries."""

from collections.abc import Sequence
from pathlib import Path

from checker.formats.host import Host, Meaning, Refusal
from checker.formats.loaded import Model, Names
from checker.model.network import Network
from checker.model.queries import Query
from checker.source import Source, read_source

__all__ = [
    "READ_SUFFIXES",
    "WRITE_SUFFIXES",
    "Host",
    "Meaning",
    "Model",
    "Names",
    "Refusal",
    "own_queries",
    "parse_model",
    "parse_queries",
    "read_model",
    "write_model",
]

READ_SUFFIXES = (".xml", ".xta", ".ta", ".tck")
WRITE_SUFFIXES = (".xml", ".xta", ".tck", ".dot")


def read_model(path: Path, host: Host | None = None) -> Model:
    return parse_model(read_source(path), path.suffix, host)


def parse_model(source: Source, suffix: str, host: Host | None = None) -> Model:
    raise NotImplementedError


def parse_queries(source: Source, names: Names) -> list[Query]:
    """The queries of a .q file or a command line. The error lists every query that is wrong."""
    raise NotImplementedError


def own_queries(model: Model, names: Names | None = None) -> list[Query]:
    """The queries stored in the model's file, read with `names` or else with the model's."""
    raise NotImplementedError


def write_model(network: Network, suffix: str, queries: Sequence[Query] = ()) -> str:
    """The text of a file in the format of `suffix`. What it cannot hold is an `InputError`."""
    raise NotImplementedError
