"""The ray caster. It walks one ray for each pixel through the grid's cells, and leaps over empty space.

numba compiles this module, so it uses only numbers, tuples and arrays. It is one file because numba's cache notices a
change only in the file of the loop that is called. `paint` is the entry point.

On a face or a disc, `x` and `y` run from -1 to 1, and `footprint` is the size of a pixel in those units.
"""

import math
from typing import NamedTuple

import numpy as np

from tenliner.games.flood import Buffer

# A cell's "look" is a byte. The looks 0 to 26 are numbers on discs. The looks before BLOCK also index the sprites.
TOO_MANY_FLAGS, FLAG, WRONG_FLAG, SURE_MINE, BLOCK, MINE, FLAGGED_MINE, HIT_MINE = range(27, 35)
# The sprites of the percentages follow those of the looks.
FIRST_PERCENT = BLOCK
# This bit is set in the look of a cell that a hint highlights.
HINTED = 64
# An empty cell's look is EMPTY plus the number of cells around it, in every direction, that are empty too.
EMPTY = 128
# The palette has a row for each look, and then these rows.
DISC, EMBLEM, FOG, HOVERED, NEIGHBOUR, HINT_SAFE, HINT_PROOF, FIRE, RISK = range(35, 44)
# A sprite's largest copy has this many pixels each way.
SPRITE_SIDE = 64
# The picture is painted in squares of this many pixels each way.
TILE = 4

# A ray goes this far past a cell's wall, so that it is surely in the next cell.
_NUDGE = 1e-6
_BLACK = (0.0, 0.0, 0.0)
# This is the distance from a cell's centre to its corner.
_REACH = 0.87
# The blast shrinks a block until half its side is this long.
_BURNT_HALF = 0.17

# A triple is a point, a vector, or a colour with channels from 0 to 255.
Triple = tuple[float, float, float]


class Stage(NamedTuple):
    """The cells to draw and the tables to draw them with.

    `looks` has a margin of empty cells, which `shape` (x, y, z) includes.
    """

    looks: Buffer
    # For each cell, this is the chance of a mine that tints it, or 0. It is written on the hovered cell.
    percents: Buffer
    shape: tuple[int, int, int]
    palette: Buffer
    sprites: Buffer


class Ray(NamedTuple):
    """A ray from the eye. Its direction is scaled so that it advances by a depth of 1."""

    direction: Triple
    # The ray crosses one cell along each axis in this much depth. `rate` has the direction's sign, and `abs_rate` none.
    rate: Triple
    abs_rate: Triple
    # At depth 1, the ray is this far right of and below the middle of the picture.
    u: float
    v: float


class Shot(NamedTuple):
    """The camera and the effects of one picture.

    Points are in the coordinates of the `looks` array. Distance along a ray is measured as depth along `forward`.
    """

    eye: Triple
    right: Triple
    down: Triple
    forward: Triple
    light: Triple
    # These are the pixel that lies straight ahead, and the size of a pixel at depth 1.
    centre_x: float
    centre_y: float
    pixel: float
    # Cells nearer than this are not drawn.
    cut: float
    fog_start: float
    fog_rate: float
    half_block: float
    disc_radius: float
    # Numbers outside these corners have neighbours that are cut away, and are dimmed.
    whole_from: Triple
    whole_to: Triple
    hovered: Triple
    hovers_number: bool
    # Blocks shrink and mines show as this sphere grows past them, over the width of its front.
    blast: Triple
    blast_radius: float
    blast_front: float


def dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def minus(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Triple, factor: float) -> Triple:
    return a[0] * factor, a[1] * factor, a[2] * factor


def clamp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def colour_of(palette: Buffer, row: int) -> Triple:
    return palette[row, 0], palette[row, 1], palette[row, 2]


def mix(a: Triple, b: Triple, share: float) -> Triple:
    return minus(a, scaled(minus(a, b), share))


def sprite_ink(sprites: Buffer, row: int, x: float, y: float, footprint: float) -> float:
    """Samples a sprite at (x, y) with bilinear filtering, and returns how much ink is there, from 0 to 1.

    A sprite is a mipmap: copies of half the size lie side by side, and the copy that suits `footprint` is used.
    """
    side = SPRITE_SIDE
    start = 0
    while side > 2 and footprint * side > 3:
        start += side
        side >>= 1
    across = min(max((x + 1) * side / 2 - 0.5, 0.0), side - 1.001)
    down = min(max((y + 1) * side / 2 - 0.5, 0.0), side - 1.001)
    column = int(across)
    line = int(down)
    across -= column
    down -= line
    column += start
    upper = sprites[row, line, column] * (1 - across) + sprites[row, line, column + 1] * across
    lower = sprites[row, line + 1, column] * (1 - across) + sprites[row, line + 1, column + 1] * across
    return float(upper * (1 - down) + lower * down)


