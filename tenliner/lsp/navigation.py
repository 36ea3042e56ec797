"""Go to definition, find references, and highlight the uses of a name."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from lsprotocol.types import DocumentHighlight, DocumentHighlightKind, Location, Position, Range

from tenliner.basic.errors import Place
from tenliner.language.semantics.scopes import Name, Occurrence
from tenliner.language.syntax.includes import included_by
from tenliner.language.syntax.modules import module_named_at, module_paths
from tenliner.language.syntax.name_tokens import Access
from tenliner.lsp.project import Project
from tenliner.lsp.session import EditorSession
from tenliner.lsp.text_file import TextFile


@dataclass
class ProgramUses:
    """The uses of one thing in one program, in which it may be more than one resolved name."""

    project: Project
    names: set[Name] = field(default_factory=set)

    @property
    def occurrences(self) -> list[Occurrence]:
        return [occurrence for occurrence in self.project.occurrences if occurrence.name in self.names]


def definition(project: Project, file: TextFile, cursor: Place) -> Location | None:
    """Returns the definition of the name at the cursor, or the file that the cursor's row includes or uses."""
    path = included_by(cursor.text, file.path) if project.is_a_source else None
    if project.is_a_source and (named := module_named_at(cursor)):
        module, _ = named
        path = module_paths()[module]
    if path and os.path.isfile(path):
        return Location(project.files.text_file(path).uri, Range(Position(0, 0), Position(0, 0)))
    occurrence = project.occurrence_at(file, cursor)
    if not occurrence or project.definitions[occurrence.name].access == Access.USES:
        return None
    return _location_of(project, project.definitions[occurrence.name].place)


def highlights(project: Project, file: TextFile, cursor: Place) -> Iterator[DocumentHighlight]:
    selected = project.occurrence_at(file, cursor)
    if not selected:
        return
    for occurrence in project.occurrences_in(file):
        if occurrence.name == selected.name:
            kind = DocumentHighlightKind.Read if occurrence.access == Access.USES else DocumentHighlightKind.Write
            yield DocumentHighlight(file.range_of(occurrence.place), kind)


def references(session: EditorSession, file: TextFile, cursor: Place, with_definitions: bool) -> list[Location]:
    project = session.project_of(file)
    selected = project.occurrence_at(file, cursor)
    if not selected:
        return []
    # A file that several programs share must be listed only once.
    locations = {}
    for uses in uses_of(session, project, selected.name):
        for occurrence in uses.occurrences:
            if with_definitions or not _is_the_definition(uses.project, occurrence):
                place = occurrence.place
                key = uses.project.files.key_of(place.file), place.line, place.column
                locations[key] = _location_of(uses.project, place)
    return list(locations.values())


def uses_of(session: EditorSession, project: Project, name: Name) -> list[ProgramUses]:
    """Returns the uses of a name in this program, and in every program that shares a file in which the name stands.

    This is a worklist search, as such a program may share another file with a third program.
    """
    uses_by_program = {project.files.key_of(project.path): ProgramUses(project, {name})}
    programs_by_file: dict[str, list[Project]] = {}
    pending = [(project, name)]
    while pending:
        project, name = pending.pop()
        # Occurrences in one file that mean the same in one program do so in any other, so one for each file will do.
        places = {use.place.file: use.place for use in project.occurrences if use.name == name}
        for path, place in places.items():
            file = project.files.text_file(path)
            if file.key not in programs_by_file:
                programs_by_file[file.key] = session.projects_with(path)
            for sharer in programs_by_file[file.key]:
                uses = uses_by_program.setdefault(sharer.files.key_of(sharer.path), ProgramUses(sharer))
                occurrence = uses.project.occurrence_at(file, place)
                if occurrence and occurrence.name not in uses.names:
                    uses.names.add(occurrence.name)
                    pending.append((uses.project, occurrence.name))
    return list(uses_by_program.values())


def _location_of(project: Project, place: Place) -> Location:
    file = project.files.text_file(place.file)
    return Location(file.uri, file.range_of(place))


def _is_the_definition(project: Project, occurrence: Occurrence) -> bool:
    return occurrence.access != Access.USES and project.definitions[occurrence.name] == occurrence
