"""Semantic errors: clauses that parse, but have the wrong types or stand where they are not allowed."""

from collections.abc import Collection, Iterator, Sequence

from tenliner.basic.errors import Fault, Place
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.language.semantics.routines import Routines, calls_in
from tenliner.language.syntax.tree import Arm, Clause, Word, enclosing_routine, enclosing_test

# No statements can run before the expressions in these statements. The ROM evaluates a definition where it is used,
# and evaluates the items of READ and INPUT in turn with the variables that they set.
_DEFINITIONS = (Kind.DEF_FN, Kind.DATA)
_TAKING_ITEMS = (Kind.READ, Kind.INPUT)


def clause_errors(
    clause: Clause, enclosing: Sequence[Arm], routines: Routines, doubted: Collection[str]
) -> Iterator[Fault]:
    """Yields the errors of a clause that is not broken. `doubted` is `Tree.doubted`."""
    if "SUB" not in doubted and "FUNCTION" not in doubted:
        yield from _routine_errors(clause, enclosing_routine(enclosing))
    if clause.word == Word.CASE:
        yield from _case_errors(clause, enclosing[-1].block_head)
    if clause.word == Word.PRESS and "TEST" not in doubted and not enclosing_test(enclosing):
        yield Fault(clause.place, "PRESS belongs in a TEST", "`run --keys` gives keys to the program itself")
    if clause.word in (Word.TILE, Word.ROW) and "MAP" not in doubted:
        is_in_a_map = bool(enclosing) and enclosing[-1].head.word == Word.MAP
        if not is_in_a_map:
            is_a_row = clause.word == Word.ROW
            yield Fault(clause.place, "expected a command, found a string" if is_a_row else "a TILE belongs in a MAP")
    for node in clause.args:
        for call in calls_in(node):
            if head := routines.heads.get(call.symbol.name):
                yield from argument_errors(call.args, head, clause.place_of(call))
        if culprit := _cannot_be_evaluated_in(node, routines):
            what = "this MOD" if culprit.kind == Kind.MOD else f"FUNCTION {clause.written(culprit)}"
            hint = "make it a FUNCTION" if node.kind == Kind.DEF_FN else "give its value to a variable first"
            yield Fault(clause.place_of(culprit), f"{what} cannot be worked out within {node.kind}", hint)


def argument_errors(arguments: Sequence[Node], head: Clause, place: Place) -> Iterator[Fault]:
    """Yields a fault if the arguments of a call differ in number or type from the parameters in `head`."""
    given = [argument.is_string for argument in arguments]
    wanted = [parameter.is_string for parameter in head.args]
    if given != wanted and not head.is_broken:
        parameters = ", ".join(map(head.written, head.args))
        yield Fault(place, f"this call does not match {head.word} {head.name}({parameters})")


def _routine_errors(clause: Clause, routine: Clause | None) -> Iterator[Fault]:
    """Checks LOCAL and RETURN against the routine that they are in."""
    function = routine if routine and routine.word == Word.FUNCTION else None
    if clause.word == Word.LOCAL:
        if not routine:
            yield Fault(clause.place, "LOCAL belongs in a SUB or a FUNCTION")
            return
        for name in clause.args:
            if name in routine.args and not routine.is_broken:
                yield Fault(clause.place_of(name), f"{clause.written(name)} is a parameter, and so local already")
    elif clause.word == Word.RETURN and not function:
        yield Fault(clause.place, "only a FUNCTION can RETURN a value")
    elif function and not function.is_broken:
        gives_a_string = function.name.endswith("$")
        message = f"FUNCTION {function.name} must RETURN a {_type_name(gives_a_string)}"
        if clause.basic_kind == Kind.RETURN:
            yield Fault(clause.place, message)
        elif clause.word == Word.RETURN:
            (value,) = clause.args
            if value.is_string != gives_a_string:
                yield Fault(clause.place, message, "the name ends in $ if it gives a string")


def _case_errors(case: Clause, select: Clause | None) -> Iterator[Fault]:
    """Checks that the values of a CASE have the type that its SELECT tests."""
    if not select or select.is_broken:
        return
    (subject,) = select.args
    for choice in case.args:
        values = choice.args if choice.kind == Kind.RANGE else (choice,)
        for value in values:
            if value.is_string != subject.is_string:
                message = f"the SELECT at line {select.place.line} tests a {_type_name(subject.is_string)}"
                yield Fault(case.place_of(value), message)


def _cannot_be_evaluated_in(statement: Node, routines: Routines) -> Node | None:
    """Returns a MOD or a call that this statement cannot hold. A definition can hold no call at all."""
    if statement.kind not in (*_DEFINITIONS, *_TAKING_ITEMS):
        return None
    culprit = routines.needs_statements(statement)
    if culprit is None and statement.kind in _DEFINITIONS:
        return next(iter(calls_in(statement)), None)
    return culprit


def _type_name(is_string: bool) -> str:
    return "string" if is_string else "number"
