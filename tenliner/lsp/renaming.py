"""Rename: changes a name wherever it has the same meaning, and refuses if any program would then mean something else.

The rename is tried on a copy of each program, which is then resolved again and compared with the original.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lsprotocol.types import TextEdit

from tenliner.basic.errors import Place, TenlinerError
from tenliner.basic.rows import split_lines
from tenliner.language.semantics.scopes import Name, Occurrence
from tenliner.language.syntax.lexer import lex
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.name_tokens import Namespace
from tenliner.lsp.navigation import uses_of
from tenliner.lsp.project import Project
from tenliner.lsp.session import EditorSession
from tenliner.lsp.snapshot import FileSnapshot
from tenliner.lsp.text_file import TextFile
from tenliner.packer.analysis.val_names import keep_names
from tenliner.workbench.io.load import open_data

# The places to edit in one file, by line and column.
_Places = dict[tuple[int, int], Place]


def rename(session: EditorSession, project: Project, old: Occurrence, wanted: str) -> dict[str, list[TextEdit]]:
    """Returns the edits by URI. Raises TenlinerError."""
    module = module_of(project.definitions[old.name].place.file)
    if module and not module_of(project.path):
        raise TenlinerError(f"{old.written} belongs to the module {module} of the library")
    new_name = _full_name(old.name, wanted.strip())
    programs = uses_of(session, project, old.name)
    files: dict[str, TextFile] = {}
    places: dict[str, _Places] = defaultdict(dict)
    for uses in programs:
        for occurrence in uses.occurrences:
            place = occurrence.place
            file = uses.project.files.text_file(place.file)
            files[file.key] = file
            places[file.key][place.line, place.column] = place
    edited = {key: _edited(file, places[key], new_name) for key, file in files.items()}
    for uses in programs:
        before = uses.project
        after = Project(before.path, True, FileSnapshot({**before.files.open_files, **edited}, before.files.codec))
        _check_same_meaning(before, after, new_name)
        _check_not_named_by_val(before, old)
    return {
        file.uri: [TextEdit(file.range_of(place), new_name) for place in places[key].values()]
        for key, file in files.items()
    }


def _full_name(old: Name, wanted: str) -> str:
    """Returns the new name with the old name's @ or $, which need not be typed. Raises TenlinerError."""
    prefix = "@" if old.namespace == Namespace.LABEL else ""
    suffix = "$" if old.text.endswith("$") else ""
    stem = wanted.removeprefix(prefix).removesuffix(suffix)
    if not (stem.isascii() and stem.isidentifier()):
        rule = "a name is a letter, then letters, digits and _"
        raise TenlinerError(f"{wanted[:40]!r} cannot stand for {old.text}: {rule}")
    name = prefix + stem + suffix
    if [token.kind for token in lex(name)] not in (["name"], ["label"]):
        raise TenlinerError(f"{name} is a keyword, so it cannot be a name")
    return name


def _edited(file: TextFile, places: Mapping[tuple[int, int], Place], new_name: str) -> TextFile:
    lines = split_lines(file.text)
    # The last place is edited first, so that the offsets of the others stay right.
    for _, place in sorted(places.items(), reverse=True):
        row = file.row(place.line)
        start = row.offsets[place.column - 1]
        end = row.offsets[place.end - 1]
        text = lines[row.index_of_saved]
        lines[row.index_of_saved] = text[:start] + new_name + text[end:]
    return file.edited("\n".join(lines), None)


def _check_same_meaning(before: Project, after: Project, new_name: str) -> None:
    """Raises TenlinerError if the rename has joined or split any names, or has caused a syntax error."""
    has_new_errors = len(after.tree.faults) > len(before.tree.faults)
    if not has_new_errors and _binding_pattern(before.occurrences) == _binding_pattern(after.occurrences):
        return
    for name, definition in before.definitions.items():
        if name.text == new_name.lower():
            file = before.files.text_file(definition.place.file)
            raise TenlinerError(f"{new_name} is already a name, at {file.name}:{definition.place.line}")
    raise TenlinerError(f"{new_name} would be read as something else in {before.files.text_file(before.path).name}")


def _binding_pattern(occurrences: Sequence[Occurrence]) -> list[tuple[Namespace, int]]:
    """Numbers the names in the order of their first occurrence, so that programs compare equal whatever their names."""
    numbers: dict[Name, int] = {}
    return [(use.name.namespace, numbers.setdefault(use.name, len(numbers))) for use in occurrences]


def _check_not_named_by_val(project: Project, old: Occurrence) -> None:
    """Raises TenlinerError if a string that reaches a VAL while the program runs may hold the old name."""
    if old.name.namespace not in (Namespace.VARIABLE, Namespace.ARRAY, Namespace.FN):
        return
    read = project.files.read
    try:
        source = open_data(read(project.path), project.path, dialect="source", read_included=read).source
        kept = keep_names(source.checked, ()).kept if source else frozenset()
    except TenlinerError:
        # There is no telling in a program that does not build.
        return
    if any(symbol.name == old.name.text for symbol in kept):
        raise TenlinerError(f"a VAL may be given text that names {old.written}, and text is not renamed")
