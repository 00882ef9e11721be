"""A trace retold in the user's terms: a row for a statement or a stretch of polling."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from functools import cache

from checker.model.expressions import Assign, Variable
from checker.model.network import Edge
from checker.model.results import Change, Ending, Step, Trace
from checker.model.walk import walk
from checker.source import Span
from nqc2ta.extract import Actor, Extraction, Role
from nqc2ta.report import Row, Story
from nqc2ta.report.repeats import Event, without_repeats

LOOP_STARTS = "a loop starts"
ENDINGS = {
    Ending.LOOPS: "the loop starts over, and repeats for ever",
    Ending.WAITS: "nothing more happens, for ever",
    Ending.UNANSWERED: "with its inputs at rest the program goes on so, and the wait never ends",
    Ending.STUCK: "nothing can move, and time cannot pass",
}


def retell(trace: Trace, model: Extraction, conclusion: str) -> Story:
    """`conclusion` says what is so at the end, if the run simply reaches some state."""
    story = _Storyteller(model)
    wait = trace.waiting_since
    for number, step in enumerate(trace.steps):
        if wait is not None and wait < step.time:
            story.remark(wait, "the wait starts")
            wait = None
        if number == trace.loop_start:
            story.remark(step.time, LOOP_STARTS)
            story.start_afresh()
        story.add(step)
    if wait is not None:
        story.remark(wait, "the wait starts")
    ending = ENDINGS.get(trace.ending, conclusion)
    if trace.ending is Ending.LOOPS and story.drop_empty_loop():
        ending = "nothing more changes, for ever"
    story.remark(trace.end_time, ending)
    rows = tuple(
        replace(row, changes=tuple(filter(None, map(model.tell, changes))))
        for row, changes in without_repeats(story.events)
    )
    return Story(rows, trace, model)


class _Storyteller:
    def __init__(self, model: Extraction) -> None:
        self.model = model
        self.events: list[Event] = []
        self.position = 0
        self.assigned = cache(_assigned)
        # For each task: where its latest row is, and its edges since it did anything of note.
        self.latest: dict[str, int] = {}
        self.taken: defaultdict[str, set[Edge]] = defaultdict(set)

    def remark(self, time: Fraction, text: str) -> None:
        self.events.append(Event(Row(time, "", text, self.position)))

    def drop_empty_loop(self) -> bool:
        """A loop of the model's own bookkeeping has no row to show."""
        for number, (row, _) in reversed(list(enumerate(self.events))):
            if row.who:
                break
            if row.step == LOOP_STARTS:
                del self.events[number]
                return True
        return False

    def start_afresh(self) -> None:
        self.latest.clear()
        self.taken.clear()

    def add(self, step: Step) -> None:
        """Each party to a transition gets its own row, with the changes that it made."""
        self.position += 1
        edges = [edge for _, edge in step.edges]
        made: dict[Edge, list[Change]] = {edge: [] for edge in edges}
        for change in filter(self.model.tell, step.changes):
            authors = (edge for edge in reversed(edges) if change.variable in self.assigned(edge))
            made[next(authors, edges[0])].append(change)
        cycles = defaultdict(list)
        for process, edge in step.edges:
            role, changes = self.model.role(process, edge), tuple(made[edge])
            if role.actor is not Actor.TASK:
                if changes or role.notable:
                    span = edge.span if role.actor is Actor.WORLD else None
                    row = Row(
                        step.time, role.who, role.action, self.position, span, until=step.until
                    )
                    self.events.append(Event(row, changes))
            elif step.idle_steps and not changes:
                cycles[role.who].append(edge)
            else:
                self._add_instruction(step.time, edge, role, changes)
        for who, cycle in cycles.items():
            self._add_cycle(step, who, cycle)

    def _add_instruction(
        self, time: Fraction, edge: Edge, role: Role, changes: tuple[Change, ...]
    ) -> None:
        who, of_note = role.who, bool(changes) or role.notable
        latest, repeated = self._latest_event(who), edge in self.taken[who]
        same_statement = latest and latest.row.span == edge.span and not repeated
        if repeated and not of_note:
            self._wait(who, time, [edge])
        elif latest and same_statement and not (changes or role.action):
            if latest.row.until:
                self._wait(who, time, [edge])
        else:
            told_nothing = latest and not (latest.changes or latest.row.note or latest.row.until)
            if same_statement and told_nothing and latest is self.events[-1]:
                self.events.pop()  # a statement is told when it takes effect
            row = Row(time, who, _statement(edge.span), self.position, edge.span, note=role.action)
            self._start_row(row, changes)
            if of_note:
                self.taken[who].clear()
        self.taken[who].add(edge)

    def _add_cycle(self, step: Step, who: str, cycle: list[Edge]) -> None:
        latest, spans = self._latest_event(who), [edge.span for edge in cycle]
        if not latest or not (latest.row.span in spans or self.taken[who].issuperset(cycle)):
            first = min(spans, key=lambda span: (span.line, span.column))
            self._start_row(Row(step.time, who, _statement(first), self.position, first))
        self._wait(who, step.until or step.time, cycle)
        self.taken[who].update(cycle)

    def _latest_event(self, who: str) -> Event | None:
        return self.events[self.latest[who]] if who in self.latest else None

    def _start_row(self, row: Row, changes: tuple[Change, ...] = ()) -> None:
        self.latest[row.who] = len(self.events)
        self.events.append(Event(row, changes))

    def _wait(self, who: str, until: Fraction, edges: list[Edge]) -> None:
        row, changes = self.events[self.latest[who]]
        lines = row.lines | {edge.span.line for edge in edges}
        self.events[self.latest[who]] = Event(replace(row, until=until, lines=lines), changes)


def _assigned(edge: Edge) -> frozenset[Variable]:
    nodes = walk(*edge.updates, into_calls=True)
    return frozenset(node.target.variable for node in nodes if isinstance(node, Assign))


def _statement(span: Span) -> str:
    end = span.end_column - 1 if span.end_line == span.line else None
    return " ".join(span.source.line(span.line)[span.column - 1 : end].split())
