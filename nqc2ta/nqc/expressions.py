"""Code for expressions, with the temporaries and jumps that nqc would use.

An expression is wanted in one of three ways: as an `operand`, `into` a variable, or as a `branch`.

nqc abandons part of an expression after a comparison that can never hold, like `x > 32767`. The
bytes must match, so `into` and `branch` return False when that has happened.
"""

from collections.abc import Container, Iterator

from checker.source import error
from nqc2ta.nqc.assembler import Assembler, Label, operand_bytes
from nqc2ta.nqc.constants import Evaluator, Place, unpack, wrap
from nqc2ta.nqc.storage import Storage
from nqc2ta.nqc.tree import STEPS, Address, Expression, Operation, Reading, Use, blame
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, Opcode, OperandSource, Relation, Target
from nqc2ta.rcx.program import Operand, Variable

VARIABLE, CONSTANT = OperandSource.VARIABLE, OperandSource.CONSTANT

_BINARY = {
    "+": Opcode.ADD,
    "-": Opcode.SUBTRACT,
    "*": Opcode.MULTIPLY,
    "/": Opcode.DIVIDE,
    "&": Opcode.AND,
    "|": Opcode.OR,
}
_UNARY = {"abs": Opcode.ABSOLUTE, "sign": Opcode.SIGN}
_RELATIONS = {
    "<=": Relation.LESS_OR_EQUAL,
    ">=": Relation.GREATER_OR_EQUAL,
    "!=": Relation.NOT_EQUAL,
    "==": Relation.EQUAL,
}
_NEGATED = {"<=": ">", ">=": "<", "!=": "==", "==": "!=", ">": "<=", "<": ">="}
_MIRRORED = {"<=": ">=", ">=": "<=", "!=": "!=", "==": "==", ">": "<", "<": ">"}
_TRUTH_VALUED = (*_NEGATED, "!", "&&", "||")

_STEADY = (VARIABLE, CONSTANT)
_CYBERMASTER_GAIN = 16
_TESTABLE = set(range(256)) - {OperandSource.RANDOM, OperandSource.PROGRAM, _CYBERMASTER_GAIN}


def variable(slot: int) -> Place:
    return Place(VARIABLE, slot)


def constant(value: int) -> Place:
    return Place(CONSTANT, value)


