"""The formatter's layout of a file: indents, continued rows, directives and comments.

Only spaces and the spelling of keywords change, and blank lines at the end go. No line is split, joined or moved.
Strings and comments are copied from the text as it was saved, so typographic quotes and the like stay as they are.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from tenliner.basic.decoding import as_typed
from tenliner.basic.errors import Place
from tenliner.basic.typed_rows import TypedRow
from tenliner.language.formatter.spacing import spaced_tokens
from tenliner.language.syntax.block_spans import BlockSpan, block_spans
from tenliner.language.syntax.comments import code_of
from tenliner.language.syntax.continuations import is_continued
from tenliner.language.syntax.lexer import is_keyword, sign_of
from tenliner.language.syntax.tree import TokenRow, Tree

_INDENT = "  "
# In columns. A continuation lines up with the row's first operand, or gets the plain indent if that is too far in.
_DEEPEST_HANGING_INDENT = 24
_PLAIN_HANGING_INDENT = 4
# The spaces between code and a `#` comment. A comment that is further from its code keeps its column if it can.
_COMMENT_GAP = 2
_PIXELS = re.compile(r"\s*(?:[.#]+|END\s*UDG)", re.IGNORECASE)
_BACKGROUND = re.compile(r'BACKGROUND\s*(?P<colour>"[^"]*")$', re.IGNORECASE)
_DIRECTIVE_HEAD = re.compile(r"\s*(?:ABOUT\s+\w+|INCLUDE|UDG\s+\w+(?:\s+FROM)?|#tenliner)\s*", re.IGNORECASE | re.ASCII)


class _Code(NamedTuple):
    """The formatted code of one line, without its comment."""

    indent: str
    text: str = ""
    # The offset at which the code ended before it was formatted.
    old_end: int = 0


def formatted_lines(lines: Sequence[TypedRow], tree: Tree, is_in_file: Callable[[Place], bool]) -> list[str]:
    """Formats the lines of one of the tree's files. That file must have no syntax errors."""
    depths = _depths(block_spans(tree, is_in_file), lines)
    codes = {number: _Code(_INDENT * depth) for number, depth in enumerate(depths)}
    for row in tree.rows.values():
        if is_in_file(row.place):
            indent = _INDENT * depths[row.place.line]
            # A USE is spaced as code is.
            format_row = _format_code if row.directive in ("", "USE") else _format_directive
            codes |= format_row(row, indent, lines)
            codes |= _format_drawing(row, indent, lines)
    result = [_with_comment(codes[number], line) for number, line in enumerate(lines, 1)]
    while result and not result[-1]:
        result.pop()
    return result


def _depths(spans: Sequence[BlockSpan], lines: Sequence[TypedRow]) -> list[int]:
    """Returns the depth of indentation for each line number."""
    # The change of depth at each line.
    changes = [0] * (len(lines) + 2)

    def shift(first: int, last: int, levels: int) -> None:
        if first <= last:
            changes[first] += levels
            changes[last + 1] -= levels

    for span in spans:
        if span.keyword == "HOT":
            # HOT is a mark on code and not a part of its structure.
            continue
        shift(span.head_row.lines[-1].line + 1, span.last_body_line, 1)
        for row in span.arm_rows:
            first = _first_comment_above(row.place.line, lines)
            if span.keyword == "SELECT" and row is span.arm_rows[0]:
                # The CASEs are indented within their SELECT, and their bodies within them.
                shift(first, span.last_body_line, 1)
            shift(first, row.last_line, -1)
    return [max(depth, 0) for depth in accumulate(changes)]


def _first_comment_above(number: int, lines: Sequence[TypedRow]) -> int:
    """Returns the line at which the comments just above this line start, or this line if there are none."""
    while number > 1:
        above = lines[number - 2].text
        if not above.strip() or code_of(above):
            break
        number -= 1
    return number


def _format_drawing(row: TokenRow, indent: str, lines: Sequence[TypedRow]) -> dict[int, _Code]:
    codes = {}
    for number in row.drawing:
        pixels = _PIXELS.match(lines[number - 1].text)
        if pixels and number == row.last_line:
            codes[number] = _Code(indent, "END UDG", pixels.end())
        elif pixels:
            codes[number] = _Code(indent + _INDENT, pixels[0].strip(), pixels.end())
    return codes


