"""The 3D game's colour schemes, and the ray caster's palette for each."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tenliner.games.number_colours import WINDOWS_COLOURS
from tenliner.games.three_d import rays
from tenliner.games.ui.shapes import channels

_NUMBERS = (0x707070, *WINDOWS_COLOURS)


@dataclass(frozen=True)
class Scheme:
    """A set of colours, as 0xRRGGBB. The first of `numbers` is for 0, and the others repeat from 1 upwards."""

    title: str
    sky: int
    ground: int
    block: int
    flag: int = 0xF82828
    neighbour: int = 0xFFE860
    hint_safe: int = 0x40FF60
    hint_proof: int = 0xFFE860
    mine: int = 0x282830
    found_mine: int = 0x20B040
    numbers: tuple[int, ...] = _NUMBERS


# The keys are the names that the settings file stores.
SCHEMES = {
    "Classic": Scheme("Blue", 0x1C40A0, 0x3468CC, 0xD0D0D0),
    "Night": Scheme("Night", 0x05060C, 0x1A1E34, 0x7C8CB0, mine=0x9098A8),
    "Desert": Scheme("Sand", 0x4A2440, 0xA85C44, 0xF0D8A8, flag=0xD01838, neighbour=0x60E8FF),
    "Daylight": Scheme("Day", 0xA8CCEC, 0xF0F4F8, 0x98A8B8),
    # These are Okabe and Ito's colours, which differ in lightness too. No meaning rests on red against green.
    "Colour-safe": Scheme(
        "Safe",
        0x101820,
        0x28384C,
        0xB4B4B4,
        flag=0xD55E00,
        neighbour=0xF0E442,
        hint_safe=0x2C9CFF,
        hint_proof=0x56B4E9,
        mine=0x9098A8,
        found_mine=0x2C9CFF,
        numbers=(0x707070, 0x0050A0, 0x000000, 0xB04800, 0x883870),
    ),
}


def scheme_called(name: str) -> Scheme:
    return SCHEMES.get(name, SCHEMES["Classic"])


@cache
def palette(scheme: Scheme) -> NDArray[np.float64]:
    """Returns the red, green and blue of each row that `rays.py` names."""
    zero, *others = scheme.numbers
    rows = {0: zero}
    for number in range(1, rays.TOO_MANY_FLAGS):
        rows[number] = others[(number - 1) % len(others)]
    rows |= dict.fromkeys((rays.FLAG, rays.HIT_MINE, rays.RISK, rays.TOO_MANY_FLAGS), scheme.flag)
    rows |= {
        rays.BLOCK: scheme.block,
        rays.MINE: scheme.mine,
        rays.FLAGGED_MINE: scheme.found_mine,
        rays.WRONG_FLAG: 0x9040C0,
        rays.SURE_MINE: 0x502028,
        rays.DISC: 0xF4F4F4,
        rays.EMBLEM: 0xFFFFFF,
        rays.FOG: scheme.sky,
        rays.HOVERED: 0xFFFFFF,
        rays.NEIGHBOUR: scheme.neighbour,
        rays.HINT_SAFE: scheme.hint_safe,
        rays.HINT_PROOF: scheme.hint_proof,
        rays.FIRE: 0xFFA020,
    }
    return np.array([channels(rows[row]) for row in range(len(rows))], np.float64)
