"""The ray caster: one ray a pixel through the grid. numba compiles it, so it keeps to numbers and arrays."""

import math
from typing import NamedTuple

import numpy as np

from tenliner.games.flood import Buffer

# The look of a cell. Up to 26 it is a number on a disc; the first 30 are also the rows of the sprites.
TOO_MANY_FLAGS, FLAG, WRONG_FLAG, BLOCK, MINE, FLAGGED_MINE, HIT_MINE = range(27, 34)
HINTED = 64
# To this is added how many cells around it, in every direction, are empty too.
EMPTY = 128
# The rows of the palette that follow the looks.
DISC, EMBLEM, FOG, HOVERED, NEIGHBOUR, HINT_SAFE, HINT_PROOF, FIRE = range(34, 42)
SPRITE_SIDE = 64

_NUDGE = 1e-6
# From a cell's centre to its corner.
_REACH = 0.87

Triple = tuple[float, float, float]


class Shot(NamedTuple):
    """Places are in the cells of the `looks` array. A ray's length is its depth along `forward`."""

    eye: Triple
    right: Triple
    down: Triple
    forward: Triple
    light: Triple
    # The pixel straight ahead, and a pixel's size at depth 1.
    centre_x: float
    centre_y: float
    pixel: float
    cut: float
    fog_start: float
    fog_rate: float
    half_block: float
    disc_radius: float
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
    """At (x, y), each from -1 to 1. Copies of ever half the size lie side by side; the nearest to a pixel's is used."""
    side, start = SPRITE_SIDE, 0
    while side > 2 and footprint * side > 3:
        start += side
        side >>= 1
    across, down = (
        min(max((x + 1) * side / 2 - 0.5, 0.0), side - 1.001),
        min(max((y + 1) * side / 2 - 0.5, 0.0), side - 1.001),
    )
    column, line = int(across), int(down)
    across, down, column = across - column, down - line, column + start
    upper = sprites[row, line, column] * (1 - across) + sprites[row, line, column + 1] * across
    lower = sprites[row, line + 1, column] * (1 - across) + sprites[row, line + 1, column + 1] * across
    return float(upper * (1 - down) + lower * down)


def steps_from_hovered(shot: Shot, centre: Triple) -> float:
    x, y, z = minus(centre, shot.hovered)
    return max(abs(x), abs(y), abs(z))


def disc_colour(
    shot: Shot, palette: Buffer, sprites: Buffer, look: int, centre: Triple, x: float, y: float, footprint: float
) -> Triple:
    number = look & ~HINTED
    ink, paper = colour_of(palette, number), colour_of(palette, DISC)
    steps = steps_from_hovered(shot, centre)
    if steps < 0.5:
        ink, paper = paper, ink
    elif look & HINTED:
        ink, paper = paper, colour_of(palette, HINT_PROOF)
    elif steps < 1.5 and not shot.hovers_number:
        paper = mix(paper, colour_of(palette, NEIGHBOUR), 0.28)
    return mix(paper, ink, sprite_ink(sprites, number, x, y, footprint))


def mine_colour(palette: Buffer, look: int, x: float, y: float) -> Triple:
    glint = clamp(1 - 3.2 * math.sqrt((x + 0.25) ** 2 + (y + 0.25) ** 2))
    body = scaled(colour_of(palette, look), 0.85 - 0.35 * (x + y))
    return mix(body, (255.0, 255.0, 255.0), glint)


def is_on_mine(x: float, y: float) -> bool:
    """A ball with eight spikes."""
    spike = min(abs(x), abs(y), 0.71 * abs(abs(x) - abs(y)))
    return x * x + y * y < 0.5 or spike < 0.3 * (1.05 - math.sqrt(x * x + y * y)) + 0.03


def shadow(looks: Buffer, cell: int, step: int, offset: float) -> float:
    """How much a block beside the cell in front of a face darkens it, `offset` from the face's middle."""
    look = looks[cell + (step if offset > 0 else -step)] & ~HINTED
    return offset * offset * abs(offset) if FLAG <= look <= BLOCK else 0.0


def block_colour(
    shot: Shot, palette: Buffer, sprites: Buffer, look: int, centre: Triple, x: float, y: float, footprint: float
) -> Triple:
    kind = look & ~HINTED
    kind = BLOCK if kind == MINE else FLAG if kind == FLAGGED_MINE else kind
    colour = colour_of(palette, HINT_SAFE if look & HINTED else kind)
    steps = steps_from_hovered(shot, centre)
    rim = scaled(colour, 0.45)
    if steps < 0.5:
        colour = mix(colour, colour_of(palette, HOVERED), 0.55)
    elif steps < 1.5 and shot.hovers_number:
        rim = colour_of(palette, NEIGHBOUR)
        colour = mix(colour, rim, 0.75 if kind == BLOCK and not look & HINTED else 0.2)
        rim = scaled(rim, 0.5 if kind == BLOCK else 1.0)
    if kind != BLOCK:
        colour = mix(colour, colour_of(palette, EMBLEM), sprite_ink(sprites, kind, x, y, footprint))
    # The edges fade as blocks near the size of a pixel, where they would only shimmer.
    edge = clamp((max(abs(x), abs(y)) - 0.95) / footprint + 0.8) * clamp(0.25 / footprint)
    return mix(colour, rim, edge)


