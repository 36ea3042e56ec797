"""Takes out of a statement what no BASIC expression can do, so that each operand is worked out once, left to right."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tenliner.basic.tree import COLOUR_KINDS, VALS, Kind, Node, Purpose, kinds_in, symbols_in
from tenliner.language.routines import Reach, Routines, result_of, scoped, sub_label
from tenliner.language.syntax import Clause
from tenliner.packer.ir import CHANGING, SEMICOLON, Namer, jump, make
from tenliner.packer.ir.printer import NOT_VALUES

# STR$ may spoil the ROM's stack, in a way that depends on where it stands.
_UNSTEADY = CHANGING | {Kind.FN, Kind.CALL, Kind.MOD, Kind.STR}
_LONGEST_REPEATED = 30
_READING_UNSEEN = VALS | {Kind.FN}
_SEEING = _READING_UNSEEN | {Kind.SCREEN, Kind.ATTR, Kind.POINT, Kind.PEEK, Kind.USR}
# After one of these any variable may have changed.
_OF_ANY_EFFECT = frozenset((Kind.GO_SUB, Kind.GO_TO, Kind.CLEAR, Kind.LOAD))
_OF_THE_SCREEN = _OF_ANY_EFFECT | {Kind.PRINT, Kind.LPRINT, Kind.CLS, Kind.INPUT, Kind.PLOT, Kind.DRAW, Kind.CIRCLE}
_OF_THE_SCREEN |= {*COLOUR_KINDS, *_SEEING, Kind.POKE, Kind.BEEP, Kind.PAUSE, Kind.STOP, Kind.END}
_OF_THE_WORLD = _OF_THE_SCREEN | CHANGING | {Kind.RANDOMIZE, Kind.OUT}
_PRINTS = (Kind.PRINT, Kind.LPRINT)
_LASTING_ITEMS = (*COLOUR_KINDS, Kind.STREAM)


def may_repeat(node: Node) -> bool:
    """Whether it may be written twice: it gives the same each time, and is short."""
    return kinds_in(node).isdisjoint(_UNSTEADY) and not any(islice(node.walk(), _LONGEST_REPEATED, None))


def remainder(left: Node, right: Node) -> Node:
    return make(Kind.SUBTRACT, left, make(Kind.MULTIPLY, right, make(Kind.INT, make(Kind.DIVIDE, left, right))))


class Operands:
    """Each method adds to `before` the statements that must run first."""

    def __init__(self, routines: Routines) -> None:
        self._routines, self._namer = routines, Namer(Purpose.OPERAND)

    def statement(self, node: Node, before: list[Node]) -> Node:
        if node.kind in _PRINTS and self._routines.needs_statements(node):
            return self._print(node, before)
        if node.kind == Kind.LET:
            return self._let(node, before)
        if node.kind == Kind.FOR:
            return node.with_args(node.args[0], *self.in_order(node.args[1:], before))
        return self.value(node, before)

    def call(self, head: Clause, arguments: Sequence[Node], before: list[Node]) -> None:
        """`show(1)` → `LET show.n=1: GO SUB show`"""
        values = self.in_order(arguments, before)
        before += [make(Kind.LET, scoped(name, head), value) for name, value in zip(head.args, values, strict=True)]
        before.append(jump(sub_label(head), Kind.GO_SUB))

    def value(self, node: Node, before: list[Node]) -> Node:
        if kinds_in(node).isdisjoint((Kind.CALL, Kind.MOD)):
            return node
        if node.kind == Kind.MOD:
            return remainder(*self._all_steady(self.in_order(node.args, before), before))
        if node.kind != Kind.CALL:
            return node.with_args(*self.in_order(node.args, before))
        if node.symbol.name not in self._routines.formulas:
            self.call(head := self._routines.heads[node.symbol.name], node.args, before)
            return result_of(head)
        arguments = self.in_order(node.args, before)
        is_tangled = self._routines.is_tangled(node)
        return Node(Kind.FN, tuple(self._all_steady(arguments, before) if is_tangled else arguments), node.symbol)

    def in_order(self, nodes: Iterable[Node], before: list[Node]) -> list[Node]:
        done: list[Node] = []
        for node in nodes:
            own: list[Node] = []
            value = self.value(node, own)
            if own:
                reach = self._reach(own)
                done = [self._kept(each, reach, before) for each in done]
            before += own
            done.append(value)
        return done

    def stored(self, node: Node, before: list[Node]) -> Node:
        before.append(make(Kind.LET, name := self._namer.variable(node.is_string), node))
        return name

    def _all_steady(self, nodes: Iterable[Node], before: list[Node]) -> list[Node]:
        return [each if may_repeat(each) else self.stored(each, before) for each in nodes]

    def _reach(self, statements: Iterable[Node]) -> Reach:
        total = Reach()
        for node in statements:
            own = self._routines.reach(node.args[0].label.name) if node.kind == Kind.GO_SUB else None
            total.writes |= own.writes if own else set()
            total.kinds |= own.kinds if own else kinds_in(node)
        return total

    def _kept(self, node: Node, later: Reach, before: list[Node]) -> Node:
        """An operand that has been passed, as it is before what comes later can change it."""
        if node.kind in NOT_VALUES:
            return node.with_args(*(self._kept(each, later, before) for each in node.args))
        kinds, symbols = kinds_in(node), symbols_in(node)
        is_written = not later.writes.isdisjoint(symbols) or (bool(symbols) and bool(later.kinds & _OF_ANY_EFFECT))
        is_disturbed = kinds & _READING_UNSEEN or (kinds & CHANGING and later.kinds & _OF_THE_WORLD)
        return self.stored(node, before) if is_written or is_disturbed else node

    def _let(self, node: Node, before: list[Node]) -> Node:
        target, value = self.value(node.args[0], before), node.args[1]
        if value.args and value.args[0].kind == Kind.ITSELF:
            target = self._with_subscripts_kept(target, Reach(kinds=set(_OF_THE_WORLD - _OF_ANY_EFFECT)), before)
            value = value.with_args(target, value.args[1])
        own: list[Node] = []
        value = self.value(value, own)
        if own:
            target = self._with_subscripts_kept(target, self._reach(own), before)
        before += own
        return node.with_args(target, value)

    def _with_subscripts_kept(self, target: Node, later: Reach, before: list[Node]) -> Node:
        if target.kind != Kind.SLICE:
            return target.with_args(*(self._kept(each, later, before) for each in target.args))
        whole = self._with_subscripts_kept(target.args[0], later, before)
        return target.with_args(whole, self._kept(target.args[1], later, before))

    def _print(self, node: Node, before: list[Node]) -> Node:
        """`PRINT INK 2;"a";f(1)` → `PRINT INK 2;"a";: GO SUB f: PRINT INK 2;f.result`, if f may show or see the "a"."""
        items: list[Node] = []
        for item in node.args:
            own: list[Node] = []
            item = self.value(item, own)
            reach = self._reach(own)
            is_seen = reach.kinds & _OF_THE_SCREEN or any(kinds_in(each) & _SEEING for each in items)
            if own and is_seen and any(each.kind not in (*_LASTING_ITEMS, Kind.SEMICOLON) for each in items):
                last = max((at + 1 for at, each in enumerate(items) if each.kind in _LASTING_ITEMS), default=0)
                items[:last] = [self._kept(each, Reach(kinds={Kind.GO_SUB}), before) for each in items[:last]]
                before.append(node.with_args(*items))
                items = [part for each in items if each.kind in _LASTING_ITEMS for part in (each, SEMICOLON)]
            elif own:
                items = [self._kept(each, reach, before) for each in items]
            before += own
            items.append(item)
        return node.with_args(*items)
