"""Sets of values as short Python expressions, such as `b >= a and a > 0`."""

from collections.abc import Mapping, Sequence

from checker.parametric import terms
from checker.parametric.constraints import Constraint
from checker.parametric.formulas import (
    Formula,
    Junction,
    all_of,
    any_of,
    atoms,
    opposite,
    without,
)
from checker.parametric.space import Space
from checker.parametric.terms import Point, Quotient, Term, Unknown

Names = Mapping[Term, str]
Cube = list[Term]
_FEW_CUBES = 8
_FEW_ATOMS = 24


def describe(space: Space, region: Formula, given: Formula, names: Names, whole: bool) -> str:
    """True of the points of `given` that are in the region. Unless the `whole` of it is wanted, a
    ragged region is cut down to what a few alternatives can say."""
    region = all_of((given, region))
    if not whole and len(set(atoms(region))) > _FEW_ATOMS:
        region = _part_of(space, region)
    if space.is_empty(region):
        return "False"
    common = _needed(space, _common_atoms(space, region), given, region, hull=True)
    hull = all_of((given, *common))
    outside = _cubes(space, opposite(region), hull, _FEW_CUBES + 1)
    inside = _cubes(space, region, hull, None if len(outside) > _FEW_CUBES else _FEW_CUBES + 1)
    lengths = [sum(len(conjuncts(cube, names)) for cube in cubes) for cubes in (outside, inside)]
    if len(outside) <= _FEW_CUBES and (len(inside) > _FEW_CUBES or lengths[0] <= lengths[1]):
        rest = without(given, *map(all_of, outside))
        factors = [conjuncts(cube, names, negated=True) for cube in outside]
    else:
        rest = all_of((given, any_of(map(all_of, inside))))
        options = [" and ".join(conjuncts(cube, names)) for cube in inside]
        factors = [[f"({o})" if " and " in o and len(options) > 1 else o for o in options]]
    factors[:0] = ([text] for text in conjuncts(_needed(space, common, rest, region), names))
    bracket = "({})" if len(factors) > 1 else "{}"
    texts = (bracket.format(" or ".join(f)) if len(f) > 1 else f[0] for f in factors)
    return " and ".join(texts) or "True"


def _part_of(space: Space, region: Formula) -> Formula:
    pieces: list[Formula] = []
    while (
        len(pieces) < _FEW_CUBES and (point := space.example(without(region, *pieces))) is not None
    ):
        piece = Constraint.free(space).narrowed(_reasons(region, point) or ())
        assert piece
        pieces.append(piece.formula)
    return any_of(pieces)


def _common_atoms(space: Space, region: Formula) -> Cube:
    """Those of the region's own atoms that hold all over it."""
    common = list({terms.reduced(atom) for atom in atoms(region)})
    while (point := space.example(without(region, all_of(common)))) is not None:
        common = [atom for atom in common if terms.value_at(atom, point) >= 0]
    return common


def _needed(space: Space, cube: Cube, given: Formula, region: Formula, hull: bool = False) -> Cube:
    """Drops atoms, the most complicated first, while the cube stays inside the region or, for a
    `hull`, the same."""
    kept = sorted(set(cube), key=_complexity)
    for atom in kept[::-1]:
        rest = [each for each in kept if each != atom]
        if space.includes(atom if hull else region, all_of((given, *rest))):
            kept = rest
    return kept


def _complexity(atom: Term) -> tuple[int, int, int, Term]:
    parts = terms.coefficients(atom)
    return len(parts), sum(abs(n) for _, n in parts), abs(terms.constant(atom)), -atom


def _cubes(space: Space, region: Formula, given: Formula, most: int | None) -> list[Cube]:
    """Conjunctions that make up the region, if fewer than `most` do."""
    cubes: list[Cube] = []
    while len(cubes) != most:
        point = space.example(without(all_of((given, region)), *map(all_of, cubes)))
        if point is None:
            for cube in cubes[:]:
                others = [each for each in cubes if each is not cube]
                if space.includes(any_of(map(all_of, others)), all_of((given, *cube))):
                    cubes = others
            break
        cubes.append(_grown(space, _reasons(region, point) or [], given, region))
    return cubes


