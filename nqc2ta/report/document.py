"""A report as one JSON document."""

import json
from dataclasses import asdict
from fractions import Fraction

from checker.model.queries import Form
from checker.source import Span
from nqc2ta.report import Fault, Report, Row, Story, Verdict

Document = dict[str, object]


def as_json(report: Report) -> str:
    document: Document = {
        "format": 1,
        "assumptions": report.assumptions,
        "errors": [_fault(fault) for fault in report.faults],
        "findings": [],
        "results": [_verdict(verdict) for verdict in report.verdicts],
    }
    if setting := report.setting:
        world = setting.world and str(setting.world)
        document |= {"firmware": setting.firmware, "world": world, "remarks": setting.remarks}
    if report.listing is not None:
        document["listing"] = report.listing
    if report.written:
        document["written"] = [str(path) for path in report.written]
    if report.simulation:
        document["simulation"] = _trace(report.simulation.story)
        document["repeat"] = report.simulation.repeat
    return json.dumps(document, default=_number)


def _number(fraction: Fraction) -> int | float:
    return fraction.numerator if fraction.denominator == 1 else float(fraction)


def _verdict(verdict: Verdict) -> Document:
    result = verdict.result
    document: Document = {
        "query": result.query.text,
        "satisfied": result.satisfied,
        "explanation": verdict.explanation,
    }
    if result.values:
        document |= {"value": result.values[0], "values": result.values}
    if result.query.form in (Form.WITHIN, Form.RESPONSE):
        document |= {"best_ms": result.best, "worst_ms": result.worst}
        document |= {"attained": result.attained, "triggered": result.triggered}
    return (
        document | _trace(verdict.story) | {"stats": asdict(result.stats), "repeat": verdict.repeat}
    )


def _fault(fault: Fault) -> Document:
    diagnostic = fault.diagnostic
    where = diagnostic.where
    return {
        **_place(where),
        "column": where.column if isinstance(where, Span) else None,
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


def _place(where: Span | str | None) -> Document:
    if isinstance(where, Span):
        return {"file": where.source.name, "line": where.line}
    return {"file": where or None, "line": None}
