"""The compiler's front end from start to finish: parses a source, checks it, and lowers it to the packer's code."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.language.lowering.lower import Lowering, data_out_of_order
from tenliner.language.lowering.map_routines import MapStyle
from tenliner.language.lowering.pace_first import with_pace_first
from tenliner.language.semantics.assertions import effectful_assertions
from tenliner.language.semantics.label_offsets import label_offsets
from tenliner.language.semantics.library_errors import at_the_authors_call, library_errors, with_missing_use
from tenliner.language.semantics.paces import Paces, paces_of
from tenliner.language.semantics.plays import play_faults
from tenliner.language.semantics.resolve import Names
from tenliner.language.syntax.includes import ReadFile
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.parser import parse
from tenliner.language.syntax.tree import Block, Tree, Word, as_written, walk
from tenliner.packer.ir.code import Code


@dataclass(frozen=True)
class Source:
    """A source that has no errors, with the result of each stage."""

    tree: Tree
    names: Names
    # The code for the packer, which has no ASSERTs.
    code: Code
    # The same code with its ASSERTs and the checks of AS BYTE, for the unpacked build.
    checked: Code
    lowering: Lowering
    warnings: tuple[Fault, ...] = ()
    # The TEST that the code runs in place of the main program, if any.
    test: Block | None = None

    @property
    def facts(self) -> Mapping[str, str]:
        """The texts of the ABOUT rows."""
        return self.tree.text.facts

    @property
    def cells(self) -> Mapping[str, int]:
        """The number of UDGs that each picture has needed for itself."""
        return self.lowering.udgs.counts

    @property
    def constants(self) -> Mapping[str, Node]:
        return {symbol.name: value for symbol, value in self.names.constants.values.items()}

    @cached_property
    def forms(self) -> list[Code]:
        """The code with its MAPs in each `MapStyle`, from the fastest to the shortest."""
        if self.test or not self.names.map_heads:
            return [self.code]
        return [self.code if style == MapStyle.QUICK else self.lowering.code(style) for style in MapStyle]

    @property
    def unpacked(self) -> Code:
        """The code for the unpacked build: `checked`, in the order that suits a program of many lines."""
        return with_pace_first(self.checked) if self.lowering.linkage.is_paced else self.checked

    @cached_property
    def paces(self) -> Paces:
        return paces_of(self.tree, self.names, self.lowering.linkage)

    @property
    def tests(self) -> list[Block]:
        return [item for item in self.tree.body if isinstance(item, Block) and item.head.word == Word.TEST]

    def running(self, test: Block) -> "Source":
        """Returns this source lowered so that it runs the TEST in place of the main program. Raises ProgramError."""
        lowering = Lowering(self.tree, self.names, test)
        code = lowering.code(has_checks=True)
        _raise_if_any(self.tree, filter(_is_an_error, label_offsets(code)))
        return replace(self, code=code, checked=code, lowering=lowering, test=test)

    def is_the_librarys(self, symbol: Symbol) -> bool:
        """Whether a variable belongs to a routine of the library, or has the name of a module's own global."""
        if symbol.owner is None:
            return symbol.name.startswith("_") and any(map(module_of, self.tree.text.files))
        head = self.names.routines.heads.get(symbol.owner.name)
        return bool(head and module_of(head.place.file))

    def for_the_author(self, fault: Fault) -> Fault:
        """Returns a fault that lies in the library as one of the author's call of it."""
        return at_the_authors_call(fault, self.tree, self.names)

    def is_an_assertion(self, place: Place) -> bool:
        """Tells whether an ASSERT starts at this place."""
        assertions = (clause for clause, _ in walk(self.tree.body) if clause.word == Word.ASSERT)
        return any(self.tree.text.continued.start_of(clause.place) == place for clause in assertions)


def read_source(text: str, file: str, read_file: ReadFile, defines: Mapping[str, str] | None = None) -> Source:
    """Compiles a source. `defines` override constants. Raises ProgramError with the faults in the order of the text."""
    tree = parse(text, file, read_file)
    if tree.is_truncated:
        _raise_if_any(tree, tree.faults)
    names = Names(tree, defines or {})
    _raise_if_any(tree, (*tree.faults, *names.faults))
    lowering = Lowering(tree, names)
    code = lowering.code()
    has_assertions = any(clause.word == Word.ASSERT for clause, _ in walk(lowering.linkage.body))
    has_checks = has_assertions or bool(names.tables.byte_arrays)
    checked = lowering.code(has_checks=True) if has_checks else code
    faults = [
        *effectful_assertions(tree, names.routines, checked),
        *library_errors(tree, names, checked),
        *label_offsets(checked),
        *play_faults(tree, names.constants, checked),
    ]
    _raise_if_any(tree, filter(_is_an_error, faults))
    warnings = as_written(tree, (*tree.text.warnings, *data_out_of_order(tree), *lowering.warnings, *faults))
    return Source(tree, names, code, checked, lowering, tuple(warnings))


def _is_an_error(fault: Fault) -> bool:
    return fault.severity == "error"


def _raise_if_any(tree: Tree, errors: Iterable[Fault]) -> None:
    faults = [with_missing_use(fault, tree) for fault in as_written(tree, errors)]
    if faults:
        file_order = {file: index for index, file in enumerate(tree.text.files)}
        faults.sort(key=lambda fault: (file_order[fault.place.file], fault.place.line, fault.place.column))
        raise ProgramError(faults)
