"""Seeded random networks, small enough for the region graph, and queries about them."""

import random
from contextlib import suppress
from dataclasses import replace

from checker.model import expressions as e
from checker.model.build import clock_comparison, conjunction, negation
from checker.model.network import (
    Channel,
    Edge,
    Location,
    Network,
    Participant,
    Process,
    Sync,
    Urgency,
)
from checker.model.queries import Form, Query
from checker.source import Source, Span
from tests.checker.oracle.answers import MAX_REGIONS, Oracle, TooLarge

SPAN = Span(Source("random", "random"), 1, 1, 1, 7)
TOP = 2  # every variable ranges over 0..TOP
FEATURES = (
    *("strict", "diagonals", "variable_bounds", "constant_resets", "urgency", "channels"),
    *("selects", "arrays", "functions", "priorities", "rendezvous", "overflow"),
    *("timed_formulas", "deadlock", "must_diverge"),
)


def random_case(seed):
    """A network with a random few of the features, and a query of each form."""
    return _lively_case(_Maker, seed)


def polling_case(seed):
    """A controller that polls at its own pace, in a world that changes more slowly."""
    return _lively_case(_PollingMaker, seed)


def twin_case(seed):
    """Two of the processes are alike, and no query mentions them."""
    return _lively_case(_TwinMaker, seed)


def larger_case(seed):
    """Too large for the region graph, with only what TChecker can search, and some goals."""
    maker = _LargerMaker(random.Random(seed))
    return maker.network(), [Query("goal", SPAN, Form.POSSIBLY, maker.goal()) for _ in range(3)]


