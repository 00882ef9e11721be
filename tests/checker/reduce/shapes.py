"""Seeded random models, as text, in the shapes that the reductions look for or must not trust."""

import random

from tests.checker.formats.reading import ask, read


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def case(self):
        self.text, queries = self.write()
        model = read(self.text)
        return model.network, ask(model, "\n".join(queries))

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, make, *counts):
        return [make() for _ in range(self.pick(*counts))]

    def process(self, head, declarations, size, labels, arrows=None, marks=True):
        """A ring of locations with a few chords. `labels` gives guards, a sync and updates."""
        limited = [marks and self.chance(0.4) for _ in range(size)]
        states = [
            f"l{n} {{ x <= {self.pick(1, 2, 3)} }}" if limited[n] else f"l{n}" for n in range(size)
        ]
        chords = self.some(
            lambda: (self.random.randrange(size), self.random.randrange(size)), 0, 1, 2
        )
        edges = []
        for source, target in arrows or [*((n, (n + 1) % size) for n in range(size)), *chords]:
            select, guards, sync, updates = labels()
            if "hurry" not in sync and self.chance(0.3):
                guards = [*guards, f"x {self.pick('>=', '>=', '>', '<=')} {self.pick(1, 1, 2)}"]
            if limited[target] or self.chance(0.3):
                updates = [*updates, "x = 0"]
            parts = zip(
                ("select", "guard", "sync", "assign"),
                (select, " && ".join(guards), sync, ", ".join(updates)),
                strict=True,
            )
            body = " ".join(f"{word} {text};" for word, text in parts if text)
            edges.append(f"l{source} -> l{target} {{ {body} }}")
        hurried = f"{self.pick('commit', 'urgent')} l{size - 1};" * (marks and self.chance(0.2))
        return (
            f"process {head} {{ clock x; {declarations}\n state {', '.join(states)}; {hurried}"
            " init l0;\n trans " + ",\n  ".join(edges) + "; }\n"
        )


