"""A reference interpreter, which runs a source straight from its syntax tree, with no part of the lowering or packer.

A fault of the lowering is in the unpacked build too, so only a comparison with this interpreter can show it.
The interpreter knows whole numbers and quarters, strings, arrays and tables, control flow, PRINT with all its
items and with calls among them, colours, MAPs and COUNT MAP, SCREEN$ and ATTR.
"""

import math
import operator
from itertools import product

from tenliner.basic.numbers import value_of
from tenliner.basic.tree.kinds import COLOUR_KINDS, Kind
from tenliner.language.syntax.parser import parse
from tenliner.language.syntax.tree import ROUTINES, TABLES, Block, Word
from tests.support.screen_model import COLUMNS, ROWS, Printer, Screen, TooLarge

OPERATORS = {
    Kind.ADD: operator.add,
    Kind.SUBTRACT: operator.sub,
    Kind.MULTIPLY: operator.mul,
    Kind.DIVIDE: operator.truediv,
    Kind.MOD: operator.mod,
    Kind.NEGATE: operator.neg,
    Kind.EQUAL: operator.eq,
    Kind.UNEQUAL: operator.ne,
    Kind.LESS: operator.lt,
    Kind.GREATER: operator.gt,
    Kind.AT_MOST: operator.le,
    Kind.AT_LEAST: operator.ge,
    Kind.NOT: operator.not_,
    Kind.AND: lambda left, right: left if right else type(left)(),
    Kind.OR: lambda left, right: 1 if right else left,
    Kind.INT: math.floor,
    Kind.ABS: abs,
    Kind.LEN: len,
    Kind.CHR: lambda code: chr(_rounded(code)),
    Kind.CODE: lambda text: ord(text[0]) if text else 0,
    Kind.STR: lambda number: f"{number or 0:.8g}",
}
# Beyond these limits the ROM could round a number or run out of memory, so the source is given up as TooLarge.
LARGEST_NUMBER = 30000
LONGEST_STRING = 300


class Stopped(Exception):
    """The program stops with an error report."""


class Leaving(Exception):
    """Unwinds to the block whose keyword is `what`, for an EXIT or a RETURN."""

    def __init__(self, what, value=None):
        self.what = what
        self.value = value


