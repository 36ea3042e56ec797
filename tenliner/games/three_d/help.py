"""The text of the 3D game's help page. The part of a line before a `|` is highlighted."""

from tenliner.games.presets import RECOMMENDED_3D, size_text

_SIZES = [f"{size_text(size):9}{note}" for size, note in RECOMMENDED_3D.items()]

HELP = (
    "A number counts the mines among the 26 blocks around it.",
    "Remove every safe block, and none of the mines.",
    "",
    "Click, U       |Remove a block, or those around a number",
    "               |that has all its flags",
    "Right-click, M |Flag a block",
    "Arrows, Q, A   |Move the cursor: across, nearer, farther",
    "Drag           |Pan (Ctrl and the arrows)",
    "Right-drag     |Turn (Shift and the arrows, or a drag)",
    "Wheel, + -     |Zoom towards the pointer or the cursor",
    "",
    "Point at a number to see its neighbours, and click them.",
    "A slice, a focus box or the exploded view gets you inside.",
    "A dim number has neighbours that are out of view.",
    "Point at any control to read what it does, and its key.",
    "After a hint, an undo or a retry a game sets no record.",
    "",
    "Good sizes|",
    *(f"{left:28}{right}" for left, right in zip(_SIZES[:3], _SIZES[3:], strict=True)),
    "",
    "A side of 2, 5, 8, 11... forces guesses, unless you",
    "choose No guessing.",
)
