"""Errors in the use of the standard library: constant arguments that cannot work, and names that are the library's."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tenliner.basic.errors import Fault, closest
from tenliner.basic.program import PROGRAM_START
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.language.semantics.arguments import folded_argument
from tenliner.language.semantics.resolve import Names
from tenliner.language.semantics.routines import calls_of, calls_with_arguments
from tenliner.language.semantics.scopes import Name, resolve_occurrences
from tenliner.language.syntax.comments import code_of
from tenliner.language.syntax.modules import exported_routines, module_of
from tenliner.language.syntax.name_tokens import Access, Namespace
from tenliner.language.syntax.parts import MAIN, parts_by_row
from tenliner.language.syntax.tree import Clause, Tree, enclosing_routine, walk
from tenliner.packer.analysis.memory import source_bytes
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constants import value

HELD_KEY_NAMES = ("SPACE", "ENTER", "CAPS", "SYMBOL")
# The least and the most that a parameter takes, by the names of its routine and itself.
_BOUNDS = {
    ("pace", "frames"): (0, 250),
    ("random", "n"): (1, 65536),
    ("colour_address", "row"): (0, 24),
    ("colour_address", "column"): (0, 32),
    ("blit", "source"): (1, 65535),
    ("blit", "target"): (16384, 65535),
    ("blit", "count"): (0, 16384),
    ("scroll_colours", "down"): (-23, 23),
    ("scroll_colours", "across"): (-31, 31),
    ("big_text", "row"): (0, 18),
    ("big_text", "column"): (0, 28),
}
_BIG_LETTER_WIDTH = 4
_SCREEN_WIDTH = 32
# The printer's buffer starts here. A 128K keeps its own system variables in it.
_SCREEN_END = 23296
_MEMORY_END = 65536
_TABLE_BYTES = 18
# In bytes: what a program is taken to need for its variables, and for its stack.
_VARIABLES_SIZE = 1000
_STACK_SIZE = 200
_MOST_CALLS_LISTED = 5
_WORD = re.compile(r"[a-z_]\w*\$?", re.ASCII)
_STRING = re.compile(r'"[^"]*"')

# A call's arguments by the names of their parameters, with what is constant in them folded.
_Arguments = dict[str, Node]


def library_errors(tree: Tree, names: Names, code: Code) -> Iterator[Fault]:
    """Checks a source that has no other errors. `code` is its unpacked build."""
    if not any(map(module_of, tree.text.files)):
        return
    called = set()
    for clause, enclosing in walk(tree.body):
        if module_of(clause.place.file):
            continue
        for name, given, _ in calls_with_arguments(clause):
            called |= names.routines.summary(name).routines
            head = names.routines.heads[name]
            if module_of(head.place.file):
                yield from _call_errors(clause, head, given, enclosing_routine(enclosing), names, code)
    blits = "blit" in called and bool(module_of(names.routines.heads["blit"].place.file))
    yield from _clashes(tree, blits)
    if blits:
        yield from _stacks_on_the_table(tree, names)


def with_missing_use(fault: Fault, tree: Tree) -> Fault:
    """Returns the fault with a hint at the USE that is missing, if its row names a routine of the library."""
    routines = tree.context.subroutines | tree.context.functions
    code = _STRING.sub("", code_of(fault.place.text)).lower()
    for word in _WORD.finditer(code):
        is_called = code[word.end() :].lstrip().startswith("(") or word[0] in fault.message.lower().split()
        if is_called and word[0] in exported_routines() and word[0] not in routines and not _is_set(word[0], tree):
            return replace(fault, hint=f"{word[0]} is in the library; add USE {exported_routines()[word[0]]}")
    return fault


def at_the_authors_call(fault: Fault, tree: Tree, names: Names) -> Fault:
    """Moves a fault from within the library to the call that leads there. If several may, the hint lists them."""
    if not module_of(fault.place.file):
        return fault
    part = parts_by_row(tree).get(fault.place.row, MAIN)
    calls = [
        (name, tree.text.continued.start_of(place))
        for clause, _ in walk(tree.body)
        if not module_of(clause.place.file)
        for name, place in calls_of(clause)
        if module_of(names.routines.heads[name].place.file) and part.name in names.routines.summary(name).routines
    ]
    if len(calls) != 1:
        places = ", ".join(str(place) for _, place in calls[:_MOST_CALLS_LISTED])
        return replace(fault, hint=f"it is called from {places}") if calls else fault
    name, place = calls[0]
    row = f"{os.path.basename(fault.place.file)}:{fault.place.line} has {fault.place.text.strip()}"
    return replace(fault, place=place, message=f"in {name}: {fault.message}", hint=fault.hint or row)


def _is_set(name: str, tree: Tree) -> bool:
    """Whether the author has a variable of this name."""
    return any(use.name.text == name and use.access != Access.USES for use in resolve_occurrences(tree))


def _call_errors(
    clause: Clause, head: Clause, given: Sequence[Node], caller: Clause | None, names: Names, code: Code
) -> Iterator[Fault]:
    written = {parameter.symbol.name: argument for parameter, argument in zip(head.args, given, strict=True)}
    arguments = {name: folded_argument(argument, caller, names, {}) for name, argument in written.items()}
    problems = list(_out_of_bounds(head.name, arguments))
    if not problems and head.name == "held":
        problems += _unknown_key(arguments["key$"])
    elif not problems and head.name == "big_text":
        problems += _too_wide(arguments)
    elif not problems and head.name == "blit":
        problems += _forbidden_areas(arguments, _table_address(names), code)
    for parameter, message, hint in problems:
        yield Fault(clause.place_of(written[parameter]), message, hint)


# A parameter's name, what is wrong with its argument, and a hint.
_Problem = tuple[str, str, str]


def _out_of_bounds(routine: str, arguments: _Arguments) -> Iterator[_Problem]:
    for parameter, argument in arguments.items():
        constant = value(argument)
        if constant is not None and (routine, parameter) in _BOUNDS:
            least, most = _BOUNDS[routine, parameter]
            if not least <= constant <= most:
                yield parameter, f"{routine} takes its {parameter} from {least} to {most}, and this is {constant:g}", ""


def _unknown_key(key: Node) -> Iterator[_Problem]:
    text = key.data.decode("ascii", "replace")
    if key.kind != Kind.STRING or text in (*HELD_KEY_NAMES, " ") or (len(text) == 1 and text.isalnum()):
        return
    meant = closest(text.upper(), HELD_KEY_NAMES)
    known = f"a key is one letter or digit, or one of {', '.join(HELD_KEY_NAMES)}"
    yield "key$", "the keyboard has no such key", f'did you mean "{meant}"?' if meant else known


def _too_wide(arguments: _Arguments) -> Iterator[_Problem]:
    text = arguments["text$"]
    if text.kind != Kind.STRING:
        return
    room = int(_SCREEN_WIDTH - (value(arguments["column"]) or 0)) // _BIG_LETTER_WIDTH
    if not all(ord(" ") <= code < 128 for code in text.data):
        yield "text$", "big_text takes only the characters of the ROM's font", "set colours with INK and PAPER first"
    elif len(text.data) > room:
        yield "text$", f"there is room here for {room} large letters, and this has {len(text.data)}", ""


def _forbidden_areas(arguments: _Arguments, table: int, code: Code) -> Iterator[_Problem]:
    program_end = PROGRAM_START + source_bytes(code) + _VARIABLES_SIZE
    forbidden = {
        "the system variables": range(_SCREEN_END, PROGRAM_START),
        "the program or its variables": range(PROGRAM_START, program_end),
        "its own table": range(table, table + _TABLE_BYTES),
        "beyond the end of memory": range(_MEMORY_END, 2 * _MEMORY_END),
    }
    free = f"from about {round(program_end + 500, -3)} to {table - 1}"
    hint = f"the screen ends at {_SCREEN_END - 1}, and memory is free {free}"
    count = max(value(arguments["count"]) or 1, 1)
    for parameter in ("source", "target"):
        start = value(arguments[parameter])
        for what, area in forbidden.items():
            if start is not None and start < area.stop and area.start < start + count:
                yield parameter, f"the {parameter} of this blit reaches {what}", hint
                break


def _table_address(names: Names) -> int:
    return int(value(names.constants.values[Symbol("_table")]) or 0)


def _stacks_on_the_table(tree: Tree, names: Names) -> Iterator[Fault]:
    table = _table_address(names)
    for clause, _ in walk(tree.body):
        if clause.basic_kind == Kind.CLEAR and clause.statement.args:
            top = value(names.constants.evaluate(clause.statement.operand))
            if top is not None and table <= top < table + _TABLE_BYTES + _STACK_SIZE:
                message = f"this CLEAR puts the stack on the table that blit keeps at {table}"
                yield Fault(clause.place, message, f"CLEAR {table - 1} or less")


def _clashes(tree: Tree, blits: bool) -> Iterator[Fault]:
    """Finds the author's uses of a module's own variables and routines. Those of blit count only if it is called."""
    occurrences = resolve_occurrences(tree)
    owners: dict[Name, str] = {}
    for use in occurrences:
        is_a_block = blits and use.name.namespace == Namespace.VARIABLE
        if module_of(use.place.file) and not use.name.owner and (use.name.text.startswith("_") or is_a_block):
            owners[use.name] = module_of(use.place.file)
    for use in occurrences:
        if use.name in owners and not module_of(use.place.file):
            yield Fault(
                use.place, f"{use.written} belongs to the module {owners.pop(use.name)}", "give yours another name"
            )
