"""Models in UPPAAL's language with much in them that their query does not need."""

from typing import Literal, NamedTuple


class Case(NamedTuple):
    name: str
    text: str
    query: str
    order: Literal["bfs"] | None = None


def train_gate(trains: int) -> Case:
    """Trains queue for a bridge. The gate and each train keep statistics that nothing reads."""
    text = f"""
    const int N = {trains};
    typedef int[1,N] train;
    chan approach[train], stop[train], leave[train];
    urgent chan go[train];
    int halts[train], busiest;

    process Train(const train me) {{
        clock x;
        int crossings;
        state far, near {{ x <= 20 }}, stopped, starting {{ x <= 15 }}, crossing {{ x <= 5 }};
        init far;
        trans
            far -> near {{ sync approach[me]!; assign x = 0; }},
            near -> crossing {{ guard x >= 10; assign x = 0; }},
            near -> stopped {{ guard x <= 10; sync stop[me]?; }},
            stopped -> starting {{ sync go[me]?; assign x = 0; }},
            starting -> crossing {{ guard x >= 7; assign x = 0; }},
            crossing -> far {{
                guard x >= 3; sync leave[me]!; assign crossings = (crossings + 1) % 1000;
            }};
    }}

    process Gate() {{
        int[0,N] queue[N + 1], length;

        void admit(train t) {{
            queue[length++] = t;
            if (length > 1 && halts[t] < 1000) halts[t]++;
            if (length > busiest) busiest = length;
        }}

        void release() {{
            for (place : int[0,N - 1]) queue[place] = queue[place + 1];
            length--;
        }}

        state free, taken, halting;
        commit halting;
        init free;
        trans
            free -> taken {{ guard length > 0; sync go[queue[0]]!; }},
            free -> taken {{
                select t : train; guard length == 0; sync approach[t]?; assign admit(t);
            }},
            taken -> halting {{ select t : train; sync approach[t]?; assign admit(t); }},
            halting -> taken {{ sync stop[queue[length - 1]]!; }},
            taken -> free {{ sync leave[queue[0]]?; assign release(); }};
    }}

    system Train, Gate;
    """
    return Case(f"train gate, {trains} trains", text, "A[] not deadlock")


def fddi(stations: int) -> Case:
    """A timed token ring. The observer follows the token once round, and times that rotation."""
    text = f"""
    const int N = {stations}, SHARE = 20, TARGET = 50 * N;
    typedef int[0,N - 1] station;
    broadcast chan token[station];

    // Two clocks take turns to measure the token's last rotation and its present one.
    process Station(const station me) {{
        clock held, a, b;
        state wait_a, send_a {{ held <= SHARE }}, extra_a {{ a <= TARGET }},
              wait_b, send_b {{ held <= SHARE }}, extra_b {{ b <= TARGET }};
        init wait_a;
        trans
            wait_a -> send_a {{ sync token[me]?; assign held = 0, b = 0; }},
            send_a -> wait_b {{ guard held >= SHARE && a >= TARGET; sync token[(me + 1) % N]!; }},
            send_a -> extra_a {{ guard held >= SHARE && a < TARGET; }},
            extra_a -> wait_b {{ sync token[(me + 1) % N]!; }},
            wait_b -> send_b {{ sync token[me]?; assign held = 0, a = 0; }},
            send_b -> wait_a {{ guard held >= SHARE && b >= TARGET; sync token[(me + 1) % N]!; }},
            send_b -> extra_b {{ guard held >= SHARE && b < TARGET; }},
            extra_b -> wait_a {{ sync token[(me + 1) % N]!; }};
    }}

    process Start() {{ state before, after; urgent before; init before;
        trans before -> after {{ sync token[0]!; }};
    }}
    """
    steps = [f"token[{number % stations}]" for number in range(stations + 1)]
    text += _observer(steps, "TARGET + N * SHARE", any_time=False)
    return Case(f"FDDI, {stations} stations", text + "system Start, Station, Observer;", _IN_TIME)


def breadth_first(case: Case) -> Case:
    return case._replace(name=f"{case.name}, breadth first", order="bfs")


def pipeline(stages: int) -> Case:
    """Each stage has a latch, and a worker that serves it. The observer picks any one signal of
    the source, and times it to the end."""
    text = f"""
    const int N = {stages};
    typedef int[0,N - 1] stage;
    broadcast chan signal[N + 1];
    urgent broadcast chan take[stage];

    process Source() {{ clock x; state on {{ x <= 14 }}; init on;
        trans on -> on {{ guard x >= 12; sync signal[0]!; assign x = 0; }};
    }}

    bool free[stage] = {{{", ".join(["true"] * stages)}}};

    process Latch(const stage me) {{ state empty, full; init empty;
        trans
            empty -> full {{ sync signal[me]?; }},
            full -> empty {{ guard free[me]; sync take[me]!; }};
    }}

    process Worker(const stage me) {{ clock x; state idle, busy {{ x <= 11 }}; init idle;
        trans
            idle -> busy {{ sync take[me]?; assign x = 0, free[me] = false; }},
            busy -> idle {{ guard x >= 6; sync signal[me + 1]!; assign free[me] = true; }};
    }}
    """
    steps = [step for n in range(stages) for step in (f"signal[{n}]", f"take[{n}]")]
    text += _observer([*steps, f"signal[{stages}]"], "22 * N", any_time=True)
    system = "system Source, Latch, Worker, Observer;"
    return Case(f"pipeline, {stages} stages", text + system, _IN_TIME)


_IN_TIME = "A[] not Observer.late"


def _observer(steps: list[str], deadline: str, any_time: bool) -> str:
    """It hears these channels in turn, and is late if that takes too long from the first."""
    last = len(steps) - 1
    edges = [f"s0 -> s1 {{ sync {steps[0]}?; assign t = 0; }}"]
    edges += [f"s0 -> s0 {{ sync {steps[0]}?; }}"] * any_time
    edges += [f"s{n} -> s{n + 1} {{ sync {steps[n]}?; }}" for n in range(1, last)]
    edges += [
        f"s{last} -> {end} {{ guard t {op} {deadline}; sync {steps[last]}?; }}"
        for end, op in (("done", "<="), ("late", ">"))
    ]
    states = ", ".join(f"s{n}" for n in range(len(steps)))
    return (
        f"process Observer() {{ clock t; state {states}, done, late; init s0;\n"
        f"trans {', '.join(edges)}; }}\n"
    )