def _lively_case(kind, seed):
    """Most random networks stop at once, and most random formulas never change: draw again."""
    source = random.Random(seed)
    while True:
        maker = kind(source)
        network = maker.network()
        with suppress(TooLarge):
            oracle = Oracle(network, Query("", SPAN, Form.POSSIBLY, e.TRUE), MAX_REGIONS // 6)
            states = oracle.reachable()
            if len({state[:2] for state in states}) >= source.choice((2, 6, 12)):
                break

    def varies(formula):
        return len({bool(oracle.regions.value(formula, state)) for state in states}) > 1

    def query(form):
        if form in (Form.POSSIBLY, Form.INVARIANTLY):
            # In one place the formula may well be out of reach, where it seldom is in all.
            places = zip(maker.sizes, source.choice(list(states)).locations, strict=False)
            goal = conjunction([*(e.At(*place) for place in places), maker.formula(deadlock=True)])
            return Query(form.value, SPAN, form, goal if form is Form.POSSIBLY else negation(goal))
        tries = [maker.query(form) for _ in range(3)]
        return next((each for each in tries if varies(each.condition)), tries[0])

    return network, [*map(query, Form), Query("deadlock", SPAN, Form.POSSIBLY, e.Deadlock())]


def _wrapped(expression, size=TOP + 1):
    return e.Binary("%", expression, e.Const(size))


def _local(name, storage=e.Storage.LOCAL, high=TOP):
    return e.Variable(name, 0, high, storage=storage)


class _Maker:
    longest = 3
    lacking = ()

    def __init__(self, source):
        self.random = source
        self.features = {feature for feature in FEATURES if self.chance(0.3)} - {*self.lacking}
        self.sizes = {f"P{n}": self.between(2, 4) for n in range(self.pick(1, 2, 2, 2, 3))}
        self.variables = [
            e.Variable(f"v{n}", 0, TOP, initial=(self.between(0, TOP),))
            for n in range(self.between(1, 2))
        ]
        self.clocks = [e.Clock(f"x{n}") for n in range(self.pick(1, 2, 2, 2, 3))]
        if "arrays" in self.features:
            self.variables[1:] = [e.Variable("a", 0, TOP, (2,), (0, 1))]
            self.clocks[1:] = [e.Clock("y", (2,))] if self.chance(0.3) else self.clocks[1:]
        self.selected = []
        self.functions = []
        self.functions = self.make_functions() if "functions" in self.features else []
        self.channels = []
        if "rendezvous" in self.features:
            self.features -= {"channels", "priorities"}
        elif "channels" in self.features or self.chance(0.4):
            self.channels = [self.channel(f"c{n}") for n in range(self.between(1, 2))]
        self.weak = {name for name in self.sizes if self.chance(0.3)}

    def chance(self, probability):
        return self.random.random() < probability

    def uses(self, feature, probability):
        return feature in self.features and self.chance(probability)

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, high)

    def some(self, make, *counts):
        return [make() for _ in range(self.pick(*counts))]

    def indices(self, shape):
        scalars = [v for v in (*self.variables, *self.selected) if not v.shape]
        return tuple(
            self.pick(e.Const(self.between(0, 1)), _wrapped(e.Ref(self.pick(*scalars)), size))
            for size in shape
        )

    def cell(self):
        variable = self.pick(*self.variables)
        return e.Ref(variable, self.indices(variable.shape))

    def clock(self):
        clock = self.pick(*self.clocks)
        return e.ClockRef(clock, self.indices(clock.shape))

    def number(self):
        """Always within 0..TOP."""
        if self.selected and self.chance(0.5):
            return e.Ref(self.selected[0])
        if self.functions and self.chance(0.3):
            return e.Call(self.functions[0], (self.cell(),))
        if self.chance(0.5):
            return e.Const(self.between(0, TOP))
        if self.chance(0.1):
            return e.Conditional(self.test(), self.cell(), self.number())
        operation = self.pick("+", "+", "*", "^", "|", "<<", "max")
        return self.pick(self.cell(), _wrapped(e.Binary(operation, self.cell(), self.number())))

    def test(self):
        if self.uses("arrays", 0.15):
            each = _local("i", high=1)
            body = e.Binary("<=", e.Ref(self.variables[1], (e.Ref(each),)), self.cell())
            return e.Quantified(self.pick("forall", "exists"), each, body)
        return e.Binary(self.pick("==", "==", "!=", "<", ">="), self.cell(), self.number())

    def bound(self, least=0):
        if self.uses("variable_bounds", 0.4):
            return e.Binary("+", self.cell(), e.Const(1))
        return e.Const(self.between(least, self.longest))

    def clock_test(self):
        op = self.pick("<", ">") if self.uses("strict", 0.5) else self.pick("<=", ">=", ">=", "==")
        left, right = self.clock(), self.clock()
        if self.uses("diagonals", 0.4) and left.clock is not right.clock:
            return clock_comparison(left, right, op, e.Const(self.between(-1, 2)))
        return clock_comparison(left, None, op, self.bound())

    def sometimes(self, clock_test):
        return e.Binary("||", self.test(), clock_test) if self.chance(0.08) else clock_test

    def reset(self):
        value = self.between(1, 2) if self.uses("constant_resets", 0.5) else 0
        return e.Reset(self.clock(), e.Const(value))

    def update(self):
        if self.functions and self.chance(0.3):
            return e.Call(self.functions[1], (self.cell(), self.number()))
        if self.uses("overflow", 0.3):
            return e.Assign(self.cell(), e.TRUE, self.pick("+", "-"))
        return e.Assign(self.cell(), self.number())

    def make_functions(self):
        given, total, each = _local("given"), _local("total"), _local("each")
        add = e.Assign(e.Ref(total), _wrapped(e.Binary("+", e.Ref(total), self.cell())))
        early = e.If(e.Binary("==", e.Ref(each), e.Ref(given)), (e.Return(e.Ref(total)),))
        start = e.Assign(e.Ref(total), self.number())
        body = (start, e.ForEach(each, (add, early)), e.Return(e.FALSE))
        pure = e.Function("f", (given,), (total,), body, (0, TOP), SPAN)

        target, count = _local("target", e.Storage.REFERENCE), _local("count")
        turn = e.Assign(e.Ref(target), _wrapped(e.Binary("+", e.Ref(target), e.TRUE)))
        loop = e.While(e.Ref(count), (turn, e.Assign(e.Ref(count), e.TRUE, "-")))
        body = (loop, e.If(self.test(), (self.reset(),)))
        return [pure, e.Function("g", (target, count), (), body, None, SPAN)]

    def channel(self, name):
        shape = (2,) if self.uses("arrays", 0.5) else ()
        ranked = self.uses("priorities", 0.6)
        priorities = tuple(self.between(0, 2) for _ in range(2 if shape else 1)) if ranked else ()
        return Channel(name, shape, self.chance(0.5), self.uses("urgency", 0.4), priorities)

    def location(self, number):
        urgency, invariant = Urgency.NONE, e.TRUE
        if self.uses("urgency", 0.25):
            urgency = self.pick(Urgency.URGENT, Urgency.COMMITTED)
        if self.chance(0.5):
            strict = self.uses("strict", 0.3)
            invariant = self.sometimes(e.ClockBound(self.clock(), None, self.bound(1), strict))
        return Location(f"l{number}", SPAN, invariant, urgency)

    def edge(self, name, source, target):
        self.selected = [_local("s")] if self.uses("selects", 0.3) else []
        sync = event = None
        if self.channels and self.chance(0.5):
            channel = self.pick(*self.channels)
            sync = Sync(channel, self.chance(0.5), self.indices(channel.shape))
        elif self.uses("rendezvous", 0.4):
            event = self.pick("e0", "e1")
        tests = self.some(self.test, 0, 0, 1)
        if not (sync and sync.channel.urgent):
            tests += [self.sometimes(test) for test in self.some(self.clock_test, 0, 0, 1, 1, 2)]
        guard = e.TRUE if event and name in self.weak else conjunction(tests)
        updates = self.some(self.update, 0, 1, 1, 2) + self.some(self.reset, 0, 1, 1, 2)
        selects, self.selected = tuple(self.selected), []
        return Edge(source, target, SPAN, guard, tuple(updates), sync, selects, event)

    def arrows(self, size):
        """A ring, so that most locations are reached, and a few chords."""
        ring = [(n, (n + 1) % size) for n in range(size - self.chance(0.2))]
        return ring + self.some(lambda: self.random.choices(range(size), k=2), 0, 1, 2, 3)

    def process(self, name):
        locations = tuple(map(self.location, range(self.sizes[name])))
        edges = [self.edge(name, *arrow) for arrow in self.arrows(len(locations))]
        edges = [self.admitted(edge, locations[edge.target].invariant) for edge in edges]
        return Process(name, locations, tuple(edges), priority=int(self.uses("priorities", 0.4)))

    def admitted(self, edge, invariant):
        """Usually an edge resets the clock that would keep it out of its target."""
        if isinstance(invariant, e.ClockBound) and self.chance(0.7):
            return replace(edge, updates=(*edge.updates, e.Reset(invariant.left)))
        return edge

    def rendezvous(self, event):
        names = sorted(self.random.sample(list(self.sizes), min(len(self.sizes), self.pick(2, 3))))
        return tuple(Participant(name, event, name in self.weak) for name in names)

    def network(self):
        meets = "rendezvous" in self.features
        return Network(
            tuple(map(self.process, self.sizes)),
            tuple(self.variables),
            tuple(self.clocks),
            tuple(self.channels),
            tuple(self.functions),
            tuple(map(self.rendezvous, ("e0", "e1"))) if meets else (),
            default_priority=int(self.uses("priorities", 0.5)),
            range_errors_disable=meets or self.uses("overflow", 0.5),
            ticks_per_unit=self.pick(1, 1, 1, 10),
            must_diverge="must_diverge" in self.features,
        )

    def formula(self, depth=2, deadlock=False):
        if depth and self.chance(0.5):
            left, right = (self.formula(depth - 1, deadlock) for _ in range(2))
            return e.Binary(self.pick("&&", "&&", "||"), left, right)
        if depth and self.chance(0.25):
            return e.Unary("!", self.formula(depth - 1, deadlock))
        if deadlock and self.uses("deadlock", 0.5):
            return e.Deadlock()
        if self.uses("timed_formulas", 0.4):
            return self.clock_test()
        name = self.pick(*self.sizes)
        return self.pick(self.test(), *[e.At(name, self.between(0, self.sizes[name] - 1))] * 2)

    def query(self, form):
        condition = self.formula()
        if form in (Form.SUP, Form.INF):
            measures = self.some(lambda: self.pick(self.cell(), self.constant_clock()), 1, 2)
            return Query(form.value, SPAN, form, condition, measures=tuple(measures))
        if form in (Form.LEADS_TO, Form.WITHIN, Form.RESPONSE):
            deadline = self.between(0, 2 * self.longest) if form is Form.WITHIN else 0
            return Query(form.value, SPAN, form, condition, self.formula(1), deadline)
        return Query(form.value, SPAN, form, condition)

    def constant_clock(self):
        clock = self.pick(*self.clocks)
        return e.ClockRef(clock, tuple(e.Const(self.between(0, 1)) for _ in clock.shape))


