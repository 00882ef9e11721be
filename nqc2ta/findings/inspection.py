"""Running all the checks, and sorting out what they find."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from checker.model.expressions import TRUE
from checker.model.queries import Form, Query
from checker.options import Options
from checker.source import Span
from nqc2ta.extract import Extraction
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.firmware import Firmware
from nqc2ta.extract.flow import Flow
from nqc2ta.extract.monitor import Monitor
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
from nqc2ta.findings.search import Answer, Searcher
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.unset import UnsetReads
from nqc2ta.findings.unused import unused_code
from nqc2ta.findings.waits import EndlessWaits
from nqc2ta.findings.watch import Watch
from nqc2ta.rcx.program import Program
from nqc2ta.report import Finding, Inspection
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
    MissedInputs,
    EndlessWaits,
    Overflows,
    Counters,
)


class Modeller(Protocol):
    """`extract`, with the program, the firmware and the world already given."""

    def __call__(self, *, monitor: Monitor, fresh: bool, reduce: bool) -> Extraction: ...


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
        self._model, self._reduce = model, options.reduce
        plain = _Loaded(Dataflow(Flow(program)))
        self._plain = model(monitor=plain, fresh=fresh, reduce=True)
        self._survey = Survey(plain.data, plain.firmware, self._plain, fresh)
        self._findings: dict[tuple[str, Span, str], Finding] = {}
        self._silenced: set[tuple[str, Span]] = set()
        self._unfinished: list[str] = []
        self._assumptions = list(self._plain.assumptions)
        self._searcher = Searcher(options)

    def inspection(self) -> Inspection:
        survey = self._survey
        for check in (out_of_range, constant_indices, unused_code):
            for finding in check(survey):
                self._report(finding)
        if overflows_only_late(survey):
            self._assumptions.append(f"an overflow that takes over {SHORT_RUN}, may go unreported")
        if survey.has_world and (reason := self._searcher.vet_world(self._plain)):
            self._unfinished.append(f"it is not known whether the world can stop time: {reason}")
        try:
            for kind in WATCHES:
                self._settle(kind(survey))
        except KeyboardInterrupt:
            self._unfinished.append("the checks were interrupted")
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
        if is_silenced(finding.code, (finding.span, *(span for span, _ in finding.related))):
            self._silenced.add((finding.code, finding.span))
        else:
            self._findings.setdefault((finding.code, finding.span, finding.message), finding)

    def _settle(self, watch: Watch) -> None:
        if not watch.suspicions:
            return
        answers = self._search(watch)
        if any(each.trace for each in answers) and (finer := watch.illustrated()):
            pairs = zip(answers, self._search(finer), strict=True)
            answers = [better if better.trace else plain for plain, better in pairs]
        verdicts = watch.judge(dict(zip(watch.suspicions, answers, strict=True)))
        for suspicion, (is_possible, trace, model, reason) in verdicts.items():
            if is_possible is False:
                continue
            site = next(watch.latest(trace, suspicion.sites), suspicion.sites[0])
            finding = suspicion.describe(site, trace)
            if is_silenced(finding.code, suspicion.spans):
                self._silenced.add((finding.code, finding.span))
            elif trace:
                self._report(replace(finding, story=retell(trace, model, finding.message)))
            elif suspicion.stands:
                self._report(finding)
            else:
                doubts = self._unfinished if finding.is_fault else self._assumptions
                doubts.append(
                    f"{finding.span}: {finding.code} is neither shown nor ruled out "
                    f"({finding.message}): {reason}"
                )

    def _search(self, watch: Watch) -> list[Answer]:
        survey = self._survey
        is_forced = not watch.wants_fresh and survey.computes_with_leftovers
        if is_forced:
            self._assumptions.append("the searches take what the last run left behind to be 0")
        fresh = survey.fresh or watch.wants_fresh or is_forced
        model = self._model(monitor=watch, fresh=fresh, reduce=self._reduce)
        self._assumptions += watch.assumptions
        return self._searcher.answers(model, watch.share, likely=watch.likely)