def steps_from_hovered(shot: Shot, centre: Triple) -> float:
    """Returns 0 for the hovered cell, 1 for its neighbours, and so on."""
    x, y, z = minus(centre, shot.hovered)
    return max(abs(x), abs(y), abs(z))


def disc_colour(stage: Stage, shot: Shot, look: int, centre: Triple, x: float, y: float, footprint: float) -> Triple:
    number = look & ~HINTED
    palette = stage.palette
    ink = colour_of(palette, number)
    paper = colour_of(palette, DISC)
    steps = steps_from_hovered(shot, centre)
    if steps < 0.5:
        paper = colour_of(palette, HOVERED)
    elif look & HINTED:
        paper = colour_of(palette, HINT_PROOF)
    elif steps < 1.5 and not shot.hovers_number:
        paper = mix(paper, colour_of(palette, NEIGHBOUR), 0.7)
    elif min(minus(centre, shot.whole_from)) < 0 or max(minus(centre, shot.whole_to)) > 0:
        ink = mix(ink, colour_of(palette, FOG), 0.6)
        paper = mix(paper, colour_of(palette, FOG), 0.5)
    return mix(paper, ink, sprite_ink(stage.sprites, number, x, y, footprint))


def mine_colour(palette: Buffer, look: int, x: float, y: float) -> Triple:
    glint = clamp(1 - 3.2 * math.sqrt((x + 0.25) ** 2 + (y + 0.25) ** 2))
    body = scaled(colour_of(palette, look), 0.85 - 0.35 * (x + y))
    return mix(body, (255.0, 255.0, 255.0), glint)


def is_on_mine(x: float, y: float) -> bool:
    """Returns whether a point is inside the shape of a mine, which is a ball with eight spikes."""
    spike = min(abs(x), abs(y), 0.71 * abs(abs(x) - abs(y)))
    return x * x + y * y < 0.5 or spike < 0.3 * (1.05 - math.sqrt(x * x + y * y)) + 0.03


def shadow(looks: Buffer, cell: int, step: int, offset: float) -> float:
    """Returns the ambient occlusion at `offset` from the middle of a face, along the axis of `step`.

    `cell` is the cell in front of the face. The face darkens towards a block that stands beside that cell.
    """
    look = looks[cell + (step if offset > 0 else -step)] & ~HINTED
    return offset * offset * abs(offset) if FLAG <= look <= BLOCK else 0.0


def block_colour(stage: Stage, shot: Shot, cell: int, centre: Triple, x: float, y: float, footprint: float) -> Triple:
    """Returns the colour of a point on a block's face before lighting: its highlight, its emblem and its rim."""
    look = int(stage.looks[cell])
    percent = int(stage.percents[cell])
    kind = look & ~HINTED
    palette = stage.palette
    # A mine looks like the block that hid it until the blast reaches it.
    if kind == MINE:
        kind = BLOCK
    elif kind == FLAGGED_MINE:
        kind = FLAG
    colour = colour_of(palette, HINT_SAFE if look & HINTED else kind)
    if percent and look == BLOCK:
        colour = mix(colour, colour_of(palette, RISK), percent / 100)
    steps = steps_from_hovered(shot, centre)
    rim = scaled(colour, 0.45)
    if steps < 0.5:
        colour = mix(colour, colour_of(palette, HOVERED), 0.55)
    elif steps < 1.5 and shot.hovers_number:
        rim = colour_of(palette, NEIGHBOUR)
        colour = mix(colour, rim, 0.75 if kind == BLOCK and not look & HINTED else 0.2)
        rim = scaled(rim, 0.5 if kind == BLOCK else 1.0)
    if kind != BLOCK or (percent and steps < 0.5):
        row = FIRST_PERCENT + percent if kind == BLOCK else kind
        ink = _BLACK if kind == BLOCK else colour_of(palette, EMBLEM)
        colour = mix(colour, ink, sprite_ink(stage.sprites, row, x, y, footprint))
    # The edges fade as blocks near the size of a pixel, where they would only shimmer.
    edge = clamp((max(abs(x), abs(y)) - 0.95) / footprint + 0.8) * clamp(0.25 / footprint)
    return mix(colour, rim, edge)


def burnt_share(shot: Shot, centre: Triple) -> float:
    """Returns how far the blast's front has passed over a cell, from 0 to 1."""
    if shot.blast_radius == 0:
        return 0.0
    away = minus(centre, shot.blast)
    return clamp((shot.blast_radius - math.sqrt(dot(away, away))) / shot.blast_front)


