"""Tells a listing's dialect by the signs in it, and says so where another reading is possible."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenliner.basic.dialects import BACKSLASH_DIALECTS, DIALECTS
from tenliner.basic.dialects import foreign_escapes as foreign
from tenliner.basic.dialects.shapes import BASIC_LINE, BASINC_HEADER, LABEL, NUMBER_AND_STEP, Literals, number_column
from tenliner.basic.errors import Fault
from tenliner.basic.escapes import is_escape
from tenliner.basic.rows import Row

_ALL = frozenset(DIALECTS)
_PLAIN_BACKSLASH = _ALL - BACKSLASH_DIALECTS
# A hint only breaks a tie, and leaves a doubt. Layout tells less than an escape does.
_HINT, _LAYOUT, _PROOF = 0, 1, 2
# A backslash that starts no escape is weighed once all the other signs are in.
_STRAY = -1

_DECLARATION = re.compile(
    rf"\s*+#(?:(tenliner) +[0-9]+|\s*dialect:? *({'|'.join(DIALECTS)}))\s*$", re.IGNORECASE | re.ASCII
)
_SHARED_DIRECTIVE = re.compile(r"\s*+#(?:program \S+|autostart(?: +[0-9]+)?)\s*$")
_SIGN = re.compile(
    rf"{foreign.BACKSLASH_ESCAPE}|\{{\{{|{foreign.BRACE_ESCAPE}|{foreign.HEXADECIMAL}|[\x06\x08\x10-\x17\x80-\x9f]"
    r'|(?<=VAL ")[^"]{0,80}[\xa5-\xa8\xaa-\xc9]'
)
_DEFINES_UDGS = re.compile(r'usr[ (]*"', re.IGNORECASE | re.ASCII)
_PATH = re.compile(r"(?<!\\)(?<!\\[ .':])[A-Za-z0-9:]\\[A-Za-z]{2}")
_WORD = re.compile("[A-Za-z]{3}")
_SHORT_ESCAPE = re.compile(r"\\..?")
_CONVINCING = 4
_MARKERS = ("{UNCHECKED}", "{RAW}", "{NO ENTER}")


class _Sign(NamedTuple):
    """The dialects that it speaks for. Where `text` is given, all the others read that text in another way."""

    dialects: frozenset[str]
    weight: int
    row: Row | None = None
    offset: int = 0
    text: str = ""


def declared_dialect(rows: Sequence[Row]) -> str | None:
    matches = (_DECLARATION.match(row.text) for row in rows if "#" in row.text)
    return next(((match[1] or match[2]).lower() for match in matches if match), None)


def detect(rows: Sequence[Row], wrapped: bool = False) -> tuple[str, list[Fault]]:
    """The dialect that the signs speak for most, and a warning if they leave room for one that reads differently."""
    if any(BASINC_HEADER.match(row.text) for row in rows):
        return "basinc", []
    column = number_column(rows)
    signs = _weighed(list(_signs(rows, column)), column, printed=wrapped and column == 4)
    tally = Counter((sign.dialects, sign.weight) for sign in signs)
    scores = {name: sum(w * n for (names, w), n in tally.items() if name in names) for name in DIALECTS}
    hints = {name: sum(n for (names, w), n in tally.items() if name in names and not w) for name in DIALECTS}
    order = ("llist", *DIALECTS) if wrapped or column == 4 else DIALECTS
    chosen = max(order, key=lambda name: (scores[name], hints[name]))
    rivals = {name for name in DIALECTS if scores[name] == scores[chosen]}
    rivals.update(name for names, weight in tally if weight and chosen not in names for name in names)
    for sign in signs:
        others = [name for name in DIALECTS if name in rivals and (name in sign.dialects) != (chosen in sign.dialects)]
        # zmakebas's reader takes BasinC's escapes too.
        others = [name for name in others if not {name, chosen} <= BACKSLASH_DIALECTS]
        if sign.text.startswith("{") and sign.text != "{{" and not is_escape(sign.text):
            # Ours is no other reading, as it would refuse these braces.
            others = [name for name in others if name != "tenliner"]
        if sign.row and others:
            return chosen, [_doubt(sign.row, sign, chosen, others[0])]
    return chosen, []


def _doubt(row: Row, sign: _Sign, chosen: str, other: str) -> Fault:
    if sign.text.startswith("\\"):
        is_taken = chosen in BACKSLASH_DIALECTS or (chosen == "txt2bas" and foreign.txt2bas_escape(sign.text))
    else:
        is_taken = chosen == "tenliner" if sign.text == "{{" else chosen in sign.dialects
    reading = "an escape" if is_taken else "plain text"
    message = f"{sign.text} is read as {reading}, as in the {chosen} dialect, but {other} would read it otherwise"
    hint = f"choose with --dialect {other} or --dialect {chosen}, or with a first line such as # dialect: {chosen}"
    return row.warning(sign.offset, message, hint)


def _weighed(signs: list[_Sign], column: int | None, printed: bool) -> list[_Sign]:
    """Some signs count for more, or less, in the light of the others."""
    if printed:
        # LLIST knows no escapes.
        return [
            sign._replace(dialects=_PLAIN_BACKSLASH, weight=_HINT) if sign.text[:1] == "\\" else sign for sign in signs
        ]
    proofs = [sign.text for sign in signs if sign.weight == _PROOF]
    if column == 4 and len(proofs) < _CONVINCING and all(_SHORT_ESCAPE.fullmatch(text) for text in proofs):
        # The layout is that of LLIST and SkoolKit, where these would be plain text.
        signs = [sign._replace(weight=min(sign.weight, _HINT)) if sign.text else sign for sign in signs]
    has_strays = any(sign.weight == _STRAY for sign in signs)
    has_escapes = any(sign.weight == _PROOF and sign.text[:1] == "\\" for sign in signs)
    # A backslash that starts no escape counts against those that do.
    signs = [sign._replace(weight=_PROOF * has_escapes) if sign.weight == _STRAY else sign for sign in signs]
    telling = [sign for sign in signs if sign.weight or sign.text.startswith("{")]
    if column == 5 and not has_strays and all("listbasic" in sign.dialects for sign in telling):
        signs.append(_Sign(frozenset({"listbasic"}), _LAYOUT))
    return signs


def _signs(rows: Sequence[Row], column: int | None) -> Iterator[_Sign]:
    defines_udgs = any(_DEFINES_UDGS.search(row.text) for row in rows)
    for index, row in enumerate(rows):
        if row.is_comment:
            if _SHARED_DIRECTIVE.match(row.text):
                yield _Sign(frozenset({"tenliner", "txt2bas"}), _LAYOUT)
            continue
        if NUMBER_AND_STEP.match(row.text):
            yield _Sign(frozenset({"zmakebas"}), _PROOF)
        elif LABEL.match(row.text):
            yield _Sign(frozenset({"zmakebas", "basinc"}), _PROOF)
        matches = list(_SIGN.finditer(row.text))
        literals = Literals(row.text if matches else "")
        for match in matches:
            text, in_code = match[0], match.start() not in literals
            if text == "\\":
                verdict = _final_backslash(literals, rows[index + 1 : index + 2])
            elif text[0] == "\\":
                verdict = _backslash(match, in_code, defines_udgs)
            elif text[0] == "{":
                verdict = _brace(match, in_code, defines_udgs, column == 4)
            elif text[0] in "bB" and text.isascii():
                verdict = (BACKSLASH_DIALECTS if in_code else frozenset(), _PROOF)
            else:
                verdict = (frozenset({"txt2bas"}), _PROOF)
            if verdict[0]:
                yield _Sign(*verdict, row, match.start(), text)


def _final_backslash(literals: Literals, following: Sequence[Row]) -> tuple[frozenset[str], int]:
    """It continues the line, unless it can be the end of a remark."""
    if literals.ends_in_remark and all(row.is_comment or BASIC_LINE.match(row.text) for row in following):
        return _PLAIN_BACKSLASH, _HINT
    return BACKSLASH_DIALECTS, _PROOF


def _backslash(match: re.Match[str], in_code: bool, defines_udgs: bool) -> tuple[frozenset[str], int]:
    escape, text, at = match[0], match.string, match.start()
    if foreign.basinc_escape(escape) or escape == "\\`":
        return frozenset({"basinc"}), _PROOF
    if foreign.zmakebas_escape(escape) is None or (len(escape) == 2 and escape[1] in " .':" and text[at + 2 : at + 3]):
        return _PLAIN_BACKSLASH, _STRAY
    readers = BACKSLASH_DIALECTS | {"txt2bas"} if foreign.txt2bas_escape(escape) else BACKSLASH_DIALECTS
    if in_code or escape[1] == "{" or (defines_udgs and escape[1].isalpha()):
        return readers, _PROOF
    if escape in ("\\\\", "\\  "):
        return readers if escape == "\\\\" else _ALL - readers, _HINT
    around = text[max(at - 32, 0) : at].rpartition('"')[2] + text[at : at + 32].partition('"')[0]
    is_art = any(stroke in around for stroke in "/|_") and not _WORD.search(around)
    return (_ALL - readers, _HINT) if is_art or (at and _PATH.match(text, at - 1)) else (readers, _PROOF)


def _brace(match: re.Match[str], in_code: bool, defines_udgs: bool, is_aligned: bool) -> tuple[frozenset[str], int]:
    escape, text = match[0], match.string
    inside = escape[1:-1]
    if escape == "{{":
        return _ALL - {"tenliner"} if is_aligned else frozenset({"tenliner"}), _HINT
    in_a_run = text.endswith("}", 0, match.start()) or text.startswith("{", match.end())
    after_numeral = in_code and not in_a_run and foreign.follows_numeral(text, match.start())
    if after_numeral and foreign.skoolkit_escape(escape, True) and not inside.startswith(("0x", "UDG")):
        return frozenset({"skoolkit"}), _PROOF
    reads = {
        "tenliner": is_escape(escape) or escape in _MARKERS,
        "bas2tap": foreign.bas2tap_escape(escape),
        "skoolkit": foreign.skoolkit_escape(escape, False),
    }
    readers = frozenset(name for name, reading in reads.items() if reading)
    if not readers:
        # Words in braces that somebody typed are more likely a slip in one of our escapes, which is an error.
        is_text = is_aligned or not any(map(str.isalnum, inside))
        return _ALL - {"tenliner"} if is_text else frozenset(), _HINT
    is_lone_pair = readers == {"bas2tap"} and inside.isalnum() and inside[0] != "0" and not in_a_run
    could_be_text = is_lone_pair or (len(inside.strip()) == 1 and not defines_udgs)
    return readers, _HINT if could_be_text and not in_code else _PROOF
