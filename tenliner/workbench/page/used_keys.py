"""Finds the keys that a program uses, from the author's description of the controls and from the program's tests.

A key is given by its name for `chords_for`: a character, or a word such as ENTER. Playing the program would find more
keys, but takes seconds.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from string import digits

from emulator_shim.addresses import KSTATE_4, LAST_K
from emulator_shim.input.keys import HALF_ROWS, chords_for
from tenliner.basic.program import Program
from tenliner.basic.tree.kinds import COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.basic.tree.variables import target_symbol, targets
from tenliner.contest.checks.outline import Outline
from tenliner.contest.checks.values import bounds, variable_bounds
from tenliner.workbench.verify.players import KEY_CODES, key_name

DIRECTIONS = ("UP", "LEFT", "RIGHT", "DOWN")
# Programs often steer with these keys, which are given in the order of DIRECTIONS.
_USUAL_PADS = (DIRECTIONS, "qopa", "wads")
_NAMED_KEYS = {"enter": "ENTER", "return": "ENTER", "space": "SPACE", "spacebar": "SPACE", "delete": "DELETE"}
_NAMED_KEYS |= {"backspace": "DELETE", "tab": "EXTEND", "caps": "CAPS", "symbol": "SYMBOL"}
_NOT_KEYS = ("AND", "OR", "TO", "THE", "ANY", "KEY", "KEYS", "USE", "UP", "DOWN", "LEFT", "FIRE", "JUMP", "ESC", "OK")
# These match `1 to 7`, a word, `QAOP`, and `O left` or `O moves left`.
_DIGIT_RANGE = re.compile(r"\b(\d)(?: to |-|\u2013)(\d)\b")
_WORD = re.compile(r"\w+")
_RUN_OF_KEYS = re.compile(r"[A-Z]{1,4}|\d")
_STEERING = re.compile(r"\b(\w)(?: ?[=:] ?| [a-z]+s | for | )(up|left|right|down)\b", re.IGNORECASE)
_EQUALITIES = (Kind.EQUAL, Kind.UNEQUAL)


@dataclass(frozen=True)
class UsedKeys:
    """The keys for the touch buttons."""

    # These are the keys that steer, by their direction.
    pad: Mapping[str, str]
    others: tuple[str, ...]
    # Whether the program takes text, or reads keys in a way that says nothing of which ones it wants.
    needs_whole_keyboard: bool


def used_keys(program: Program, controls: str = "") -> UsedKeys:
    """Returns the program's keys. Those that the text `controls` names come first, in its order."""
    reads = _KeyReads(program)
    tested = list(reads.tested_keys())
    # A letter needs CAPS SHIFT only if the program tests for its capital alone.
    capitals = {key.lower(): key for key in tested if len(key) == 1 and key.lower() not in tested}
    named = list(_named_keys(controls)) if reads.has_any else []
    keys = [capitals.get(_plain(key), _plain(key)) for key in (*named, *tested)]
    if not named:
        keys += reads.keys_of_ports()
    if reads.input_targets:
        keys += [*digits, "ENTER"]
    if {*digits, "ENTER"} <= set(keys):
        keys.append("DELETE")
    takes_text = any(target.is_string for target in reads.input_targets)
    is_unclear = not keys and reads.has_untested_key
    if reads.has_any and not keys:
        keys.append("SPACE")
    pad = _pad(keys, controls)
    others = [key for key in dict.fromkeys(keys) if key not in pad.values() and key not in digits]
    return UsedKeys(pad, (*_digits_among(set(keys) - set(pad.values())), *others), takes_text or is_unclear)


def _plain(key: str) -> str:
    return key.lower() if len(key) == 1 else key


def _digits_among(keys: set[str]) -> list[str]:
    return [digit for digit in "1234567890" if digit in keys]


def _named_keys(controls: str) -> Iterator[str]:
    """Yields the keys in a text such as `QAOP or the arrows move, 1 to 3 pick a tool, Space fires`."""
    for first, last in _DIGIT_RANGE.findall(controls):
        yield from digits[int(first) : int(last) + 1]
    yield from (key for key, _ in _STEERING.findall(controls) if chords_for(key))
    for word in _WORD.findall(controls):
        if word.lower() in _NAMED_KEYS:
            yield _NAMED_KEYS[word.lower()]
        elif word.lower() in ("arrow", "arrows", "cursors"):
            yield from DIRECTIONS
        elif _RUN_OF_KEYS.fullmatch(word) and word.isascii() and word not in _NOT_KEYS:
            yield from word


