"""Name resolution: builds the tables of a source's labels, routines, constants, pictures, tunes and maps.

It checks every use of a name against those tables. The tree may have syntax errors, and a fault that is probably a
consequence of one is not reported. scopes.py decides which variables are local.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tenliner.basic.charset import FIRST_UDG, UDG_LETTERS
from tenliner.basic.errors import MAX_FAULTS, Fault, LineError, Place, TenlinerError, closest
from tenliner.basic.program import MAX_PROGRAM_SIZE
from tenliner.basic.reader import TOO_LARGE
from tenliner.basic.tree.kinds import LINE_TAKERS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.variables import target_symbol, targets
from tenliner.language.assets.maps import Map, map_use_errors, read_map
from tenliner.language.assets.tunes import Note, read_notes
from tenliner.language.assets.udgs import UdgAllocation, strip_of
from tenliner.language.semantics.constants import Constants, escape_errors
from tenliner.language.semantics.errors import argument_errors, clause_errors
from tenliner.language.semantics.for_loops import for_exits
from tenliner.language.semantics.routines import Routines
from tenliner.language.semantics.scopes import scoped
from tenliner.language.semantics.tables import Tables
from tenliner.language.semantics.tile_counts import counts_in
from tenliner.language.syntax.blocks import block_word_like
from tenliner.language.syntax.clauses import parse_value
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.tree import (
    ROUTINES,
    Arm,
    Clause,
    NestedClause,
    Tree,
    Word,
    blocks_in,
    enclosing_routine,
    enclosing_test,
    walk,
)
from tenliner.packer.ir.building import TOO_DEEP, is_too_deep
from tenliner.packer.ir.code import labels_in
from tenliner.packer.ir.constants import rough_value

# In bytes. Constants that are defined by each other can grow exponentially, so they must be stopped before they are
# substituted. Sizes are only rough at that point, and so the limit is generous.
_LARGEST_PROGRAM = 2 * MAX_PROGRAM_SIZE


class Names:
    """The resolved names of a tree, and the faults in their use. The tables are by name in lower case.

    `defines` override constants, each with the text of an expression. A wrong define raises TenlinerError.
    """

    def __init__(self, tree: Tree, defines: Mapping[str, str]) -> None:
        self.faults: list[Fault] = []
        self._tree = tree
        self._clauses = list(walk(tree.body))
        self._tests = {clause: enclosing_test(enclosing) for clause, enclosing in self._clauses}
        self._labels = self._definitions_of(Word.MARK)
        routine_heads = self._definitions_of(*ROUTINES)

        self.constant_definitions = self._with_defines(self._definitions_of(Word.CONST), defines)
        # This allocation is provisional: every picture that is named gets its UDGs, in the order of the text.
        self.udgs = UdgAllocation(tree.text.pictures, FIRST_UDG)
        for clause, _ in self._clauses:
            self._allocate_pictures(clause)
        for clause in self.constant_definitions:
            self._allocate_pictures(clause)
        map_blocks = (block for block in blocks_in(tree.body) if block.head.word == Word.MAP)
        self.map_blocks = {block.head.name.lower(): block for block in map_blocks}
        self.constants = Constants(self.constant_definitions, self.udgs.texts, self.map_blocks)
        if not tree.text.has_gaps:
            self.faults += self.constants.faults

        clauses_by_routine: dict[Clause | None, list[NestedClause]] = defaultdict(list)
        for clause, enclosing in self._clauses:
            clauses_by_routine[enclosing_routine(enclosing)].append((clause, enclosing))
        self.routines = Routines(routine_heads, clauses_by_routine)
        # If a block's end is missing, calls that follow a routine may seem to be inside it.
        if not tree.doubted:
            self.faults += self.routines.recursion_faults

        self.tune_heads = self._definitions_of(Word.TUNE)
        self.map_heads = self._definitions_of(Word.MAP)
        self.tunes = self._read_tunes()
        self._maps = self.read_maps(self.constants)

        fits = self._check_clauses()
        self._check_counts()
        self.tables = Tables(self._clauses if fits and not self.constants.faults else [], self.constants)
        self.faults += self.tables.faults
        # Maps each EXIT FOR to the NEXT that ends its loop.
        self.loop_ends: dict[Clause, Clause] = {}
        for clauses in clauses_by_routine.values():
            self._find_loop_ends(clauses)

    def read_maps(self, constants: Constants) -> dict[str, Map]:
        """Reads the MAPs that have no faults, with the characters that `constants` gives the pictures."""
        maps = {}
        for name, block in self.map_blocks.items():
            result = read_map(block, constants.evaluate)
            if isinstance(result, Map):
                maps[name] = result
            elif "MAP" not in self._tree.doubted:
                self.faults.append(result)
        return maps

    def _report(self, place: Place, message: str, hint: str = "") -> None:
        self.faults.append(Fault(place, message, hint))

    def _report_unknown(self, place: Place, what: str, name: str, known: Iterable[str], guess: str = "") -> None:
        """Reports a name that is not defined, and suggests the closest known name, or else `guess`."""
        if self._tree.text.has_gaps or len(self.faults) > MAX_FAULTS:
            return
        meant = closest(name.lower(), known) or guess
        self._report(place, f"there is no {what} {name}", f"did you mean {meant}?" if meant else "")

    def _definitions_of(self, *words: Word) -> dict[str, Clause]:
        """Returns the first clause of these kinds for each name, and reports the names that are defined again."""
        definitions: dict[str, Clause] = {}
        for clause, _ in self._clauses:
            if clause.word not in words:
                continue
            first = definitions.setdefault(clause.name.lower(), clause)
            if first is clause or first.is_broken or clause.is_broken:
                continue
            title = "" if clause.word == Word.MARK else f"{first.word} "
            if module := module_of(first.place.file):
                message = f"{title}{first.name} is already in the module {module}"
                self._report(clause.place, message, "give yours another name")
            else:
                elsewhere = f" of {first.place.file}" if first.place.file != clause.place.file else ""
                self._report(clause.place, f"{title}{clause.name} is already at line {first.place.line}{elsewhere}")
        return definitions

    def _with_defines(self, definitions: dict[str, Clause], defines: Mapping[str, str]) -> list[Clause]:
        """Returns the CONST clauses with the values from `-D`, unless a syntax error may have hidden a CONST."""
        if self._tree.faults:
            return list(definitions.values())
        for given, text in defines.items():
            own = [name for name, clause in definitions.items() if not module_of(clause.place.file)]
            name = given.lower() if given.lower() in own else given.lower() + "$"
            if name not in own:
                known = ", ".join(own) or "none"
                raise TenlinerError(f"-D {given}: the source has no such CONST; it has {known}")
            variable, _ = definitions[name].args
            definitions[name] = replace(definitions[name], args=(variable, _parse_define(name, text)))
        return list(definitions.values())

    def _allocate_pictures(self, clause: Clause) -> None:
        for arg in clause.args:
            if Kind.PICTURE in kinds_in(arg):
                for node in arg.walk():
                    if node.kind == Kind.PICTURE:
                        self._allocate_picture(node, clause.place_of(node))

    def _allocate_picture(self, node: Node, place: Place) -> None:
        pictures = self._tree.text.pictures
        strip = strip_of(node.text)
        written = node.text.split()[0]
        if strip.picture not in pictures:
            # A picture whose name could not be read may be the one that is meant.
            if "" not in pictures:
                self._report_unknown(place, "UDG called", written, pictures)
            return
        height = len(pictures[strip.picture].rows)
        if height and not 1 <= strip.row <= height:
            self._report(place, f"{written} has no row {strip.row}: its rows of cells count from 1 to {height}")
            return
        was_overfull = self.udgs.is_overfull
        self.udgs.add(strip)
        if self.udgs.is_overfull and not was_overfull:
            self._report(place, f"{written} is one graphic too many: the Spectrum has {len(UDG_LETTERS)}")

    def _read_tunes(self) -> dict[str, list[Note]]:
        tunes = {}
        for name, clause in self.tune_heads.items():
            if clause.is_broken:
                continue
            beat, *texts = clause.args
            seconds = rough_value(self.constants.substitute(beat))
            if not seconds:
                self._report(clause.place_of(beat), "a TUNE needs the seconds of a beat, as a constant above 0")
                continue
            try:
                tunes[name] = read_notes(texts, seconds)
            except LineError as error:
                self._report(clause.place.at(error.offset + 1), error.message, error.hint)
        return tunes

    def _check_clauses(self) -> bool:
        """Returns False if the program is so large that its constants must not be substituted."""
        size = 0
        for clause, enclosing in self._clauses:
            if clause.is_broken or clause.word in (Word.MARK, Word.CONST, *ROUTINES):
                continue
            if clause.word in (Word.BEEP_TUNE, Word.PRINT_MAP, Word.READ_MAP):
                self._check_asset_use(clause)
            elif clause.word == Word.CALL:
                self._check_call(clause)
            elif clause.word == Word.EXIT:
                self._check_exit(clause, enclosing)
            self.faults += clause_errors(clause, enclosing, self.routines, self._tree.doubted)
            for arg in clause.args:
                node = scoped(arg, enclosing_routine(enclosing))
                size += self.constants.substituted_size(node)
                if size > _LARGEST_PROGRAM:
                    self._report(clause.place, TOO_LARGE)
                    return False
                self._check_tree(node, clause)
        return True

    def _check_counts(self) -> None:
        for clause, enclosing in self._clauses:
            for arg in clause.args:
                for count in counts_in(scoped(arg, enclosing_routine(enclosing))):
                    if count.text.lower() not in self.map_heads and "MAP" not in self._tree.doubted:
                        self._report_unknown(clause.place_of(count), "MAP", count.text, self.map_heads)
                    self.faults += self.constants.counts.errors(count, clause)

    def _check_asset_use(self, clause: Clause) -> None:
        """Checks a BEEP TUNE, a PRINT MAP or a READ MAP."""
        name = clause.name.lower()
        what = "TUNE" if clause.word == Word.BEEP_TUNE else "MAP"
        known = self.tune_heads if what == "TUNE" else self.map_heads
        if name not in known and what not in self._tree.doubted:
            self._report_unknown(clause.place, what, clause.name, known)
        elif what == "MAP" and name in self._maps:
            self.faults += map_use_errors(self._maps[name], clause, self.constants.evaluate)

    def _check_call(self, call: Clause) -> None:
        if head := self.routines.heads.get(call.name.lower()):
            self.faults += argument_errors(call.args, head, call.place)
        elif len(self.faults) <= MAX_FAULTS:
            # If SUB is doubted, a broken head may define this name. But a misspelt END SUB is itself an unknown call,
            # and must be reported.
            block_word = block_word_like(call.name, is_alone=True)
            if block_word or "SUB" not in self._tree.doubted:
                self._report_unknown(call.place, "SUB", call.name, self.routines.heads, block_word or "")

    def _check_exit(self, clause: Clause, enclosing: Sequence[Arm]) -> None:
        """Checks that EXIT is inside the block that it names. `_find_loop_ends` checks EXIT FOR."""
        if clause.name == "FOR" or clause.name in self._tree.doubted:
            return
        if not any(arm.head.word.value == clause.name for arm in enclosing):
            self._report(clause.place, f"EXIT {clause.name} is not inside a {clause.name}")

    def _check_tree(self, node: Node, clause: Clause) -> None:
        """Checks one of the clause's `args`, which has been scoped."""
        for target in _assigned_by(node, clause):
            if target_symbol(target) in self.constants.values:
                self._report(clause.place, f"{clause.written(target)} is a CONST, so it cannot be given a value")
        substituted = self.constants.substitute(node)
        if substituted is not node and is_too_deep(substituted):
            self._report(clause.place, TOO_DEEP)
            return
        self.faults += escape_errors(substituted, clause)
        self._check_labels(node, substituted, clause)
        if substituted.kind in LINE_TAKERS and substituted.args and substituted.operand.kind == Kind.NUMBER:
            self._report(clause.place, "the source language has no line numbers", "use a @label")

    def _check_labels(self, node: Node, substituted: Node, clause: Clause) -> None:
        """Checks that each label exists, and that a label within a TEST is used only by that TEST."""
        labels = dict.fromkeys(labels_in(substituted))
        if not labels:
            return
        written = {part.label: part for part in node.walk() if part.kind == Kind.LABEL}
        for label in labels:
            if mark := self._labels.get(str(label)):
                test = self._tests[mark]
                if test and test is not self._tests[clause] and "TEST" not in self._tree.doubted:
                    self._report(clause.place, f"{mark.name} is in the TEST at {test.place}, and only for that")
            elif part := written.get(label):
                self._report_unknown(clause.place_of(part), "label", clause.written(part), self._labels)
            else:
                # The label has come with a constant's value, so it has no place in this clause.
                self._report_unknown(clause.place, "label", str(label), self._labels)

    def _find_loop_ends(self, clauses: Sequence[NestedClause]) -> None:
        is_doubted = not self._tree.doubted.isdisjoint(("FOR", "SUB", "FUNCTION"))
        for clause, loop_end, is_in_a_loop in for_exits(clauses):
            if loop_end:
                self.loop_ends[clause] = loop_end
            elif not is_doubted:
                message = "this EXIT FOR has no NEXT after it" if is_in_a_loop else "EXIT FOR is not inside a FOR"
                self._report(clause.place, message)


def _assigned_by(node: Node, clause: Clause) -> Sequence[Node]:
    """Returns the parts of one of the clause's `args` that must be variables and not constants."""
    if clause.word == Word.READ_MAP and node.is_string:
        return [node]
    if node.kind == Kind.DEF_FN:
        return node.parameters
    if node.kind == Kind.INPUT:
        # A constant among the items of an INPUT is a prompt.
        return []
    return targets(node)


def _parse_define(name: str, text: str) -> Node:
    """Parses the value that `-D` gives a constant. A string needs no quotes. Raises TenlinerError."""
    is_string = name.endswith("$")
    if is_string and not text.startswith('"'):
        text = '"' + text.replace('"', '""') + '"'
    try:
        value = parse_value(text)
    except LineError as error:
        raise TenlinerError(f"-D {name}: {error.message}") from None
    if value.is_string != is_string or is_too_deep(value):
        raise TenlinerError(f"-D {name}: the value must be one {'string' if is_string else 'number'}")
    return value
