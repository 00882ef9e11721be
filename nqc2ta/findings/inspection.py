"""Running all the checks, and sorting out what they find."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from checker.model.expressions import TRUE
from checker.model.queries import Form, Query
from checker.model.results import ModelError, Result, Stats
from checker.options import Options
from checker.source import InputError, Span
from nqc2ta.extract import Extraction
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.firmware import Firmware
from nqc2ta.extract.flow import Flow
from nqc2ta.extract.monitor import Monitor
from nqc2ta.extract.needs import Needs
from nqc2ta.findings.arithmetic import (
    Counters,
    Divisions,
    Indices,
    Overflows,
    constant_indices,
    overflows_only_late,
)
from nqc2ta.findings.catalogue import is_silenced
from nqc2ta.findings.constants import out_of_range
from nqc2ta.findings.motors import MotorConflicts, MotorsLeftOn
from nqc2ta.findings.pulses import MissedInputs
from nqc2ta.findings.races import FlagLocks, LostUpdates
from nqc2ta.findings.reactions import reactions
from nqc2ta.findings.readings import SHORT_RUN
from nqc2ta.findings.search import Effort
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.unset import UnsetReads
from nqc2ta.findings.unused import unused_code
from nqc2ta.findings.waits import EndlessWaits
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.program import Program
from nqc2ta.report import Finding, Inspection, Story
from nqc2ta.report.story import retell

# The cheap ones come first, since they all draw on one effort.
WATCHES = (
    UnsetReads,
    MotorsLeftOn,
    FlagLocks,
    LostUpdates,
    MotorConflicts,
    Divisions,
    Indices,
    EndlessWaits,
    MissedInputs,
    Overflows,
    Counters,
)
_INTERRUPTED = "the search was interrupted"


class Modeller(Protocol):
    """`extract`, with the program, the firmware and the world already given."""

    def __call__(self, *, monitor: Monitor, fresh: bool, reduce: bool) -> Extraction: ...


class WorldError(InputError):
    """The world stops time, or goes wrong in some other way, at the end of the `story`."""

    def __init__(self, failure: ModelError, model: Extraction) -> None:
        super().__init__(*failure.diagnostics)
        self.story: Story = retell(failure.trace, model, "here the run goes wrong")


def inspect(program: Program, model: Modeller, *, fresh: bool, options: Options) -> Inspection:
    """Bad input raises `InputError`. Ctrl-C leaves the remaining searches unfinished."""
    return _Inspector(program, model, fresh, options).inspection()


class _Loaded(Monitor):
    """Only takes note of the firmware, which the program's events and messages slow down."""

    firmware: Firmware

    def prepare(self, brick: Brick) -> Sequence[Query]:
        self.firmware = brick.plan.firmware
        return [Query("the world lets time pass", brick.plan.span, Form.POSSIBLY, TRUE)]


class _Inspector:
    def __init__(self, program: Program, model: Modeller, fresh: bool, options: Options) -> None:
        self._model, self._reduce, self._effort = model, options.reduce, Effort(options)
        plain = _Loaded(Dataflow(Flow(program)))
        self._plain = model(monitor=plain, fresh=fresh, reduce=True)
        self._survey = Survey(plain.data, plain.firmware, self._plain, fresh)
        self._findings: dict[tuple[str, Span, str], Finding] = {}
        self._silenced: set[tuple[str, Span]] = set()
        self._unfinished: list[str] = []
        self._assumptions = list(self._plain.assumptions)
        self._is_interrupted = False

    def inspection(self) -> Inspection:
        survey = self._survey
        for check in (out_of_range, constant_indices, unused_code):
            for finding in check(survey):
                self._report(finding)
        if overflows_only_late(survey):
            self._assumptions.append(f"where overflow is looked for, {SHORT_RUN}")
        if survey.has_world and (result := self._check(self._plain)[0]).satisfied is None:
            self._unfinished.append(f"whether the world can stop time: {result.reason}")
        for kind in WATCHES:
            self._settle(kind(survey))
        order = {source: number for number, source in enumerate(survey.flow.program.sources)}
        findings = sorted(
            self._findings.values(),
            key=lambda f: (not f.is_fault, order.get(f.span.source, 0), f.span.line, f.span.column),
        )
        return Inspection(
            findings=tuple(findings),
            reactions=tuple(reactions(survey)),
            unfinished=tuple(dict.fromkeys(self._unfinished)),
            assumptions=tuple(dict.fromkeys(self._assumptions)),
            silenced=len(self._silenced),
        )

    def _report(self, finding: Finding) -> None:
        if is_silenced(finding.code, (finding.span, *finding.related)):
            self._silenced.add((finding.code, finding.span))
        else:
            self._findings.setdefault((finding.code, finding.span, finding.message), finding)

    def _settle(self, watch: Watch) -> None:
        if not watch.suspicions:
            return
        model, results = self._search(watch)
        for suspicion, result in watch.judge(results).items():
            if result.satisfied is False:
                continue
            site = next(watch.latest(result.trace, suspicion.sites), suspicion.sites[0])
            finding = suspicion.describe(site, result.trace)
            if is_silenced(finding.code, suspicion.spans):
                self._silenced.add((finding.code, finding.span))
            elif result.trace:
                self._report(replace(finding, story=retell(result.trace, model, finding.message)))
            elif suspicion.stands:
                self._report(finding)
            elif finding.is_fault:
                doubt = f"{finding.span}: {finding.code}: whether {finding.message}"
                self._unfinished.append(f"{doubt}: {result.reason}")

    def _search(self, watch: Watch) -> tuple[Extraction, dict[Suspicion, Result]]:
        survey = self._survey
        # A leftover that is computed with would have to be tried with each of its 65,536 values.
        leftovers = Needs(survey.data, fresh=survey.fresh).leftovers.values()
        fresh = survey.fresh or watch.wants_fresh or any(bands.exact for bands in leftovers)
        model = self._model(monitor=watch, fresh=fresh, reduce=self._reduce)
        self._assumptions += watch.assumptions
        results = self._check(model, watch.share, is_plain=False)
        return model, dict(zip(watch.suspicions, results, strict=True))

    def _check(self, model: Extraction, share: float = 1, is_plain: bool = True) -> list[Result]:
        reason = _INTERRUPTED
        try:
            if not self._is_interrupted:
                results = self._effort.check(model, share, model.world if is_plain else ())
                self._is_interrupted = any(each.reason == _INTERRUPTED for each in results)
                return results
        except ModelError as failure:
            where = failure.diagnostics[0].where
            files = {process.locations[0].span.source for process in model.world}
            if is_plain or (isinstance(where, Span) and where.source in files):
                raise WorldError(failure, model) from None
            reason = "a run reaches for a variable that the brick does not have"
        return [Result(query, None, Stats(), reason=reason) for query in model.queries]
