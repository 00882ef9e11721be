"""The command's checks, called from Python."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from checker.options import Options
from checker.source import InputError, error
from nqc2ta.jobs.dispatch import carry_out
from nqc2ta.jobs.request import Request
from nqc2ta.report import Report, Status
from nqc2ta.report.document import as_json
from nqc2ta.report.text import fault_lines, report_lines

__all__ = ["Answer", "InputError", "check"]

File = str | PathLike[str]


@dataclass(frozen=True, repr=False)
class Answer:
    """True only if all is satisfied. It prints as the command does, and has the keys of --json."""

    report: Report

    @property
    def status(self) -> Status:
        """The command's exit status."""
        return self.report.status

    @cached_property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(as_json(self.report)))

    def __getitem__(self, key: str) -> Any:
        return self.document[key]

    def __bool__(self) -> bool:
        return self.status is Status.SATISFIED

    def __str__(self) -> str:
        lines = (*report_lines(self.report), *fault_lines(self.report))
        return "\n".join(line.text for line in lines)

    def __repr__(self) -> str:
        return f"<Answer {': '.join(filter(None, (self.status.words, self.report.reason)))}>"


def check(
    files: File | Iterable[File],
    queries: str | Iterable[str] = (),
    *,
    properties: File | Iterable[File] = (),
    env: File | None = None,
    no_env: bool = False,
    inputs: str | Iterable[str] = (),
    firmware: str | None = None,
    fresh: bool = False,
    defines: Mapping[str, object] | None = None,
    include_dirs: File | Iterable[File] = (),
    constants: Mapping[str, int] | None = None,
    find: Mapping[str, Iterable[int]] | None = None,
    params: str | Iterable[str] = (),
    assume: str | Iterable[str] = (),
    direction: Literal["forward", "backward"] | None = None,
    html: File | None = None,
    csv: File | None = None,
    junit: File | None = None,
    reduce: bool = True,
    timeout: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Answer:
    """Checks a program or a model, or several of them, as the command does.

    `properties` is --check, `constants` is --set and `defines` is -D. The others are named as the
    options are, with `timeout` in seconds and `memory` in bytes. Bad input raises `InputError`,
    unless it is one file of several.
    """
    amounts = {"timeout": timeout, "memory": memory, "workers": workers, "jobs": jobs}
    for name, amount in amounts.items():
        if amount is not None and not amount > 0:
            raise error(name, f"{amount!r} is not a positive number")
    request = Request(
        _paths(files),
        property_files=_paths(properties),
        queries=_texts(queries),
        ranges={name: sorted(set(values)) for name, values in (find or {}).items()},
        unknowns=_texts(params),
        assumed=_texts(assume),
        direction=direction,
        world=_path(env),
        no_world=no_env,
        inputs=_texts(inputs),
        firmware=firmware,
        fresh=fresh,
        constants=dict(constants or {}),
        defines=tuple(f"{name}={value}" for name, value in (defines or {}).items()),
        include_dirs=_paths(include_dirs),
        html=_path(html),
        csv=_path(csv),
        junit=_path(junit),
        options=Options(reduce=reduce, timeout=timeout, memory=memory, workers=workers),
        jobs=jobs,
        scheduler=scheduler,
    )
    if not request.files or not all(request.ranges.values()):
        raise error("", "there is no file to check, or no value to try")
    return Answer(carry_out(request))


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def _paths(files: File | Iterable[File]) -> tuple[Path, ...]:
    return tuple(map(Path, [files] if isinstance(files, str | PathLike) else files))


def _texts(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
