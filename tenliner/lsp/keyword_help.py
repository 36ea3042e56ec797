"""The help for each keyword: its syntax and meaning from keywords.toml, and its cost by the packer's own model."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from emulator_shim.addresses import CLOCK_RATE
from tenliner.basic.keywords import KEYWORDS_128K, TOKENS
from tenliner.basic.tree.kinds import Kind
from tenliner.contest.counting import Rule, byte_lengths
from tenliner.lsp.costs import characters
from tenliner.packer.cost import sizes, times
from tenliner.packer.cost.times import own_time
from tenliner.packer.ir.printer import END_SIZE, GUARD_SIZE

_TOKENS = TOKENS | {keyword: token for token, keyword in KEYWORDS_128K.items()}
_KINDS = {kind.value: kind for kind in Kind}


class _Cost(NamedTuple):
    characters: int
    t_states: int


_TEST = _Cost(GUARD_SIZE - sizes.CHANCE_OF_AN_IF, times.USUAL_TEST)
_JUMP = _Cost(END_SIZE, times.JUMP + times.USUAL_WAY)
_TESTED_LOOP = _Cost(_TEST.characters + _JUMP.characters, _TEST.t_states + _JUMP.t_states)
_CALL = _Cost(sizes.OWN_LINE_SIZE + sizes.GO_SUB_SIZE, times.JUMP + own_time(Kind.RETURN) + 2 * times.USUAL_WAY)
# MOD becomes `a-b*INT (a/b)`, in which INT is one character.
_REMAINDER = _Cost(len("-*I(/)"), sum(map(own_time, (Kind.SUBTRACT, Kind.MULTIPLY, Kind.INT, Kind.DIVIDE))))
# The usual costs of the keywords that the packer may write in more than one way.
_USUAL = {
    **dict.fromkeys(("IF", "THEN", "SELECT", "CASE"), _TEST),
    **dict.fromkeys(("ELSE", "EXIT", "END", "DO", "LOOP", "GO TO"), _JUMP),
    **dict.fromkeys(("WHILE", "REPEAT", "UNTIL"), _TESTED_LOOP),
    "SUB": _CALL,
    "FUNCTION": _Cost(sizes.DEF_FN_SIZE + sizes.FN_SIZE, own_time(Kind.FN) + times.USUAL_SEARCH),
    "MOD": _REMAINDER,
}
# These keywords leave nothing in the packed program.
_FREE = ("ABOUT", "AS", "ASSERT", "BYTE", "CONST", "HOT", "INCLUDE", "LOCAL", "PRESS", "REM", "TEST", "USE")


class KeywordHelp(NamedTuple):
    syntax: str
    meaning: str


@cache
def keywords() -> dict[str, KeywordHelp]:
    table = tomllib.loads(Path(__file__).with_name("keywords.toml").read_text("utf-8"))
    return {keyword: KeywordHelp(*texts) for keyword, texts in table.items()}


def cost_text(keyword: str, rule: Rule) -> str:
    """Returns a sentence on what the keyword costs in characters and in time."""
    if keyword in _FREE:
        return "Costs no characters and no time."
    if keyword in _USUAL:
        size, time = _USUAL[keyword]
        return f"Usually costs {characters(size)} and {_milliseconds(time)}, without its operands."
    if keyword in ("COUNT MAP", "OF"):
        return "Costs a numeral, or a look-up in a string with a character for each level."
    if keyword not in _TOKENS:
        return "Its cost depends on its content, and is shown above each picture, TUNE and MAP."
    size = sum(byte_lengths(bytes([_TOKENS[keyword]]), rule))
    time = own_time(_KINDS[keyword]) if keyword in _KINDS else 0
    if not time:
        return f"Costs {characters(size)}."
    return f"Costs {characters(size)} and about {_milliseconds(time)}, without its operands."


def _milliseconds(t_states: int) -> str:
    time = 1000 * t_states / CLOCK_RATE
    return f"{time:.1f} ms" if time < 10 else f"{time:.0f} ms"
