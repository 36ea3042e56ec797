"""The 3D game's guide."""

from tenliner.games.presets import RECOMMENDED_3D, size_text

_SIZES = [f"{size_text(size):9}{note}" for size, note in RECOMMENDED_3D.items()]

HELP = (
    "A number counts the mines among the 26 blocks around it.",
    "Remove every safe block, and none of the mines.",
    "",
    "Click          |Remove a block",
    "Right-click    |Flag a block; on a number, focus there",
    "Both buttons   |On a number with all its flags, remove",
    "               |the rest. A plain click does it too",
    "Drag           |Pan (Shift and the arrows)",
    "Right-drag     |Turn (the arrows, or Shift and drag)",
    "Wheel          |Zoom towards the pointer",
    "",
    "Point at a number to light up its neighbours. To see",
    "inside, use a slice, a focus box or the exploded view.",
    "A dim number has neighbours that are out of view.",
    "Point at any control to read what it does, and its key.",
    "A hint or an undo keeps a game off the best times.",
    "",
    "Good sizes|",
    *(f"{left:28}{right}" for left, right in zip(_SIZES[:3], _SIZES[3:], strict=True)),
    "",
    "A side of 2, 5, 8, 11... forces guesses, unless you",
    "choose No guessing.",
)
