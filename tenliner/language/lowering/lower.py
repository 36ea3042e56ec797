"""The driver of the lowering, which turns a syntax tree that has no faults into the packer's code.

Some choices depend on the whole program, such as which UDGs are free, or whether a PRINT must be split. So the tree is
first lowered to a rough *draft*, which draft_analysis.py analyses on demand, and then lowered again with the answers.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.basic.tree.kinds import Kind
from tenliner.language.assets.udgs import udg_loader
from tenliner.language.lowering.asset_routines import AssetRoutines, DraftAssetRoutines
from tenliner.language.lowering.draft_analysis import DraftAnalysis
from tenliner.language.lowering.map_routines import MapRoutines, MapStyle
from tenliner.language.lowering.maps.frame import MapFrame, Use
from tenliner.language.lowering.statements import FunctionEnd, StatementLowerer
from tenliner.language.lowering.udg_plan import plan_graphics
from tenliner.language.lowering.udg_uses import GraphicUses
from tenliner.language.lowering.val_parameters import expose_parameters_to_val
from tenliner.language.semantics.constants import Constants
from tenliner.language.semantics.linking import Linkage
from tenliner.language.semantics.resolve import Names
from tenliner.language.semantics.scopes import routine_label
from tenliner.language.syntax.tree import Block, Clause, Tree, Word, enclosing_routine, enclosing_test, walk
from tenliner.packer.analysis.cfg import FlowGraph
from tenliner.packer.ir.building import START, mark
from tenliner.packer.ir.code import Code, Statement, gather

# A TEST that has come to its end leaves this number in SEED, so that an END on the way is not taken for success.
END_OF_TEST = 54321


def pictures_place(file: str) -> Place:
    """Returns the place of the statements that load the pictures.

    It means the file as a whole, but differs from the place of what the packer adds, so reports can tell them apart.
    """
    return Place(file, column=1)


class Lowering:
    """Lowers one program in any of its forms, which share the draft's analysis and the pictures' characters.

    A `test` runs in place of the main program. Pictures that nothing can print get no characters, and are not loaded.
    Raises ProgramError.
    """

    def __init__(self, tree: Tree, names: Names, test: Block | None = None) -> None:
        self._tree = tree
        self._names = names
        self._test = test
        self.linkage = Linkage(tree, names, test)
        self._draft_constants = Constants(self.linkage.constant_definitions, None, names.constants.counts)
        self._analysis = DraftAnalysis(self._draft, self._draft_constants)
        self.udgs = names.udgs
        self.warnings: list[Fault] = []
        if names.udgs.texts:
            uses = GraphicUses(self._analysis.draft)
            self.udgs, self.warnings = plan_graphics(tree.text.pictures, names.udgs.texts, uses)
        self._constants = Constants(self.linkage.constant_definitions, self.udgs.texts, names.constants.counts)
        self._maps = names.read_maps(self._constants)
        self._map_forms: dict[tuple[str, tuple[Use, ...]], MapRoutines] = {}

    def code(self, style: MapStyle = MapStyle.QUICK, has_checks: bool = False) -> Code:
        """Returns the code with its MAPs in this style. `has_checks` keeps the ASSERTs, and checks each AS BYTE."""
        played = self._tunes_played()
        tunes = {name: notes for name, notes in self._names.tunes.items() if name in played}
        assets = AssetRoutines(tunes, self._forms_of_map, style)
        lowerer = StatementLowerer(self._tree, self._names, assets, has_checks, self._analysis)
        statements = lowerer.lower_program(self.linkage, self._test, END_OF_TEST)
        loader = udg_loader(b"".join(self.udgs.cells), self.udgs.first_character)
        loading = [Statement(node, pictures_place(self._tree.text.files[0])) for node in loader]
        code = self._as_code([*loading, *statements], self._constants)
        if not has_checks:
            code = replace(code, byte_arrays=frozenset(self._names.tables.byte_arrays))
        _check_that_functions_return(code, lowerer.function_ends)
        return expose_parameters_to_val(code, lowerer.routines_by_place())

    def _forms_of_map(self, name: str, uses: tuple[Use, ...]) -> MapRoutines:
        if (name, uses) not in self._map_forms:
            self._map_forms[name, uses] = MapRoutines(MapFrame(self._maps[name], name, self._analysis), uses)
        return self._map_forms[name, uses]

    def _tunes_played(self) -> set[str]:
        """Returns the names of the tunes that the program plays, or that the TEST which is run plays."""
        test_head = self._test.head if self._test else None
        return {
            clause.name.lower()
            for clause, enclosing in walk(self._tree.body)
            if clause.word == Word.BEEP_TUNE and enclosing_test(enclosing) in (None, test_head)
        }

    def _draft(self) -> Code:
        """Returns the draft. It has the ASSERTs, so that the builds with and without them get the same answers."""
        assets = DraftAssetRoutines(self._names.map_blocks)
        lowerer = StatementLowerer(self._tree, self._names, assets, has_checks=True, analysis=None)
        return self._as_code(lowerer.lower_program(self.linkage, self._test, END_OF_TEST), self._draft_constants)

    def _as_code(self, statements: Iterable[Statement], constants: Constants) -> Code:
        # What the packer adds of its own takes the place of this mark, which is the file as a whole.
        start = Statement(mark(START), Place(self._tree.text.files[0]))
        return gather([start, *(statement.with_node(constants.substitute(statement.node)) for statement in statements)])


def _check_that_functions_return(code: Code, ends: Sequence[FunctionEnd]) -> None:
    """Raises ProgramError if a FUNCTION can reach its END FUNCTION without a RETURN."""
    faults = []
    for end in ends:
        flow = code.ask(FlowGraph)
        entry = flow.marks[routine_label(end.head)]
        if flow.marks[end.label] in flow.reach([entry], into_calls=False):
            message = f"FUNCTION {end.head.name} can come to its end with no value"
            faults.append(Fault(end.place, message, "add a RETURN"))
    if faults:
        raise ProgramError(faults)


def data_out_of_order(tree: Tree) -> Iterator[Fault]:
    """Warns of each routine whose DATA stands above some of the main program's, as the lowering puts it below."""
    # The first DATA of each routine that has been passed.
    routine_data: dict[Clause, Clause] = {}
    last_main_data = None
    overtaken_count = 0
    for clause, enclosing in walk(tree.body):
        if clause.basic_kind != Kind.DATA or enclosing_test(enclosing):
            continue
        if routine := enclosing_routine(enclosing):
            routine_data.setdefault(routine, clause)
        else:
            last_main_data = clause
            overtaken_count = len(routine_data)
    if last_main_data is None:
        return
    message = f"this DATA is read after the main program's, though that at {last_main_data.place} is below it"
    hint = "READ takes the main program's DATA first, then that of each SUB; move one of them"
    for clause in list(routine_data.values())[:overtaken_count]:
        yield Fault(clause.place, message, hint, "warning")
