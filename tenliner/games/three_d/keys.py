"""The 3D game's keys. Each is a short cut for something that the mouse can do."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from tenliner.games.three_d.view import FOCUS_SIDES, THICKNESSES
from tenliner.games.ui.dialog import Act
from tenliner.games.ui.page import ARROWS, Key

if TYPE_CHECKING:
    from tenliner.games.three_d.screen import ThreeD

_Item = TypeVar("_Item")
# An arrow is a drag across this share of the picture.
_ARROW_DRAG = 0.03


def press(screen: "ThreeD", key: Key) -> None:
    viewer = screen.viewer
    if key.name in ARROWS:
        (viewer.pan if key.with_shift else viewer.orbit)(*(_ARROW_DRAG * along for along in ARROWS[key.name]))
    elif key.name in ("+", "=", "-"):
        screen.zoom(-1 if key.name == "-" else 1)
    elif key.name in ("q", "a"):
        viewer.step_layer(-1 if key.name == "q" else 1)
    elif not key.is_repeat and (act := screen.toggle_replay if screen.replay else _commands(screen).get(key.name)):
        act()


def item_after(item: _Item, items: Sequence[_Item]) -> _Item:
    """The next, going round."""
    return items[(items.index(item) + 1) % len(items)] if item in items else items[0]


def _commands(screen: "ThreeD") -> dict[str, Act]:
    viewer, view, here = screen.viewer, screen.viewer.view, screen.hovered or screen.cursor
    next_side = item_after(view.focus_side, (None, *FOCUS_SIDES))
    return {
        **{name: partial(viewer.slice_along, axis, here) for name, axis in zip("0123", (None, 0, 1, 2), strict=True)},
        "t": partial(viewer.change, thickness=item_after(view.thickness, THICKNESSES)),
        "f": partial(screen.focus, next_side, None if view.focus_side else here),
        "home": viewer.show_whole_grid,
        "e": viewer.toggle_exploded,
        "x": partial(screen.toggle_setting, "hides_spent_numbers"),
        "d": partial(screen.toggle_setting, "hides_finished_flags"),
        "l": partial(screen.toggle_setting, "subtracts_flags"),
        "c": screen.next_scheme,
        "s": screen.arcade.toggle_sound,
        "i": screen.ask_for_hint,
        "z": screen.undo,
        "v": screen.toggle_replay,
        "b": screen.show_best_times,
        **dict.fromkeys(("g", "f2"), screen.ask_for_game),
        **dict.fromkeys(("h", "f1"), screen.show_help),
        **dict.fromkeys(("p", "escape"), screen.pause),
    }
