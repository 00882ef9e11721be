"""The models, images and listings that a request wants written."""

from collections.abc import Sequence
from pathlib import Path

import checker
from checker import formats
from checker.model.network import Network
from checker.model.queries import Query
from checker.source import error
from nqc2ta.jobs.output import require_suffix
from nqc2ta.jobs.subject import Subject
from nqc2ta.rcx.image import Image, image_bytes
from nqc2ta.rcx.listing import listing


def exported(subject: Subject) -> dict[Path, str | bytes]:
    request = subject.request
    contents = {path: _exact(subject, path) for path in request.exports}
    if path := request.reduced_export:
        require_suffix(path, formats.WRITE_SUFFIXES)
        model = subject.searched
        contents[path] = _model_file(path, *checker.reduced(model.network, model.queries))
    if request.listing_file:
        contents[request.listing_file] = listing(image_of(subject))
    return contents


def image_of(subject: Subject) -> Image:
    if subject.image is None:
        raise error(str(subject.request.file), "a model has no bytecode to list or export")
    return subject.image


def _exact(subject: Subject, path: Path) -> str | bytes:
    require_suffix(path, (*formats.WRITE_SUFFIXES, ".rcx"))
    if path.suffix.lower() == ".rcx":
        return image_bytes(image_of(subject))
    return _model_file(path, subject.exact.network, subject.exact.queries)


def _model_file(path: Path, network: Network, queries: Sequence[Query]) -> str:
    return formats.write_model(network, path.suffix.lower(), queries)