class _LargerMaker(_Maker):
    longest = 7
    lacking = ("diagonals", "priorities", "overflow", "variable_bounds")

    def __init__(self, source):
        super().__init__(source)
        self.sizes = {f"P{n}": self.between(2, 4) for n in range(self.between(3, 4))}
        self.clocks += [e.Clock(f"z{n}") for n in range(self.between(1, 3))]

    def goal(self):
        places = [e.At(name, self.between(0, size - 1)) for name, size in self.sizes.items()]
        return conjunction([*self.random.sample(places, 3), self.test()])


class _TwinMaker(_Maker):
    longest = 2

    def __init__(self, source):
        super().__init__(source)
        self.features -= {"rendezvous", "arrays", "functions", "diagonals", "overflow"}
        self.sizes = {"P0": self.between(2, 3)}
        self.variables, self.clocks, self.functions = self.variables[:1], self.clocks[:1], []
        self.channels = [self.channel("c")]

    def network(self):
        network, draws = super().network(), self.random.getstate()
        shared = self.variables, self.clocks, self.sizes
        for name in ("T1", "T2"):
            self.random.setstate(draws)
            variable, clock = e.Variable(f"{name}_v", 0, TOP), e.Clock(f"{name}_x")
            self.variables = [*shared[0], variable, variable]
            self.clocks = [*shared[1], clock, clock, clock]
            self.sizes = {name: self.between(2, 3)}
            network = replace(
                network,
                processes=(*network.processes, self.process(name)),
                variables=(*network.variables, variable),
                clocks=(*network.clocks, clock),
            )
        self.variables, self.clocks, self.sizes = shared
        return network