class ExpressionCoder:
    def __init__(
        self, code: Assembler, storage: Storage, constants: Evaluator, target: Target
    ) -> None:
        self._code = code
        self._storage = storage
        self._constants = constants
        self._arithmetic_sources = None if target is Target.RCX2 else _STEADY

    def operand(
        self,
        expression: Expression,
        sources: Container[int] | None = None,
        may_be_local: bool = True,
    ) -> Place:
        """Goes through a temporary if the instruction does not take the operand as it is."""
        value = self._constants.value(expression)
        if value is not None and not -0x8000 <= value <= 0xFFFF:
            raise error(blame(expression), f"{value} does not fit in 16 bits")
        place = self._computed(expression) if value is None else constant(value)
        is_local = place.source == VARIABLE and place.value >= GLOBAL_SLOTS
        if (sources is None or place.source in sources) and (may_be_local or not is_local):
            return place
        if sources is not None and VARIABLE not in sources:
            raise error(blame(expression), "the instruction does not take this kind of operand")
        slot = self._storage.temporary(blame(expression), may_be_local)
        self.move(slot, place)
        self.release(place)
        return variable(slot)

    def release(self, place: Place) -> None:
        holds_slot = place.source == VARIABLE or place.via_temporary
        if holds_slot and self._storage.is_temporary(place.value):
            self._storage.release(place.value)

    def move(self, slot: int, place: Place) -> None:
        if place != variable(slot):
            self.compute(Opcode.SET_VARIABLE, slot, place)

    def compute(self, opcode: Opcode, slot: int, place: Place) -> None:
        self._code.emit(opcode, slot, *operand_bytes(place))

    def update(self, slot: int, operator: str, expression: Expression) -> None:
        place = self.operand(expression, self._arithmetic_sources)
        self.compute(_BINARY.get(operator) or _UNARY[operator], slot, place)
        self.release(place)

    def effects(self, expression: Expression) -> None:
        """For an expression whose value is not used: every `++` and `--` in it, taken or not."""
        if isinstance(expression, Operation):
            if expression.operator in STEPS:
                self._step(expression)
            for operand in expression.operands:
                self.effects(operand)

    def _computed(self, expression: Expression) -> Place:
        if isinstance(expression, Use):
            return variable(self._constants.slot(expression))
        if isinstance(expression, Reading):
            return Place(expression.source, expression.index)
        assert isinstance(expression, Operation)
        operator, operands = expression.operator, expression.operands
        match operator:
            case "@":
                return unpack(self._constants.required(operands[0], "the operand of '@'"))
            case "*x":
                return Place(OperandSource.INDIRECT, self._slot(operands[0]))
            case "[]":
                return self._element(*operands)
            case "@@":
                return self._indexed_source(*operands)
            case "++x" | "--x":
                self._step(expression)
                return variable(self._slot(operands[0]))
            case "?:" if (branch := self._branch_taken(expression)) is not None:
                return self.operand(branch)
            case "abs" | "sign":
                place = self.operand(operands[0], self._arithmetic_sources)
                slot = self._scratch(place, expression)
                self.compute(_UNARY[operator], slot, place)
            case _ if operator in _BINARY:
                place = self.operand(operands[0])
                slot = self._scratch(place, expression)
                self.move(slot, place)  # nqc never releases the index of an array element here
                self.update(slot, operator, operands[1])
            case "%":
                slot = self._temporary(expression)
                self._remainder(slot, *operands)
            case _:
                slot = self._temporary(expression)
                if not self.into(slot, expression) and operator in ("<<", ">>"):
                    message = "nqc makes broken code for a shift of a comparison that never holds"
                    raise error(blame(expression), message)
        return variable(slot)

    def into(self, slot: int, expression: Expression) -> bool:
        if (value := self._constants.value(expression)) is not None:
            self.move(slot, constant(value))
            return True
        match expression:
            case Operation(operator="?:"):
                return self._choose(slot, expression)
            case Operation(operator="<<" | ">>"):
                return self._shift(slot, expression)
            case Operation(operator="x++" | "x--", operands=[stepped]):
                if self._slot(stepped) != slot:
                    self.move(slot, variable(self._slot(stepped)))
                    self._step(expression)
            case Operation(operator=operator) if operator in _TRUTH_VALUED:
                self._truth_value(slot, expression)
            case Operation(operator=operator, operands=[operand]) if operator in _UNARY:
                self.update(slot, operator, operand)
            case Operation(operator=operator, operands=[left, right]) if (
                operator in _BINARY and slot not in self._slots_in(right)
            ):
                self.into(slot, left)
                self.update(slot, operator, right)
            case Operation(operator="%") if slot not in self._slots_in(expression):
                self._remainder(slot, *expression.operands)
            case _:
                place = self._computed(expression)
                self.move(slot, place)
                self.release(place)
        return True

    def branch(self, condition: Expression, label: Label, when: bool) -> bool:
        """Jumps to the label if the condition's truth is `when`."""
        if (value := self._constants.value(condition)) is not None:
            if bool(value) == when:
                self._code.jump(label)
            return True
        match condition:
            case Operation(operator="!", operands=[operand]):
                return self.branch(operand, label, not when)
            case Operation(operator="&&" | "||" as operator, operands=[left, right]):
                deciding = operator == "||"
                after = self._code.label()
                if not self.branch(left, label if when == deciding else after, deciding):
                    return False
                if not self.branch(right, label, when):
                    return False
                self._code.place(after)
            case Operation(operator=operator, operands=[left, right]) if operator in _NEGATED:
                first, second = self.operand(left, _TESTABLE), self.operand(right, _TESTABLE)
                possible = self._compare(
                    first, operator if when else _NEGATED[operator], second, label
                )
                self.release(first)
                self.release(second)
                return possible
            case _:
                place = self.operand(condition, _TESTABLE)
                self._compare(constant(0), "!=" if when else "==", place, label)
                self.release(place)
        return True

    def _compare(self, left: Place, relation: str, right: Place, label: Label) -> bool:
        """Only the left operand of a test has 16 bits, and there is no test for < or >."""
        if right.source == CONSTANT:
            left, relation, right = right, _MIRRORED[relation], left
        if relation in _RELATIONS:
            self._code.test(left, _RELATIONS[relation], right, label)
        elif left.source == CONSTANT:
            bound = wrap(left.value, 16) + (1 if relation == "<" else -1)
            if bound != wrap(bound, 16):
                return False
            self._code.test(constant(bound), _RELATIONS[f"{relation}="], right, label)
        else:
            after = self._code.label()
            self._code.test(left, _RELATIONS[_NEGATED[relation]], right, after)
            self._code.jump(label)
            self._code.place(after)
        return True

    def _truth_value(self, slot: int, condition: Expression) -> None:
        done = self._code.label()
        if slot in self._slots_in(condition):
            holds = self._code.label()
            self.branch(condition, holds, True)
            self.move(slot, constant(0))
            self._code.jump(done)
            self._code.place(holds)
        else:
            self.move(slot, constant(0))
            self.branch(condition, done, False)
        self.move(slot, constant(1))
        self._code.place(done)

    def _branch_taken(self, choice: Operation) -> Expression | None:
        condition = self._constants.value(choice.operands[0])
        return None if condition is None else choice.operands[1 if condition else 2]

    def _choose(self, slot: int, choice: Operation) -> bool:
        if (branch := self._branch_taken(choice)) is not None:
            return self.into(slot, branch)
        condition, then, otherwise = choice.operands
        second, done = self._code.label(), self._code.label()
        if not (self.branch(condition, second, False) and self.into(slot, then)):
            return False
        self._code.jump(done)
        self._code.place(second)
        if not self.into(slot, otherwise):
            return False
        self._code.place(done)
        return True

    def _remainder(self, slot: int, left: Expression, right: Expression) -> None:
        """-(m / n * n - m), which reads each operand twice."""
        dividend, divisor = self.operand(left, _STEADY), self.operand(right, _STEADY)
        self.move(slot, dividend)
        self.compute(Opcode.DIVIDE, slot, divisor)
        self.compute(Opcode.MULTIPLY, slot, divisor)
        self.compute(Opcode.SUBTRACT, slot, dividend)
        self.compute(Opcode.MULTIPLY, slot, constant(-1))
        self.release(dividend)
        self.release(divisor)

    def _shift(self, slot: int, shift: Operation) -> bool:
        """Multiplies or divides. To the right, the sign bit moves down like any other."""
        distance = max(0, self._constants.required(shift.operands[1], "the distance of a shift"))
        if distance > 15:
            self.move(slot, constant(0))
            return True
        if not self.into(slot, shift.operands[0]):
            return False
        factor = constant(1 << distance)
        if shift.operator == "<<":
            self.compute(Opcode.MULTIPLY, slot, factor)
            return True
        positive, done = self._code.label(), self._code.label()
        self._code.test(constant(0), Relation.LESS_OR_EQUAL, variable(slot), positive)
        self.compute(Opcode.AND, slot, constant(0x7FFF))
        self.compute(Opcode.DIVIDE, slot, factor)
        self.compute(Opcode.OR, slot, constant(0x8000 >> distance))
        self._code.jump(done)
        self._code.place(positive)
        self.compute(Opcode.DIVIDE, slot, factor)
        self._code.place(done)
        return True

    def _element(self, array: Expression, index: Expression) -> Place:
        assert isinstance(array, Use | Address)
        first = self._slot(array)
        declared = Variable(array.symbol.name, first, array.symbol.length)
        if (offset := self._constants.value(index)) is not None:
            self._code.subscript(declared, Operand(CONSTANT, first + offset))
            return variable(wrap(first + offset, 16))
        slot = self._temporary(index)
        self.into(slot, index)
        if first:
            self.compute(Opcode.ADD, slot, constant(first))
        self._code.subscript(declared, Operand(VARIABLE, slot))
        return Place(OperandSource.INDIRECT, slot, via_temporary=True)

    def _indexed_source(self, sources: Expression, index: Expression) -> Place:
        pair = self._constants.required(sources, "the source after '@@'")
        direct, indirect = pair >> 8 & 0xFF, pair & 0xFF
        if direct and (offset := self._constants.value(index)) is not None:
            return Place(direct, offset)
        if isinstance(index, Use):
            return Place(indirect, self._slot(index))
        slot = self._temporary(index)
        self.into(slot, index)
        return Place(indirect, slot, via_temporary=True)

    def _step(self, step: Operation) -> None:
        opcode = Opcode.ADD if "+" in step.operator else Opcode.SUBTRACT
        self.compute(opcode, self._slot(step.operands[0]), constant(1))

    def _temporary(self, expression: Expression) -> int:
        return self._storage.temporary(blame(expression))

    def _scratch(self, place: Place, expression: Expression) -> int:
        """A slot to compute in: the operand's own, if that is a temporary."""
        if place.source == VARIABLE and self._storage.is_temporary(place.value):
            return place.value
        return self._temporary(expression)

    def _slot(self, expression: Expression) -> int:
        assert isinstance(expression, Use | Address)
        return self._constants.slot(expression)

    def _slots_in(self, expression: Expression) -> Iterator[int]:
        """The variables that it names. Like nqc, this overlooks the elements of arrays."""
        pending = [expression]
        while pending:
            match part := pending.pop():
                case Use() | Address():
                    yield self._slot(part)
                case Operation():
                    pending += part.operands[part.operator == "[]" :]
