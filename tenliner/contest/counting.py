"""Counts the characters of a line, by any of the three rules that entrants use.

`stored` counts a keyword as one character. `text` counts it as LIST spells it, with its spaces. `keys` counts one for a
command that is on a letter key, and the letters of any other keyword.
"""

from itertools import accumulate
from typing import Literal

from tenliner.basic.charset import parameter_count
from tenliner.basic.errors import TenlinerError
from tenliner.basic.keywords import FIRST_LETTER_KEY_COMMAND, KEYWORDS, spaced
from tenliner.basic.program import Line
from tenliner.basic.scanner import visible_offsets

Rule = Literal["stored", "keys", "text"]
RULES: tuple[Rule, ...] = ("stored", "keys", "text")
RULES_IN_WORDS: dict[Rule, str] = {
    "stored": "A line counts its number, one space, and each character that the Spectrum stores: a keyword is 1.",
    "keys": "A line counts its number and its characters. A letter key's command is 1; other keywords are spelt out.",
    "text": "A line counts every character that LIST prints, with keywords spelt out.",
}


def find_rule(name: str) -> Rule:
    for rule in RULES:
        if rule == name:
            return rule
    raise TenlinerError(f"{name!r} is not a way of counting; choose from {', '.join(RULES)}")


def number_length(number: int, rule: Rule) -> int:
    # LIST prints a space after the number, though it is neither stored nor keyed.
    space = 0 if rule == "keys" else 1
    return len(str(number)) + space


def byte_lengths(keyed: bytes, rule: Rule) -> list[int]:
    """Returns how many characters every byte counts for. The bytes must hold no hidden numbers."""
    if rule == "stored":
        return [1] * len(keyed)
    lengths = []
    previous = " "
    parameters_left = 0
    for code in keyed:
        # Only the length of `text`, and whether it ends in a space, matter. So "?" stands for any one character.
        if parameters_left or code not in KEYWORDS:
            text = " " if code == ord(" ") and not parameters_left else "?"
            parameters_left = parameters_left - 1 if parameters_left else parameter_count(code)
        elif rule == "keys":
            text = "?" if code >= FIRST_LETTER_KEY_COMMAND else KEYWORDS[code]
        else:
            text = spaced(code, previous)
        lengths.append(len(text))
        previous = text[-1]
    if keyed and keyed[-1] in KEYWORDS and previous == " ":
        # The space after a final keyword is not counted.
        lengths[-1] -= 1
    return lengths


def line_length(line: Line, rule: Rule = "stored") -> int:
    keyed = bytes(line.body[offset] for offset in visible_offsets(line.body))
    return number_length(line.number, rule) + sum(byte_lengths(keyed, rule))


def overflow_offset(line: Line, limit: int, rule: Rule = "stored") -> int | None:
    """Returns the offset of the first stored byte that is past the limit, or None if the line fits."""
    offsets = visible_offsets(line.body)
    totals = accumulate(byte_lengths(bytes(line.body[offset] for offset in offsets), rule))
    room = limit - number_length(line.number, rule)
    return next((offset for offset, total in zip(offsets, totals, strict=True) if total > room), None)
