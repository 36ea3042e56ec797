"""Reads a whole source: resolves its constants, calls and labels, and gives its code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from tenliner.basic.errors import MAX_FAULTS, Fault, LineError, Place, ProgramError, TenlinerError
from tenliner.basic.program import MAX_PROGRAM_SIZE
from tenliner.basic.reader import TOO_LARGE
from tenliner.basic.tree import Node, kinds_in
from tenliner.basic.variables import keys_in, targets
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.ir.code import START, Code, Statement, depth_faults, gather, jump, make, mark, refusal, variable
from tenliner.packer.ir.constant_folding import folded
from tenliner.packer.source.graphics import Graphics
from tenliner.packer.source.lexer import lex
from tenliner.packer.source.rows import Comment, ReadText, Rows
from tenliner.packer.source.statements import StatementReader, expressions
from tenliner.packer.source.val_parameters import show_parameters

FORMAT_VERSION = 1
_VERSION = re.compile(r"\s*#tenliner\s+(\d+)\s*$")
_MOST_STATEMENTS = 20000
_MOST_CHARACTERS = 500000
_LARGEST_CONSTANT = 40000
# Sizes are only rough until the program is written, which is too late for constants that have doubled.
_LARGEST_PROGRAM = 2 * MAX_PROGRAM_SIZE
_NOT_CONSTANT = frozenset(("variable", "element", "FN", "RND", "INKEY$", "PEEK", "IN", "ATTR", "POINT", "SCREEN$"))


@dataclass(frozen=True)
class Source:
    code: Code
    facts: Mapping[str, str]
    # By file and line.
    comments: Mapping[tuple[str, int], Comment]
    constants: Mapping[str, Node]
    pictures: Mapping[str, bytes]
    # The source itself and all that it includes.
    files: tuple[str, ...]
    warnings: tuple[Fault, ...] = ()


def read_source(text: str, file: str, read_text: ReadText, defines: Mapping[str, str] | None = None) -> Source:
    """`defines` override constants, each with the text of an expression. Raises ProgramError."""
    rows = Rows(read_text)
    rows.read(text, file)
    reading = _Reading(rows, defines or {}, ())
    source = reading.source()
    unused = reading.unused_pictures(source.code)
    return _Reading(rows, defines or {}, unused).source() if unused else source


class _Reading:
    def __init__(self, rows: Rows, defines: Mapping[str, str], unused_pictures: tuple[str, ...]) -> None:
        self._rows, self._defines = rows, {name.lower(): text for name, text in defines.items()}
        self.graphics = Graphics(rows.pictures, (row.code for row in rows.rows), unused_pictures)
        self._reader = StatementReader(self.graphics)
        self._subroutines = self._reader.blocks.subroutines
        self._constants: dict[str, Node] = {}
        # A constant such as CODE "{udg ship}" uses a picture though no string is left of it. By name, and by row.
        self._coded: dict[str | Place, set[int]] = defaultdict(set)
        self._sizes: dict[str, int] = {}
        self._size = 0
        self._exits: dict[str, str] = {}
        self._faults = list(rows.faults)

    def source(self) -> Source:
        self._read_rows()
        self._check_depth(self._reader.constants.values())
        self._define_constants()
        main = self._reader.blocks.main
        # What the packer adds of its own belongs to the file as a whole.
        first = Place(self._rows.files[0])
        written = [*main, Statement(Node("END"), main[-1].place if main else first)]
        written += [each for subroutine in self._subroutines.values() for each in subroutine.statements]
        self._check_depth((each.node, each.place) for each in written)
        self._exits = self._reader.blocks.ends_of_exits()
        statements = [lowered for each in written for lowered in self._resolved(each)]
        self._check_labels(statements)
        self._check_recursion()
        self._stop_at_faults()
        opening = [Statement(node, first) for node in (mark(START), *self.graphics.loader())]
        code = show_parameters(gather([*opening, *statements]), self._subroutines.values())
        rows = self._rows
        warnings = tuple(self._data_out_of_order())
        return Source(
            code, self._reader.facts, rows.comments, self._constants, rows.pictures, tuple(rows.files), warnings
        )

    def unused_pictures(self, code: Code) -> tuple[str, ...]:
        if not self.graphics.codes:
            return ()
        flow = Flow(code)
        reached = [code.statements[index] for index in flow.reach(flow.entries) if index < flow.end]
        used: set[int] = set()
        for each in (*reached, *code.data, *code.functions):
            if ".udg" not in keys_in(each.node):
                used |= _characters(each.node) | self._coded[each.place]
        return tuple(name for name, character in self.graphics.codes.items() if character not in used)

    def _data_out_of_order(self) -> Iterator[Fault]:
        main = self._reader.blocks.main
        last = max((index for index, each in enumerate(main) if each.kind == "DATA"), default=-1)
        for subroutine in (each for each in self._subroutines.values() if each.position <= last):
            if data := next((each for each in subroutine.statements if each.kind == "DATA"), None):
                message = f"this DATA is read after the main program's, though that at {main[last].place} is below it"
                hint = "READ takes the main program's DATA first, then that of each SUB; move one of them"
                yield Fault(data.place, message, hint, "warning")

    def _read_rows(self) -> None:
        lengths = accumulate(len(row.code.lstrip()) for row in self._rows.rows)
        for row in (row for row, length in zip(self._rows.rows, lengths, strict=True) if length > _MOST_CHARACTERS):
            raise refusal(row.place, f"a source has at most {_MOST_CHARACTERS} characters of code")
        for index, row in enumerate(self._rows.rows):
            try:
                if not (version := _VERSION.match(row.code)):
                    self._reader.read(row)
                elif version[1] != str(FORMAT_VERSION):
                    raise LineError(
                        version.start(1), f"this source is in format {version[1]}", "a newer tenliner reads it"
                    )
                if index > _MOST_STATEMENTS:
                    self._faults += [Fault(row.place, f"a source has at most {_MOST_STATEMENTS} lines of code")]
            except LineError as error:
                self._faults.append(Fault(row.place.at(error.offset + 1), error.message, error.hint))
            if len(self._faults) > MAX_FAULTS or index > _MOST_STATEMENTS:
                self._stop_at_faults()
        self._faults += self._reader.blocks.unclosed()
        self._stop_at_faults()

    def _stop_at_faults(self) -> None:
        if self._faults:
            raise ProgramError(self._faults)

    def _check_depth(self, trees: Iterable[tuple[Node, Place]]) -> None:
        for node, place in trees:
            self._faults += depth_faults(node, place)
        self._stop_at_faults()

    def _define_constants(self) -> None:
        written = self._reader.constants
        for name in (name for name in self._defines if name not in written and name + "$" not in written):
            raise TenlinerError(f"-D {name}: the source has no such CONST; it has {', '.join(written) or 'none'}")
        for name, (node, place) in written.items():
            text = self._defines.get(name, None if name[:-1] in written else self._defines.get(name.rstrip("$")))
            node = node if text is None else self._defined(name, text)
            if self._expanded_size(node) > _LARGEST_CONSTANT:
                self._faults.append(Fault(place, "this constant is too long for a Spectrum"))
                self._stop_at_faults()
            self._coded[name] = self._pictures_coded_in(node)
            node = node.rewrite(self._substituted)
            if "CODE" in kinds_in(node):
                self._coded[name] |= _characters(node)
            node = node.rewrite(folded)
            self._check_depth([(node, place)])
            if kinds_in(node) & _NOT_CONSTANT:
                culprit = next(part for part in node.walk() if part.kind in _NOT_CONSTANT)
                self._faults.append(Fault(place, f"{culprit.name or culprit.kind} is not a constant defined above"))
            else:
                self._constants[name], self._sizes[name] = node, self._expanded_size(node)

    def _expanded_size(self, node: Node) -> int:
        """Roughly the bytes that it takes with its constants written out."""
        sizes = (self._sizes.get(part.name, 1) + len(part.data) if part.kind != "mark" else 0 for part in node.walk())
        return sum(sizes)

    def _pictures_coded_in(self, node: Node) -> set[int]:
        return {code for key in keys_in(node) if key in self._constants for code in self._coded[key]}

    def _defined(self, name: str, text: str) -> Node:
        if name.endswith("$") and not text.startswith('"'):
            text = '"' + text.replace('"', '""') + '"'
        try:
            found = expressions(lex(text, self.graphics), len(text))
        except LineError as error:
            raise TenlinerError(f"-D {name}: {error.message}") from None
        if len(found) > 1 or found[0].is_string != name.endswith("$"):
            raise TenlinerError(f"-D {name}: the value must be one {'string' if name.endswith('$') else 'number'}")
        return found[0]

    def _substituted(self, node: Node) -> Node:
        if node.kind == "element" and node.is_string and node.name in self._constants and len(node.args) == 1:
            return make("slice", self._constants[node.name], node.args[0])
        return self._constants.get(node.name, node) if node.kind == "variable" else node

    def _resolved(self, statement: Statement) -> Iterator[Statement]:
        node = statement.node
        assigned = [keys_in(target)[0] for target in targets(node) if node.kind != "INPUT"]
        parameters = {each.name for each in node.args[:-1]} if node.kind == "DEF FN" else set()
        for name in (name for name in (*assigned, *parameters) if name in self._constants):
            self._faults.append(Fault(statement.place, f"{name} is a CONST, so it cannot be given a value"))
        self._size += self._expanded_size(node)
        if self._size > _LARGEST_PROGRAM:
            raise refusal(statement.place, TOO_LARGE)
        if coded := self._pictures_coded_in(node):
            self._coded[statement.place] |= coded
        node = node.rewrite(self._substituted)
        if node is not statement.node:
            self._faults += depth_faults(node, statement.place)
        if node.kind == "GO TO" and statement.target in self._exits:
            yield statement.aimed_at(self._exits[statement.target])
        elif node.kind != "call":
            yield statement.with_node(node)
        elif not (called := self._subroutines.get(node.name)):
            from difflib import get_close_matches

            close = get_close_matches(node.name, self._subroutines, 1)
            self._faults.append(
                Fault(statement.place, f"there is no SUB {node.name}", f"did you mean {close[0]}?" if close else "")
            )
        elif [arg.is_string for arg in node.args] != [name.endswith("$") for name in called.parameters]:
            self._faults.append(
                Fault(statement.place, f"this call does not match SUB {called.name}({', '.join(called.parameters)})")
            )
        else:
            for name, argument in zip(called.parameters, node.args, strict=True):
                yield statement.with_node(make("LET", variable(f"{called.name}.{name}"), argument))
            yield statement.with_node(jump(f"sub {called.name}", "GO SUB"))

    def _check_labels(self, statements: list[Statement]) -> None:
        marks: dict[str, Place] = {START: Place("")}
        for each in (each for each in statements if each.kind == "mark"):
            if each.node.name in marks:
                self._faults.append(
                    Fault(each.place, f"{each.node.name} is already at line {marks[each.node.name].line}")
                )
            marks[each.node.name] = each.place
        for each in statements:
            for node in (node for node in each.node.walk() if node.kind == "label" and node.name not in marks):
                message = (
                    f"there is no label {node.name}" if node.name[0] == "@" else "this EXIT FOR has no NEXT after it"
                )
                self._faults.append(Fault(each.place.at(node.at + 1) if node.at else each.place, message))
            if (
                each.kind in ("GO TO", "GO SUB", "RUN", "RESTORE")
                and each.node.args
                and each.node.args[0].kind == "number"
            ):
                self._faults.append(Fault(each.place, "the source language has no line numbers", "use a @label"))

    def _check_recursion(self) -> None:
        cleared: set[str] = set()
        for first in self._subroutines:
            # The calls in progress, each with the statements that it has yet to go through.
            path = {first: iter(self._subroutines[first].statements if first not in cleared else ())}
            while path:
                call = next((each for each in next(reversed(path.values())) if each.kind == "call"), None)
                if call is None:
                    cleared.add(path.popitem()[0])
                elif (name := call.node.name) in path:
                    circle = " calls ".join([*list(path)[list(path).index(name) :], name])
                    self._faults.append(Fault(call.place, f"recursion is not possible: {circle}"))
                elif name in self._subroutines and name not in cleared:
                    path[name] = iter(self._subroutines[name].statements)


def _characters(node: Node) -> set[int]:
    return {byte for part in node.walk() if part.kind == "string" for byte in part.data}