def paint(
    pixels: Buffer,
    looks: Buffer,
    shape: tuple[int, int, int],
    palette: Buffer,
    sprites: Buffer,
    shot: Shot,
    area: tuple[int, int, int, int],
    row_step: int,
) -> int:
    """Paints the pixels of (left, top, right, bottom) where a ray hits. Returns the cell at the last pixel, or -1."""
    stride_y, stride_z = shape[0], shape[0] * shape[1]
    eye = shot.eye
    hit = -1
    for row in range(area[1], area[3], row_step):
        v = (row + 0.5 - shot.centre_y) * shot.pixel
        for column in range(area[0], area[2]):
            u = (column + 0.5 - shot.centre_x) * shot.pixel
            ray = minus(minus(shot.forward, scaled(shot.right, -u)), scaled(shot.down, -v))
            signs = math.copysign(1.0, ray[0]), math.copysign(1.0, ray[1]), math.copysign(1.0, ray[2])
            # How much depth it takes to cross one cell along each axis.
            slow = 1 / max(abs(ray[0]), 1e-9), 1 / max(abs(ray[1]), 1e-9), 1 / max(abs(ray[2]), 1e-9)
            rate = slow[0] * signs[0], slow[1] * signs[1], slow[2] * signs[2]
            middle = minus((shape[0] / 2, shape[1] / 2, shape[2] / 2), eye)
            at = middle[0] * rate[0], middle[1] * rate[1], middle[2] * rate[2]
            span = (shape[0] / 2 - 1) * slow[0], (shape[1] / 2 - 1) * slow[1], (shape[2] / 2 - 1) * slow[2]
            depth = max(at[0] - span[0], at[1] - span[1], at[2] - span[2], shot.cut - _REACH) + _NUDGE
            end = min(at[0] + span[0], at[1] + span[1], at[2] + span[2])
            hit = -1
            colour = (0.0, 0.0, 0.0)
            while depth < end:
                x, y, z = (
                    np.floor(eye[0] + ray[0] * depth),
                    np.floor(eye[1] + ray[1] * depth),
                    np.floor(eye[2] + ray[2] * depth),
                )
                cell = int(x + y * stride_y + z * stride_z)
                look = int(looks[np.uintp(cell)])
                centre = (x + 0.5, y + 0.5, z + 0.5)
                away = minus(centre, eye)
                at = away[0] * rate[0], away[1] * rate[1], away[2] * rate[2]
                if look < EMPTY and dot(away, shot.forward) > shot.cut:
                    kind, burnt = look & ~HINTED, 0.0
                    if shot.blast_radius > 0:
                        from_blast = minus(centre, shot.blast)
                        burnt = clamp((shot.blast_radius - math.sqrt(dot(from_blast, from_blast))) / shot.blast_front)
                    if kind < FLAG or kind == HIT_MINE or (kind >= MINE and burnt > 0.5):
                        flat = dot(away, shot.forward)
                        radius = shot.disc_radius if kind < FLAG else min(0.49, 1.3 * shot.disc_radius)
                        radius *= 1 - 0.35 * burnt if kind < FLAG else 1.0
                        across, down = (
                            (u * flat - dot(away, shot.right)) / radius,
                            (v * flat - dot(away, shot.down)) / radius,
                        )
                        if across * across + down * down < 1 and (kind < FLAG or is_on_mine(across, down)):
                            hit, depth = cell, flat
                            if kind < FLAG:
                                colour = disc_colour(
                                    shot, palette, sprites, look, centre, across, down, flat * shot.pixel / radius
                                )
                            else:
                                colour = mine_colour(palette, kind, across, down)
                            break
                    else:
                        half = shot.half_block + (0.1 - shot.half_block) * burnt * (0.3 if kind == WRONG_FLAG else 1.0)
                        near = at[0] - half * slow[0], at[1] - half * slow[1], at[2] - half * slow[2]
                        front = max(near[0], near[1], near[2])
                        if front <= min(at[0] + half * slow[0], at[1] + half * slow[1], at[2] + half * slow[2]):
                            hit, depth = cell, front
                            spot = scaled(minus(scaled(ray, front), away), 1 / half)
                            if front == near[0]:
                                axis, across, down, out, beside, below = 0, spot[2], spot[1], 1, stride_z, stride_y
                            elif front == near[1]:
                                axis, across, down, out, beside, below = 1, spot[0], -spot[2], stride_y, 1, -stride_z
                            else:
                                axis, across, down, out, beside, below = 2, spot[0], spot[1], stride_z, 1, stride_y
                            footprint = front * shot.pixel / half * math.sqrt(slow[axis])
                            colour = block_colour(shot, palette, sprites, look, centre, across, down, footprint)
                            lit = 0.68 + 0.38 * signs[axis] * shot.light[axis]
                            before = cell - int(signs[axis]) * out
                            shade = shadow(looks, before, beside, across) + shadow(looks, before, below, down)
                            colour = scaled(colour, lit * (1 - shade * clamp(5 * half - 1.5) * 0.25))
                            colour = mix(colour, colour_of(palette, FIRE), clamp(5 * burnt * (1 - burnt)))
                            break
                leap = max(look - EMPTY, 0) + 0.5
                depth = max(depth, min(at[0] + leap * slow[0], at[1] + leap * slow[1], at[2] + leap * slow[2])) + _NUDGE
            if hit >= 0:
                red, green, blue = mix(
                    colour, colour_of(palette, FOG), 0.45 * clamp((depth - shot.fog_start) * shot.fog_rate)
                )
                pixels[row, column] = int(min(red, 255.0)) | int(min(green, 255.0)) << 8 | int(min(blue, 255.0)) << 16
    return hit


HELPERS = (
    dot,
    minus,
    scaled,
    clamp,
    colour_of,
    mix,
    sprite_ink,
    steps_from_hovered,
    disc_colour,
    mine_colour,
    is_on_mine,
    shadow,
    block_colour,
)