class Counting(Writer):
    """Counters, arrays and functions, of which the query needs only a few. Some overflow."""

    def write(self):
        self.careless = self.chance(0.3)
        self.names = ["a", "b", "c", "t[0]", "t[1]", "t[a % 2]", "t[b % 2]"]
        text = "int[0,3] a, b, c = 1, t[2], passed; int d = 1; chan give; broadcast chan all;\n"
        text += "void bump(int[0,3] &n) { if (n < 3) n++; else n = 0; }\n"
        self.calls = []
        for name in ("f", "g"):
            self.names.append("n")
            body = " ".join(self.some(lambda: self.statement(2), 1, 2, 3))
            text += f"int[0,3] {name}(int[0,3] n) {{ {body} return {self.number()}; }}\n"
            self.names.pop()
            self.calls.append(name)
        self.names += ["own", "own"]
        arrows = [(0, 1), (0, 1), (1, 2), (1, 0), (2, 0)]
        for name in "PQ":
            text += self.process(f"{name}()", "int[0,3] own;", 3, self.labels, arrows)
        seen = self.pick("a", "b", "c", "t[0]", "P.l1")
        goal = f"{seen} == {self.pick(0, 1, 2, 3)} && Q.l{self.pick(1, 2)}"
        queries = (
            f"E<> {goal}",
            f"sup: {self.pick('a', 'c')}",
            "A[] not deadlock",
            f"P.l1 --> {goal}",
        )
        return text + "system P, Q;", (*queries, "response: P.l1 --> P.l2")

    def cell(self):
        return self.pick(*self.names)

    def number(self):
        if self.calls and self.chance(0.15):
            return f"{self.pick(*self.calls)}({self.cell()})"
        forms = ["{k}", "{a}", "({a} + {k}) % 4", "({a} < 3 ? {a} + 1 : {b})", "{a} | {b}"]
        forms += (
            ["{a} + {k}", "{a} / {b}", "t[{a}]", "{a} - {b}"] * self.careless * self.chance(0.2)
        )
        return self.pick(*forms).format(a=self.cell(), b=self.cell(), k=self.pick(0, 1, 2, 3))

    def test(self):
        return f"{self.cell()} {self.pick('<', '!=', '==', '>=')} {self.pick(1, 2, self.cell())}"

    def update(self):
        if self.calls and self.chance(0.3):
            return f"{self.pick(*self.calls)}({self.cell()})"
        return self.pick(f"bump({self.cell()})", *[f"{self.cell()} = {self.number()}"] * 3)

    def statement(self, depth):
        n, other = self.cell(), self.cell()
        limit = self.pick(2, 3, 4) if self.careless else self.pick(2, 3)
        between = f"{other} = {self.number()};" if self.careless else ""
        forms = [
            f"{self.update()};",
            f"if ({n} < {limit}) {{ {between} {n}++; }}",
            f"if ({n} != 0) {{ {between} {n}--; }}",
            f"if ({self.test()}) return {self.number()};",
        ]
        if depth:
            inner = self.statement(depth - 1)
            forms += [
                f"if ({self.test()}) {{ {inner} }} else {{ {self.statement(depth - 1)} }}",
                f"for (i : int[0,1]) {{ t[i] = {self.number()}; {inner} }}",
                f"{{ int k; for (k = 0; k < 2; k++) {{ t[k] = {n}; {inner} }} }}",
            ]
        return self.pick(*forms)

    def labels(self):
        guards, updates = self.some(self.test, 0, 0, 0, 1), self.some(self.update, 0, 1, 1, 2)
        sync = self.pick("", "", "", "", "", "give!", "give?", "all!", "all?")
        if self.chance(0.3):
            counter = self.pick("a", "b", "own", "t[0]")
            guards, updates = [f"{counter} < 3"], [f"{counter}++", *updates]
        if sync == "give!" and self.chance(0.8):
            updates.append(f"passed = {self.number()}")
        elif sync == "give?":
            updates.append(f"{self.cell()} = passed")
        elif not sync and self.chance(0.2):
            guards, updates = ["d < 3", "x >= d"], ["d++"]
        if self.chance(0.15):
            return "s : int[0,2]", guards, sync, [f"{self.cell()} = s", *updates]
        return "", guards, sync, updates


class Crowd(Writer):
    """Three processes of one template around a hub. Some do what breaks the symmetry."""

    def write(self):
        self.breaks = self.chance(0.5)
        first = self.first = self.pick(0, 1)
        self.nobody = 0 if first else 3
        at = "i - 1" if first else "i"
        text = (
            f"typedef int[{first},{first + 2}] id_t; int[0,3] owner = {self.nobody};\n"
            f"id_t last = {first}; bool up[id_t], odd; int[0,3] count; clock y[id_t];\n"
            "chan ask[id_t], knock; broadcast chan all; urgent broadcast chan hurry;\n"
            f"const int slow[3] = {{1, 1, {2 if self.breaks else 1}}};\n"
            "void lower() { for (i : id_t) up[i] = false; }\n"
            "bool any() { for (i : id_t) if (up[i]) return true; return false; }\n"
            "void first() { for (i : id_t) if (up[i]) last = i; }\n"
            f"int wait(id_t i) {{ return slow[{at}]; }}\n"
        )
        self.me = "pid"
        text += self.process("P(const id_t pid)", "int[0,1] own;", self.pick(2, 3), self.labels)
        text += self.process("Shadow(const id_t pid)", "int[0,1] own;", 2, self.labels)
        self.me = "e"
        text += self.process("Hub()", "int[0,1] own;", 2, self.labels)
        system = self.pick("P, Hub", "P, Hub", "Hub, P", "P, Shadow")
        goal = self.pick(
            "forall (i : id_t) P(i).l1",
            "exists (i : id_t) P(i).l1 && up[i] && P(i).x > 2",
            "(sum (i : id_t) P(i).l1) == 2 && count == 1",
            "exists (i : id_t) exists (j : id_t) i != j && up[i] && last == j",
            f"P({first}).l1 && odd",
            f"owner == {first + 2} && odd",
        )
        return text + f"system {system};", (f"E<> {goal}", "A[] not deadlock", "sup: count")

    def labels(self):
        me, one = self.me, self.first + 1
        tests = [
            f"owner == {me}",
            f"owner == {self.nobody}",
            f"last != {me}",
            f"!up[{me}]",
            "any()",
        ]
        tests += ["own == 0", "count < 2", "up[last]", "(forall (i : id_t) !up[i])"]
        updates = [f"owner = {me}", f"owner = {self.nobody}", f"last = {me}", f"up[{me}] = true"]
        updates += ["lower()", "own = 1 - own", "count = (count + 1) % 3", "odd = odd || own"]
        updates += [f"y[{me}] = 0", f"up[{me}] = false", "odd = false"]
        if self.breaks and self.chance(0.15):
            tests = [f"last < {me}", f"last == {one}", f"up[{one}]", "owner", f"wait({me}) == 1"]
        elif self.breaks and self.chance(0.15):
            updates = ["first()", f"count = {me}", f"last = {one}", "odd = owner == 0"]
            updates += [f"last = {self.first} + (last + 1) % 3"]
        syncs = ["all!", "all?", "hurry!", "knock!", "knock?", f"ask[{me}]!", f"ask[{me}]?"]
        sync = self.pick(*syncs, *[""] * 8)
        guards = self.some(lambda: self.pick(*tests), 0, 0, 1)
        guards += [f"y[{me}] >= 1"] * (not sync and self.chance(0.1))
        select = "e : id_t" if me == "e" else ""
        return select, guards, sync, self.some(lambda: self.pick(*updates), 0, 1, 1, 2)