def _format_directive(row: TokenRow, indent: str, lines: Sequence[TypedRow]) -> dict[int, _Code]:
    """Formats ABOUT, INCLUDE, UDG or the version. A directive that is continued stays as it is."""
    head = _DIRECTIVE_HEAD.match(row.code)
    if len(row.lines) > 1 or not head:
        ends = {line.line: len(code_of(line.text)) for line in row.lines}
        return {number: _Code("", lines[number - 1].as_saved(0, end), end) for number, end in ends.items()}
    keyword, *words = head[0].split()
    if row.directive != "#":
        keyword = keyword.upper()
    if row.directive == "ABOUT":
        words = [word.lower() for word in words]
    else:
        # A picture's name keeps its capitals, and FROM may follow it.
        words[1:] = [word.upper() for word in words[1:]]
    background = _BACKGROUND.search(row.code) if row.directive == "UDG" else None
    cells_end = background.start() if background else len(row.code)
    quoted_end = max(row.code.rfind('"', 0, cells_end) + 1, head.end())
    rest = lines[row.place.line - 1].as_saved(head.end(), quoted_end)
    rest += "".join(row.code[quoted_end:cells_end].split()).replace(",", ", ")
    if background:
        rest += f" BACKGROUND {background['colour']}"
    text = " ".join([keyword, *words, rest]).rstrip()
    return {row.place.line: _Code(indent, text, len(row.code))}


def _format_code(row: TokenRow, indent: str, lines: Sequence[TypedRow]) -> dict[int, _Code]:
    """Formats a row of clauses. Each token stays in the line that it was in."""
    old_texts = [code_of(line.text) for line in row.lines]
    new_texts = ["" for _ in old_texts]
    for index, piece in _pieces(row, [0, *accumulate(map(len, old_texts))], lines):
        new_texts[index] += piece if new_texts[index] else piece.lstrip()
    hanging = indent + " " * _hanging_indent(row, as_typed(new_texts[0]))
    # Comments that stand among the row's lines are indented like the continuations.
    codes = dict.fromkeys(range(row.lines[0].line, row.lines[-1].line), _Code(hanging))
    for line, old_text, text in zip(row.lines, old_texts, new_texts, strict=True):
        if is_continued(old_text):
            # A space after # would start a comment.
            text += "\\" if text.endswith("#") or not text else " \\"
        codes[line.line] = _Code(indent if line is row.lines[0] else hanging, text, len(old_text))
    return codes


def _pieces(row: TokenRow, starts: Sequence[int], lines: Sequence[TypedRow]) -> Iterator[tuple[int, str]]:
    """Yields each token's index in `row.lines`, and its text with any space before it.

    `starts` are the offsets of the row's lines in its code.
    """
    for token in spaced_tokens(row):
        first = bisect_right(starts, token.start) - 1
        last = bisect_right(starts, token.end - 1) - 1
        space = " " if token.follows_a_space else ""
        if first < last:
            # A keyword of two words, or a BIN, may itself go on in the next line.
            for index in range(first, last + 1):
                words = row.code[max(token.start, starts[index]) : min(token.end, starts[index + 1])].split()
                if words:
                    yield index, space + " ".join(words).upper()
        elif row.code[token.start] == '"':
            line = lines[row.lines[first].line - 1]
            yield first, space + line.as_saved(token.start - starts[first], token.end - starts[first])
        else:
            yield first, space + (token.spelling or row.code[token.start : token.end])


def _hanging_indent(row: TokenRow, first_line: str) -> int:
    """Returns the columns by which continuations are indented: up to an assignment's value, or past the keyword."""
    if not row.clauses:
        return _PLAIN_HANGING_INDENT
    tokens = row.clauses[0].tokens
    has_equals = any(sign_of(token) == "=" for token in tokens)
    columns = 0
    if has_equals and (tokens[0].text == "LET" or not is_keyword(tokens[0])):
        if "= " in first_line:
            columns = first_line.index("= ") + len("= ")
    elif is_keyword(tokens[0]):
        columns = len(tokens[0].text) + 1
    return columns if 0 < columns <= _DEEPEST_HANGING_INDENT else _PLAIN_HANGING_INDENT


def _with_comment(code: _Code, line: TypedRow) -> str:
    """Returns the whole line. A comment that the author has set apart keeps its column, to line up with others."""
    start = len(line.text) - len(line.text[code.old_end :].lstrip())
    end = len(line.text.rstrip())
    is_rem = line.text[start:].upper().startswith("REM")
    if is_rem:
        comment = "REM" + line.as_saved(start + len("REM"), end)
    else:
        comment = line.as_saved(start, end) if start < len(line.text) else ""
    if not code.text and not comment:
        return ""
    if not code.text or not comment:
        return code.indent + code.text + comment
    column = len(line.text[:start].expandtabs())
    old_gap = column - len(line.text[: code.old_end].expandtabs())
    gap = column - len(code.indent + as_typed(code.text))
    if min(old_gap, gap) <= _COMMENT_GAP:
        gap = 1 if is_rem else _COMMENT_GAP
    return code.indent + code.text + " " * gap + comment
