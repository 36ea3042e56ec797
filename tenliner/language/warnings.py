"""Lint for a source: warnings for what builds, but is likely to be a mistake. docs/lint.md lists the codes."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tenliner.basic.errors import MAX_FAULTS, Fault, Place, closest
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Space, Symbol
from tenliner.basic.tree.variables import created, symbols_in, target_symbol
from tenliner.language.assets.udgs import strip_of
from tenliner.language.semantics.library_errors import with_missing_use
from tenliner.language.semantics.routines import calls_of
from tenliner.language.semantics.scopes import scoped
from tenliner.language.source import Source
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.tree import ROUTINES, Clause, Word, as_written, enclosing_routine, enclosing_test, walk
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.analysis.defadd import defadd_table
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.val_names import keep_names

_CLEARING_THE_SCREEN = (Kind.CLS, Kind.CLEAR, Kind.RUN)
_READING_THE_SCREEN = frozenset((Kind.SCREEN, Kind.ATTR, Kind.POINT))
_DRAWING = (Kind.PRINT, Kind.PLOT, Kind.DRAW, Kind.CIRCLE)
# A message shows at most this many characters of a name.
_LONGEST_NAME = 30


class SourceWarning(NamedTuple):
    """A warning, with the code by which users can ignore it."""

    code: str
    fault: Fault


def source_warnings(source: Source) -> Iterator[SourceWarning]:
    checks = {
        "undefined-variable": _undefined_variables,
        "never-read": _unread_variables,
        "spoilt-loop": _spoilt_loops,
        "unused": _unused_definitions,
        "no-cls": _drawing_before_cls,
    }
    for code, check in checks.items():
        own_faults = (fault for fault in check(source) if not module_of(fault.place.file))
        for fault in islice(own_faults, MAX_FAULTS):
            (written,) = as_written(source.tree, [fault])
            yield SourceWarning(code, with_missing_use(written, source.tree))


def _warning(place: Place, message: str, hint: str = "") -> Fault:
    return Fault(place, message, hint, "warning")


def _suggestion(name: str | None) -> str:
    return f"did you mean {name}?" if name else ""


def _undefined_variables(source: Source) -> Iterator[Fault]:
    """Finds variables that are read but never set.

    Lint cannot tell this from the stored program, in which such a variable may share its letter with another.
    """
    trees = list(_reachable_trees(source))
    known = set(source.names.constants.values)
    for clause, tree in trees:
        known.update(map(target_symbol, _variables_created(clause, tree)))
    # A string that DEFADD lays over memory has a value without being set.
    known.update(source.checked.ask(defadd_table).blocks)
    known_names = {symbol.name for symbol in known}
    for clause, tree in trees:
        if tree.kind == Kind.NEXT or known.issuperset(symbols_in(tree)):
            continue
        parameters = {parameter.symbol for parameter in tree.parameters} if tree.kind == Kind.DEF_FN else set()
        for node in tree.walk():
            symbol = node.symbol
            if not node.is_named or symbol.space == Space.FUNCTION or symbol in known or symbol in parameters:
                continue
            # Each variable is reported once.
            known.add(symbol)
            name = clause.written(node)[:_LONGEST_NAME]
            is_array = symbol.space == Space.ARRAY
            message = f"no DIM makes the array {name}()" if is_array else f"nothing sets the variable {name}"
            meant = closest(symbol.name, known_names - {symbol.name})
            yield _warning(clause.place_of(node), message, _suggestion(meant))


def _reachable_trees(source: Source) -> Iterator[tuple[Clause, Node]]:
    """Yields the scoped trees of the main program and of the routines that it may call, each with its clause."""
    clauses = [
        (clause, enclosing_routine(enclosing))
        for clause, enclosing in walk(source.tree.body)
        if not enclosing_test(enclosing)
    ]
    called: set[str] = set()
    for clause, routine in clauses:
        if not routine:
            for callee, _ in calls_of(clause):
                called |= source.names.routines.summary(callee).routines
    for clause, routine in clauses:
        if clause.word != Word.LOCAL and (not routine or routine.name.lower() in called):
            for arg in clause.args:
                yield clause, scoped(arg, routine)


def _variables_created(clause: Clause, tree: Node) -> list[Node]:
    """Returns the variables that one of the clause's `args` brings into being."""
    is_a_grid = clause.word == Word.READ_MAP and tree.is_string
    is_a_counter = clause.word == Word.FORMULA and tree in clause.args[2:]
    return [tree] if is_a_grid or is_a_counter or clause.word in ROUTINES else created(tree)


def _unread_variables(source: Source) -> Iterator[Fault]:
    """Finds variables that a LET sets but nothing reads, not even a TEST or a VAL."""
    code = keep_names(source.checked, ())
    effects = code.ask(Effects)
    read = set(code.kept)
    for statement in code.everything():
        read |= effects.reads(statement.node) - _arrays_only_written(statement.node)
    clauses = list(walk(source.tree.body))
    for clause, enclosing in clauses:
        if enclosing_test(enclosing):
            read.update(symbol for arg in clause.args for symbol in symbols_in(arg))
    for clause, enclosing in clauses:
        if clause.basic_kind != Kind.LET:
            continue
        target = clause.statement.target
        symbol = target_symbol(scoped(target, enclosing_routine(enclosing)))
        if symbol not in read:
            meant = closest(symbol.name, {other.name for other in read if other.is_written})
            hint = "" if meant == symbol.name else _suggestion(meant)
            yield _warning(clause.place, f"{clause.written(target)} is set, but never read", hint)
            # Each variable is reported once.
            read.add(symbol)


