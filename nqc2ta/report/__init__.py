"""Everything that one command has to say. `text` and `document` render it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from checker.model.queries import Form
from checker.model.reductions import Removal
from checker.model.results import Result, Trace
from checker.source import Diagnostic, Span
from nqc2ta.report.grid import Grid, Values

if TYPE_CHECKING:
    from nqc2ta.extract import Extraction

SCRIPT = Path("--input.xta")  # the world that --input describes


class Status(IntEnum):
    SATISFIED = 0
    NOT_SATISFIED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_FAULT = 4

    @staticmethod
    def of(satisfied: bool | None) -> Status:
        if satisfied is None:
            return Status.UNDECIDED
        return Status.SATISFIED if satisfied else Status.NOT_SATISFIED

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Setting:
    """`firmware` is None for a stand-alone model."""

    file: Path
    firmware: str | None = None
    world: Path | None = None
    remarks: tuple[str, ...] = ()

    @property
    def unit(self) -> str:
        """Of time. That of a stand-alone model has no name."""
        return "ms" if self.firmware else ""

    @property
    def circumstances(self) -> str:
        world = f"in the world {self.world}" if self.world else "with no world"
        if self.world == SCRIPT:
            world = "with the inputs of --input"
        return f"on firmware {self.firmware}, {world}" if self.firmware else ""


@dataclass(frozen=True)
class Row:
    """One line of a trace. With no `who` it is a remark.

    With `until`, a task does nothing of note before then: it waits, or polls, on these `lines`.
    `position` is how many steps of the trace have been taken when the row has happened.
    """

    time: Fraction
    who: str
    step: str
    position: int
    span: Span | None = None
    changes: tuple[str, ...] = ()
    note: str = ""
    until: Fraction | None = None
    lines: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Story:
    """A run of `model`, both step by step and in rows for people."""

    rows: tuple[Row, ...]
    trace: Trace
    model: Extraction


@dataclass(frozen=True)
class Constraint:
    """For which values of the unknowns a property is known to hold, and to fail, in Python.

    It is `exact` if those are all the values. The verdict's story is for those of the `example`.
    """

    holds: str
    fails: str | None
    exact: bool
    example: Mapping[str, int]


@dataclass(frozen=True)
class Verdict:
    """`detailed` says whether the story is worth a reader's time."""

    result: Result
    explanation: str
    story: Story | None
    detailed: bool
    repeat: str
    constraint: Constraint | None = None
    remarks: tuple[str, ...] = ()

    @property
    def query(self) -> str:
        return " ".join(self.result.query.text.split())

    @property
    def is_timed(self) -> bool:
        return self.result.query.form in (Form.WITHIN, Form.RESPONSE)


@dataclass(frozen=True)
class Finding:
    """What a built-in check has seen: a fault, or else a mere remark."""

    code: str
    span: Span
    message: str
    is_fault: bool
    explanation: str = ""
    advice: str = ""
    related: tuple[tuple[Span, str], ...] = ()  # other places, each with its part in this
    story: Story | None = None


@dataclass(frozen=True)
class Reaction:
    """How well the program watches a sensor: in a sentence, and in ms where there is a bound."""

    sensor: str
    explanation: str
    shortest_pulse: Fraction | None = None
    worst_delay: Fraction | None = None


@dataclass(frozen=True)
class Inspection:
    """What the built-in checks give. `unfinished` says which could not be decided, and why."""

    findings: tuple[Finding, ...] = ()
    reactions: tuple[Reaction, ...] = ()
    unfinished: tuple[str, ...] = ()
    silenced: int = 0
    assumptions: tuple[str, ...] = ()

    @property
    def status(self) -> Status:
        if any(finding.is_fault for finding in self.findings):
            return Status.NOT_SATISFIED
        return Status.UNDECIDED if self.unfinished else Status.SATISFIED


@dataclass(frozen=True)
class Simulation:
    story: Story
    repeat: str


@dataclass(frozen=True)
class Fault:
    """Why the command could not go on. A model that goes wrong as it runs has a story."""

    diagnostic: Diagnostic
    story: Story | None = None
    status: Status = Status.BAD_INPUT


@dataclass(frozen=True)
class Point:
    """One setting of a sweep. `answers` has one for each property, or none if the check failed."""

    status: Status
    answers: tuple[bool | None, ...]
    reason: str


@dataclass(frozen=True)
class Sweep:
    """`edges` has the reports of failing settings just outside the safe ranges."""

    grid: Grid
    queries: tuple[str, ...]
    points: Mapping[Values, Point]
    edges: Mapping[Values, Report]

    def settings(self, status: Status) -> list[Values]:
        return [values for values, point in self.points.items() if point.status is status]

    @property
    def status(self) -> Status:
        """Satisfied if every setting is decided and one is safe."""
        return _first_of(
            (point.status for point in self.points.values()),
            *(Status.INTERNAL_FAULT, Status.UNDECIDED, Status.SATISFIED, Status.NOT_SATISFIED),
            Status.BAD_INPUT,
        )


@dataclass(frozen=True)
class Submission:
    """One of several programs."""

    file: Path
    report: Report


@dataclass(frozen=True)
class Report:
    """`model` is the one that was checked or simulated. `advice` says what to do next.

    `removals` is None unless it was asked what the searches leave out.
    """

    setting: Setting | None = None
    model: Extraction | None = None
    listing: str | None = None
    written: tuple[Path, ...] = ()
    simulation: Simulation | None = None
    verdicts: tuple[Verdict, ...] = ()
    removals: tuple[Removal, ...] | None = None
    inspection: Inspection | None = None
    sweep: Sweep | None = None
    submissions: tuple[Submission, ...] = ()
    assumptions: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()
    advice: str = ""

    @staticmethod
    def failed(status: Status, message: str, hint: str | None = None) -> Report:
        return Report(faults=(Fault(Diagnostic("", message, hint), status=status),))

    @property
    def status(self) -> Status:
        """The gravest of its parts."""
        parts = [
            *(fault.status for fault in self.faults),
            *(Status.of(verdict.result.satisfied) for verdict in self.verdicts),
            *(part.status for part in (self.inspection, self.sweep) if part),
            *(submission.report.status for submission in self.submissions),
            Status.SATISFIED,
        ]
        return _first_of(
            parts,
            *(Status.INTERNAL_FAULT, Status.BAD_INPUT, Status.NOT_SATISFIED, Status.UNDECIDED),
            Status.SATISFIED,
        )

    @property
    def by_file(self) -> tuple[Submission, ...]:
        """The submissions, or else this one as a class of one."""
        return self.submissions or (
            Submission(self.setting.file if self.setting else Path(), self),
        )

    @property
    def reason(self) -> str:
        """For the status of one file's check, in a few words. Empty if it is satisfied."""
        inspection = self.inspection or Inspection()
        reasons = (
            [fault.diagnostic.message for fault in self.faults[:1]]
            or [each.query for each in self.verdicts if each.result.satisfied is False]
            or [finding.code for finding in inspection.findings if finding.is_fault]
            or [each.explanation for each in self.verdicts if each.result.satisfied is None]
            or inspection.unfinished
        )
        return "; ".join(dict.fromkeys(reasons))


INTERRUPTED = Report.failed(Status.UNDECIDED, "interrupted")


def _first_of(present: Iterable[Status], *order: Status) -> Status:
    return min(present, key=order.index)
