"""Classic protocols for any number of parties, mostly in TChecker's format."""

from collections.abc import Callable


class Text:
    """Collects a model. Locations and edges belong to the process begun last."""

    def __init__(self, name: str, *events: str) -> None:
        self.lines = [f"system:{name}", *(f"event:{event}" for event in ("tau", *events))]
        self._process = ""

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def integer(self, name: str, high: int, size: int = 1) -> None:
        self.lines.append(f"int:{size}:0:{high}:0:{name}")

    def process(self, name: str, clocks: list[str], **invariants: str) -> None:
        """The first location is the initial one."""
        self._process = name
        self.lines += [f"process:{name}", *(f"clock:1:{clock}" for clock in clocks)]
        for number, (location, invariant) in enumerate(invariants.items()):
            attributes = ["initial:"] * (number == 0) + _attributes(invariant=invariant)
            self.lines.append(f"location:{name}:{location}{{{' : '.join(attributes)}}}")

    def edge(
        self, source: str, target: str, guard: str = "", do: str = "", on: str = "tau"
    ) -> None:
        attributes = " : ".join(_attributes(provided=guard, do=do))
        self.lines.append(f"edge:{self._process}:{source}:{target}:{on}{{{attributes}}}")

    def sync(self, *parties: str) -> None:
        self.lines.append(f"sync:{':'.join(parties)}")


def _attributes(**values: str) -> list[str]:
    return [f"{key}:{value}" for key, value in values.items() if value]


def fischer(size: int) -> Text:
    """Mutual exclusion: write your number, wait longer than any write takes, see if it stands."""
    model = Text("fischer")
    model.integer("owner", size)
    for n in range(1, size + 1):
        x = f"x{n}"
        model.process(f"P{n}", [x], idle="", writing=f"{x}<=2", waiting="", critical="")
        model.edge("idle", "writing", "owner==0", f"{x}=0")
        model.edge("writing", "waiting", do=f"owner={n};{x}=0")
        model.edge("waiting", "writing", "owner==0", f"{x}=0")
        model.edge("waiting", "critical", f"owner=={n}&&{x}>2")
        model.edge("critical", "idle", do="owner=0")
    return model


def ethernet(size: int) -> Text:
    """CSMA/CD: a frame takes 800, and for the first 25 another station cannot yet hear it."""
    model = Text("ethernet", "begin", "end", "busy", "jam")
    model.process("Bus", ["y"], silent="", carrying="", garbled="y<25")
    model.edge("silent", "carrying", do="y=0", on="begin")
    model.edge("carrying", "silent", on="end")
    model.edge("carrying", "carrying", "y>=25", on="busy")
    model.edge("carrying", "garbled", "y<25", "y=0", on="begin")
    model.edge("garbled", "silent", on="jam")
    for n in range(size):
        x = f"x{n}"
        model.process(f"S{n}", [x], idle="", sending=f"{x}<=800", backing_off=f"{x}<50")
        for ready in ("idle", "backing_off"):
            model.edge(ready, "sending", do=f"{x}=0", on="begin")
            model.edge(ready, "backing_off", do=f"{x}=0", on="busy")
        model.edge("sending", "idle", f"{x}==800", on="end")
        model.edge("idle", "idle", on="jam")
        for active in ("sending", "backing_off"):
            model.edge(active, "backing_off", do=f"{x}=0", on="jam")
        for event in ("begin", "end", "busy"):
            model.sync(f"Bus@{event}", f"S{n}@{event}")
    model.sync("Bus@jam", *(f"S{n}@jam" for n in range(size)))
    return model