def _pad(keys: Iterable[str], controls: str) -> dict[str, str]:
    """Returns the keys that steer, by direction: the arrows, else those that the author describes, else usual ones."""
    by_plain_name = {_plain(key): key for key in keys}
    described = {direction.upper(): key.lower() for key, direction in _STEERING.findall(controls)}
    arrows, *usual = (dict(zip(DIRECTIONS, pad, strict=True)) for pad in _USUAL_PADS)
    if by_plain_name.keys() & DIRECTIONS:
        return {direction: key for direction, key in arrows.items() if key in by_plain_name}
    for pad in (described, *usual, {"LEFT": "o", "RIGHT": "p"}):
        if len(set(pad.values())) > 1 and by_plain_name.keys() >= set(pad.values()):
            return {direction: by_plain_name[key] for direction, key in pad.items()}
    return {}


class _KeyReads:
    """A program's reads of the keyboard. It follows the value of a key through variables, and ignores control flow."""

    def __init__(self, program: Program) -> None:
        self._outline = Outline(program)
        self._known = variable_bounds(self._outline)
        self._nodes = [node for statement in self._outline.statements for node in statement.nodes]
        inputs = self._outline.of_kind(Kind.INPUT)
        self.input_targets = [target for statement in inputs for target in targets(statement.node)]
        # These variables may hold a key, as its character or its code.
        self._key_variables: set[Symbol] = set()
        self._find_key_variables()

    def _find_key_variables(self) -> None:
        assignments = [statement.node for statement in self._outline.of_kind(Kind.LET)]
        while True:
            found = {target_symbol(let.target) for let in assignments if self._is_key(let.value)}
            if found == self._key_variables:
                return
            self._key_variables = found

    @property
    def has_any(self) -> bool:
        """Whether the program reads the keyboard, or waits for a key."""
        return bool(self.input_targets) or any(self._is_key(node) or self._may_see_a_key(node) for node in self._nodes)

    @property
    def has_untested_key(self) -> bool:
        """Whether a key is put to another use than being stored or compared with a constant."""
        passing_on = (Kind.LET, Kind.CODE, Kind.CHR, Kind.LEN, Kind.IF, Kind.NOT, *_EQUALITIES)
        return any(node.kind not in passing_on and any(map(self._is_key, node.args)) for node in self._nodes)

    def tested_keys(self) -> Iterator[str]:
        for node in self._nodes:
            if node.kind in COMPARISONS:
                for key, other in (node.args, node.args[::-1]):
                    if self._is_key(key):
                        yield from _keys_for_test(node.kind, self._codes(other))
            elif self._makes_a_digit(node):
                yield from digits

    def keys_of_ports(self) -> Iterator[str]:
        """Yields the five keys of every half-row that an IN reads by itself."""
        for _, read in self._outline.nodes_of_kind(Kind.IN):
            port = self._constant(read.operand)
            if port is not None and not port & 1:
                rows = [keys for row, keys in enumerate(HALF_ROWS) if not port & 0x100 << row]
                yield from rows[0] if len(rows) == 1 else ()

    def _constant(self, node: Node) -> int | None:
        limits = bounds(node, self._known)
        return round(limits.low) if limits and limits.low == limits.high else None

    def _is_key(self, node: Node) -> bool:
        while node.kind in (Kind.CODE, Kind.CHR):
            node = node.operand
        if node.kind == Kind.PEEK:
            return self._constant(node.operand) in (LAST_K, KSTATE_4)
        return node.kind == Kind.INKEY or (node.kind == Kind.VARIABLE and node.symbol in self._key_variables)

    def _may_see_a_key(self, node: Node) -> bool:
        if node.kind == Kind.IN:
            return not (self._constant(node.operand) or 0) & 1
        return node.kind == Kind.PAUSE and not self._constant(node.operand)

    def _makes_a_digit(self, node: Node) -> bool:
        """Tells whether a node is such as `VAL k$`, `CODE k$-48` or `10*n+k-48`."""
        if node.kind == Kind.VAL:
            return any(map(self._is_key, node.walk()))
        if node.kind != Kind.SUBTRACT or self._constant(node.right) != ord("0"):
            return False
        return self._is_key(node.left.right if node.left.kind == Kind.ADD else node.left)

    def _codes(self, node: Node) -> list[int]:
        """Returns the codes that the other side of a test may have, as in `"p"`, `CHR$ 13`, `112` or `"qaop"(i)`."""
        if node.kind == Kind.STRING:
            return list(node.data) if len(node.data) == 1 else []
        if node.kind == Kind.SLICE:
            string, _ = node.args
            return list(string.data)
        code = self._constant(node.operand if node.kind == Kind.CHR else node)
        return [] if code is None else [code]


def _keys_for_test(comparison: Kind, codes: Iterable[int]) -> Iterator[str]:
    """Yields the keys that a test tells apart. A test such as `k$>="1"` stands for all keys of its kind."""
    for code in codes:
        if not (code in KEY_CODES.values() or ord(" ") < code <= ord("~")):
            continue
        key = key_name(code)
        if comparison in _EQUALITIES:
            yield key
        elif key in digits:
            yield from digits
        elif key in DIRECTIONS:
            yield from DIRECTIONS
