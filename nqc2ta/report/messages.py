"""The messages that bricks send each other in a trace, and lifelines for its table.

left   right
*      |         left acts
#      *         right acts while left's message is on the air
|--1-->*         it arrives
*x--2--|         one for left is lost
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nqc2ta.extract.extraction import HEARD, Route
from nqc2ta.report import Row, Story

LEAST_GAP = 8  # between two lifelines: room for an arrow with three digits


class Flight(NamedTuple):
    """One message on its way to one brick. `sent` and `over` are positions in the trace, and the
    latter is None if the trace ends first."""

    route: Route
    value: int
    sent: int
    over: int | None = None
    is_lost: bool = False


def flights_of(story: Story) -> list[Flight]:
    """In the order of the routes, and then of time."""
    return [flight for route in story.model.routes for flight in _flights(story, route)]


def _flights(story: Story, route: Route) -> Iterator[Flight]:
    pending: list[Flight] = []
    for position, step in enumerate(story.trace.steps, 1):
        for change in step.changes:
            if change.variable is route.going and change.new >= 0:
                pending.append(Flight(route, change.new, position))
            elif change.variable is route.coming and change.new < 0:
                is_lost = story.model.role(*step.edges[0]).action != HEARD
                yield pending.pop(0)._replace(over=position, is_lost=is_lost)
    yield from pending


def lifelines(story: Story, rows: Sequence[Row]) -> list[str]:
    """A heading and then a text for each row, all of one width. That is 0 for a lone brick."""
    model, flights = story.model, flights_of(story)
    parties = list(dict.fromkeys((*model.bricks, *(route.sender for route in model.routes))))
    gap = max([LEAST_GAP, *(len(name) + 1 for name in parties)])
    columns = {name: gap * number for number, name in enumerate(parties)}

    def drawn(row: Row) -> str:
        cells, actor = list("|".ljust(gap) * len(parties)), row.who.partition(".")[0]
        for flight in flights:
            if flight.sent <= row.position < (flight.over or row.position + 1):
                cells[columns[flight.route.sender]] = "#"
            elif flight.over == row.position and actor == flight.route.listener:
                start, stop = sorted((columns[flight.route.sender], columns[actor]))
                line = str(flight.value).center(stop - start - 2, "-")
                if columns[actor] == stop:
                    cells[start + 1 : stop] = line + ("x" if flight.is_lost else ">")
                else:
                    cells[start + 1 : stop] = ("x" if flight.is_lost else "<") + line
        if actor in columns:
            cells[columns[actor]] = "*"
        return "".join(cells)

    heading = "".join(name.ljust(gap) for name in parties)
    width = len(heading.rstrip()) + 2 if parties else 0
    return [text.rstrip().ljust(width) for text in (heading, *map(drawn, rows))]