def ray_through(shot: Shot, column: float, row: float) -> Ray:
    u = (column - shot.centre_x) * shot.pixel
    v = (row - shot.centre_y) * shot.pixel
    x, y, z = minus(minus(shot.forward, scaled(shot.right, -u)), scaled(shot.down, -v))
    abs_rate = 1 / max(abs(x), 1e-9), 1 / max(abs(y), 1e-9), 1 / max(abs(z), 1e-9)
    rate = math.copysign(abs_rate[0], x), math.copysign(abs_rate[1], y), math.copysign(abs_rate[2], z)
    return Ray((x, y, z), rate, abs_rate, u, v)


def crossing(ray: Ray, away: Triple, half: Triple) -> tuple[float, float]:
    """Returns the depths at which a ray enters and leaves a box, by the slab method.

    The box's centre is `away` from the eye, and `half` is half its size.
    """
    x = away[0] * ray.rate[0]
    y = away[1] * ray.rate[1]
    z = away[2] * ray.rate[2]
    dx = half[0] * ray.abs_rate[0]
    dy = half[1] * ray.abs_rate[1]
    dz = half[2] * ray.abs_rate[2]
    return max(x - dx, y - dy, z - dz), min(x + dx, y + dy, z + dz)


def cell_at(shot: Shot, ray: Ray, depth: float) -> Triple:
    """Returns the lowest corner of the cell that the ray is in at this depth."""
    x, y, z = minus(shot.eye, scaled(ray.direction, -depth))
    return np.floor(x), np.floor(y), np.floor(z)


def hit_billboard(stage: Stage, shot: Shot, ray: Ray, look: int, centre: Triple) -> tuple[float, Triple]:
    """Returns the depth and colour at which a ray hits a disc or a mine, which face the camera. A miss has depth 0."""
    away = minus(centre, shot.eye)
    kind = look & ~HINTED
    depth = dot(away, shot.forward)
    radius = shot.disc_radius
    if kind >= FLAG:
        radius = 0.46 if kind == HIT_MINE else 0.36
    x = (ray.u * depth - dot(away, shot.right)) / radius
    y = (ray.v * depth - dot(away, shot.down)) / radius
    if x * x + y * y >= 1 or (kind >= FLAG and not is_on_mine(x, y)):
        return 0.0, _BLACK
    if kind >= FLAG:
        return depth, mine_colour(stage.palette, kind, x, y)
    return depth, disc_colour(stage, shot, look, centre, x, y, depth * shot.pixel / radius)


def hit_block(stage: Stage, shot: Shot, ray: Ray, cell: int, centre: Triple, burnt: float) -> tuple[float, Triple]:
    """Returns the depth and colour at which a ray hits a block. A miss has depth 0."""
    away = minus(centre, shot.eye)
    half = shot.half_block + (_BURNT_HALF - shot.half_block) * burnt
    depth, back = crossing(ray, away, (half, half, half))
    if depth > back:
        return 0.0, _BLACK
    x, y, z = scaled(minus(scaled(ray.direction, depth), away), 1 / half)
    stride_y = stage.shape[0]
    stride_z = stage.shape[0] * stage.shape[1]
    # The largest coordinate tells which face was hit. `across` and `down` are the point on that face. `out`, `beside`
    # and `below` are the steps in `looks` along the face's normal and along those two directions.
    if abs(x) >= max(abs(y), abs(z)):
        side = x
        light = shot.light[0]
        abs_rate = ray.abs_rate[0]
        across = z
        down = y
        out = 1
        beside = stride_z
        below = stride_y
    elif abs(y) >= abs(z):
        side = y
        light = shot.light[1]
        abs_rate = ray.abs_rate[1]
        across = x
        down = -z
        out = stride_y
        beside = 1
        below = -stride_z
    else:
        side = z
        light = shot.light[2]
        abs_rate = ray.abs_rate[2]
        across = x
        down = y
        out = stride_z
        beside = 1
        below = stride_y
    colour = block_colour(stage, shot, cell, centre, across, down, depth * shot.pixel / half * math.sqrt(abs_rate))
    before = cell + (out if side > 0 else -out)
    shade = shadow(stage.looks, before, beside, across) + shadow(stage.looks, before, below, down)
    brightness = (0.68 - 0.38 * side * light) * (1 - 0.25 * shade * clamp(5 * half - 1.5))
    if stage.looks[cell] & HINTED:
        # A hint's block glows, so that it stands out even in the shade of a cavity.
        brightness = 0.7 + 0.3 * brightness
    colour = scaled(colour, brightness)
    return depth, mix(colour, colour_of(stage.palette, FIRE), clamp(5 * burnt * (1 - burnt)))


