"""What the page's script needs to play the traces, gathered as the template comes to them."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath

from checker.model.network import Network, Process
from checker.source import Source, Span
from nqc2ta.extract import Actor
from nqc2ta.report import Story
from nqc2ta.report.html.automata import Drawing, actor_of, draw
from nqc2ta.report.messages import flights_of
from nqc2ta.report.timeline import lane_name, lanes_of, times_of

MAX_DRAWINGS = 40  # of one network


class Page:
    """Sources and drawings are stored once each, and known by their number."""

    def __init__(self, as_svg: Callable[[Drawing], str]) -> None:
        self._as_svg = as_svg
        self._sources: dict[Source, int] = {}
        self._drawn: dict[Process, int] = {}
        self.drawings: dict[str, int] = {}

    @property
    def sources(self) -> list[dict[str, str]]:
        return [{"name": PurePath(each.name).name, "text": each.text} for each in self._sources]

    def place(self, span: Span) -> str:
        return f"{PurePath(span.source.name).name}:{span.line}"

    def source(self, span: Span) -> int:
        return self._sources.setdefault(span.source, len(self._sources))

    def automata(self, network: Network) -> dict[Actor, list[tuple[str, int]]]:
        """Each process's name and drawing: first the tasks, then the world, then the firmware."""
        groups = defaultdict(list)
        for process in sorted(network.processes, key=_rank)[:MAX_DRAWINGS]:
            groups[actor_of(process)].append((process.name, self._drawing(process, network)))
        return groups

    def play(self, story: Story, unit: str, fails: bool) -> dict[str, object]:
        trace, moves = story.trace, defaultdict(list)
        for position, step in enumerate(trace.steps, 1):
            for process, edge in step.edges:
                moves[process].append((position, edge.source, edge.target))
        movers = [each for each in moves if actor_of(each) is not Actor.DEVICE]
        return {
            "unit": unit,
            "fails": fails,
            "end": float(trace.end_time),
            "ending": story.rows[-1].step,
            "waitingSince": None if trace.waiting_since is None else float(trace.waiting_since),
            "loopStart": trace.loop_start,
            "times": [round(float(time), 6) for time in times_of(story)],
            "lanes": [{**vars(lane), "kind": lane.kind.name.lower()} for lane in lanes_of(story)],
            "messages": [
                {**each._asdict(), "route": lane_name(each.route), "listener": each.route.listener}
                for each in flights_of(story)
                if each.over
            ],
            "automata": [
                {
                    "name": process.name,
                    "drawing": self._drawing(process, story.model.network),
                    "initial": process.initial,
                    "moves": moves[process],
                }
                for process in sorted(movers, key=_rank)[:MAX_DRAWINGS]
            ],
        }

    def _drawing(self, process: Process, network: Network) -> int:
        if process not in self._drawn:
            svg = self._as_svg(draw(process, network))
            self._drawn[process] = self.drawings.setdefault(svg, len(self.drawings))
        return self._drawn[process]


def _rank(process: Process) -> tuple[int, str]:
    return actor_of(process).value, process.name
