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
# Programs often steer with these keys.
_QAOP = {"UP": "q", "DOWN": "a", "LEFT": "o", "RIGHT": "p"}
_WASD = {"UP": "w", "LEFT": "a", "DOWN": "s", "RIGHT": "d"}
_OP = {"LEFT": "o", "RIGHT": "p"}
_NAMED_KEYS = {"enter": "ENTER", "return": "ENTER", "space": "SPACE", "spacebar": "SPACE", "delete": "DELETE"}
_NAMED_KEYS |= {"backspace": "DELETE", "tab": "EXTEND", "caps": "CAPS", "symbol": "SYMBOL"}
# These words are not runs of keys, even in capitals.
_NOT_KEYS = ("AND", "OR", "TO", "THE", "ANY", "KEY", "KEYS", "USE", "UP", "DOWN", "LEFT", "FIRE", "JUMP", "ESC", "OK")
# These match `1 to 7`, a word, `QAOP`, and `O left` or `O moves left`.
_DIGIT_RANGE = re.compile(r"\b([0-9])(?: to |-|\u2013)([0-9])\b")
_WORD = re.compile(r"(?i:cursor keys)|\w+")
_RUN_OF_KEYS = re.compile(r"[A-Z]{1,4}|[0-9]")
_STEERING = re.compile(r"\b(\w)(?: ?[=:] ?| [a-z]+s | for | )(up|left|right|down)\b", re.IGNORECASE)
_NUMBER_KEYS = (*"1234567890", "DELETE", "ENTER")
_EQUALITIES = (Kind.EQUAL, Kind.UNEQUAL)


@dataclass(frozen=True)
class UsedKeys:
    """The keys for the touch buttons."""

    # These are the keys that steer, by their direction.
    pad: Mapping[str, str]
    others: tuple[str, ...]
    # Whether the program takes text and has no pad, or reads keys in a way that does not tell which ones.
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
    if not all(target.is_string for target in reads.input_targets):
        keys += [*digits, "ENTER"]
    if {*digits, "ENTER"} <= set(keys):
        keys.append("DELETE")
    if reads.has_any and not keys:
        keys.append("SPACE")
    pad = _pad(keys, controls)
    is_unclear = reads.has_unclear_use and not (named or pad or set(keys) & set(digits))
    others = sorted((key for key in dict.fromkeys(keys) if key not in pad.values()), key=_place_among_buttons)
    return UsedKeys(pad, tuple(others), is_unclear or (reads.takes_text and not pad))


def _plain(key: str) -> str:
    return key.lower() if len(key) == 1 else key


def _place_among_buttons(key: str) -> int:
    """The keys for typing a number come last, in the order of the keyboard."""
    return _NUMBER_KEYS.index(key) if key in _NUMBER_KEYS else -1


def _named_keys(controls: str) -> Iterator[str]:
    """Yields the keys in a text such as `QAOP or the arrows move, 1 to 3 pick a tool, Space fires`."""
    for first, last in _DIGIT_RANGE.findall(controls):
        yield from digits[int(first) : int(last) + 1]
    yield from (key for key, _ in _STEERING.findall(controls) if chords_for(key))
    for word in _WORD.findall(controls):
        if word.lower() in _NAMED_KEYS:
            yield _NAMED_KEYS[word.lower()]
        elif word.lower() in ("arrow", "arrows", "cursors", "cursor keys"):
            yield from DIRECTIONS
        elif _RUN_OF_KEYS.fullmatch(word) and word not in _NOT_KEYS:
            yield from word


def _pad(keys: Iterable[str], controls: str) -> dict[str, str]:
    """Returns the keys that steer, by direction: the arrows, else those that the author describes, else usual ones."""
    by_plain_name = {_plain(key): key for key in keys}
    arrows = {direction: direction for direction in DIRECTIONS if direction in by_plain_name}
    described = {direction.upper(): key.lower() for key, direction in _STEERING.findall(controls)}
    # The letters of WASD are common in other roles.
    may_be_wasd = not controls or "WASD" in controls
    for pad in (arrows, described, _QAOP, _WASD if may_be_wasd else {}, _OP):
        if len(set(pad.values())) > 1 and by_plain_name.keys() >= set(pad.values()):
            return {direction: by_plain_name[pad[direction]] for direction in DIRECTIONS if direction in pad}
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
    def takes_text(self) -> bool:
        """Whether the program has an INPUT of a string, or joins keys up into one."""
        joined = (node.right for node in self._nodes if node.kind == Kind.ADD and node.is_string)
        return any(target.is_string for target in self.input_targets) or any(map(self._is_key, joined))

    @property
    def has_unclear_use(self) -> bool:
        """Whether the program reads a port that is not known, or does more with a key than test it for constants."""
        return any(map(self._is_unclear_use, self._nodes))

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
        # The CODE of a LOAD may have no operand.
        while node.kind in (Kind.CODE, Kind.CHR) and node.args:
            node = node.operand
        if node.kind == Kind.PEEK:
            return self._constant(node.operand) in (LAST_K, KSTATE_4)
        return node.kind == Kind.INKEY or (node.kind == Kind.VARIABLE and node.symbol in self._key_variables)

    def _is_unclear_use(self, node: Node) -> bool:
        if node.kind == Kind.IN:
            return self._constant(node.operand) is None
        if not any(map(self._is_key, node.args)):
            return False
        if node.kind in _EQUALITIES:
            return not all(self._is_key(side) or side.kind == Kind.STRING or self._codes(side) for side in node.args)
        return node.kind not in (Kind.LET, Kind.CODE, Kind.CHR, Kind.LEN, Kind.IF, Kind.NOT, Kind.AND, Kind.OR)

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