def trace(stage: Stage, shot: Shot, ray: Ray, depth: float, end: float) -> tuple[int, float, Triple]:
    """Returns the first cell that the ray hits between two depths, with the depth and the colour there.

    A miss is cell -1.
    """
    while depth < end:
        x, y, z = cell_at(shot, ray, depth)
        cell = int(x + stage.shape[0] * y + stage.shape[0] * stage.shape[1] * z)
        # An unsigned index spares numba's check for a negative one.
        look = int(stage.looks[np.uintp(cell)])
        centre = (x + 0.5, y + 0.5, z + 0.5)
        away = minus(centre, shot.eye)
        if look < EMPTY and dot(away, shot.forward) > shot.cut:
            kind = look & ~HINTED
            burnt = burnt_share(shot, centre)
            if kind < FLAG or kind == HIT_MINE or (kind >= MINE and burnt > 0.5):
                hit_depth, colour = hit_billboard(stage, shot, ray, look, centre)
            else:
                hit_depth, colour = hit_block(stage, shot, ray, cell, centre, burnt)
            if hit_depth:
                return cell, hit_depth, colour
        leap = max(look - EMPTY, 0) + 0.5
        _, leaves = crossing(ray, away, (leap, leap, leap))
        depth = max(depth, leaves) + _NUDGE
    return -1, 0.0, _BLACK


def clear_until(stage: Stage, shot: Shot, ray: Ray, depth: float, end: float, width: float) -> float:
    """Goes from `depth` towards `end`, forwards or back, and returns the depth at which something may be within
    `width`.
    """
    side_x, side_y, side_z = stage.shape
    way = 1.0 if end > depth else -1.0
    while (end - depth) * way > 0:
        x, y, z = cell_at(shot, ray, depth)
        cell = clamp_to(x, side_x) + side_x * (clamp_to(y, side_y) + side_y * clamp_to(z, side_z))
        leap = int(stage.looks[cell]) - EMPTY - width + 0.5
        if leap < 0.5:
            break
        enters, leaves = crossing(ray, minus((x + 0.5, y + 0.5, z + 0.5), shot.eye), (leap, leap, leap))
        depth = max(depth, leaves) + _NUDGE if way > 0 else min(depth, enters) - _NUDGE
    return depth


def clamp_to(coordinate: float, side: int) -> int:
    return min(max(int(coordinate), 0), side - 1)


def paint(pixels: Buffer, stage: Stage, shot: Shot, area: tuple[int, int, int, int], shares: int) -> int:
    """Paints the pixels of `area` (left, top, right, bottom) whose rays hit a cell, and leaves the others alone.

    It takes only every `shares`-th row of tiles, so that threads can split a picture. Returns the cell that the last
    ray hit, or -1.
    """
    left, top, right, bottom = area
    middle = stage.shape[0] / 2, stage.shape[1] / 2, stage.shape[2] / 2
    away = minus(middle, shot.eye)
    half = minus(middle, (1.0, 1.0, 1.0))
    # No ray of a tile is farther than this from the tile's middle ray.
    width = (math.sqrt(dot(away, away)) + math.sqrt(dot(half, half))) * shot.pixel * 0.71 * (TILE - 1)
    hit = -1
    for tile_top in range(top, bottom, TILE * shares):
        for tile_left in range(left, right, TILE):
            # One wide ray finds the empty space at both ends for all the rays of a tile.
            wide = ray_through(shot, tile_left + TILE / 2, tile_top + TILE / 2)
            near, far = crossing(wide, away, minus(half, (-width, -width, -width)))
            if near >= far:
                continue
            first = clear_until(stage, shot, wide, max(near, shot.cut - _REACH), far, width)
            if first >= far:
                continue
            last = clear_until(stage, shot, wide, far, first, width)
            for row in range(tile_top, min(tile_top + TILE, bottom)):
                for column in range(tile_left, min(tile_left + TILE, right)):
                    ray = ray_through(shot, column + 0.5, row + 0.5)
                    enters, leaves = crossing(ray, away, half)
                    hit, depth, colour = trace(stage, shot, ray, max(enters, first) + _NUDGE, min(leaves, last))
                    if hit >= 0:
                        far_off = clamp((depth - shot.fog_start) * shot.fog_rate)
                        # A disc has no perspective of its own, so its shade must tell its depth.
                        colour = scaled(colour, 1 - 0.6 * far_off) if stage.looks[hit] < FLAG else colour
                        pixels[row, column] = packed(mix(colour, colour_of(stage.palette, FOG), 0.35 * far_off))
    return hit


def packed(colour: Triple) -> int:
    """Returns a colour as one RGBX pixel."""
    return int(min(colour[0], 255.0)) | int(min(colour[1], 255.0)) << 8 | int(min(colour[2], 255.0)) << 16


# numba compiles these functions into `paint`.
HELPERS = (
    dot,
    minus,
    scaled,
    clamp,
    clamp_to,
    colour_of,
    mix,
    packed,
    sprite_ink,
    steps_from_hovered,
    burnt_share,
    disc_colour,
    mine_colour,
    is_on_mine,
    shadow,
    block_colour,
    ray_through,
    crossing,
    cell_at,
    hit_billboard,
    hit_block,
    trace,
    clear_until,
)
