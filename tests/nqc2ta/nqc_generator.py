"""Seeded random NQC programs over the whole grammar, for comparison with nqc.

    python -m tests.nqc2ta.nqc_generator 5000 [FIRST_SEED]

Each seed gives a program, and a copy with one token damaged to exercise the rejections.
"""

import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nqc2ta.nqc import CompileOptions
from nqc2ta.nqc.api import load_api
from nqc2ta.rcx.opcodes import Target
from tests.nqc2ta.nqc_oracle import compare

BINARY = ["+", "-", "*", "&", "|", "^", "==", "!=", "<", ">", "<=", ">=", "&&", "||"]
ASSIGNMENTS = ["=", "=", "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "||=", "+-="]
EDGE_NUMBERS = ["127", "128", "255", "256", "32767", "-32768", "0x7fff", "0xFFFF", "010", "true"]
READINGS = ["Timer(1)", "Random(9)", "Message()", "Watch()", "Program()", "@(0x90001)"]
RCX2_READINGS = ["Counter(1)", "FastTimer(2)", "BatteryLevel()", "CurrentEvents()", "Indirect(2)"]
RCX2_TARGETS = ["Timer(0)", "Counter(2)", "UpperLimit(3)", "SerialData(4)", "DatalogValue(2)"]
PARAMETER_KINDS = {
    "int": "variable",
    "int &": "variable",
    "const int": "constant",
    "const int &": "value",
    "__sensor": "sensor",
    "int *": "fixed pointer",
    "const int *": "fixed pointer",
}
# What nqc turns into garbage or crashes on, where we give an error.
DELIBERATE_REFUSALS = re.compile(r"ours: .*(nqc makes broken code|never reached|not yet known)")


@dataclass(frozen=True)
class Position:
    """What is allowed at a point of the program."""

    depth: int
    in_loop: bool = False
    in_switch: bool = False
    guards: frozenset = frozenset()

    def inside(self, **changes):
        return Position(**vars(self) | {"depth": self.depth - 1} | changes)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        target = self.pick([Target.RCX, Target.RCX2, Target.RCX2])
        self.options = CompileOptions(target, old_api=self.chance(0.12))
        self.rcx2 = target is Target.RCX2
        self.api = load_api(target, self.options.old_api)
        self.sensors = [f"{'IN' if self.api.old else 'SENSOR'}_{port}" for port in "123"]
        self.names = []  # (name, kind) for everything in scope
        self.functions = {}
        self.tasks = ["main", *(f"t{number}" for number in range(self.random.randrange(3)))]
        self.subs = []
        self.labels = []
        self.in_task = False
        self.counter = 0

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, stem):
        self.counter += 1
        return f"{stem}{self.counter}"

    def named(self, *kinds):
        return [name for name, kind in dict(self.names).items() if kind in kinds]

    def constant(self, depth=1):
        if depth > 0 and self.chance(0.25):
            left, right = self.constant(depth - 1), self.constant(depth - 1)
            return self.pick(
                [
                    f"({left} {self.pick(BINARY)} {right})",
                    f"({left} {self.pick(['/', '%', '>>', '<<'])} {self.random.randint(1, 4)})",
                    f"{self.pick(['-', '~', '!', 'abs', 'sign'])}({left})",
                    f"({left} ? {right} : 3)",
                ]
            )
        names = self.named("constant", "macro")
        if names and self.chance(0.3):
            return self.pick(names)
        return self.pick(EDGE_NUMBERS) if self.chance(0.06) else str(self.random.randrange(8))

    def variable(self):
        return self.pick(self.named("variable", "pointer"))

    def pointer(self):
        arrays = [f"&{name}[{self.pick('01')}]" for name in self.named("global array")]
        return self.pick([*self.named("pointer"), *arrays, "&g0", "&g1"])

    def place(self, depth):
        places = [self.variable() for _ in range(6)]
        if self.rcx2:
            arrays = self.named("array", "global array")
            places += [f"{name}[{self.expression(depth - 1)}]" for name in arrays[-1:]]
            places += [f"*{name}" for name in self.named("pointer", "fixed pointer")]
            if not self.api.old and self.chance(0.3):
                places += [self.pick(RCX2_TARGETS), f"@@(0x2827)[{self.expression(depth - 1)}]"]
        return self.pick(places)

    def atom(self):
        readings = READINGS + (RCX2_READINGS if self.rcx2 and not self.api.old else [])
        choices = [
            self.variable(),
            self.variable(),
            self.constant(),
            self.pick(self.sensors + readings),
            self.pick([self.variable(), *self.named("value", "sensor")]),
        ]
        if self.chance(0.15):
            choices = [
                self.pick(["{}++", "{}--", "++{}", "--{}"]).format(self.variable()),
                f"Timer({self.pick(['2', *self.named('constant')])})",
                self.pick([f"&{self.variable()}", self.pointer()]),
                f"__type({self.variable()})",
                f"__sensor({self.pick(self.sensors)})",
                "__taskid" if self.in_task else "false",
            ]
        return self.pick(choices)

    def expression(self, depth=2):
        if depth <= 0 or self.chance(0.25):
            return self.atom()

        def part():
            text = self.expression(depth - 1)
            return text if "?" not in text and self.chance(0.4) else f"({text})"

        match self.random.randrange(12):
            case 0:
                return f"{self.pick('-~!')} {part()}"
            case 1:
                return f"{self.pick(['abs', 'sign'])}({part()})"
            case 2:
                return f"{part()} ? {part()} : {part()}"
            case 3:
                return f"({part()} {self.pick(['<<', '>>'])} {self.pick([0, 1, 3, 15, 16, -1])})"
            case 4:
                divisor = self.pick([self.variable(), "3", "Timer(0)", f"({self.variable()} + 1)"])
                return f"{part()} {self.pick('/%')} {divisor}"
            case 5:
                return self.place(depth)
        return f"{part()} {self.pick(BINARY)} {part()}"

    def action(self):
        if self.chance(0.15):
            return self.pick([f"{self.variable()}++", f"--{self.variable()}", self.expression()])
        if self.chance(0.06):
            return f"{self.place(2)} {self.pick(['<<=', '>>='])} {self.random.randrange(5)}"
        return f"{self.place(2)} {self.pick(ASSIGNMENTS)} {self.expression(self.pick([1, 2, 3]))}"

    def declaration(self, is_global=False):
        items = []
        for _ in range(self.random.randint(1, 2)):
            name = self.fresh("v")
            if self.rcx2 and self.chance(0.2):
                items.append(f"{name}[{self.random.randint(2, 3)}]")
                kind = "global array" if is_global else "array"
            elif self.chance(0.15):
                items.append(f"*{name} = {self.pointer()}")
                kind = "pointer"
            else:
                name = "g1" if not is_global and self.chance(0.05) else name  # hides the global
                items.append(f"{name} = {self.expression(1)}" if self.chance(0.5) else name)
                kind = "variable"
            self.names.append((name, kind))
        return f"int {', '.join(items)};"

    def argument(self, kind):
        match kind:
            case "const int" | "":
                return self.constant()
            case "int &":
                return self.variable()
            case "__sensor" | "port":
                return self.pick(self.sensors + self.named("sensor"))
            case "int *" | "const int *":
                return self.pointer()
        return self.expression(1)

    def call(self):
        if self.subs and self.in_task and self.chance(0.2):
            return f"{self.pick(self.subs)}();"
        if "SetEvent" in self.api.names and self.chance(0.03):
            watched = self.pick([*self.sensors, "Timer(3)", "Counter(0)", "Message()"])
            return f"SetEvent({self.constant()}, {watched}, EVENT_TYPE_HIGH);"
        if self.functions and self.chance(0.4):
            name = self.pick(list(self.functions))
            kinds = self.functions[name]
        else:
            name = self.pick(sorted(self.api.call_names))
            kinds = self.api.parameters(name).values()
        return f"{name}({', '.join(self.argument(kind) for kind in kinds)});"

    def asm(self):
        flags = self.pick(["", " : 0x15", " : 0x1000005", " : 0x3000001", " : 0x4000000"])
        items = [self.constant(), f"$({self.expression(1)}){flags}", f"${self.atom()}"]
        return f"asm {{ {', '.join(self.random.sample(items, self.random.randint(1, 3)))} }};"

    def simple(self, at):
        leaves = ["return;"] + ["break;"] * 2 * (at.in_loop or at.in_switch)
        leaves += ["continue;"] * 2 * at.in_loop
        return self.pick(
            [lambda: f"{self.action()};"] * 7
            + [self.call] * 5
            + [
                self.asm,
                lambda: ";",
                lambda: self.pick(leaves),
                lambda: self.pick(leaves),
                lambda: f"{self.pick(['start', 'stop'])} {self.pick(self.tasks)};",
                lambda: f"goto {self.pick(self.labels)[0]};" if self.labels else ";",
            ]
        )()

    def condition(self):
        return self.constant() if self.chance(0.15) else self.expression(self.pick([1, 1, 2]))

    def statement(self, at):
        unplaced = [label for label in self.labels if not label[1]]
        if unplaced and self.chance(0.1):
            unplaced[0][1] = True
            return f"{unplaced[0][0]}: {self.action()};"
        if at.depth <= 0 or self.chance(0.5):
            return self.simple(at)
        inner, loop = at.inside(), at.inside(in_loop=True)
        match self.random.randrange(12):
            case 0 | 1:
                return f"if ({self.condition()})\n{self.body(inner)}"
            case 2:
                return f"if ({self.condition()})\n{self.body(inner)}\nelse\n{self.body(inner)}"
            case 3:
                return f"while ({self.condition()})\n{self.body(loop)}"
            case 4:
                return f"do\n{self.body(loop)}\nwhile ({self.condition()});"
            case 5:
                parts = (self.action(), self.condition(), self.action())
                head = "; ".join(part if self.chance(0.8) else "" for part in parts)
                return f"for ({head})\n{self.body(loop)}"
            case 6:
                count = self.constant() if self.chance(0.6) else self.expression(1)
                return f"repeat ({count})\n{self.body(loop)}"
            case 7:
                return self.switch(at.inside(in_switch=True))
            case 8:
                return f"{'wait' if self.api.old else 'until'}({self.variable()} > SOME);"
            case 9 | 10 if self.rcx2:
                return self.guard(at)
        return self.block(inner)

    def switch(self, at):
        cases = ["case -1:", "case 0:", "case 1 + 1:", "case 300:", "default:"]
        chosen = self.random.sample(cases, self.random.randint(0, 4))
        lines = (f"{case}\n{self.statement(at)}\n{self.pick(['break;', ''])}\n" for case in chosen)
        return f"switch ({self.expression(1)}) {{\n{''.join(lines)}}}"

    def guard(self, at):
        keyword = self.pick(["monitor", "acquire"])
        if keyword in at.guards:
            return ";"
        inner = at.inside(guards=at.guards | {keyword})
        if keyword == "monitor":
            head = self.expression(1)
            catches = self.random.choices(["catch", "catch (5)"], k=self.random.randrange(3))
        else:
            head = self.random.randrange(256)
            catches = ["catch"] * self.random.randrange(2)
        handlers = "".join(f"\n{catch} {self.block(inner)}" for catch in catches)
        return f"{keyword} ({head}) {self.block(inner)}{handlers}"

    def body(self, at):
        return self.block(at) if self.chance(0.7) else self.statement(at)

    def block(self, at, ending=lambda: []):
        outer = len(self.names)
        count = self.pick([0, 1, 1, 2, 2, 3, 5]) + (3 if at.depth == 3 else 0)
        lines = [
            self.declaration() if self.chance(0.12) else self.statement(at) for _ in range(count)
        ]
        del self.names[outer:]
        return "\n".join(["{", *lines, *ending(), "}"])

    def routine_body(self, depth):
        self.labels = [[self.fresh("label"), False] for _ in range(self.pick([0, 0, 1, 2]))]
        return self.block(
            Position(depth), lambda: [f"{name}: ;" for name, placed in self.labels if not placed]
        )

    def function(self):
        kinds = self.random.choices(list(PARAMETER_KINDS), k=self.random.randrange(4))
        parameters = [(self.fresh("p"), kind) for kind in kinds]
        outer = len(self.names)
        self.names += [(name, PARAMETER_KINDS[kind]) for name, kind in parameters]
        body = self.routine_body(self.pick([1, 2]))
        del self.names[outer:]
        name = self.fresh("f")
        self.functions[name] = kinds
        head = ", ".join(f"{kind} {name}" for name, kind in parameters) or self.pick(["", "void"])
        return f"{self.pick(['', '__nolist '])}void {name}({head})\n{body}"

    def directives(self):
        name, twice = self.fresh("K"), self.fresh("TWICE")
        test = f"{self.constant()} {self.pick(BINARY)} __RCX".replace("true", "1")
        test = re.sub(r"abs|sign", "-", test).replace("?", "+").replace(":", "-")
        lines = [
            f"#define {twice}(x) ((x) + \\\n (x))",
            self.pick([f"#if {test}", "#ifdef SOME", "#ifndef __NQC1", "#if !defined(OUT_AB)"]),
            f"#define {name} {self.constant()} /* a comment */",
            f"#elif {self.pick(['UNKNOWN', '__NQC__ >= 300'])}",
            f"#define {name} {twice}(2) // another",
            "#else",
            f"#define {name} OUT_C",
            "#endif",
            f"#undef {self.pick(['OUT_HALF', 'UNKNOWN'])}",
        ]
        self.names.append((name, "macro"))
        return "\n".join(lines)

    def program(self):
        parts = ["#define SOME 5"]
        if self.chance(0.15):
            parts.append(f"#pragma reserve {self.pick(['0', '1 2', '31', '4 6'])}")
        parts.append("int g0, g1;")
        self.names += [("g0", "variable"), ("g1", "variable")]
        parts += [self.directives() for _ in range(self.random.randrange(2))]
        parts += [self.declaration(is_global=True) for _ in range(self.random.randrange(3))]
        parts += [self.function() for _ in range(self.random.randrange(4))]
        initializers = [f"init {name}" for name, kinds in self.functions.items() if not kinds]
        if self.chance(0.2):
            parts.append(f"#pragma {self.pick(['noinit', *initializers])}")
        self.subs = [self.fresh("s") for _ in range(self.random.randrange(3))]
        routines = [f"sub {name}()\n{self.routine_body(2)}" for name in self.subs]
        self.in_task = True
        routines += [
            f"task {name}()\n{self.routine_body(self.pick([2, 3]))}" for name in self.tasks
        ]
        self.random.shuffle(routines)
        return "\n".join(parts + routines) + "\n"

    def damaged(self, text):
        """One token dropped, doubled, or replaced by another of the same program."""
        tokens = list(re.finditer(r"\w+|[^\w\s]", text))
        victim, other = self.pick(tokens), self.pick(tokens)
        replacement = self.pick(["", f"{victim[0]} {victim[0]}", other[0], other[0]])
        return f"{text[: victim.start()]}{replacement}{text[victim.end() :]}"


def check_seed(seed, folder, counts):
    """Yields the differences from nqc, and counts the outcomes."""
    generator = Generator(seed)
    text = generator.program()
    for variant, source in ("generated", text), ("damaged", generator.damaged(text)):
        path = folder / f"{variant}{seed}.nqc"
        path.write_text(source)
        accepted, difference = compare(path, generator.options)
        if refusal := DELIBERATE_REFUSALS.search(difference or ""):
            counts[variant, f"refused on purpose ({refusal[1]})"] += 1
        elif difference:
            counts[variant, "different"] += 1
            yield f"{path} with {generator.options}\n{difference}"
            continue
        else:
            counts[variant, "identical" if accepted else "rejected alike"] += 1
        path.unlink()


def main(count, first=0):
    counts, folder, differences = Counter(), Path(tempfile.mkdtemp(prefix="nqc-random-")), 0
    for seed in range(first, first + count):
        for difference in check_seed(seed, folder, counts):
            differences += 1
            print(difference, flush=True)
    for (variant, outcome), number in sorted(counts.items()):
        print(f"{number:6} {variant}: {outcome}")
    if not differences:
        folder.rmdir()
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
