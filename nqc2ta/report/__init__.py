"""Everything that one command has to say. `text` and `document` render it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from checker.model.results import Result, Trace
from checker.source import Diagnostic, Span

if TYPE_CHECKING:
    from nqc2ta.extract import Extraction


class Status(IntEnum):
    SATISFIED = 0
    NOT_SATISFIED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_FAULT = 4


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
class Verdict:
    """`detailed` says whether the story is worth a reader's time."""

    result: Result
    explanation: str
    story: Story | None
    detailed: bool
    repeat: str


@dataclass(frozen=True)
class Finding:
    """What a built-in check has seen: a fault, or else a mere remark."""

    code: str
    span: Span
    message: str
    is_fault: bool
    explanation: str = ""
    advice: str = ""
    related: tuple[Span, ...] = ()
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
    def satisfied(self) -> bool | None:
        if any(finding.is_fault for finding in self.findings):
            return False
        return None if self.unfinished else True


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
class Report:
    """`model` is the one that was checked or simulated."""

    setting: Setting | None = None
    model: Extraction | None = None
    listing: str | None = None
    written: tuple[Path, ...] = ()
    simulation: Simulation | None = None
    verdicts: tuple[Verdict, ...] = ()
    inspection: Inspection | None = None
    assumptions: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()

    @property
    def status(self) -> Status:
        answers = {verdict.result.satisfied for verdict in self.verdicts}
        if self.inspection:
            answers.add(self.inspection.satisfied)
        if self.faults:
            return self.faults[0].status
        if False in answers:
            return Status.NOT_SATISFIED
        return Status.UNDECIDED if None in answers else Status.SATISFIED