class Evaluator:
    """Runs a source when it is made. Afterwards `screen` has the output, and `failed` tells of an error report."""

    def __init__(self, text):
        tree = parse(text, "a.ten", {}.__getitem__)
        if tree.faults:
            raise ValueError(tree.faults)
        blocks = [item for item in tree.body if isinstance(item, Block)]
        self._routines = {block.head.name.lower(): block for block in blocks if block.head.word in ROUTINES}
        self._maps = {block.head.name.lower(): block.body for block in blocks if block.head.word == Word.MAP}
        self._globals = {}
        # The variables of the routine that is running, and the names that it has declared.
        self._locals = {}
        self._local_names = set()
        self._seed = 0
        # The lists that hold the elements of arrays of bytes, by their id.
        self._of_bytes = {}
        # The container and the key of the variable that was located last, which is what ITSELF reads.
        self._last_location = None
        self.screen = Screen()
        self.failed = False
        try:
            self._run_body(tree.body)
        except Stopped:
            self.failed = True

    def _run_body(self, body):
        """Runs clauses and blocks in order. A FOR has no STEP, and its NEXT must be in the same body."""
        index = 0
        # Maps each counter to the index of its loop's first item, and to its limit.
        loops = {}
        while index < len(body):
            item = body[index]
            index += 1
            if isinstance(item, Block):
                self._run_block(item)
            elif item.basic_kind == Kind.FOR:
                counter, first, last = item.statement.args
                start = self._value(first)
                limit = self._value(last)
                self._assign(counter, start)
                loops[counter] = index, limit
                if start > limit:
                    index = _index_of_next(body, index, counter) + 1
            elif item.basic_kind == Kind.NEXT:
                counter = item.statement.target
                top, limit = loops[counter]
                self._assign(counter, self._value(counter) + 1)
                if self._value(counter) <= limit:
                    index = top
            else:
                self._run_clause(item)

    def _run_clause(self, clause):
        if clause.word == Word.CALL:
            self._call(clause.name.lower(), clause.args)
        elif clause.word == Word.RETURN:
            raise Leaving("SUB", self._value(*clause.args))
        elif clause.word == Word.EXIT:
            raise Leaving(clause.name)
        elif clause.word == Word.PRINT_MAP:
            self._print_map(clause)
        elif clause.word == Word.READ_MAP:
            level, grid = clause.args
            rows, _ = self._level(clause.name, self._level_number(level))
            self._scope_of(grid)[grid.symbol] = rows
        elif clause.word in TABLES:
            self._run_table(clause)
        elif clause.word == Word.BASIC:
            self._run_statement(clause.statement)

    def _dim(self, array, is_of_bytes=False):
        """Makes nested lists of zeros, and returns the subscripts of all the elements."""

        def nested(size, *others):
            row = [nested(*others) if others else 0 for _ in range(size)]
            if is_of_bytes:
                self._of_bytes[id(row)] = row
            return row

        sizes = [_rounded(self._value(size)) for size in array.args]
        self._scope_of(array)[array.symbol] = nested(*sizes)
        return list(product(*(range(1, size + 1) for size in sizes)))

    def _run_table(self, clause):
        """A table of strings must leave out their length."""
        dim, *values = clause.args
        array = dim.target
        elements = self._dim(array, clause.is_of_bytes)
        width = max(len(self._value(item)) for item in values) if array.is_string else 0
        for index, subscripts in enumerate(elements if values else ()):
            if clause.word == Word.FORMULA:
                for counter, subscript in zip(values[1:], subscripts, strict=True):
                    self._assign(counter, subscript)
            value = self._value(values[0 if clause.word == Word.FORMULA else index])
            self._store(*self._element(array, subscripts), value.ljust(max(width, 1)) if array.is_string else value)

    def _store(self, container, key, value):
        if id(container) in self._of_bytes and value not in range(256):
            raise Stopped
        container[key] = value

    def _run_statement(self, node):
        if node.kind == Kind.LET:
            self._store(*self._locate(node.target), self._value(node.value))
        elif node.kind == Kind.PRINT:
            self._print(node.args)
        elif node.kind in COLOUR_KINDS:
            self.screen.permanent[node.kind.value] = _rounded(self._value(node.operand))
        elif node.kind == Kind.DIM:
            self._dim(node.target)
        elif node.kind == Kind.RANDOMIZE:
            self._seed = int(self._value(node.operand))
        elif node.kind == Kind.CLS:
            self.screen.clear()
        else:
            raise ValueError(f"the evaluator does not know {node.kind}")

    def _print(self, items):
        """Each item is printed before the next is evaluated, and a call leaves this PRINT's colours alone."""
        printer = Printer(self.screen)
        for item in items:
            if item.kind in COLOUR_KINDS:
                printer.temporary[item.kind.value] = _rounded(self._value(item.operand))
            elif item.kind == Kind.AT:
                self.screen.move_to(*[_rounded(self._value(arg)) for arg in item.args])
            elif item.kind == Kind.TAB:
                printer.tab(_rounded(self._value(item.operand)))
            elif item.kind == Kind.STREAM:
                # The only stream that is modelled is the screen, and choosing that resets the colours.
                printer.temporary.clear()
            elif item.kind == Kind.COMMA:
                printer.comma()
            elif item.kind == Kind.APOSTROPHE:
                self.screen.new_line()
            elif item.kind != Kind.SEMICOLON:
                value = self._value(item)
                printer.write(value if isinstance(value, str) else OPERATORS[Kind.STR](value))
        if not items or items[-1].kind not in (Kind.SEMICOLON, Kind.COMMA, Kind.APOSTROPHE):
            self.screen.new_line()

    def _level_number(self, level):
        return 1 if level.kind == Kind.EMPTY else _rounded(self._value(level))

    def _level(self, name, number):
        """Returns the level's rows, padded to the size of the whole map, and the map's tiles."""
        levels = []
        tiles = {}
        for clause in self._maps[name.lower()]:
            if clause.word == Word.TILE:
                character, text = clause.args
                tiles[self._value(character)] = self._value(text)
            elif clause.word == Word.LEVEL or not levels:
                levels.append([])
            if clause.word == Word.ROW:
                levels[-1].append(self._value(*clause.args))
        if not 1 <= number <= len(levels):
            raise Stopped
        height = max(map(len, levels))
        width = max(len(row) for level in levels for row in level)
        rows = levels[number - 1] + [""] * (height - len(levels[number - 1]))
        return [row.ljust(width) for row in rows], tiles

    def _print_map(self, clause):
        level, *position = clause.args
        number = self._level_number(level)
        top, left = [_rounded(self._value(coordinate)) for coordinate in position] or [0, 0]
        rows, tiles = self._level(clause.name, number)
        if min(top, left) < 0 or top + len(rows) > ROWS or left + len(rows[0]) > COLUMNS:
            raise Stopped
        for y, row in enumerate(rows, top):
            self.screen.move_to(y, left)
            for character in row:
                Printer(self.screen).write(tiles.get(character, character))

    def _run_block(self, block):
        word = block.head.word
        if word == Word.IF:
            self._run_body(next((arm.body for arm in block.arms if self._is_entered(arm.head)), []))
        elif word == Word.SELECT:
            subject = self._value(*block.head.args)
            self._run_body(next((arm.body for arm in block.arms[1:] if self._matches(subject, arm.head.args)), []))
        elif word not in (*ROUTINES, Word.MAP):
            self._run_loop(block)

    def _run_loop(self, block):
        try:
            while self._is_entered(block.head):
                self._run_body(block.body)
                if block.end.args and self._value(*block.end.args):
                    break
        except Leaving as leaving:
            if leaving.what != block.head.word.value:
                raise

    def _is_entered(self, head):
        """Tells whether the head of an arm has no condition, or a condition that is true."""
        return not head.args or self._value(*head.args)

    def _matches(self, subject, choices):
        """Tells whether a CASE is taken. All its choices are evaluated, and a CASE ELSE has none."""
        ranges = []
        for choice in choices:
            ends = choice.args if choice.kind == Kind.RANGE else [choice]
            ranges.append([self._value(end) for end in ends])
        return not choices or any(ends[0] <= subject <= ends[-1] for ends in ranges)

    def _call(self, name, arguments):
        block = self._routines[name]
        values = [self._value(argument) for argument in arguments]
        callers_locals = self._locals
        callers_names = self._local_names
        self._locals = {parameter.symbol: value for parameter, value in zip(block.head.args, values, strict=True)}
        declarations = [item for item in block.body if not isinstance(item, Block) and item.word == Word.LOCAL]
        self._local_names = {node.symbol.name for clause in (block.head, *declarations) for node in clause.args}
        try:
            self._run_body(block.body)
        except Leaving as leaving:
            return leaving.value
        finally:
            self._locals = callers_locals
            self._local_names = callers_names

    def _scope_of(self, node):
        return self._locals if node.symbol.name in self._local_names else self._globals

    def _locate(self, node):
        """Returns the dictionary or list that holds a variable or an element, and its key there."""
        self._last_location = self._element(node, [int(self._value(subscript)) for subscript in node.args])
        return self._last_location

    def _element(self, node, subscripts):
        container = self._scope_of(node)
        key = node.symbol
        for subscript in subscripts:
            container = container[key]
            key = subscript - 1
        return container, key

    def _assign(self, node, value):
        container, key = self._locate(node)
        container[key] = value

    def _value(self, node):
        kind = node.kind
        if kind == Kind.NUMBER:
            return value_of(node.data)
        if kind == Kind.STRING:
            return node.data.decode("latin-1")
        if kind in (Kind.VARIABLE, Kind.ELEMENT, Kind.ITSELF):
            container, key = self._last_location if kind == Kind.ITSELF else self._locate(node)
            return container[key]
        if kind == Kind.CALL:
            return self._call(node.symbol.name, node.args)
        if kind in (Kind.SCREEN, Kind.ATTR):
            row, column = [_rounded(self._value(arg)) for arg in node.args]
            return self.screen.character_at(row, column) if kind == Kind.SCREEN else self.screen.attributes[row, column]
        if kind == Kind.COUNT_MAP:
            rows, _ = self._level(node.text, self._level_number(node.left))
            return sum(cell in self._value(node.right) for row in rows for cell in row)
        if kind == Kind.RND:
            # This is the ROM's generator.
            self._seed = 75 * (self._seed + 1) % 65537 - 1
            return self._seed / 65536
        result = OPERATORS[kind](*[self._value(operand) for operand in node.args])
        is_too_large = len(result) > LONGEST_STRING if isinstance(result, str) else abs(result) > LARGEST_NUMBER
        if is_too_large:
            raise TooLarge
        return result


def _rounded(number):
    return math.floor(number + 0.5)


def _index_of_next(body, start, counter):
    """Returns the index of the first NEXT of this counter, from `start` on."""
    for index in range(start, len(body)):
        item = body[index]
        if not isinstance(item, Block) and item.basic_kind == Kind.NEXT and item.statement.target == counter:
            return index
    raise ValueError("the evaluator needs each NEXT in the block of its FOR")
