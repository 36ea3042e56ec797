"""Draws the listing as a picture in the Spectrum's font, with the program's own graphics and a running count."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emulator_shim.machine.screen import Picture
from emulator_shim.tracing.capture import png
from tenliner.basic.charset import CONTROLS
from tenliner.basic.keywords import KEYWORDS
from tenliner.basic.program import Line, Program
from tenliner.contest.categories import Category
from tenliner.contest.counting import RULES_IN_WORDS, Rule, line_length, number_length
from tenliner.workbench.entry.lettering import FIRST_BLOCK, Colours, Glyphs, without_accents
from tenliner.workbench.entry.proof import Counted, counted

# The widths of the code and of the count beside it, in characters.
_COLUMNS = 64
_COUNT_COLUMNS = 5
# In pixels: the side of a character, the page's margin, and the gap between rows.
_CELL = 8
_MARGIN = 8
_LEADING = 2

_PLAIN = Colours(paper=15, ink=0)
_NOTE = Colours(paper=15, ink=1)
_HEADING = Colours(paper=1, ink=15)
_KEYWORD = Colours(paper=13, ink=0)
_CONTROL = Colours(paper=14, ink=0)
_GRAPHIC = Colours(paper=12, ink=0)


class _Piece(NamedTuple):
    """A drawn character, keyword or control, which is never split between rows, and its counted length."""

    pixels: Picture
    length: int


def proof_picture(program: Program, title: str, category: Category, rule: Rule, graphics: bytes) -> bytes:
    """Returns the picture as a PNG file. `graphics` are the bytes of the 21 UDGs."""
    glyphs = Glyphs(graphics)
    key = f"{RULES_IN_WORDS[rule]} Keywords are on cyan, graphics on green, controls on yellow. "
    key += "A colour control counts 2, and AT or TAB 3. On the right is the count so far."
    title = without_accents(title)
    width = _COLUMNS + _COUNT_COLUMNS
    rows = [glyphs.text(row.ljust(width), _HEADING) for row in textwrap.wrap(f"{title} ({category.name})", width)]
    rows += [glyphs.text(row, _NOTE) for row in textwrap.wrap(key, width)]
    for line in program.lines:
        label = f"Line {line.number}: {line_length(line, rule)} of {category.limit} characters"
        rows += [glyphs.text(" ", _PLAIN), glyphs.text(label.ljust(width), _HEADING), *_line_rows(line, rule, glyphs)]
    height = _CELL + _LEADING
    picture = np.full((height * len(rows) + 2 * _MARGIN, _CELL * width + 2 * _MARGIN), _PLAIN.paper, np.uint8)
    for index, row in enumerate(rows):
        top = _MARGIN + height * index
        picture[top : top + _CELL, _MARGIN : _MARGIN + row.shape[1]] = row
    return png(picture)


def _item_picture(item: Counted, glyphs: Glyphs) -> Picture:
    code, *parameters = item.codes
    if item.kind == "character":
        return glyphs.codes(item.codes, _PLAIN if code < FIRST_BLOCK else _GRAPHIC)
    if item.kind == "keyword":
        word = glyphs.text(KEYWORDS[code], _KEYWORD)
    else:
        word = glyphs.text(CONTROLS.get(code, f"CHR${code}") + ",".join(map(str, parameters)), _CONTROL)
    # A sliver of paper parts the word from its neighbours, and is too thin to be taken for a space.
    return np.pad(word, ((0, 0), (1, 1)), constant_values=_PLAIN.paper)


def _line_rows(line: Line, rule: Rule, glyphs: Glyphs) -> Iterator[Picture]:
    """Yields the rows of pixels for one line, each with the count so far at its right."""
    number = _Piece(glyphs.text(f"{line.number} ", _PLAIN), number_length(line.number, rule))
    rows = [[number]]
    for item in counted(line, rule):
        piece = _Piece(_item_picture(item, glyphs), item.length)
        used = sum(placed.pixels.shape[1] for placed in rows[-1])
        if used + piece.pixels.shape[1] > _CELL * _COLUMNS:
            rows.append([])
        rows[-1].append(piece)
    total = 0
    for row in rows:
        total += sum(piece.length for piece in row)
        code = np.hstack([piece.pixels for piece in row])
        code = np.pad(code, ((0, 0), (0, _CELL * _COLUMNS - code.shape[1])), constant_values=_PLAIN.paper)
        yield np.hstack([code, glyphs.text(f"{total:{_COUNT_COLUMNS}}", _NOTE)])