class Watched(Writer):
    """Processes that hand signals on, and an observer that follows some of them once."""

    def write(self):
        kinds = ("broadcast chan", "broadcast chan", "chan", "urgent chan", "urgent broadcast chan")
        self.channels = []
        text = "int[0,2] v0, v1, v2, v3; clock shared;\n"
        for n in range(4):
            kind = self.pick(*kinds)
            self.channels.append(f"hurry{n}" if "urgent" in kind else f"c{n}")
            text += f"{kind} {self.channels[n]};\n"
        for self.number in range(4):
            process = self.process(f"P{self.number}()", "", self.pick(2, 3), self.labels)
            if self.number and self.chance(0.6):
                heard = self.channels[self.number - 1]
                loops = "".join(f"l{n} -> l{n} {{ sync {heard}?; }}, " for n in range(2))
                process = process.replace("trans ", f"trans {loops}")
            text += process
        heard = iter(sorted(self.random.choices(self.channels, k=4), key=lambda name: name[-1]))
        arrows = [(0, 1), (1, 2), (2, 3), self.pick((1, 0), (1, 4), (0, 0), (2, 4))]
        text += self.process("O()", "", 5, lambda: ("", [], f"{next(heard)}?", []), arrows, False)
        one = f"P{self.pick(0, 1, 2)}"
        return text + "system P0, P1, P2, P3, O;", (
            self.pick("E<> O.l3", "E<> O.l2 && O.x > 3", f"A[] !(O.l2 && {one}.l1)"),
            self.pick("inf {O.l2}: O.x", "sup {O.l1}: O.x", "sup: v1"),
            self.pick("response: O.l1 --> O.l2", f"{one}.l1 --> {one}.l0 within 4"),
        )

    def labels(self):
        n = self.number
        before = self.pick(*[max(n - 1, 0)] * 7, self.random.randrange(4))
        sync = self.pick(
            "", f"{self.channels[n]}!", f"{self.channels[n]}!", f"{self.channels[before]}?"
        )
        guards = [f"v{before} != {self.pick(0, 1, 2)}"] * self.chance(0.1)
        guards += ["shared >= 2"] * ("hurry" not in sync and self.chance(0.05))
        updates = [self.pick(f"v{n} = (v{n} + 1) % 3", "shared = 0", f"v{n} = 1", f"v{n}++")]
        return "", guards, sync, updates * self.chance(0.25)
