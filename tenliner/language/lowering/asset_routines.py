"""Lowers the uses of TUNEs and MAPs to calls, and writes a subroutine for each asset that is called."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Purpose
from tenliner.basic.tree.variables import symbols_in
from tenliner.language.assets.maps import strings_in
from tenliner.language.assets.tunes import Note, TunePlayer, shared_player, tune_statements
from tenliner.language.lowering.map_routines import MapRoutines, MapStyle
from tenliner.language.lowering.maps.frame import MapForm, Use, WeightedNode, parameters_of
from tenliner.language.syntax.tree import Block, Word
from tenliner.packer.ir.building import SEMICOLON, Namer, jump, make, mark, string, unless
from tenliner.packer.ir.constants import ONE, ZERO

_RETURN = make(Kind.RETURN)


class AssetRoutine(NamedTuple):
    """The subroutines of the TUNE or the MAP that has this name."""

    word: Word
    name: str
    statements: list[WeightedNode]


class AssetRoutines:
    """Gives the statements for each use of an asset, and afterwards the subroutines that those statements call.

    `tunes` must be only the tunes that are played. `forms_of` gives the forms of the MAP with a name, for its uses.
    """

    def __init__(
        self, tunes: Mapping[str, list[Note]], forms_of: Callable[[str, tuple[Use, ...]], MapRoutines], style: MapStyle
    ) -> None:
        self._tunes = tunes
        self._style = style
        self._tune_namer = Namer(Purpose.NOTE)
        self._map_namer = Namer(Purpose.MAP)
        self._forms_of = forms_of
        self._players = self._shared_players()
        # The label of each tune's subroutine. Tunes that share a player use the entry of the first of them.
        self._tune_entries: dict[str, Label] = defaultdict(self._tune_namer.label)
        # For each MAP, the label of the subroutine that fills each array, and under None the label for printing.
        self._map_entries: dict[str, dict[Use, Label]] = defaultdict(lambda: defaultdict(self._map_namer.label))

    def play(self, name: str) -> list[Node]:
        """Lowers `BEEP TUNE name`."""
        player = self._players.get(name)
        if not player:
            return [jump(self._tune_entries[name], Kind.GO_SUB)]
        first_tune = next(iter(player.selectors))
        return [player.selectors[name], jump(self._tune_entries[first_tune], Kind.GO_SUB)]

    def play_until(self, name: str, before: list[Node], condition: Node) -> list[Node]:
        """Lowers `BEEP TUNE name UNTIL condition` in place. After each note, `before` runs and the test is made."""
        top = self._tune_namer.label()
        end = self._tune_namer.label()
        test = [*before, unless(make(Kind.NOT, condition), end)]
        return [mark(top), *tune_statements(self._tunes[name], self._tune_namer, test), jump(top), mark(end)]

    def draw(self, name: str, arguments: list[Node], grid: Node | None) -> list[Node]:
        """Lowers READ MAP into `grid`, or else PRINT MAP. The arguments are the level, and any row and column."""
        return [*_pass_arguments(name, arguments), jump(self._map_entries[name][grid], Kind.GO_SUB)]

    def routines(self) -> Iterator[AssetRoutine]:
        for name, entry in self._tune_entries.items():
            player = self._players.get(name)
            body = player.statements if player else tune_statements(self._tunes[name], self._tune_namer)
            # A tune takes as long as its notes, so its statements need not be fast.
            yield AssetRoutine(Word.TUNE, name, [WeightedNode(node, 0) for node in (mark(entry), *body, _RETURN)])
        for name, entries in self._map_entries.items():
            routines = self._forms_of(name, tuple(entries))
            for form in routines.best_forms(self._style):
                yield AssetRoutine(Word.MAP, name, self._map_statements(form, routines.codes, entries))

    def _shared_players(self) -> dict[str, TunePlayer]:
        """Returns the player for each tune that shares one with others whose notes have the same length."""
        by_note_length: dict[Fraction, dict[str, list[Note]]] = defaultdict(dict)
        for name, notes in self._tunes.items():
            if all(note.seconds == notes[0].seconds and note.pitch is not None for note in notes):
                by_note_length[notes[0].seconds][name] = notes
        players = {}
        for tunes in by_note_length.values():
            if player := shared_player(tunes, self._tune_namer):
                players.update(dict.fromkeys(tunes, player))
        return players

    def _map_statements(self, form: MapForm, codes: Node, entries: Mapping[Use, Label]) -> list[WeightedNode]:
        # Each call sets the text anew, by calling this label, so that no CLEAR can take the text away.
        set_text = self._map_namer.label()
        statements = []
        for grid, body in form.bodies.items():
            statements.append(WeightedNode(mark(entries[grid])))
            if any(codes.symbol in symbols_in(statement.node) for statement in body):
                statements.append(WeightedNode(jump(set_text, Kind.GO_SUB)))
            statements += [*body, WeightedNode(_RETURN)]
        if form.text:
            assignment = make(Kind.LET, codes, string(form.text))
            statements += [WeightedNode(node) for node in (mark(set_text), assignment, _RETURN)]
        return statements


class DraftAssetRoutines:
    """Stands in for `AssetRoutines` in the draft, with a few statements that read, print and set the same things."""

    def __init__(self, maps: Mapping[str, Block]) -> None:
        self._maps = maps
        self._namer = Namer(Purpose.NOTE)

    def play(self, name: str) -> list[Node]:
        return [make(Kind.BEEP, ZERO, ZERO)]

    def play_until(self, name: str, before: list[Node], condition: Node) -> list[Node]:
        top = self._namer.label()
        return [mark(top), *self.play(name), *before, unless(condition, top)]

    def draw(self, name: str, arguments: list[Node], grid: Node | None) -> list[Node]:
        level, top, left = parameters_of(name)
        texts = strings_in(self._maps[name], with_tiles=grid is None)
        cells = make(Kind.SLICE, make(Kind.PICTURED, *texts), level)
        statements = _pass_arguments(name, arguments)
        if grid is None:
            return [*statements, make(Kind.PRINT, make(Kind.AT, top, left), SEMICOLON, cells, SEMICOLON)]
        row = Node(Kind.ELEMENT, (ONE,), grid.symbol)
        return [*statements, make(Kind.DIM, row.with_args(ONE, ONE)), make(Kind.LET, row, cells)]

    def routines(self) -> Iterator[AssetRoutine]:
        return iter(())


def _pass_arguments(map_name: str, arguments: list[Node]) -> list[Node]:
    pairs = zip(parameters_of(map_name), arguments, strict=False)
    return [make(Kind.LET, parameter, argument) for parameter, argument in pairs]
