"""Generates the games, and the line counter, as ten-liners from their sources in `basic_src`, and plays them.

It also writes the text of `presets.ten`, which gives those sources the native games' presets.
"""

import math
import os
import random
from collections.abc import Callable
from dataclasses import replace

import basic_src
from tenliner.basic.errors import TenlinerError
from tenliner.contest.categories import find_category
from tenliner.games import presets
from tenliner.games.number_colours import SPECTRUM_INKS
from tenliner.games.options import GameOptions, Setup, resolve
from tenliner.games.presets import size_text
from tenliner.packer.driver.options import Options
from tenliner.workbench.document import Document
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import pack

COUNTER = "counter"
COUNTER_FIRST_LINE = 9990
NAMES = ("minesweeper", "minefield", "3d", COUNTER)
# The emulator's window lists these keys while a ten-liner is paused.
KEYS = {
    "minesweeper": (
        "Arrows  Move",
        "U       Uncover",
        "M       Flag",
        "G       New game",
        "H       Help",
        "T       Show the mines",
        "R       Show the numbers",
    ),
    "minefield": (
        "Arrows  Move",
        "U       Use the pointer",
        "Tab F   Arrow or flag pointer",
        "M       Flag, ?, plain",
        "A       Uncover all around",
        "P       Pause; Space goes on",
        "G       New game",
    ),
    "3d": (
        "Arrows  Move",
        "Q A     Layer before, after",
        "U       Uncover",
        "M       Flag",
        "C       Uncover around",
        "X       Hide spent numbers",
        "G       Title screen",
    ),
}
# The 3D game has this many character cells for its layers. Each layer needs a gap of one cell after it.
_COLUMNS = 32
_ROWS = 21
# A game that asks no questions is profiled with these keys. They start four games, so that one first
# click probably runs the flood fill.
_PROFILING_KEYS = "u RIGHT DOWN u g " * 4
# The counter is merged into another program, so it is packed without the passes that add DATA or functions.
_NOT_IN_THE_COUNTER = ("reads", "functions")


def generate(name: str, options: GameOptions) -> Document:
    """Packs a game or the counter. If any option is given, the game is built for it and asks no questions.

    Raises TenlinerError for options that cannot be played.
    """
    if name == COUNTER and options.are_given:
        raise TenlinerError("the counter takes no game options")
    defines = _defines(resolve(name, options)) if options.are_given else {}
    path = os.path.join(basic_src.FOLDER, f"{name}.ten")
    document = open_file(path, defines={constant: str(value) for constant, value in defines.items()})
    assert document.source
    packing = Options(find_category(document.source.facts["category"]).limit, is_cached=True)
    if name == COUNTER:
        packing = replace(packing, first_line=COUNTER_FIRST_LINE, without=_NOT_IN_THE_COUNTER)
    elif defines:
        packing = replace(packing, keys=_PROFILING_KEYS)
    packed = pack(document, packing)
    return replace(packed, program=replace(packed.program, name=name.encode()[:10]))


def play(game: str, options: GameOptions, seed: int | None, tell: Callable[[str], None]) -> None:
    """Packs a game and runs it in the emulator. Returns when the window is closed."""
    from tenliner.workbench.debugging.debugger import Debugger, debugger_for
    from tenliner.workbench.playing.play import WindowSession
    from tenliner.workbench.running.run import Run

    def start(document: Document) -> tuple[Run, Debugger]:
        run = Run(document.program, seed=random.randrange(1 << 16) if seed is None else seed)
        return run, debugger_for(document, run)

    WindowSession(generate(game, options), start, tell).play(game_keys=KEYS[game])


def presets_source() -> str:
    """Returns the text of `presets.ten`, which gives the sources the same presets as the native games."""
    constants = {"minesweeper_side": presets.MINESWEEPER_SIZE[0]}
    for name, level in presets.MINESWEEPER_LEVELS.items():
        constants[name] = level.mines
    for name, level in presets.MINEFIELD_LEVELS.items():
        prefix = name.replace("-", "_")
        constants[f"{prefix}_width"], constants[f"{prefix}_height"] = level.size
        constants[f"{prefix}_mines"] = level.mines
    constants["widest"], constants["tallest"] = presets.LARGEST["minefield"]
    constants["smallest_field"] = presets.SMALLEST["minefield"][0]
    constants["smallest_layer"] = presets.SMALLEST["3d"][0]
    for name, percent in presets.PERCENT_3D.items():
        constants[f"{name}_percent"] = percent
    for name, percent in presets.PERCENT_3D_ONE_LAYER.items():
        constants[f"{name}_flat_percent"] = percent
    for number, ink in enumerate(SPECTRUM_INKS[:6], 1):
        constants[f"ink_{number}"] = ink
    heading = "# Written from tenliner/games/presets.py and number_colours.py by `python -m tools.write_presets`.\n"
    return heading + "".join(f"CONST {name} = {number}\n" for name, number in constants.items())


def _defines(setup: Setup) -> dict[str, int]:
    """Returns the values of the source's `chosen_` constants that build this setup into the game."""
    if setup.game == "minesweeper":
        return {"chosen_mines": setup.mines}
    width, height = setup.size[:2]
    cells = math.prod(setup.size)
    board = size_text(setup.size)
    if setup.mines > cells // 2:
        raise TenlinerError(
            f"the ten-liner takes mines for at most half the cells: {cells // 2} on {board}, not {setup.mines}"
        )
    defines = {"chosen_width": width, "chosen_height": height, "chosen_mines": setup.mines}
    if setup.game == "minefield":
        return defines | {"chosen_safe_corners": int(setup.safe_corners)}
    depth = setup.size[2]
    layers = _COLUMNS // (width + 1) * (_ROWS // (height + 1))
    if depth > layers:
        raise TenlinerError(
            f"{board} does not fit the Spectrum's screen, which holds {layers} layers of {width}x{height}"
        )
    return defines | {"chosen_depth": depth}
