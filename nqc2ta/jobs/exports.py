"""The models, images and listings that a request wants written."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import checker
from checker import formats
from checker.model.network import Network
from checker.model.queries import Query
from checker.source import error
from nqc2ta.jobs.checking import with_memory_limit
from nqc2ta.jobs.output import require_suffix
from nqc2ta.jobs.subject import Subject
from nqc2ta.rcx.image import Image, image_bytes
from nqc2ta.rcx.listing import listing

_SOURCE_SUFFIXES = (".nqc", ".nqh", ".c", ".h", ".rcx", ".q", ".toml", *formats.READ_SUFFIXES)


def exported(subject: Subject) -> dict[Path, str | bytes]:
    request = subject.request
    contents: dict[Path, str | bytes] = {}
    for path in request.exports:
        contents |= _exact(subject, path)
    if request.reduced_export:
        path, model = request.reduced_export, subject.searched
        require_suffix(path, formats.WRITE_SUFFIXES)
        contents[path] = _model_file(path, *checker.reduced(model.network, model.queries))
    if request.listing_file:
        if request.listing_file.suffix.lower() in _SOURCE_SUFFIXES:
            hint = "for a listing on the screen, put a space after -L"
            raise error(str(request.listing_file), "a listing cannot have a source's name", hint)
        contents[request.listing_file] = listing(image_of(subject))
    return contents


def image_of(subject: Subject) -> Image:
    if subject.image is None:
        raise error(str(subject.request.file), "a model has no bytecode to list or export")
    return subject.image


def _exact(subject: Subject, path: Path) -> Mapping[Path, str | bytes]:
    require_suffix(path, (*formats.WRITE_SUFFIXES, ".aut", ".rcx"))
    match path.suffix.lower():
        case ".rcx":
            return {path: image_bytes(image_of(subject))}
        case ".aut":
            return dict(zip((path, path.with_suffix(".scf")), _graph(subject), strict=True))
    return {path: _model_file(path, subject.exact.network, subject.exact.queries)}


def _graph(subject: Subject) -> tuple[str, str]:
    from checker.parametric import symbolic_graph

    model, options = subject.exact, with_memory_limit(subject.request.options)
    return symbolic_graph(model.network, subject.unknowns(model), subject.assumed(model), options)


def _model_file(path: Path, network: Network, queries: Sequence[Query]) -> str:
    return formats.write_model(network, path.suffix.lower(), queries)
