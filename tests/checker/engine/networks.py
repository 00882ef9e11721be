"""Models with many interleavings, in which the engine's shortcuts have something to do."""

import random

from checker import formats
from checker.source import Source

TESTS = ("x >= {}", "x > {}", "x <= {}", "x < {}", "y >= {}", "y < {}", "true", "true")


def read(text, *queries):
    model = formats.parse_model(Source("model", text), ".xta")
    return model.network, formats.parse_queries(Source("queries", "\n".join(queries)), model.names)


def _template(chance, name, data_tests, stores):
    """A cycle that can always go on in time, and two edges that test anything."""
    places = [chance.choice([f"s{k}", f"s{k}", f"s{k} {{ x <= 4 }}"]) for k in range(3)]
    edges = []
    for k in range(5):
        source, target = (k, (k + 1) % 3) if k < 3 else chance.choices(range(3), k=2)
        test = chance.choice(TESTS[:2] if k < 3 else TESTS).format(chance.randint(1, 3))
        guard = f"{test} && {chance.choice(data_tests)}"
        updates = ["x = 0", chance.choice(["y = 0", "", ""]), chance.choice(stores)]
        labels = f"guard {guard}; assign {', '.join(filter(None, updates))};"
        edges.append(f"s{source} -> s{target} {{ {labels} }}")
    body = f"clock x, y; state {', '.join(places)}; init s0; trans {', '.join(edges)};"
    return f"process {name} {{ {body} }}"


def loosely_coupled(seed):
    chance = random.Random(seed)
    tests, stores = ["true"] * 4 + ["n == 0", "n == 1"], [""] * 4 + ["n = 0", "n = 1"]
    templates = "\n".join(_template(chance, f"{name}()", tests, stores) for name in "PQR")

    def somewhere():
        places = [f"{name}.s{chance.randrange(3)}" for name in "PQR"]
        clocks = [
            f"{name}.{chance.choice(TESTS[:6]).format(chance.randint(1, 3))}" for name in "PQR"
        ]
        return " && ".join(chance.sample(places, 2) + chance.sample(clocks, chance.randint(1, 3)))

    reachable = [f"E<> {somewhere()}" for _ in range(4)]
    others = [f"E<> deadlock && {somewhere()}", f"inf {{ {somewhere()} }}: P.x", "A[] n <= 1"]
    return read(f"int[0,1] n;\n{templates}\nsystem P, Q, R;", *reachable, *others)


def symmetric(seed):
    chance = random.Random(seed)
    tests = ["true", "true", "owner == 0", "owner == me", "owner != me"]
    template = _template(chance, "P(const Id me)", tests, ["", "", "owner = me", "owner = 0"])

    def somewhere():
        first, second = (f"P({i}).s{chance.randrange(3)}" for i in "ij")
        more = chance.choice(["true", "owner == i", "P(i).x > 2", "P(i).x < 1 && P(j).y > 2"])
        return f"exists (i : Id) exists (j : Id) (i != j && {first} && {second} && {more})"

    text = f"typedef int[1,3] Id; int[0,3] owner;\n{template}\nsystem P;"
    return read(text, *(f"E<> {somewhere()}" for _ in range(3)), "A[] not deadlock", "E<> false")
