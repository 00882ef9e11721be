"""Seeded random programs that poll, sleep and race, each with a world and two conditions."""

import random

from nqc2ta.extract import FIRMWARES
from tests.nqc2ta.brick_harness import model

RELATIONS = ("<", "<=", "==", "!=", ">=", ">")
FEATURES = (
    *("touch", "light", "timer", "messages", "chance", "motors", "reversal", "sound"),
    *("counting", "orders", "events", "resources", "arrays", "set_up", "power"),
)
ONLY_IN_2_0 = {"events", "resources", "arrays"}


class Robot:
    """It uses a random few of the features, so that most of them meet now and then."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.firmware, self.fresh = self.pick(*FIRMWARES, "rcx-2.0"), self.chance(0.6)
        lacking = ONLY_IN_2_0 if self.firmware != "rcx-2.0" else ()
        self.features = {each for each in FEATURES if self.chance(0.25) and each not in lacking}
        self.tasks = ["main", "second", "third"][: self.pick(1, 2, 2, 3)]
        self.effects = ["!main.running"]  # conditions that some statement brings about
        self.program, self.world = self.write_program(), self.write_world()
        self.left = self.pick(self.effect(), *self.inputs())
        self.right = self.effect()

    def __str__(self):
        settings = f"{self.firmware}, fresh={self.fresh}: {self.left} --> {self.right}"
        return "\n".join([self.program, self.world or "no world", settings])

    def model(self, *queries, reduce):
        settings = {"firmware": self.firmware, "world": self.world, "fresh": self.fresh}
        return model(self.program, *queries, reduce=reduce, **settings)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def using(self, **choices):
        return [each for name, some in choices.items() if name in self.features for each in some]

    def inputs(self):
        return self.using(
            touch=["SENSOR_1 == 1", "SENSOR_1 == 0"],
            light=["SENSOR_2 < 40"],
            timer=["Timer(0) == 1"],
            messages=["Message() == 2"],
        )

    def effect(self):
        first, second = self.random.choices(self.effects, k=2)
        return self.pick(first, first, first, f"!({first})", f"({first}) && !({second})")

    def value(self):
        sources = self.using(
            touch=["SENSOR_1"],
            light=["SENSOR_2"],
            timer=["Timer(0)"],
            messages=["Message()"],
            chance=["Random(2)", "Random(30)"],
            arrays=["cells[b & 1]"],
        )
        return self.pick(*"abc0123", *sources)

    def test(self):
        usual = self.using(
            touch=["SENSOR_1 == 1", "SENSOR_1 == 0"],
            light=["SENSOR_2 < 40", "SENSOR_2 > 45"],
            timer=["Timer(0) >= 1", "Timer(0) > 1"],
            messages=["Message() == 2", "Message() != 0"],
        )
        compared = f"{self.pick(*'abc')} {self.pick(*RELATIONS)} {self.value()}"
        return self.pick(compared, f"{self.pick(*'abc')} == {self.pick(*'012')}", *usual)

    def action(self, task):
        name, number, motor = self.pick(*"abc"), self.pick(*"0123"), self.pick("OUT_A", "OUT_C")
        other = self.pick(*self.tasks)
        statement, *effects = self.pick(
            *[(f"{name} = {number};", f"{name} == {number}")] * 2,
            (f"{name} = {self.value()};", f"{name} > {number}"),
            (f"Wait({self.pick(1, 2, 3, 12)});",),
            *self.using(
                counting=[(f"{name} += 1;", f"{name} > 2"), (f"Wait({name} & 3);",)],
                chance=[("Wait(Random(4));",)],
                timer=[("ClearTimer(0);",)],
                messages=[("ClearMessage();",), (f"SendMessage({number});", f"SENT == {number}")],
                motors=[(f"On({motor});", f"{motor}.on"), (f"Off({motor});", f"!{motor}.on")] * 2,
                reversal=[(f"OnRev({motor});", f"{motor}.rev"), (f"OnFwd({motor});", "OUT_A.fwd")],
                power=[(f"SetPower({motor}, {name});", f"{motor}.power < 2")],
                sound=[(f"PlayTone(440, {number});", "SOUND")],
                orders=[(f"start {other};",), (f"stop {other};", f"!{other}.running")],
                events=[("Event(EVENT_MASK(1));",)],
                resources=[(f"SetPriority({number});",)],
                arrays=[(f"cells[{name} & 1] = {number};", f"cells[1] == {number}")],
                set_up=[("SetSensor(SENSOR_1, SENSOR_TOUCH);",), ("ClearSensor(SENSOR_1);",)],
            ),
        )
        if task == "main" or self.chance(0.5):  # or else the task may be a bystander
            self.effects += effects
        return statement

    def statement(self, task, depth):
        if depth == 2 or self.chance(0.55):
            return self.action(task)
        form = self.pick(
            *["until ({test});"] * 3,
            "until ({test}) {{ {0} }}",
            "if ({test}) {{ {0} }}",
            "if ({test}) {{ {0} }} else {{ {1} }}",
            *self.using(
                counting=["repeat ({count}) {{ {0} }}", "for (c = 0; c < 17; c++) {{ {0} }}"],
                events=["monitor (3) {{ {0} Wait(9); }} catch {{ {1} }}"] * 2 * (not depth),
                resources=["acquire (1) {{ {0} Wait(2); }} catch {{ {1} }}"] * 2 * (not depth),
            ),
        )
        blocks = [self.block(task, depth + 1) for slot in ("{0}", "{1}") if slot in form]
        return form.format(*blocks, test=self.test(), count=self.pick(2, 17, 20, 300, "a & 3"))

    def block(self, task, depth=0):
        length = self.pick(1, 1, 2) if depth else self.pick(2, 3, 4)
        return " ".join(self.statement(task, depth) for _ in range(length))

    def write_program(self):
        set_up = self.using(
            touch=["SetSensor(SENSOR_1, SENSOR_TOUCH);"],
            set_up=["SetSensor(SENSOR_1, SENSOR_TOUCH);"],
            light=["SetSensor(SENSOR_2, SENSOR_LIGHT);"],
            timer=["ClearTimer(0);"] * self.chance(0.7),
            events=["SetEvent(0, SENSOR_1, EVENT_TYPE_PRESSED);"],
        )
        # With all its values, one leftover is as much as the exact search can bear.
        set_up += [] if self.fresh else ["a = 0; b = 1;", "c = 0;" * self.chance(0.8)]
        set_up += [] if self.fresh else self.using(arrays=["cells[0] = 0; cells[1] = 0;"])
        set_up += [f"start {task};" for task in self.tasks[1:]]
        lines = ["int a, b, c;", *self.using(arrays=["int cells[2];"])]
        for task in self.tasks:
            body = self.pick("{}", "while (true) {{ {} }}").format(self.block(task))
            first = " ".join(dict.fromkeys(set_up)) if task == "main" else ""
            lines.append(f"task {task}() {{ {first}\n  {body} }}")
        return "\n".join(lines)

    def write_world(self):
        """A cycle of changes, each within a window of time, that may wait for a motor."""
        changes = self.using(
            touch=["SENSOR_1 = 1", "SENSOR_1 = 0"],
            light=["SENSOR_2 = 30", "SENSOR_2 = 42", "SENSOR_2 = 50"],
            messages=["MESSAGE = 2"],
        )
        if not changes or self.chance(0.3):
            return None
        self.random.shuffle(changes)
        places, edges = [], []
        for number, change in enumerate(changes):
            soonest, later = self.pick(2, 9, 25, 60), self.pick(0, 5, 30)
            trigger, invariant = f"guard t >= {soonest};", f"{{ t <= {soonest + later} }}"
            if "motors" in self.features and number and self.chance(0.3):
                trigger, invariant = "guard OUT_A.on; sync now!;", ""
            places.append(f"s{number} {self.pick(invariant, invariant, '')}")
            target = (number + 1) % len(changes) if self.chance(0.8) else number + 1
            edges.append(f"s{number} -> s{target} {{ {trigger} assign {change}, t = 0; }}")
        states = ", ".join([*places, f"s{len(changes)}"])
        body = f"clock t; state {states}; init s0;\n trans {', '.join(edges)};"
        return f"process W() {{ {body} }} system W;"
