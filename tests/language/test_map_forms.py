"""Every form that a MAP can take, the choice among them, and how fast a maze is drawn and read."""

import random
from functools import cache
from pathlib import Path

import pytest

from tenliner.language.lowering.map_routines import MapRoutines
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.packer.ir.code import size_of
from tenliner.packer.unpacked import write_unpacked
from tenliner.workbench.costs.profile import profile
from tenliner.workbench.document import Document
from tenliner.workbench.packing.pack import pack
from tests.support.evaluator import Evaluator
from tests.support.packing import opened
from tests.support.screen_model import CELLS
from tests.support.source_checks import outcome

LOOKS = ["{INK 2}x", "{INK 4}+", "{INK 1}{FLASH 1}o", "{PAPER 5}=", "y", "{INK 8}{PAPER 3}z", "{OVER 1}/"]
SETTINGS = ["CLS", "INK 3: PAPER 6: FLASH 0: CLS", "CLS: OVER 1", "FLASH 1: CLS: INK 5"]
MAZES = (Path(__file__).parent / "mazes.ten").read_text()
PRINTING = "PRINT MAP plans(level) AT 4, 7"
READING = "READ MAP plans(level) INTO g$: PRINT g$(2)"


def random_levels(rng, height, width, characters, mirrors_rows=False, mirrors_columns=False, count=2):
    def mirrored(items, length):
        return [*items[: length - length // 2], *items[: length // 2][::-1]]

    levels = []
    for _ in range(count):
        rows = [rng.choices(characters, k=width) for _ in range(height)]
        rows = [mirrored(row, width) for row in rows] if mirrors_rows else rows
        levels.append(mirrored(rows, height) if mirrors_columns else rows)
    return "".join("LEVEL\n" + "".join(f'"{"".join(row)}"\n' for row in level) for level in levels)


def some_forms_of_each_kind(text, monkeypatch):
    """Yields the unpacked build of the first and the last form that has each shape of statements."""
    lowering = opened(text).source.lowering
    (routines,) = lowering._map_forms.values()
    by_shape = {}
    for priced in routines._shared or routines._apart[0]:
        statements = [statement.node for body in priced.form.bodies.values() for statement in body]
        shape = frozenset((node.kind, node.args[0].symbol.name) for node in statements if node.args)
        by_shape.setdefault(shape, []).append(priced.form)
    for forms in by_shape.values():
        for form in forms[:1] + forms[1:][-1:]:
            monkeypatch.setattr(MapRoutines, "best_forms", lambda self, _, f=form: [self._with_position_check(f)])
            yield write_unpacked(lowering.code()).program


@pytest.mark.parametrize("seed", (0, 1, 2, 5, 7, 8, 9, 10))
def test_every_kind_of_form_does_what_the_evaluator_does(seed, monkeypatch):
    rng = random.Random(seed)
    height = rng.choice((3, 4))
    characters = rng.choice(("#.", "##..o ", "#.              "))
    levels = random_levels(rng, height, rng.choice((7, 8, 23)), characters, seed % 3 > 0, seed % 4 == 1)
    looks = LOOKS if seed % 2 else LOOKS[:5]
    tiles = "".join(f'TILE "{character}" = "{rng.choice(looks)}"\n' for character in "#.o")
    uses = ["PRINT MAP m(n) AT 1, 2", f"READ MAP m(n) INTO g$: FOR y = 1 TO {height}: PRINT g$(y): NEXT y"]
    uses = "\n".join(uses[:1] if seed < 8 else uses[seed % 2 :])
    background = 'PRINT INK 4; PAPER 1; "' + "back" * 30 + '"'
    text = f'{SETTINGS[seed % 4]}: n = 2: {background}\n{uses}\nPRINT "end"\nMAP m\n{tiles}{levels}END MAP'
    screen = Evaluator(text).screen
    expected = {cell: (screen.bitmaps[cell], screen.attributes[cell]) for cell in CELLS}
    outcomes = [outcome(program) == (expected, False) for program in some_forms_of_each_kind(text, monkeypatch)]
    assert len(outcomes) > 3 and all(outcomes)


def test_a_map_with_too_many_runs_for_a_table_of_levels_takes_another_form():
    levels = random_levels(random.Random(1), 64, 4, "#. abc", count=64)
    assert opened(f"INPUT n: READ MAP m(n) INTO g$\nMAP m\n{levels}END MAP").program.lines


def with_mazes(program):
    """The program, with the pictures and the three mazes."""
    pictures, _, rest = MAZES.partition("CLS\n")
    _, _, mazes = rest.partition("NEXT level\n")
    return f"{pictures}CLS\n{program}\n{mazes}"


@cache
def seconds_of(statements, limit, **options):
    """The time of the packed program for the second level, which is the slowest."""
    text = with_mazes(f"INPUT level\n{statements}")
    program = pack(opened(text), Options(limit, effort=QUICK, **options)).program
    return profile(Document("a.tap", program), "2 ENTER", seconds=30).busy


def seconds_a_maze(use, limit, **options):
    """The time without that of loading the pictures."""
    return seconds_of(use, limit, **options) - seconds_of('PRINT "{udg wall}{udg dot}{udg pill}"', 80)


@pytest.mark.parametrize(("limit", "most_seconds"), [(256, 0.6), (100, 2), (66, 5)])
def test_a_maze_is_drawn_as_fast_as_the_room_allows(limit, most_seconds):
    assert seconds_a_maze(PRINTING, limit) < most_seconds


def test_a_maze_is_read_in_three_seconds_even_in_its_shortest_form():
    assert seconds_a_maze(READING, 256, smallest=True) < 3


def test_a_maze_is_both_drawn_and_read_in_three_seconds_in_half_of_the_largest_category():
    assert seconds_a_maze(f"{PRINTING}\n{READING}", 128) < 3


def test_a_map_that_the_play_never_draws_takes_no_more_room_than_when_unpacked():
    document = opened(with_mazes(f"level = 1 + PEEK 60000\nIF PEEK 60001 THEN {PRINTING}"))
    forms = document.source.forms
    assert forms[pack(document, Options(256, effort=QUICK)).packing.form] == document.source.code != forms[0]


@pytest.mark.parametrize(("characters", "rows", "columns"), [("#.o-x", True, False), ("#.       ", False, True)])
def test_a_mirrored_map_is_stored_once(characters, rows, columns):
    def length(*mirrors):
        levels = random_levels(random.Random(1), 12, 24, characters, *mirrors, count=3)
        return size_of(
            opened(f'INPUT n: PRINT MAP m(n)\nMAP m\nTILE "#" = "{{INK 2}}#"\n{levels}END MAP').source.forms[-1]
        )

    assert length(rows, columns) < 0.9 * length()