def bridge(size: int) -> Text:
    """Trains queue for a one-track bridge. One that is not first in the queue stops in time."""
    model = Text("bridge")
    model.integer("length", size)
    model.integer("queue", size, size + 1)
    advance = ";".join(f"queue[{place}]=queue[{place + 1}]" for place in range(size))
    for n in range(1, size + 1):
        x = f"x{n}"
        limits = {"near": f"{x}<=20", "starting": f"{x}<=15", "crossing": f"{x}<=5"}
        model.process(f"T{n}", [x], far="", stopped="", **limits)
        model.edge("far", "near", do=f"queue[length]={n};length=length+1;{x}=0")
        model.edge("near", "crossing", f"queue[0]=={n}&&{x}>=10", f"{x}=0")
        model.edge("near", "stopped", f"queue[0]!={n}")
        model.edge("stopped", "starting", f"queue[0]=={n}", f"{x}=0")
        model.edge("starting", "crossing", f"{x}>=7", f"{x}=0")
        model.edge("crossing", "far", f"{x}>=3", f"{advance};length=length-1")
    return model


def bridge_with_functions(size: int) -> str:
    """The same in UPPAAL's .xta, with the queue behind functions that loop."""
    return f"""
        const int N = {size};
        typedef int[1, N] Train;
        int[0, N] queue[N + 1];
        int[0, N] length() {{ int n = 0; while (queue[n] != 0) n++; return n; }}
        void join(Train train) {{ queue[length()] = train; }}
        void leave() {{ for (k : int[0, N - 1]) queue[k] = queue[k + 1]; }}
        int[0, N] place(Train train) {{
            for (k : int[0, N - 1]) if (queue[k] == train) return k;
            return N;
        }}
        process T(const Train me) {{
            clock x;
            state far, stopped, near {{ x <= 20 }}, starting {{ x <= 15 }}, crossing {{ x <= 5 }};
            init far;
            trans far -> near {{ assign join(me), x = 0; }},
                near -> crossing {{ guard place(me) == 0 && x >= 10; assign x = 0; }},
                near -> stopped {{ guard place(me) != 0; }},
                stopped -> starting {{ guard place(me) == 0; assign x = 0; }},
                starting -> crossing {{ guard x >= 7; assign x = 0; }},
                crossing -> far {{ guard x >= 3; assign leave(); }};
        }}
        system T;"""


def philosophers(size: int) -> Text:
    """Each takes the left fork, and puts it back unless the right one comes free in time."""
    model = Text("philosophers")
    model.integer("taken", 1, size)
    for n in range(size):
        x, left, right = f"x{n}", f"taken[{n}]", f"taken[{(n + 1) % size}]"
        model.process(f"P{n}", [x], thinking="", reaching=f"{x}<=3", eating=f"{x}<=10")
        model.edge("thinking", "reaching", f"{left}==0", f"{left}=1;{x}=0")
        model.edge("reaching", "thinking", f"{x}>=3", f"{left}=0")
        model.edge("reaching", "eating", f"{right}==0", f"{right}=1;{x}=0")
        model.edge("eating", "thinking", f"{x}>=10", f"{left}=0;{right}=0")
    return model


def token_ring(size: int) -> Text:
    """A timed token, as in FDDI: each station sends for 20, and more if the token came early.

    Two clocks take turns to measure the token's last rotation and its present one.
    """
    model = Text("token_ring", "give", "take")
    target = 50 * size
    for n in range(size):
        hold, rotations = f"h{n}", [f"a{n}", f"b{n}"]
        places: dict[str, str] = {}
        for turn, last in enumerate(rotations):
            places |= {f"send{turn}": f"{hold}<=20", f"extra{turn}": f"{last}<={target}"}
            places |= {f"wait{turn}": ""}
        first = "wait0" if n else "send0"
        model.process(f"S{n}", [hold, *rotations], **({first: ""} | places))
        for turn, last in enumerate(rotations):
            send, extra, rest = f"send{turn}", f"extra{turn}", f"wait{1 - turn}"
            model.edge(f"wait{turn}", send, do=f"{hold}=0;{rotations[1 - turn]}=0", on="take")
            model.edge(send, rest, f"{hold}>=20&&{last}>={target}", on="give")
            model.edge(send, extra, f"{hold}>=20&&{last}<{target}")
            model.edge(extra, rest, on="give")
    for n in range(size):
        model.sync(f"S{n}@give", f"S{(n + 1) % size}@take")
    return model


FAMILIES: dict[str, Callable[[int], Text]] = {
    family.__name__: family for family in (fischer, ethernet, bridge, philosophers, token_ring)
}
