"""What the built-in checks found, as lines that an editor can jump from."""

from collections.abc import Iterator

from nqc2ta.report import Finding, Inspection, Setting
from nqc2ta.report.lines import COLOURS, Line, counted, excerpt, hint_lines, labelled, sentence
from nqc2ta.report.pulses import pulse_hint
from nqc2ta.report.story_text import story_lines


def inspection_lines(inspection: Inspection, setting: Setting) -> Iterator[Line]:
    for finding in inspection.findings:
        yield from _finding(finding, setting)
        yield Line()
    for reaction in inspection.reactions:
        yield from labelled(f"{reaction.sensor}:", [sentence(reaction.explanation)])
    yield from labelled("undecided:", inspection.unfinished)
    if inspection.reactions or inspection.unfinished:
        yield Line()
    yield Line(f"The built-in checks found {tally(inspection)}.", COLOURS[inspection.status])
    yield Line()


def headline(finding: Finding) -> str:
    severity = "fault" if finding.is_fault else "remark"
    return f"{finding.span}: {severity}[{finding.code}]: {finding.message}"


def tally(inspection: Inspection) -> str:
    faults = sum(finding.is_fault for finding in inspection.findings)
    remarks = len(inspection.findings) - faults
    return "".join(
        [
            counted(faults, "fault"),
            f" and {counted(remarks, 'remark')}" * bool(remarks),
            f", besides {inspection.silenced} that a comment silences" * bool(inspection.silenced),
            ", but did not finish" * bool(inspection.unfinished),
        ]
    )


def _finding(finding: Finding, setting: Setting) -> Iterator[Line]:
    yield Line(headline(finding), "red" if finding.is_fault else "yellow")
    yield from excerpt(finding.span)
    for span, text in finding.related:
        yield Line(f"{span}: note: {text}")
        yield from excerpt(span)
    yield from labelled(" ", filter(None, [finding.explanation]), hanging=0)
    if finding.story:
        yield Line()
        yield from story_lines(finding.story, setting.unit)
        yield Line()
        yield from hint_lines(pulse_hint(finding.story, setting))
    yield from labelled("  fix:", filter(None, [finding.advice]), hanging=0)
