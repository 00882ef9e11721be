"""A report as one JSON document."""

import json
from dataclasses import asdict
from fractions import Fraction

from checker.model.reductions import Removal
from checker.source import Span
from nqc2ta.report import (
    Fault,
    Finding,
    Inspection,
    Report,
    Row,
    Setting,
    Status,
    Story,
    Sweep,
    Verdict,
)
from nqc2ta.report.pulses import pulse_hint

Document = dict[str, object]


def as_json(report: Report) -> str:
    return json.dumps({"format": 1, **_report(report)}, default=_number)


def _report(report: Report) -> Document:
    parts = [each.report for each in report.submissions]
    document: Document = {
        "status": report.status,
        "assumptions": report.assumptions,
        "errors": [_fault(fault) for each in (report, *parts) for fault in each.faults],
        "findings": [],
        "results": [_verdict(verdict, report.setting) for verdict in report.verdicts],
    }
    if setting := report.setting:
        world = setting.world and str(setting.world)
        document |= {"firmware": setting.firmware, "world": world, "remarks": setting.remarks}
    if report.listing is not None:
        document["listing"] = report.listing
    if report.written:
        document["written"] = [str(path) for path in report.written]
    if report.simulation:
        document["simulation"] = [_row(row) for row in report.simulation.story.rows]
        document["repeat"] = report.simulation.repeat
    if report.removals is not None:
        document["removed"] = [_removal(removal) for removal in report.removals]
    if report.inspection:
        document |= _inspection(report.inspection)
    if report.sweep:
        document |= _sweep(report.sweep)
    if report.submissions:
        document["submissions"] = [
            {"file": str(each.file), **_report(each.report)} for each in report.submissions
        ]
    return document


def _number(fraction: Fraction) -> int | float:
    return fraction.numerator if fraction.denominator == 1 else float(fraction)


def _verdict(verdict: Verdict, setting: Setting | None) -> Document:
    result = verdict.result
    document: Document = {
        "query": result.query.text,
        "satisfied": result.satisfied,
        "explanation": verdict.explanation,
    }
    failure = verdict.story if result.satisfied is False else None
    if failure and setting and (hint := pulse_hint(failure, setting)):
        document["hint"] = hint
    if constraint := verdict.constraint:
        document |= {"constraint": constraint.holds, "fails": constraint.fails}
        document |= {"exact": constraint.exact, "example": dict(constraint.example)}
    if verdict.remarks:
        document["remarks"] = verdict.remarks
    if result.values:
        document |= {"value": result.values[0], "values": result.values}
        document["triggered"] = result.triggered
    if verdict.is_timed:
        document |= {"best_ms": result.best, "worst_ms": result.worst}
        document |= {"attained": result.attained, "triggered": result.triggered}
    return (
        document | _trace(verdict.story) | {"stats": asdict(result.stats), "repeat": verdict.repeat}
    )


def _removal(removal: Removal) -> Document:
    said = {"what": removal.what, "why": removal.why}
    return {"reduction": removal.reduction.value, **_position(removal.span), **said}


def _inspection(inspection: Inspection) -> Document:
    sensors = [
        {
            "sensor": reaction.sensor,
            "shortest_pulse_ms": reaction.shortest_pulse,
            "worst_reaction_ms": reaction.worst_delay,
            "explanation": reaction.explanation,
        }
        for reaction in inspection.reactions
    ]
    return {
        "findings": [_finding(finding) for finding in inspection.findings],
        "sensors": sensors,
        "unfinished": inspection.unfinished,
        "silenced": inspection.silenced,
    }


def _finding(finding: Finding) -> Document:
    return {
        "code": finding.code,
        "severity": "fault" if finding.is_fault else "remark",
        **_position(finding.span),
        "message": finding.message,
        "explanation": finding.explanation,
        "advice": finding.advice,
        "related": [{**_position(span), "message": text} for span, text in finding.related],
        **_trace(finding.story),
    }


def _sweep(sweep: Sweep) -> Document:
    named, safe = sweep.grid.named, sweep.settings(Status.SATISFIED)
    points = [
        {"setting": named(values), "status": point.status, "reason": point.reason}
        for values, point in sweep.points.items()
    ]
    return {
        "results": [_swept(sweep, number) for number in range(len(sweep.queries))],
        "safe": [named(values) for values in safe],
        "ranges": [sweep.grid.describe(box) for box in sweep.grid.boxes(safe)],
        "points": points,
        "edges": [{"setting": named(at), **_report(edge)} for at, edge in sweep.edges.items()],
    }


def _swept(sweep: Sweep, number: int) -> Document:
    """One property by itself. A setting that is bad input is neither safe nor undecided."""
    safe, undecided = [], []
    for values, point in sweep.points.items():
        answer = point.answers[number] if point.answers else None
        if answer:
            safe.append(sweep.grid.named(values))
        elif answer is None and point.status is not Status.BAD_INPUT:
            undecided.append(sweep.grid.named(values))
    satisfied = None if undecided else bool(safe)
    query = sweep.queries[number]
    return {"query": query, "satisfied": satisfied, "safe": safe, "undecided": undecided}


def _fault(fault: Fault) -> Document:
    diagnostic = fault.diagnostic
    return {
        **_position(diagnostic.where),
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        **_trace(fault.story),
    }


def _trace(story: Story | None) -> Document:
    return {"trace": [_row(row) for row in story.rows]} if story else {}


def _row(row: Row) -> Document:
    return {
        "time_ms": row.time,
        **({} if row.until is None else {"until_ms": row.until}),
        "who": row.who,
        **_place(row.span),
        "step": row.step,
        "changes": row.changes,
        **({"note": row.note} if row.note else {}),
    }


def _position(where: Span | str) -> Document:
    return {**_place(where), "column": where.column if isinstance(where, Span) else None}


def _place(where: Span | str | None) -> Document:
    if isinstance(where, Span):
        return {"file": where.source.name, "line": where.line}
    return {"file": where or None, "line": None}
