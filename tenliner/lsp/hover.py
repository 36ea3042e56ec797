"""Hover: describes the name or the keyword under the pointer."""

from collections.abc import Iterator

from lsprotocol.types import Hover

from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import Place
from tenliner.basic.scanner import Lexeme
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Space, Symbol
from tenliner.contest.counting import Rule
from tenliner.language.semantics.scopes import Occurrence
from tenliner.language.syntax.comments import code_of
from tenliner.language.syntax.includes import Comment
from tenliner.language.syntax.lexer import keyword_of
from tenliner.language.syntax.modules import exported_routines, module_named_at, module_of, module_summary
from tenliner.language.syntax.name_tokens import Access, Namespace
from tenliner.language.syntax.pictures import CELL, Picture
from tenliner.language.syntax.tree import Clause, TokenRow
from tenliner.lsp.costs import characters, cost_of, defines_a_part
from tenliner.lsp.keyword_help import cost_text, keywords
from tenliner.lsp.markup import Markup
from tenliner.lsp.project import Project
from tenliner.lsp.text_file import TextFile
from tenliner.packer.ir.constants import rough_value
from tenliner.packer.ir.printer import Printer
from tenliner.workbench.costs.budget import BudgetState
from tenliner.workbench.debugging.values import brief_text

# In pixels. A wider picture is drawn with two pixels, one above the other, in each character.
_WIDEST_IN_FULL = 16
_HALF_BLOCKS = {(False, False): " ", (False, True): "▄", (True, False): "▀", (True, True): "█"}


def hover(project: Project, file: TextFile, cursor: Place, rule: Rule, markup: Markup) -> Hover | None:
    occurrence = project.occurrence_at(file, cursor)
    if occurrence and cursor.column < occurrence.place.end:
        _describe_name(project, occurrence, markup)
        return Hover(markup.content(), file.range_of(occurrence.place))
    if project.is_a_source and (named := module_named_at(cursor)):
        module, place = named
        markup.add_text(module_summary(module))
        markup.add_code(", ".join(name for name, owner in exported_routines().items() if owner == module))
        return Hover(markup.content(), file.range_of(place))
    for keyword, place in _keywords_in_line(project, file, cursor.line):
        if place.column <= cursor.column < place.end and keyword in keywords():
            markup.add_code(keywords()[keyword].syntax)
            markup.add_text(keywords()[keyword].meaning)
            markup.add_text(cost_text(keyword, rule))
            size = project.budget.size if project.budget else None
            if size and size.rows.get(place.row):
                markup.add_text(f"This whole row packs into {characters(size.rows[place.row])}.")
            return Hover(markup.content(), file.range_of(place))
    return None


def _keywords_in_line(project: Project, file: TextFile, line: int) -> Iterator[tuple[str, Place]]:
    for row in project.rows_in(file):
        if not row.place.line <= line <= row.last_line:
            continue
        for clause in row.clauses:
            for token in clause.tokens:
                for place in project.text.continued.as_written(row.place_of(token.start, token.end)):
                    if place.line == line:
                        yield _help_topic(token, clause, row), place


def _help_topic(token: Lexeme, clause: Clause, row: TokenRow) -> str:
    """Returns the keyword whose help is shown for a token, or an empty string."""
    first, *rest = clause.tokens
    if row.directive == "UDG" and token.text.upper() in ("FROM", "BACKGROUND") and token not in rest[:1]:
        # These words are names to the lexer, and the picture itself may be called by one.
        return token.text.upper()
    if token is first and token.kind == "END" and rest:
        # The END of a block stands for that block.
        return keyword_of(rest[0])
    return keyword_of(token)


def _describe_name(project: Project, occurrence: Occurrence, markup: Markup) -> None:
    name = occurrence.name
    definition = project.definitions[name]
    is_a_constant = definition.keyword == "CONST" and definition.access == Access.DECLARES
    is_a_variable = name.namespace in (Namespace.VARIABLE, Namespace.ARRAY) and not is_a_constant
    if is_a_constant and (value := project.constants.get(Symbol(name.text))):
        markup.add_code(f"CONST {definition.written} = {_value_text(value)}")
    elif definition.access == Access.DECLARES:
        markup.add_code(code_of(definition.place.text).strip())
    else:
        markup.add_code(occurrence.written + ("()" if name.namespace == Namespace.ARRAY else ""))
    picture = project.text.pictures.get(name.text) if name.namespace == Namespace.PICTURE else None
    if picture and picture.rows:
        markup.add_code("\n".join(_drawing_of(picture)), "text")
    comment = project.text.comments.get(definition.place.row, Comment("", ""))
    # What stands above an assignment is more often about the code than about the variable.
    markup.add_comment(comment.beside or ("" if is_a_variable else comment.above))
    # A routine of the library is mostly made of others, so its own rows say little of its cost.
    has_a_cost = defines_a_part(definition) and not module_of(definition.place.file)
    cost = cost_of(project, definition) if has_a_cost else None
    if cost is not None:
        markup.add_text(f"Packs into {characters(cost)}.")
    elif is_a_variable or name.namespace == Namespace.FN:
        markup.add_text(_letters_text(project, occurrence, markup))


def _value_text(value: Node) -> str:
    if value.kind == Kind.STRING:
        return brief_text(value.data)
    number = rough_value(value)
    if number is not None:
        return brief_text(number)
    return plain_text(Printer(lambda node: str(node.label)).expression(value))


def _letters_text(project: Project, occurrence: Occurrence, markup: Markup) -> str:
    """Says what a variable or a DEF FN is called in the packed program."""
    if not project.budget or project.budget.state != BudgetState.FITS:
        return "Its letter is known once the program is packed."
    name = occurrence.name
    if name.namespace == Namespace.FN:
        space = Space.FUNCTION
    elif occurrence.is_array:
        space = Space.ARRAY
    else:
        space = Space.VARIABLE
    letters = project.budget.letters.get((name.text, space, name.owner.removeprefix("FN ")))
    if not letters:
        return "It has no letter in the packed program."
    return f"In the packed program it is {' and '.join(map(markup.inline_code, letters))}."


def _drawing_of(picture: Picture) -> Iterator[str]:
    rows = [
        [bool(cell[y] & 0x80 >> x) for cell in cells for x in range(CELL)]
        for cells in picture.rows
        for y in range(CELL)
    ]
    if len(rows[0]) <= _WIDEST_IN_FULL:
        for row in rows:
            yield "".join("██" if is_ink else "··" for is_ink in row)
    else:
        for upper, lower in zip(rows[::2], rows[1::2], strict=True):
            yield "".join(_HALF_BLOCKS[pair] for pair in zip(upper, lower, strict=True))