def _grown(space: Space, cube: Cube, given: Formula, region: Formula) -> Cube:
    """A region found piece by piece has bounds inside it: each is moved to the outermost."""
    cube = _needed(space, cube, given, region)
    known = {terms.reduced(each) for atom in atoms(region) for each in (atom, -atom - 1)}
    for n, atom in enumerate(cube):
        wider = sorted(each for each in known if terms.is_constant(each - atom) and each > atom)
        for candidate in wider:
            if not space.includes(region, all_of((given, *cube[:n], candidate, *cube[n + 1 :]))):
                break
            cube[n] = candidate
    return _needed(space, cube, given, region)


def _reasons(formula: Formula, point: Point) -> Cube | None:
    """Atoms that hold at the point and make the formula true, or None if it is false there."""
    if not isinstance(formula, Junction):
        return [terms.reduced(formula)] if terms.value_at(formula, point) >= 0 else None
    parts = [_reasons(part, point) for part in formula.parts]
    true = [part for part in parts if part is not None]
    if formula.needs_all:
        return [atom for part in true for atom in part] if len(true) == len(parts) else None
    return min(true, key=len, default=None)


def conjuncts(cube: Sequence[Term], names: Names, negated: bool = False) -> list[str]:
    """The text of each atom, or of its opposite. Two that meet are an equation."""
    texts = []
    for atom in cube:
        if -atom in cube or _is_never_positive(atom):
            if -atom not in cube or atom > 0:
                texts.append(_comparison(atom, "!=" if negated else "==", names))
            continue
        stated = -atom - 1 if negated else atom
        if _is_never_positive(stated):
            texts.append(_comparison(stated, "==", names))
        elif terms.constant(stated) == -1:
            texts.append(_comparison(stated + 1, ">", names))
        else:
            texts.append(_comparison(stated, ">=", names))
    return texts


def _is_never_positive(term: Term) -> bool:
    """Whether it is minus an unknown, or minus a remainder."""
    for each, _ in terms.coefficients(term):
        meant = terms.meaning(each)
        if isinstance(meant, Unknown) and term == -each:
            return True
        if isinstance(meant, Quotient) and term == meant.divisor * each - meant.dividend:
            return True
    return False


def _comparison(term: Term, op: str, names: Names) -> str:
    """`term op 0`, with no minus sign if that can be helped."""
    summands, constant = _summands(term, names)
    left = [(text, n) for text, n in summands if n > 0]
    right = [(text, -n) for text, n in summands if n < 0]
    if not left:
        return f"{_sum(right, 0)} {op.replace('>', '<')} {constant}"
    if right and constant > 0:
        return f"{_sum(left, constant)} {op} {_sum(right, 0)}"
    return f"{_sum(left, 0)} {op} {_sum(right, -constant)}"


def term_text(term: Term, names: Names) -> str:
    return _sum(*_summands(term, names))


def _summands(term: Term, names: Names) -> tuple[list[tuple[str, int]], int]:
    summands = []
    for each, count in terms.coefficients(term):
        meant = terms.meaning(each)
        if isinstance(meant, Quotient):
            text = term_text(meant.dividend, names)
            text, times = f"({text})" if " " in text else text, count // meant.divisor
            if count % meant.divisor == 0:
                summands.append((f"{text} % {meant.divisor}", -times))
                term += times * meant.dividend
            else:
                summands.append((f"{text} // {meant.divisor}", count))
            term -= count * each
    if summands:
        rest, constant = _summands(term, names)
        return rest + summands, constant
    counts = dict(terms.coefficients(term))
    return [(name, counts[each]) for each, name in names.items() if each in counts], terms.constant(
        term
    )


def _sum(summands: list[tuple[str, int]], constant: int) -> str:
    signed = []
    for text, count in sorted(summands, key=lambda summand: summand[1] < 0):
        factor = f"({text})" if " " in text and count != 1 else text
        signed.append((count, factor if abs(count) == 1 else f"{abs(count)} * {factor}"))
    if constant or not signed:
        signed.append((constant, str(abs(constant))))
    whole = "".join(f" {'-' if count < 0 else '+'} {text}" for count, text in signed)
    return whole[3:] if signed[0][0] >= 0 else f"-{whole[3:]}"
