"""Carrying out a request: load, export, simulate, check."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import checker
from checker import formats
from checker.model.network import Network
from checker.model.queries import Query
from checker.model.results import ModelError, Result
from checker.options import Options
from checker.source import InputError, Source, error, read_source
from nqc2ta.command.progress import Progress
from nqc2ta.extract import Extraction
from nqc2ta.jobs.output import refuse_to_overwrite, write_whole
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.subject import load
from nqc2ta.rcx.image import Image, image_bytes
from nqc2ta.rcx.listing import listing
from nqc2ta.report import Fault, Report, Simulation, Verdict
from nqc2ta.report.explain import conclude, explain
from nqc2ta.report.story import retell


def perform(request: Request, progress: Progress) -> Report:
    """Bad input raises `InputError`."""
    return _Job(request, progress).report()


class _Job:
    def __init__(self, request: Request, progress: Progress) -> None:
        self.request = request
        self.progress = progress
        self.subject = load(request)
        self.properties = [
            *map(read_source, request.property_files),
            *(Source("--query", text) for text in request.queries),
        ]

    @cached_property
    def exact(self) -> Extraction:
        return self.subject.model(self.properties, reduce=False)

    @cached_property
    def searched(self) -> Extraction:
        reduce = self.request.options.reduce
        model = self.subject.model(self.properties, reduce=True) if reduce else self.exact
        if not model.queries:
            raise self._nothing_to_check()
        return model

    @property
    def image(self) -> Image:
        if self.subject.image is None:
            raise error(str(self.request.file), "a model has no bytecode to list or export")
        return self.subject.image

    def report(self) -> Report:
        request = self.request
        checks = bool(self.properties) or not request.has_action
        # Every input is read before any file is written, and they are before a long search.
        searched = self.searched if checks else None
        report = Report(
            self.subject.setting,
            listing=listing(self.image) if request.listing else None,
            written=self._write_files(),
        )
        if request.simulate:
            report = self._simulate(report)
        return self._check(report, searched) if searched and not report.faults else report

    def _write_files(self) -> tuple[Path, ...]:
        request = self.request
        contents = {path: self._export(path) for path in request.exports}
        if path := request.reduced_export:
            _require_suffix(path, formats.WRITE_SUFFIXES)
            reduced = checker.reduced(self.searched.network, self.searched.queries)
            contents[path] = _model_file(path, *reduced)
        if request.listing_file:
            contents[request.listing_file] = listing(self.image).encode()
        named = filter(None, (request.file, request.world, *request.property_files))
        inputs = [*named, *self.subject.inputs]
        for path in contents:
            refuse_to_overwrite(inputs, path)
        for path, content in contents.items():
            write_whole(path, content)
        return tuple(contents)

    def _export(self, path: Path) -> bytes:
        _require_suffix(path, (*formats.WRITE_SUFFIXES, ".rcx"))
        if path.suffix.lower() == ".rcx":
            return image_bytes(self.image)
        return _model_file(path, self.exact.network, self.exact.queries)

    def _simulate(self, report: Report) -> Report:
        request, model = self.request, self.exact
        report = replace(report, model=model, assumptions=model.assumptions)
        try:
            trace = checker.simulate(model.network, request.seed, request.duration)
        except ModelError as failure:
            return _with_fault(report, failure, model)
        settings = ("--seed", str(request.seed), "--duration", f"{float(request.duration):.12g}")
        repeat = request.command("--simulate", *settings)
        story = retell(trace, model, "the simulation ends")
        return replace(report, simulation=Simulation(story, repeat))

    def _check(self, report: Report, model: Extraction) -> Report:
        report = replace(report, model=model, assumptions=model.assumptions)
        try:
            results = checker.check(
                model.network, model.queries, self._options(), world=model.world
            )
        except ModelError as failure:
            return _with_fault(report, failure, model)
        detailed = self.request.all_traces or len(results) == 1
        verdicts = (self._verdict(result, model, detailed) for result in results)
        return replace(report, verdicts=tuple(verdicts))

    def _options(self) -> Options:
        import psutil

        options = self.request.options
        return replace(
            options,
            memory=options.memory or psutil.virtual_memory().total // 2,
            on_progress=self.progress.searching,
            on_compile=self.progress.compiling,
        )

    def _verdict(self, result: Result, model: Extraction, detailed: bool) -> Verdict:
        return Verdict(
            result,
            explain(result, self.subject.setting.unit, model.network.ticks_per_unit),
            retell(result.trace, model, conclude(result)) if result.trace else None,
            detailed or not result.satisfied,
            self.request.command("--query", result.query.text),
        )

    def _nothing_to_check(self) -> InputError:
        request = self.request
        if self.properties:
            hint = "a property looks like this: A[] count <= 10"
            return error(self.properties[0].name, "there is no property here", hint)
        ideas = [["--simulate"]]
        if self.subject.image:
            ideas += [["--query", "E<> OUT_A.on"]]
            ideas += [["--query", "SENSOR_1 == 1 --> !OUT_A.on within 50ms"]]
        else:
            ideas += [["--query", "A[] not deadlock"]]
        nearby = sorted(request.file.parent.glob("*.q"))[:3]
        ideas += [["--check", str(path)] for path in nearby]
        commands = "".join(f"\n{request.command(*idea)}" for idea in ideas)
        message = "the file is well formed, but no property was given to check"
        return error(str(request.file), message, f"watch it run, or ask a question:{commands}")


def _with_fault(report: Report, failure: ModelError, model: Extraction) -> Report:
    story = retell(failure.trace, model, "here the run goes wrong")
    return replace(report, faults=(Fault(failure.diagnostics[0], story),))


def _require_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise error(str(path), f"the name must end in one of {', '.join(suffixes)}")


def _model_file(path: Path, network: Network, queries: Sequence[Query]) -> bytes:
    return formats.write_model(network, path.suffix.lower(), queries).encode()
