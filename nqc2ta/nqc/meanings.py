"""What the macros stand for, so that a property can use the program's own names."""

from checker.source import InputError, Source
from nqc2ta.nqc import tree
from nqc2ta.nqc.compilation import Meaning
from nqc2ta.nqc.constants import Evaluator
from nqc2ta.nqc.lexer import end_of, tokenize
from nqc2ta.nqc.limits import room_to_recurse
from nqc2ta.nqc.macros import MacroTable, TokenReader
from nqc2ta.nqc.parser import Parser
from nqc2ta.rcx.opcodes import OperandSource
from nqc2ta.rcx.program import Operand, Variable


class MacroMeanings:
    def __init__(self, macros: MacroTable, parser: Parser, globals_: tuple[Variable, ...]) -> None:
        self._macros = macros
        self._parser = parser
        self._globals = {variable.name: variable for variable in globals_}

    def names(self) -> list[str]:
        return [name for name in self._macros if name[0] != "_" and self._is_plain(name)]

    @room_to_recurse()
    def resolve(self, name: str) -> Meaning | None:
        if not self._is_plain(name):
            return None
        source = Source(name, name)
        try:
            tokens = TokenReader(self._macros, tokenize(source))
            operand = self._operand(self._parser.expression(tokens, end_of(source)))
        except InputError:
            return None  # a macro may stand for any text, and not only for an expression
        return Meaning(operand, self._api_name(name)) if operand else None

    def _is_plain(self, name: str) -> bool:
        return name in self._macros and self._macros[name].parameters is None

    def _operand(self, expression: tree.Expression) -> Operand | None:
        constants = Evaluator({})
        if (value := constants.value(expression)) is not None:
            return Operand(OperandSource.CONSTANT, value)
        match expression:
            case tree.Reading() if expression.source in list(OperandSource):
                return Operand(OperandSource(expression.source), expression.index)
            case tree.Use(symbol=symbol):
                slot = symbol.fixed_slot
                slot = self._globals[symbol.name].slot if slot is None else slot
                return Operand(OperandSource.VARIABLE, slot)
            case tree.Operation(operator="[]", operands=[tree.Address(symbol=symbol), index]):
                offset = constants.required(index, "the index")
                if 0 <= offset < symbol.size:
                    return Operand(OperandSource.VARIABLE, self._globals[symbol.name].slot + offset)
        return None

    def _api_name(self, name: str) -> str | None:
        while not self._macros.is_built_in(name):
            words = [token.text for token in self._macros[name].body if token.text not in "()"]
            if len(words) != 1 or words[0] not in self._macros:
                return None
            name = words[0]
        return name