class _PollingMaker(_Maker):
    """Tasks take turns to test `v0`, which the world sets, or a timer, and to set `v1`."""

    longest = 9

    def __init__(self, source):
        super().__init__(source)
        self.features &= {"strict", "timed_formulas"}
        self.functions = []
        self.tasks = [f"T{n}" for n in range(self.pick(1, 1, 2))]
        self.sizes = {name: self.between(2, 4) for name in ("World", *self.tasks)}
        self.variables = [e.Variable(name, 0, TOP) for name in ("v0", "v1")]
        self.clocks = [e.Clock("x"), e.Clock("timer")][: self.pick(1, 1, 2)]
        self.turn = e.Variable("turn", 0, 1)
        self.pace = e.ClockRef(e.Clock("pace"))
        self.now = Channel("now", broadcast=True, urgent=True)

    def task(self, number):
        name, size = self.tasks[number], self.sizes[self.tasks[number]]
        slowest = self.between(1, 2)
        mine = e.Binary("==", e.Ref(self.turn), e.Const(number))
        due = [mine, clock_comparison(self.pace, None, ">=", e.Const(self.between(1, slowest)))]
        passed = e.Assign(e.Ref(self.turn), e.Const((number + 1) % len(self.tasks)))
        edges = []
        for source in range(size):
            for tests, target, updates in self.instruction(source, size):
                guard = conjunction(due + tests)
                edges.append(
                    Edge(source, target, SPAN, guard, (*updates, passed, e.Reset(self.pace)))
                )
        hurry = e.Binary("||", e.Unary("!", mine), e.ClockBound(self.pace, None, e.Const(slowest)))
        return Process(name, tuple(Location(f"l{n}", SPAN, hurry) for n in range(size)), (*edges,))

    def instruction(self, source, size):
        onward, back = (source + 1) % size, self.pick(source, source, self.between(0, size - 1))
        timer = e.ClockRef(self.clocks[-1])
        if len(self.clocks) > 1 and self.chance(0.4):
            late, early = (
                clock_comparison(timer, None, op, bound)
                for bound in [self.bound(3)]
                for op in (">=", "<")
            )
            return [([late], onward, self.some(lambda: e.Reset(timer), 0, 1)), ([early], back, [])]
        if self.chance(0.5):
            test = self.test()
            return [([test], onward, []), ([e.Unary("!", test)], back, [])]
        return [([], onward, [e.Assign(e.Ref(self.variables[1]), self.number())])]

    def world(self):
        """Each location with a deadline has an edge that is open by then, so time never stops."""
        size, x = self.sizes["World"], e.ClockRef(self.clocks[0])
        locations, edges = [], []
        for n in range(size):
            soonest = self.between(1, self.longest)
            latest = e.ClockBound(x, None, e.Const(soonest + self.between(0, 2)))
            locations.append(Location(f"l{n}", SPAN, self.pick(latest, latest, e.TRUE)))
            updates = (e.Assign(e.Ref(self.variables[0]), self.number()), e.Reset(x))
            guard = clock_comparison(x, None, ">=", e.Const(soonest))
            edges.append(Edge(n, (n + 1) % size, SPAN, guard, updates))
            if n and self.chance(0.3):
                guard = e.Binary("==", e.Ref(self.variables[1]), e.Const(self.between(0, TOP)))
                edges.append(Edge(n, 0, SPAN, guard, updates, Sync(self.now, True)))
        return Process("World", tuple(locations), tuple(edges))

    def network(self):
        return Network(
            (self.world(), *map(self.task, range(len(self.tasks)))),
            (*self.variables, self.turn),
            (*self.clocks, self.pace.clock),
            (self.now,),
            pace=self.pace.clock,
            must_diverge=True,
        )