def _arrays_only_written(statement: Node) -> set[Symbol]:
    """Returns the array of which a LET sets an element, unless the LET reads it too. `Effects` counts it as read."""
    if statement.kind != Kind.LET or statement.target.kind != Kind.ELEMENT:
        return set()
    evaluated = (*statement.target.args, statement.value)
    return {statement.target.symbol} - {symbol for part in evaluated for symbol in symbols_in(part)}


def _spoilt_loops(source: Source) -> Iterator[Fault]:
    """Finds calls, between a FOR and its NEXT, of a routine that has a FOR with the same counter."""
    routines = source.names.routines
    # Maps the counter of each open FOR to the calls since then that spoil it, each with the name that is called.
    open_loops: dict[Symbol, list[tuple[Clause, str]]] = {}
    for clause, enclosing in walk(source.tree.body):
        if clause.word in ROUTINES:
            open_loops = {}
        for callee, _ in calls_of(clause):
            for counter in open_loops.keys() & routines.summary(callee).for_loops.keys():
                open_loops[counter].append((clause, callee))
        if clause.basic_kind not in (Kind.FOR, Kind.NEXT):
            continue
        counter = scoped(clause.statement.target, enclosing_routine(enclosing)).symbol
        if clause.basic_kind == Kind.FOR:
            open_loops[counter] = []
        elif calls := open_loops.pop(counter, None):
            call, callee = calls[0]
            inner_loop = routines.summary(callee).for_loops[counter]
            name = clause.written(clause.statement.target)
            message = f"{routines.heads[callee].name} runs a FOR {name} of its own, at {inner_loop.place}"
            yield _warning(call.place, f"{message}, which spoils this loop", f"add LOCAL {name} there")


def _unused_definitions(source: Source) -> Iterator[Fault]:
    """Finds what the main file defines but nothing uses. An included file may serve other programs too."""
    text = source.tree.text
    main_file = text.files[0]
    clauses = [clause for clause, _ in walk(source.tree.body)]
    nodes = [node for clause in clauses for value in _values_of(clause) for node in value.walk()]
    called = {callee for clause in clauses for callee, _ in calls_of(clause)}
    counted = {node.text.lower() for node in nodes if node.kind == Kind.COUNT_MAP}
    drawn = {clause.name.lower() for clause in clauses if clause.word in (Word.PRINT_MAP, Word.READ_MAP)}
    used = {
        Word.CONST: {node.symbol.name for node in nodes if node.is_named and node.symbol.space != Space.FUNCTION},
        Word.TUNE: {clause.name.lower() for clause in clauses if clause.word == Word.BEEP_TUNE},
        Word.MAP: counted | drawn,
        Word.SUB: called,
        Word.FUNCTION: called,
    }
    for clause in clauses:
        if clause.word in used and clause.place.file == main_file and clause.name.lower() not in used[clause.word]:
            yield _warning(clause.place, f"{clause.word} {clause.name} is never used")
    shown = {strip_of(node.text).picture for node in nodes if node.kind == Kind.PICTURE}
    for name, picture in text.pictures.items():
        if name not in shown and picture.place.file == main_file:
            yield _warning(picture.place, f"UDG {name} is never used")


def _values_of(clause: Clause) -> tuple[Node, ...]:
    """Returns the clause's `args` without the name of a CONST and the parameters of a routine."""
    if clause.word in ROUTINES:
        return ()
    return clause.args[1:] if clause.word == Word.CONST else clause.args


def _drawing_before_cls(source: Source) -> Iterator[Fault]:
    """Finds the first statement that uses the screen and can be reached without a CLS.

    This is a backward dataflow problem with one bit for each statement, in which a CLS kills all the bits.
    """
    flow = source.code.ask(FlowGraph)
    all_bits = -1
    uses = [_uses_the_screen(node) << index for index, node in enumerate(flow.nodes)]
    kills = [all_bits if node.kind in _CLEARING_THE_SCREEN else 0 for node in flow.nodes]
    exposed = flow.solve_backward(uses, kills)[flow.entry]
    if exposed:
        lowest_bit = exposed & -exposed
        place = source.code.statements[lowest_bit.bit_length() - 1].place
        yield _warning(place, "no CLS comes before this, so the tape's name may still be on the screen")


def _uses_the_screen(node: Node) -> bool:
    if not kinds_in(node).isdisjoint(_READING_THE_SCREEN):
        return True
    prints_to_a_stream = node.kind == Kind.PRINT and any(item.kind == Kind.STREAM for item in node.args[:1])
    return node.kind in _DRAWING and not prints_to_a_stream
