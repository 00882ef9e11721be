"""One method for each rule of the grammar, called as soon as the parser has read it.

So faults are found in the order of the text, and a name means what is in scope at that point.
"""

from typing import Any, TypeVar

from checker.source import Span, error
from nqc2ta.nqc import operators, tree
from nqc2ta.nqc.constants import Evaluator, literal_value
from nqc2ta.nqc.lexer import Token, join
from nqc2ta.nqc.operators import operation, require_constant
from nqc2ta.nqc.scopes import Scopes
from nqc2ta.nqc.tree import Expression, Passing, Statement, Symbol
from nqc2ta.rcx.opcodes import Target

T = TypeVar("T")
AsmItem = tuple[Expression, int | None]


class ExpressionBuilder:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes

    def number(self, token: Token) -> Expression:
        is_word = token.text in ("true", "false")
        value = int(token.text == "true") if is_word else literal_value(token.text)
        return tree.Number(token.span, value)

    def variable(self, name: Token) -> Expression:
        symbol = self.scopes.variable(name, is_array=False)
        return tree.Use(name.span, symbol, symbol.is_pointer)

    def element(self, name: Token, _: Token, index: Expression, end: Token) -> Expression:
        array = tree.Address(name.span, self.scopes.variable(name, is_array=True), 0)
        return operation(_over(name, end), "[]", array, index)

    def address(self, sign: Token, name: Token, *brackets: Any) -> Expression:
        symbol = self.scopes.variable(name, is_array=None)
        offset = 0
        if brackets and symbol.length is not None:
            offset = _constant(brackets[1], "the index after '&'")
        return tree.Address(_over(sign, name), symbol, offset)

    def pointee(self, star: Token, name: Token) -> Expression:
        self._require_rcx2(star.span, "pointers")
        symbol = self.scopes.variable(name, is_array=False)
        if not symbol.is_pointer:
            raise error(name.span, f"'{name.text}' is not a pointer")
        return operation(_over(star, name), "*x", tree.Use(name.span, symbol))

    def parenthesized(self, _: Token, inner: Expression, _end: Token) -> Expression:
        return inner

    def binary(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return operators.binary(left, sign.text, right)

    def prefix(self, sign: Token, operand: Expression) -> Expression:
        return operators.prefix(_over(sign, operand), sign.text, operand)

    def postfix(self, operand: Expression, sign: Token) -> Expression:
        return operators.step(_over(operand, sign), f"x{sign.text}", operand)

    def intrinsic(self, name: Token, _: Token, operand: Expression, end: Token) -> Expression:
        return operation(_over(name, end), name.text, operand)

    def choice(self, *parts: Any) -> Expression:
        return operation(_over(parts[0], parts[-1]), "?:", *parts[::2])

    def indexed_source(self, *parts: Any) -> Expression:
        sources, index = _only(Expression, parts)
        require_constant(sources, "the source after '@@'")
        return operation(_over(parts[0], parts[-1]), "@@", sources, index)

    def task_id(self, keyword: Token) -> Expression:
        return tree.TaskId(keyword.span)

    def _require_rcx2(self, span: Span, feature: str) -> None:
        if self.scopes.api.target is not Target.RCX2:
            raise error(span, f"{feature} need firmware 2.0 (-TRCX2)")


class StatementBuilder(ExpressionBuilder):
    def scalar(self, name: Token) -> Symbol:
        return self.scopes.declare(Symbol(name.text, name.span))

    def array(self, name: Token, _: Token, size: Expression, _end: Token) -> Symbol:
        self._require_rcx2(name.span, "arrays")
        length = _constant(size, "the size of an array")
        if length < 0:
            raise error(tree.blame(size), "the size of an array cannot be negative")
        return self.scopes.declare(Symbol(name.text, name.span, length))

    def pointer(self, _: Token, name: Token) -> Symbol:
        return self.scopes.declare(Symbol(name.text, name.span, is_pointer=True))

    def declaration(self, symbol: Symbol, *initializer: Any) -> Statement:
        if not initializer:
            return tree.Declare(symbol.span, symbol, None)
        return tree.Declare(join(symbol.span, initializer[1].span), symbol, initializer[1])

    def declarators(self, *parts: Any) -> tuple[tree.Declare, ...]:
        return parts[::2]

    def locals(self, keyword: Token, declarations: tuple[tree.Declare, ...], _: Token) -> Statement:
        return tree.Block(keyword.span, declarations)

    def open_block(self, brace: Token) -> Token:
        self.scopes.open(brace.span)
        return brace

    def block(self, *parts: Any) -> tree.Block:
        self.scopes.close()
        return tree.Block(parts[-1].span, parts[1:-1], has_scope=True)

    def empty(self, semicolon: Token) -> Statement:
        return tree.Block(semicolon.span)

    def terminated(self, action: Statement, _: Token) -> Statement:
        return action

    def evaluation(self, expression: Expression) -> Statement:
        return tree.Evaluate(expression.span, expression)

    def assignment(self, target: Expression, sign: Token, value: Expression) -> Statement:
        return operators.assignment(target, sign.text, value)

    def call(self, name: Token, *parts: Any) -> Statement:
        return tree.Call(_over(name, parts[-2]), name.text, _only(Expression, parts))

    def if_else(self, *parts: Any) -> Statement:
        return tree.If(_head(parts), parts[2], parts[4], parts[6] if len(parts) > 5 else None)

    def while_loop(self, *parts: Any) -> Statement:
        return tree.While(_head(parts), parts[2], parts[4])

    def do_loop(self, _: Token, body: Statement, *parts: Any) -> Statement:
        return tree.DoWhile(_head(parts), body, parts[2])

    def for_loop(self, *parts: Any) -> Statement:
        return tree.For(_over(parts[0], parts[-2]), *parts[2::2])

    def repeat_loop(self, *parts: Any) -> Statement:
        return tree.Repeat(_head(parts), parts[2], parts[4])

    def switch(self, *parts: Any) -> Statement:
        return tree.Switch(_head(parts), parts[2], parts[4])

    def case_label(self, *parts: Any) -> tuple[Span, int | None]:
        span = _over(parts[0], parts[-1])
        if parts[0].text == "default":
            return span, None
        value = _constant(parts[1], "a case")
        if not -0x8000 <= value <= 0x7FFF:
            raise error(parts[1].span, "a case must be between -32768 and 32767")
        return span, value

    def case(self, label: tuple[Span, int | None], body: Statement) -> Statement:
        return tree.Case(*label, body)

    def labelled(self, name: Token, _: Token, body: Statement) -> Statement:
        return tree.Labelled(name.span, name.text, body)

    def goto(self, keyword: Token, name: Token, _: Token) -> Statement:
        return tree.Goto(_over(keyword, name), name.text)

    def leave(self, keyword: Token, _: Token) -> Statement:
        return tree.Leave(keyword.span, keyword.text)

    def task_control(self, keyword: Token, name: Token, _: Token) -> Statement:
        return tree.TaskControl(_over(keyword, name), keyword.text, name.text)

    def monitor(self, *parts: Any) -> Statement:
        return tree.Monitor(_head(parts), parts[2], parts[4], parts[5:])

    def catch(self, *parts: Any) -> Statement:
        events = _constant(parts[2], "the events of a 'catch'") if len(parts) > 2 else None
        return tree.Catch(_over(parts[0], parts[-2]), events, parts[-1])

    def acquire(self, *parts: Any) -> Statement:
        resources = _constant(parts[2], "the resources of an 'acquire'")
        return tree.Acquire(_head(parts), resources, parts[4], parts[6] if len(parts) > 5 else None)

    def asm(self, *parts: Any) -> Statement:
        items: list[AsmItem] = [part for part in parts if not isinstance(part, Token)]
        expressions, flags = tuple(item[0] for item in items), tuple(item[1] for item in items)
        return tree.Asm(_over(parts[0], parts[-2]), expressions, flags)

    def asm_byte(self, value: Expression) -> AsmItem:
        return require_constant(value, "this"), None

    def asm_operand(self, _: Token, operand: Expression, *flags: Any) -> AsmItem:
        return operand, _constant(flags[1], "the restrictor of an operand") if flags else 0


class ProgramBuilder(StatementBuilder):
    def __init__(self, scopes: Scopes) -> None:
        super().__init__(scopes)
        self._unit = tree.Unit()

    def program(self, *_: None) -> tree.Unit:
        return self._unit

    def globals(self, _: Token, declarations: tuple[tree.Declare, ...], _end: Token) -> None:
        self._unit.globals += declarations

    def task(self, *parts: Any) -> None:
        self._routine(self._unit.tasks, parts)

    def sub(self, *parts: Any) -> None:
        self._routine(self._unit.subs, parts)

    def _routine(self, routines: dict[str, tree.Routine], parts: tuple[Any, ...]) -> None:
        keyword, name, _, _, body = parts
        self.scopes.claim(name, body.span)  # nqc reports a clash at the closing brace
        routines[name.text] = tree.Routine(name.text, _over(keyword, name), body, body.span)

    def function(self, name: Token, function: tree.Function) -> None:
        self._unit.functions[name.text] = function

    def function_name(self, *parts: Token) -> Token:
        self.scopes.claim(parts[-1], parts[-1].span)
        return parts[-1]

    def function_body(self, parameters: tuple[Symbol, ...], *parts: Any) -> tree.Function:
        self.scopes.close()
        return tree.Function(parameters, tree.Block(parts[-1].span, parts[1:-1]))

    def parameters(self, *parts: Any) -> tuple[Symbol, ...]:
        self.scopes.open(parts[0].span)
        return tuple(map(self.scopes.declare, _only(Symbol, parts)))

    def parameter(self, *parts: Token) -> Symbol:
        *words, name = parts
        passing = Passing(" ".join(word.text for word in words))
        return Symbol(name.text, name.span, is_pointer=words[-1].text == "*", passing=passing)


def _over(first: Token | Expression, last: Token | Expression) -> Span:
    return join(first.span, last.span)


def _head(parts: tuple[Any, ...]) -> Span:
    """The span of `keyword ( expression )`."""
    return _over(parts[0], parts[3])


def _only(kind: type[T], parts: tuple[Any, ...]) -> tuple[T, ...]:
    return tuple(part for part in parts if isinstance(part, kind))


def _constant(expression: Expression, what: str) -> int:
    return Evaluator({}).required(expression, what)
