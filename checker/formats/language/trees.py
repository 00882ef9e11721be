"""Builds syntax trees while parsing: one method for each rule or alias of grammar.lark."""

from fractions import Fraction
from typing import Any

from lark import Token, Transformer

from checker.formats.language import precedence, syntax
from checker.formats.language.text import Extent
from checker.model.queries import Form

Parts = list[Any]
_CONST = frozenset({"const"})


def _extent(first: Any, last: Any) -> Extent:
    """From the start of one token or node to the end of another."""
    start: Any = first.start_pos if isinstance(first, Token) else first.at[0]
    end: Any = last.end_pos if isinstance(last, Token) else last.at[1]
    return start, end


def _plain_int(token: Token, prefixes: frozenset[str] = frozenset()) -> syntax.Type:
    at = _extent(token, token)
    return syntax.Type(at, prefixes, syntax.Integers(at, None))


def _levels(parts: Parts) -> list[Parts]:
    """Splits a list at each `<`."""
    levels: list[Parts] = [[]]
    for part in parts:
        if isinstance(part, Token):
            levels.append([])
        else:
            levels[-1].append(part)
    return levels


class TreeBuilder(Transformer[Token, Any]):
    def _as_list(self, parts: Parts) -> Parts:
        return parts

    def _joined(self, lists: list[Parts]) -> Parts:
        return [item for items in lists for item in items]

    def _enclosed(self, parts: Parts) -> Any:
        return parts[1]

    items = declarations = parameters = select = expressions = states = transitions = _as_list
    exponential_rate = _as_list
    old_parameters = flags = _joined
    dimension = parameter_list = _enclosed

    def condition(self, parts: Parts) -> syntax.Expression | None:
        if len(parts) < 2:
            return parts[0] if parts else None
        return syntax.Junction(_extent(parts[0], parts[-1]), "&&", parts)

    def sync(self, parts: Parts) -> syntax.Synchronisation | None:
        return parts[0] and syntax.Synchronisation(parts[0], parts[1].type == "BANG")

    # Queries

    def path_query(self, parts: Parts) -> syntax.Query:
        return syntax.Query(Form(parts[0].value), parts[1])

    def arrow_query(self, parts: Parts) -> syntax.Query:
        return syntax.Query(Form.WITHIN if parts[2] else Form.LEADS_TO, *parts)

    def response_query(self, parts: Parts) -> syntax.Query:
        return syntax.Query(Form.RESPONSE, *parts)

    def extreme_query(self, parts: Parts) -> syntax.Query:
        return syntax.Query(Form(parts[0].value), parts[2], measures=parts[4:])

    # Expressions

    def expression(self, parts: Parts) -> Any:
        return parts[0] if len(parts) == 1 else precedence.nest(parts)

    def quantifier_head(self, parts: Parts) -> precedence.QuantifierHead:
        return precedence.QuantifierHead(parts[0].start_pos, parts[0].value, parts[2])

    def ternary_middle(self, parts: Parts) -> precedence.TernaryMiddle:
        return precedence.TernaryMiddle(parts[1])

    def name(self, parts: Parts) -> syntax.Name:
        token = parts[0]
        return syntax.Name((token.start_pos, token.end_pos), token.value)

    def number(self, parts: Parts) -> syntax.Number:
        token = parts[0]
        at, spelling = (token.start_pos, token.end_pos), token.value
        if spelling.isdigit():
            return syntax.Number(at, int(spelling))
        digits = spelling.rstrip("ms")
        unit = spelling.removeprefix(digits)
        value = Fraction(digits) * (1000 if unit == "s" else 1)
        return syntax.Number(at, int(value) if unit and value.denominator == 1 else value)

    def parenthesised(self, parts: Parts) -> Any:
        return parts[1]._replace(at=_extent(parts[0], parts[2]))

    def tck_ternary(self, parts: Parts) -> syntax.Ternary:
        return syntax.Ternary(_extent(parts[0], parts[-1]), *parts[2:5])

    def member(self, parts: Parts) -> syntax.Member:
        return syntax.Member(_extent(*parts), *parts)

    def index(self, parts: Parts) -> syntax.Index:
        return syntax.Index(_extent(parts[0], parts[3]), parts[0], parts[2])

    def call(self, parts: Parts) -> syntax.Call:
        return syntax.Call(_extent(parts[0], parts[3]), parts[0], parts[2])

    def post_step(self, parts: Parts) -> syntax.Assignment:
        return precedence.step(parts[1], parts[0], _extent(*parts), yields_old=True)

    def binding(self, parts: Parts) -> syntax.Binding:
        return syntax.Binding(*parts)

    # Declarations

    def type(self, parts: Parts) -> syntax.Type:
        prefixes = frozenset(token.value for token in parts[:-1])
        return syntax.Type(_extent(parts[0], parts[-1]), prefixes, parts[-1])

    def struct(self, parts: Parts) -> syntax.Struct:
        return syntax.Struct(_extent(parts[0], parts[-1]), parts[2:-1])

    def integers(self, parts: Parts) -> syntax.Integers:
        keyword, _, low, high, closing = parts
        return syntax.Integers(_extent(keyword, closing or keyword), low and (low, high))

    def scalar_set(self, parts: Parts) -> syntax.ScalarSet:
        return syntax.ScalarSet(_extent(parts[0], parts[3]), parts[2])

    def function(self, parts: Parts) -> syntax.Function:
        return syntax.Function(*parts)

    def variables(self, parts: Parts) -> syntax.Variables:
        return syntax.Variables(parts[0].at, parts[0], parts[1:])

    def typedef(self, parts: Parts) -> syntax.Typedef:
        return syntax.Typedef(parts[1].at, parts[1], parts[2:])

    def declarator(self, parts: Parts) -> syntax.Declarator:
        return syntax.Declarator(parts[0], parts[1:-2], parts[-1])

    def bare_declarator(self, parts: Parts) -> syntax.Declarator:
        return syntax.Declarator(parts[0], parts[1:])

    def braces(self, parts: Parts) -> syntax.Braces:
        return syntax.Braces(_extent(parts[0], parts[-1]), parts[1:-1])

    def parameter(self, parts: Parts) -> syntax.Parameter:
        return syntax.Parameter(parts[0], parts[2], by_reference=parts[1] is not None)

    def old_constants(self, parts: Parts) -> syntax.Variables:
        return self.variables([_plain_int(parts[0], _CONST), *parts[1:]])

    def old_constant(self, parts: Parts) -> Any:
        return parts[0]._replace(initializer=parts[1])

    def old_group(self, parts: Parts) -> list[syntax.Parameter]:
        """In 3.x every parameter but a constant is a reference."""
        is_constant = isinstance(parts[0], Token)
        kind = _plain_int(parts[0], _CONST) if is_constant else parts[0]
        return [syntax.Parameter(kind, each, not is_constant) for each in parts[1:]]

    # Statements

    def block(self, parts: Parts) -> syntax.Block:
        return syntax.Block(_extent(parts[0], parts[-1]), parts[1:-1])

    def body(self, parts: Parts) -> Any:
        return parts[0] if parts else syntax.Block((0, 0), [])

    def expression_statement(self, parts: Parts) -> Any:
        return parts[0] if len(parts) == 1 else self.tck_block(parts)

    def if_statement(self, parts: Parts) -> syntax.If:
        return syntax.If(_extent(parts[0], parts[3]), parts[2], parts[4], parts[5])

    def while_statement(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop(_extent(parts[0], parts[3]), parts[2], parts[4], [], [])

    def do_statement(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop(_extent(parts[2], parts[5]), parts[4], parts[1], [], [], False)

    def for_statement(self, parts: Parts) -> syntax.Loop:
        keyword, _, start, condition, step, closing, body = parts
        return syntax.Loop(_extent(keyword, closing), condition, body, start, step)

    def for_each(self, parts: Parts) -> syntax.ForEach:
        return syntax.ForEach(_extent(parts[0], parts[3]), parts[2], parts[4])

    def return_statement(self, parts: Parts) -> syntax.Return:
        return syntax.Return(_extent(parts[0], parts[1] or parts[0]), parts[1])

    def tck_block(self, parts: Parts) -> syntax.Block:
        return syntax.Block(_extent(parts[0], parts[-1]), parts)

    def tck_nop(self, parts: Parts) -> syntax.Block:
        return syntax.Block(_extent(parts[0], parts[0]), [])

    def tck_if(self, parts: Parts) -> syntax.If:
        return syntax.If(_extent(parts[0], parts[1]), *parts[1:4])

    def tck_while(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop(_extent(parts[0], parts[1]), parts[1], parts[3], [], [])

    def tck_local(self, parts: Parts) -> syntax.Variables:
        at = _extent(parts[0], parts[0])
        kind = syntax.Type(at, frozenset(), syntax.Name(at, "int32_t"))
        return syntax.Variables(at, kind, parts[1:])

    # Templates and the system

    def process(self, parts: Parts) -> syntax.Process:
        return syntax.Process(parts[0], parts[1] or [], *parts[3:7])

    def state(self, parts: Parts) -> syntax.State:
        return syntax.State(parts[0], parts[2])

    def flag(self, parts: Parts) -> list[tuple[str, syntax.Name]]:
        return [(parts[0].value, name) for name in parts[1:]]

    def transition(self, parts: Parts) -> syntax.Transition:
        return syntax.Transition(parts[0], parts[1], (parts[2].start_pos, parts[2].end_pos))

    def instantiation(self, parts: Parts) -> syntax.Instantiation:
        return syntax.Instantiation(parts[0], parts[1] or [], parts[3], parts[5])

    def channel_priorities(self, parts: Parts) -> syntax.ChannelPriorities:
        return syntax.ChannelPriorities(_extent(parts[0], parts[0]), _levels(parts[1:]))

    def system(self, parts: Parts) -> syntax.System:
        return syntax.System(_extent(parts[0], parts[0]), _levels(parts[1:]))
