"""Compiles a problem into the flat tables that kernels read."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from checker.engine import limits as lu
from checker.engine.assembler import Assembler
from checker.engine.clauses import clauses_of
from checker.engine.groups import fill_groups
from checker.engine.kernels import dbm, layout
from checker.engine.kernels.layout import NONE, Tables
from checker.engine.kernels.machine import ALWAYS
from checker.engine.kernels.outlines import entry_bytes
from checker.engine.kernels.struct import Array
from checker.engine.memory import Memory, packed
from checker.engine.ports import Ports
from checker.engine.problem import Goal, Problem
from checker.model.build import conjunction, minus
from checker.model.expressions import (
    FALSE,
    TRUE,
    At,
    Clock,
    ClockRef,
    Expr,
    Ref,
    Reset,
    Storage,
    Variable,
)
from checker.model.network import Edge, Process, Urgency
from checker.model.pacing import is_optional, silent_edges
from checker.model.ranges import may_hold, value_ranges
from checker.model.walk import edge_parts, has_clocks, walk
from checker.options import Tuning
from checker.source import Span, error

MAX_CHOICES = 2**22
NEVER_SETTLED = 2**62
_URGENCIES = {
    Urgency.NONE: layout.PLAIN,
    Urgency.URGENT: layout.URGENT,
    Urgency.COMMITTED: layout.COMMITTED,
}
_DEADLOCKS = {None: layout.EITHER, True: layout.DEADLOCKED, False: layout.LIVE}


class Compiled:
    """The tables, and what leads from their numbers back to the network."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        network = self._network = problem.network
        if network.queues:
            message = "a model with unbounded channels can only be checked symbolically"
            raise error("", message, "use checker.parametric.synthesise")
        self.processes = sorted(network.processes, key=lambda process: process.observer)
        self.edges: list[tuple[Process, Edge]] = []
        self._ranges = dict(value_ranges(network))
        self._clauses = [clauses_of(goal.condition, goal.span) for goal in problem.goals]
        self._watches = [*problem.watches, *lu.diagonal_watches(self._formulas(), self._ranges)]
        self.has_diagonals = any(watch.bound.right for watch in self._watches)
        variables = [*network.variables, *(watch.truth for watch in self._watches)]
        clocks = list(dict.fromkeys((*problem.marked, *network.clocks)))
        if problem.script_length:
            variables.append(Variable("cue", 0, problem.script_length - 1))
        if problem.script_length or problem.duration:
            clocks.append(Clock("the engine's own"))
        self.memory = Memory(self.processes, variables, clocks)
        self.assembler = Assembler(self.memory)
        self._ports = Ports(network)
        self._silent = silent_edges(network)
        paced = self.processes if network.pace else ()
        self._optional = {e for p in paced for e in p.edges if is_optional(p, e, network.pace)}
        self._selects: list[int] = []
        self.tables = Tables()
        self._fill_goals()
        self._fill_automata()
        self._fill_rest()
        if problem.script_length:
            self.tables.script_cell = self.memory.cell(variables[-1])
            self.tables.script_clock = self._measure_exactly(clocks[-1])
        elif problem.duration:
            self.tables.stopwatch = self._measure_exactly(clocks[-1])
            self.tables.duration = problem.duration
        fill_groups(self.tables, self.memory, network.symmetries)
        every = (t[n] for t in (self.tables.clocks, self.tables.limits) for n in ("lower", "upper"))
        self.tables.outline_bytes = entry_bytes(max(each.max(initial=0) for each in every))

    def tune(self, tuning: frozenset[Tuning]) -> None:
        self.tables.keeps_inactive_clocks = Tuning.ALL_CLOCKS in tuning
        if tuning & {Tuning.LOOP_ENTRIES, Tuning.COVERING_SET}:
            from checker.engine import recurrence

            few = Tuning.COVERING_SET in tuning
            edges = (recurrence.covering_set if few else recurrence.loop_entries)(self._network)
            self.tables.edges["recurs"] = [edge in edges for _, edge in self.edges]

    def _measure_exactly(self, clock: Clock) -> int:
        number = self.memory.clocks[clock]
        self.tables.clocks[["lower", "upper"]][number] = dbm.MAX_CONSTANT, dbm.MAX_CONSTANT
        return number

    def _formulas(self) -> Iterator[tuple[Expr, Span]]:
        yield from ((goal.condition, goal.span) for goal in self.problem.goals)
        for process in self.processes:
            yield from ((location.invariant, location.span) for location in process.locations)
            yield from ((edge.guard, edge.span) for edge in process.edges)

    def _fill_goals(self) -> None:
        goals = []
        clauses: list[tuple[int, int]] = []
        for goal, own in zip(self.problem.goals, self._clauses, strict=True):
            decisive, measure, program = self._measure(goal)
            end = len(clauses) + len(own)
            goals.append((decisive, len(clauses), end, measure, program, self.assembler.result))
            clauses += [
                (self.assembler.guard(clause.guard, goal.span), _DEADLOCKS[clause.deadlock])
                for clause in own
            ]
        self.tables.goals = np.array(goals, layout.GOAL)
        self.tables.clauses = np.array(clauses, layout.CLAUSE)
        self.goals_about_deadlock = [
            goal
            for goal, own in zip(self.problem.goals, self._clauses, strict=True)
            if any(clause.deadlock is not None for clause in own)
        ]
        self.tables.needs_deadlocks = bool(self.goals_about_deadlock)

    def _measure(self, goal: Goal) -> tuple[int, int, int]:
        if goal.measure is None:
            return 0, layout.REACH, ALWAYS
        if not isinstance(goal.measure, ClockRef):
            value = minus(goal.measure) if goal.minimise else goal.measure
            return NEVER_SETTLED, layout.MAX_VALUE, self.assembler.guard(TRUE, goal.span, value)
        program = self.assembler.clock_number(goal.measure, goal.span)
        if goal.minimise:
            return NEVER_SETTLED, layout.MIN_CLOCK, program
        return dbm.encode(goal.ceiling + 1, True), layout.MAX_CLOCK, program

    def _query_limits(self) -> tuple[lu.Limits, dict[str, dict[int, lu.Limits]]]:
        """What holds everywhere, and what only where a process can still reach a location."""
        everywhere: lu.Limits = {}
        seeds: dict[str, dict[int, lu.Limits]] = defaultdict(lambda: defaultdict(dict))

        def limits_at(at: At | None) -> lu.Limits:
            return seeds[at.process][at.location] if at else everywhere

        for watch in self._watches:
            lu.include_tests(limits_at(watch.only_at), watch.bound, self._ranges, True)
        lu.include_diagonals(everywhere, self._network, self._watches, self._ranges)
        for goal, clauses in zip(self.problem.goals, self._clauses, strict=True):
            for clause in clauses:
                limits = limits_at(clause.anchor())
                lu.include_tests(limits, clause.guard, self._ranges, False)
                if isinstance(goal.measure, ClockRef):
                    pair = (goal.ceiling, dbm.NO_LIMIT)
                    for element in lu.elements(goal.measure, self._ranges):
                        lu.include(limits, element, *(pair[::-1] if goal.minimise else pair))
        return everywhere, seeds

    def _limit_rows(self, limits: lu.Limits) -> list[tuple[int, int, int]]:
        return [(*pair, self._number(element)) for element, pair in limits.items()]

    def _fill_automata(self) -> None:
        everywhere, seeds = self._query_limits()
        weak = {(p.process, p.event) for each in self._network.rendezvous for p in each if p.weak}
        locations = []
        edges: list[tuple[int, ...]] = []
        limits: dict[tuple[int, int], Array] = {}
        for number, process in enumerate(self.processes):
            negated = {
                edge
                for edge in process.edges
                if self._ports.has_priorities
                or (edge.sync and edge.sync.channel.broadcast and not edge.sync.sends)
                or (process.name, edge.event) in weak
            }
            self.tables.consults_zone |= any(has_clocks(edge.guard) for edge in negated)
            own_limits = lu.location_limits(process, seeds[process.name], self._ranges, negated)
            leaving: list[list[Edge]] = [[] for _ in process.locations]
            for edge in sorted(process.edges, key=lambda edge: not _is_urgent(edge)):
                leaving[edge.source].append(edge)
            for index, bounds in enumerate(own_limits):
                for lower, upper, clock in self._limit_rows(bounds):
                    if (clock, number) not in limits:
                        limits[clock, number] = _unlimited(len(own_limits), layout.LIMIT)
                    limits[clock, number][index] = lower, upper
            for location, own in zip(process.locations, leaving, strict=True):
                first_edge = len(edges)
                edges += [self._edge_row(number, process, edge) for edge in own]
                edge_ends = first_edge + sum(map(_is_urgent, own)), len(edges)
                invariant = self.assembler.guard(location.invariant, location.span)
                urgency = _URGENCIES[location.urgency]
                locations.append((first_edge, *edge_ends, invariant, urgency))
        self.tables.locations = np.array(locations, layout.LOCATION)
        self.tables.edges = np.array(edges, layout.EDGE)
        self._fill_limits(everywhere, limits)

    def _fill_limits(self, everywhere: lu.Limits, limits: dict[tuple[int, int], Array]) -> None:
        """`limits` has a row for each location, by the number of a clock and of a process."""
        tables, pairs = self.tables, sorted(limits)
        tables.clock_count = self.memory.clock_count
        tables.clocks = _unlimited(tables.clock_count, layout.CLOCK)
        for lower, upper, clock in [(0, 0, 0), *self._limit_rows(everywhere)]:
            tables.clocks[clock] = lower, upper, 0, 0
        starts = np.searchsorted([clock for clock, _ in pairs], np.arange(tables.clock_count + 1))
        tables.clocks["users"], tables.clocks["users_end"] = starts[:-1], starts[1:]
        users, row = [], 0
        for clock, process in pairs:
            users.append((process, row - self.memory.location(self.processes[process].name, 0)[1]))
            row += len(limits[clock, process])
        tables.users = np.array(users, layout.USER)
        tables.limits = np.concatenate([_unlimited(0, layout.LIMIT), *map(limits.get, pairs)])

    def _edge_row(self, number: int, process: Process, edge: Edge) -> tuple[int, ...]:
        self.edges.append((process, edge))
        sync, role, port = edge.sync, layout.ALONE, 0
        if sync:
            role = layout.SENDS if sync.sends else layout.RECEIVES
            port = self._ports.of_channel(sync.channel)
        elif edge.event is not None:
            role, port = layout.MEETS, self._ports.of_event(process.name, edge.event)
        if sync and sync.indices:
            guard = self.assembler.port_guard(edge.guard, edge.span, port, sync)
            port_cell = self.assembler.result
        else:
            guard = self.assembler.guard(edge.guard, edge.span)
            port_cell = self.memory.constant(port)
        choices = math.prod(each.high - each.low + 1 for each in edge.selects)
        choices *= may_hold(edge.guard, self._ranges)
        if choices > MAX_CHOICES:
            raise error(edge.span, f"this edge selects among more than {MAX_CHOICES} values")
        first_select = len(self._selects)
        self._selects += map(self.memory.cell, edge.selects)
        target = self.memory.location(process.name, edge.target)[1]
        update = self.assembler.update(edge.updates, edge.span, edge.puts)
        selects = first_select, len(self._selects), choices
        at_once = process.locations[edge.source].urgency is Urgency.COMMITTED and not edge.selects
        unscripted = edge in self.problem.unscripted or (at_once and self._network.pace is not None)
        silent = 1 << self._silent[edge] if edge in self._silent else 0
        kinds = silent, unscripted, edge in self._optional
        return number, target, guard, update, role, port_cell, *selects, *kinds, True, 2**31 - 1

    def _fill_rest(self) -> None:
        tables, network, memory = self.tables, self._network, self.memory
        span = self.processes[0].locations[0].span
        watches = [
            (
                self.assembler.guard(conjunction((w.only_at or TRUE, w.bound)), span),
                memory.cell(w.truth),
                w.bound.right is None,
            )
            for w in self._watches
        ]
        tables.watches = np.array(watches, layout.WATCH)
        region = self.problem.region
        tables.region = NONE if region is None else self.assembler.guard(region, span)
        tables.clock_bits = np.zeros(memory.clock_count)
        tables.clock_bits[1:64] = 1 << np.arange(min(memory.clock_count - 1, 63))
        tables.selects = np.array(self._selects)
        priorities = [self._ports.process_priority(each.priority) for each in self.processes]
        tables.priorities = np.array(priorities)
        self._ports.fill(tables)
        tables.code = self.assembler.finish()
        tables.cells = memory.cell_table()
        tables.movers = sum(not process.observer for process in self.processes)
        tables.processes = len(self.processes)
        tables.state_end, tables.meta_end = memory.state_end, memory.meta_end
        tables.range_errors_disable = network.range_errors_disable
        tables.pace = NONE if network.pace is None else memory.clocks[network.pace]
        state = tables.cells[: memory.state_end]
        tables.initial_key = packed(state, np.array(memory.values[: len(state)]) - state["low"])
        controllers = range(network.pace.size if network.pace else 0)
        paced = (np.isin(np.arange(len(state)), list(self._paced_cells(c))) for c in controllers)
        bits = [packed(state, state["mask"] * cells) for cells in paced]
        tables.paced_bits = np.reshape(bits, (len(bits), len(tables.initial_key)))

    def values_of(self, keys: Array) -> Array:
        """For each key, a row with the value of each cell of the state."""
        cells = self.tables.cells[: self.memory.state_end]
        values: Array = cells["low"] + (keys[:, cells["word"]] >> cells["shift"] & cells["mask"])
        return values

    def bit_of(self, ref: ClockRef, span: Span) -> int:
        elements = lu.elements(ref, {})
        if len(elements) != 1:
            raise error(span, "sup needs a constant index to tell if this clock is bounded")
        return int(self.tables.clock_bits[self._number(elements[0])])

    def _number(self, element: lu.Element) -> int:
        clock, position = element
        offset = int(np.ravel_multi_index(position, clock.shape)) if position else 0
        return self.memory.clocks[clock] + offset

    def bits_of_zeroed_clocks(self) -> int:
        """The clocks that are never set to anything but 0."""
        updates = [statement for _, edge in self.edges for statement in edge.updates]
        nodes = walk(*updates, into_calls=True)
        raised = {n.clock.clock for n in nodes if isinstance(n, Reset) and n.value != FALSE}
        bits, first = self.tables.clock_bits, self.memory.clocks
        return ~sum(int(bits[first[clock] :][: clock.size].sum()) for clock in raised)

    def _paced_cells(self, controller: int) -> set[int]:
        """Those that its silent edges and observers read or write."""
        used = [(p, e) for p, e in self.edges if p.observer or self._silent.get(e) == controller]
        cells = {self.memory.location(process.name, 0)[0] for process, _ in used}
        for node in walk(*(part for _, edge in used for part in edge_parts(edge)), into_calls=True):
            if isinstance(node, At):
                cells.add(self.memory.location(node.process, 0)[0])
            elif isinstance(node, Ref) and node.variable.storage is Storage.STATE:
                first = self.memory.cell(node.variable)
                cells.update(range(first, first + node.variable.size))
        return cells


def _is_urgent(edge: Edge) -> bool:
    return edge.sync is not None and edge.sync.channel.urgent


def _unlimited(rows: int, kind: np.dtype[np.void]) -> Array:
    return np.full(rows, dbm.NO_LIMIT, kind)
