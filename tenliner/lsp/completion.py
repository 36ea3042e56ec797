"""Completion: offers the names, keywords, escapes, facts and files that may be typed at the cursor.

The text before the cursor is usually not valid yet, so regular expressions, and not the parser, decide what is wanted.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lsprotocol.types import CompletionItem, CompletionItemKind, TextEdit

from emulator_shim.input.keys import KEY_NAMES
from tenliner.basic.charset import CHARACTERS, CONTROL_CODES, UDG_LETTERS
from tenliner.basic.errors import Place
from tenliner.basic.keywords import KEYWORDS
from tenliner.contest.categories import ALL_CATEGORIES
from tenliner.language.semantics.library_errors import HELD_KEY_NAMES
from tenliner.language.semantics.scopes import Occurrence
from tenliner.language.syntax.comments import code_of
from tenliner.language.syntax.includes import FACTS
from tenliner.language.syntax.modules import exported_routines, module_of, module_paths, module_summary
from tenliner.language.syntax.name_tokens import Access, Namespace
from tenliner.language.syntax.tree import CLOSERS, ROUTINES
from tenliner.lsp.keyword_help import keywords
from tenliner.lsp.project import Project
from tenliner.lsp.text_file import TextFile
from tenliner.workbench.document import MACHINES
from tenliner.workbench.io.load import is_a_source

# Typing one of these characters makes the editor ask for completions.
TRIGGERS = ["{", "@"]
# These keep a request quick: the characters before the cursor that are searched, and the entries of a folder.
_LOOKED_BACK = 200
_MOST_FILES = 1000
# In characters. A declaration that is shown beside a name is cut to this.
_LONGEST_DETAIL = 200

_KINDS = {
    Namespace.ROUTINE: CompletionItemKind.Function,
    Namespace.FN: CompletionItemKind.Function,
    Namespace.LABEL: CompletionItemKind.Reference,
    Namespace.PICTURE: CompletionItemKind.Color,
    Namespace.TUNE: CompletionItemKind.Event,
    Namespace.MAP: CompletionItemKind.Struct,
}
_IN_A_STATEMENT = (Namespace.VARIABLE, Namespace.ARRAY, Namespace.ROUTINE, Namespace.LABEL)
_BLOCK_ENDS = [*(closer.value for closer in CLOSERS.values() if closer.value.startswith("END ")), "END UDG"]
_PHRASES = [*_BLOCK_ENDS, "ELSE IF", "SELECT CASE", "CASE ELSE"]
_SECOND_WORDS = {
    "END": [end.removeprefix("END ") for end in _BLOCK_ENDS],
    "EXIT": ["DO", "WHILE", "REPEAT", "FOR", "SUB"],
    "GO": ["TO", "SUB"],
}
# The parameters that are offered for a control code. Any other control takes 0 or 1.
_CONTROL_PARAMETERS: dict[str, Iterable[object]] = {"INK": range(8), "PAPER": range(8), "AT": ["0,0"], "TAB": [0]}

# Each of these matches the text up to the cursor. The group `typed` is what a completion replaces.
_FLAGS = re.IGNORECASE | re.ASCII
_IN_A_FACT = re.compile(r"\s*ABOUT\s+(?P<typed>\w*)$", _FLAGS)
_IN_DIRECTIVE_QUOTES = re.compile(r'\s*(?:ABOUT\s+(?P<fact>\w+)\s*|INCLUDE\s*)"(?P<typed>[^"]*)$', _FLAGS)
_IN_A_USE = re.compile(r"\s*USE\s+(?:\w+\s*,\s*)*+(?P<typed>\w*)$", _FLAGS)
_IN_A_KEY = re.compile(r'\b(?:(?P<held>held\s*\(\s*")|PRESS\s*"(?:[^"]*[ +])?)(?P<typed>\w*)$', _FLAGS)
_IN_AN_ESCAPE = re.compile(r'(?<!\{)(?:\{\{)*+(?P<typed>\{[^{}"]*)$')
_IN_A_PARAMETER = re.compile(rf"\{{(?P<control>udg|{'|'.join(CONTROL_CODES)})\s+(?:\w+\s*,\s*)?(?P<typed>\w*)$", _FLAGS)
_IN_A_WORD = re.compile(r"(?<![\w@])(?P<typed>@?\w*+\$?)$", _FLAGS)
# These match the text before the word that is being typed.
_AFTER_A_FIRST_WORD = re.compile(rf"\b(?P<word>{'|'.join(_SECOND_WORDS)})\s+$", _FLAGS)
_BEFORE_A_NAME = {
    Namespace.TUNE: re.compile(r"\bBEEP\s+TUNE\s+$", _FLAGS),
    Namespace.MAP: re.compile(r"\b(?:PRINT|READ)\s+MAP\s+$", _FLAGS),
    Namespace.FN: re.compile(r"\b(?<!DEF )FN\s+$", _FLAGS),
}


class _Choice(NamedTuple):
    label: str
    kind: CompletionItemKind
    detail: str = ""


def completions(project: Project, file: TextFile, cursor: Place) -> Iterator[CompletionItem]:
    before = cursor.text[: cursor.column - 1]
    after = cursor.text[len(before) :]
    is_in_pixels = any(cursor.line in row.drawing[:-1] for row in project.rows_in(file))
    # With the added character, a comment that has only just begun is seen, and `rem` may still become a name.
    is_in_a_comment = len(code_of(before + "_")) <= len(before)
    if not project.is_a_source or is_in_pixels or is_in_a_comment:
        return
    typed, choices = _choices(project, file, cursor, before)
    end = cursor.column
    if typed.startswith("{") and after.startswith("}"):
        # The editor has closed the brace already.
        end += 1
    replaced = file.range_of(replace(cursor, column=cursor.column - len(typed), end=end))
    for rank, (label, kind, detail) in enumerate(choices):
        # A character is offered in braces, so that the editor shows it among the escapes, but it is typed bare.
        text = label[1] if kind == CompletionItemKind.Text else label
        edit = TextEdit(replaced, text)
        yield CompletionItem(label, kind=kind, detail=detail, sort_text=f"{rank:05}", text_edit=edit)


def _choices(project: Project, file: TextFile, cursor: Place, before: str) -> tuple[str, Iterable[_Choice]]:
    """Returns what has been typed of the thing to complete, and the choices for it."""
    if match := _IN_A_FACT.match(before):
        return match["typed"], [_Choice(fact, CompletionItemKind.Property) for fact in FACTS]
    if match := _IN_DIRECTIVE_QUOTES.match(before):
        return match["typed"], _fact_values(match["fact"].lower()) if match["fact"] else _files_beside(file)
    if match := _IN_A_USE.match(before):
        return match["typed"], [
            _Choice(name, CompletionItemKind.Module, module_summary(name)) for name in module_paths()
        ]
    if match := _IN_A_KEY.search(before[-_LOOKED_BACK:]):
        names = HELD_KEY_NAMES if match["held"] else KEY_NAMES
        return match["typed"], [_Choice(name, CompletionItemKind.Value) for name in names]
    nearby = before[-_LOOKED_BACK:]
    if before.count('"') % 2:
        return _choices_in_a_string(project, file, cursor, nearby)
    word = _IN_A_WORD.search(nearby)
    typed = word["typed"] if word else ""
    lead = nearby.removesuffix(typed)
    if typed.startswith("@"):
        return typed, _names(project, file, cursor, [Namespace.LABEL])
    if typed[:1].isdigit():
        return typed, ()
    for namespace, pattern in _BEFORE_A_NAME.items():
        if pattern.search(lead):
            return typed, _names(project, file, cursor, [namespace])
    if match := _AFTER_A_FIRST_WORD.search(lead):
        return typed, [_Choice(second, CompletionItemKind.Keyword) for second in _SECOND_WORDS[match["word"].upper()]]
    return typed, [*_names(project, file, cursor, _IN_A_STATEMENT), *_keywords()]


def _choices_in_a_string(project: Project, file: TextFile, cursor: Place, nearby: str) -> tuple[str, Iterable[_Choice]]:
    escape = _IN_AN_ESCAPE.search(nearby)
    if not escape:
        return "", ()
    parameter = _IN_A_PARAMETER.match(escape["typed"])
    if not parameter:
        return escape["typed"], _escapes(project)
    if parameter["control"].lower() == "udg":
        return parameter["typed"], _names(project, file, cursor, [Namespace.PICTURE])
    return parameter["typed"], _numeric_constants(project)


def _keywords() -> Iterator[_Choice]:
    for keyword, keyword_help in keywords().items():
        yield _Choice(keyword, CompletionItemKind.Keyword, keyword_help.syntax.split("\n")[0])
    for phrase in _PHRASES:
        yield _Choice(phrase, CompletionItemKind.Keyword)


def _fact_values(fact: str) -> list[_Choice]:
    values = {"category": [category.name for category in ALL_CATEGORIES], "machine": MACHINES}
    return [_Choice(value, CompletionItemKind.Value) for value in values.get(fact, ())]


def _files_beside(file: TextFile) -> list[_Choice]:
    try:
        with os.scandir(os.path.dirname(file.path)) as entries:
            names = sorted(entry.name for entry in islice(entries, _MOST_FILES) if is_a_source(entry.name))
    except OSError:
        return []
    return [_Choice(name, CompletionItemKind.File) for name in names if name != file.name]


def _names(project: Project, file: TextFile, cursor: Place, namespaces: Collection[Namespace]) -> list[_Choice]:
    """Returns the names that are in scope at the cursor and that something declares or sets. Local names come first."""
    owners = {""}
    for span in project.spans_in(file):
        if span.head.word in ROUTINES and span.first_line <= cursor.line <= span.last_line:
            owners.add(span.head.name.lower())
    # A DEF FN in the cursor's row has its parameters in scope.
    owners.update(use.name.owner for use in project.occurrences_in(file) if use.place.line == cursor.line)
    being_typed = project.occurrence_at(file, cursor)
    visible = []
    for name, definition in project.definitions.items():
        is_defined = definition.access != Access.USES and definition is not being_typed
        is_hidden = _is_a_modules_own(definition) and not project.is_in(definition.place, file)
        if is_defined and not is_hidden and name.namespace in namespaces and name.owner in owners:
            visible.append(definition)
    choices: dict[str, _Choice] = {}
    for definition in sorted(visible, key=lambda definition: not definition.name.owner):
        choices.setdefault(definition.name.text, _choice_of(definition))
    return list(choices.values())


def _is_a_modules_own(definition: Occurrence) -> bool:
    return bool(module_of(definition.place.file)) and definition.name.text not in exported_routines()


def _choice_of(definition: Occurrence) -> _Choice:
    default = CompletionItemKind.Constant if definition.keyword == "CONST" else CompletionItemKind.Variable
    kind = _KINDS.get(definition.name.namespace, default)
    declaration = code_of(definition.place.text).strip() if definition.access == Access.DECLARES else ""
    return _Choice(definition.written, kind, declaration[:_LONGEST_DETAIL])


def _numeric_constants(project: Project) -> Iterator[_Choice]:
    for name, definition in project.definitions.items():
        is_a_constant = definition.access == Access.DECLARES and definition.keyword == "CONST"
        if is_a_constant and not name.text.endswith("$") and not _is_a_modules_own(definition):
            yield _choice_of(definition)


def _escapes(project: Project) -> Iterator[_Choice]:
    for name, definition in project.definitions.items():
        if definition.keyword != "UDG":
            continue
        yield _Choice(f"{{udg {definition.written}}}", CompletionItemKind.Color)
        picture = project.text.pictures.get(name.text)
        height = len(picture.rows) if picture else 0
        for row in range(2, height + 1):
            yield _Choice(f"{{udg {definition.written} {row}}}", CompletionItemKind.Color, f"its row {row} of cells")
    for control in CONTROL_CODES:
        for parameter in _CONTROL_PARAMETERS.get(control, range(2)):
            yield _Choice(f"{{{control} {parameter}}}", CompletionItemKind.Operator, "a control code")
    for letter in UDG_LETTERS:
        yield _Choice(f"{{{letter}}}", CompletionItemKind.Color, "a user-defined graphic")
    for character in CHARACTERS.values():
        if not character.isascii():
            yield _Choice(f"{{{character}}}", CompletionItemKind.Text, "a character")
    for keyword in KEYWORDS.values():
        yield _Choice(f"{{{keyword}}}", CompletionItemKind.Keyword, "a keyword as one character")
