"""Puts the chapters of the notes in order."""

from collections.abc import Iterable, Mapping

from tenliner.contest.counting import Rule
from tenliner.workbench.document import Document
from tenliner.workbench.entry.instructions import heading, paragraphs
from tenliner.workbench.entry.notes.idioms import idiom_rows
from tenliner.workbench.entry.notes.lines import LineNotes
from tenliner.workbench.entry.notes.listing import Listing, where
from tenliner.workbench.entry.notes.routines import Routines
from tenliner.workbench.entry.notes.variables import aligned, variable_table

_PACKED = (
    "The program was written at length, and then packed into these lines. Packing gives every variable one letter, "
    "which may hold several variables by turns, and it puts the statements in another order. These notes use the "
    "source's names: show.x is the x of the routine show."
)
_POSITIONS = (
    "A place such as 3:5 is line 3, statement 5, as in the Spectrum's reports: each colon and each THEN starts a new "
    "statement. The last chapter explains every statement by itself. The program starts at {}."
)
_STATEMENTS = (
    "Each statement stands under the rows of the source whose work it does. Packing may have reversed a test, merged "
    "it with others, or put a quick test before several, so the sentence gives the condition as it is stored. Square "
    "brackets quote what the source does at the place that a statement leads to."
)


def notes_text(document: Document, facts: Mapping[str, str], rule: Rule) -> str:
    """Returns the notes. `facts` are the entry's title, description and so on."""
    listing = Listing(document)
    routines = Routines(listing, document.source) if document.source else None
    lines = LineNotes(listing, rule, routines.comment_on if routines else lambda part: "")
    opening = [_PACKED] if document.is_packed else []
    opening.append(_POSITIONS.format(where(listing.start)))
    about = [facts[name] for name in ("description", "controls") if name in facts]
    chapters: dict[str, Iterable[str]] = {
        "How the game works": [*_spaced(about), *(routines.chapter() if routines else ())],
        "Line by line": lines.summaries(),
        "Variables": variable_table(listing),
        "Constants and pictures": _constants_and_pictures(routines) if routines else (),
        "Idioms": idiom_rows(listing),
        "Statement by statement": [*_spaced([_STATEMENTS] if routines else []), *lines.statements()],
    }
    texts = {title: text for title, rows in chapters.items() if (text := "\n".join(rows).strip("\n"))}
    contents = [f"  {number}. {title}" for number, title in enumerate(texts, 1)]
    rows = [*heading(f"{facts['title']}: notes", "="), *_spaced(opening), *contents]
    for number, (title, text) in enumerate(texts.items(), 1):
        rows += ["", "", *heading(f"{number}. {title}", "="), text]
    return "\n".join(rows) + "\n"


def _spaced(texts: Iterable[str]) -> list[str]:
    """Returns the rows of these paragraphs, with a blank row after each."""
    return [row for text in texts for row in (*paragraphs(text), "")]


def _constants_and_pictures(routines: Routines) -> list[str]:
    rows = []
    if constants := routines.constants():
        rows += _spaced(["The listing has the values of the source's constants, often added up with other numbers."])
        rows += [*aligned([("constant", "value", "meaning"), *constants]), ""]
    if pictures := routines.pictures():
        rows += paragraphs(f"Pictures are printed as user-defined graphics: {', '.join(pictures)}.")
    return rows
