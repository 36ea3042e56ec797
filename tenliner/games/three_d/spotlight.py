"""Draws a few cells over the picture, through whatever covers them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from emulator_shim.host.display import pygame
from tenliner.games.advice import Advice
from tenliner.games.grid import Position
from tenliner.games.three_d.lines import draw_box, draw_rails
from tenliner.games.three_d.painter import Sheet, area_of
from tenliner.games.three_d.scene import Scene
from tenliner.games.three_d.view import Box
from tenliner.games.ui.shapes import badge, channels
from tenliner.games.ui.window import Pixel

# The veil over the rest of the picture has this opacity, out of 255.
_FADE = 165
# This colour key marks the pixels that no ray has hit.
_NOTHING = 0x030201
_CURSOR = (255, 255, 255)
# Only this many cells of a hint are lifted, the nearest to its block. More would hide the grid.
_MOST_LIFTED = 12


def lifted_scenes(scene: Scene, hint: Advice | None) -> list[Scene]:
    """Returns what is drawn over the picture, from the bottom up. The same list tells what a click hits.

    That is the cage of a hovered number, or else a hint's numbers and those of its blocks that are hidden.
    """
    number = scene.hovered_number
    if number:
        cubes = scene.lifted(Box.around(number, 1), has_numbers=False)
        return [cubes, scene.lifted(Box.around(number, 0))]
    block = hint.marked_cell if hint else None
    if not hint or not block:
        return []
    lifted = []
    for cell in sorted(hint.cells, key=partial(math.dist, block))[:_MOST_LIFTED]:
        is_wanted = cell in hint.reason.numbers or not scene.shows(cell)
        # A mine must never be drawn over the safe block, where it would catch the click.
        is_in_the_way = cell in hint.reason.mines and scene.crowds(cell, block)
        if is_wanted and not is_in_the_way:
            lifted.append(cell)
    farthest_first = sorted(lifted, key=lambda cell: -scene.project(np.add(cell, 0.5))[1])
    return [scene.lifted(Box.around(cell, 0)) for cell in farthest_first]


def pick_lifted(scenes: list[Scene], pixel: Pixel) -> Position | None:
    """Returns the topmost lifted cell at a pixel."""
    for scene in reversed(scenes):
        cell = scene.pick(pixel)
        if cell:
            return cell
    return None


def draw_cage(surface: pygame.Surface, scene: Scene, number: Position) -> None:
    """Fades the picture, and outlines a number and its 26 neighbours."""
    veil = pygame.Surface(surface.get_size())
    veil.fill(channels(scene.scheme.sky))
    veil.set_alpha(_FADE)
    surface.blit(veil, (0, 0))
    draw_box(surface, scene, Box.around(number, 1).within(scene.camera.size), channels(scene.scheme.neighbour), 2)
    draw_box(surface, scene, Box.around(number, 0), _CURSOR)


def draw_target(surface: pygame.Surface, scene: Scene, number: Position, target: Position) -> None:
    """Shows which cell a click would hit while a number's cage is up. A cube lights up, and others get an outline."""
    cell = Box.around(target, 0)
    if Box.around(number, 1).holds(target) and not scene.contents.is_number(target):
        draw_lifted(surface, replace(scene, hovered=target).lifted(cell))
    else:
        draw_box(surface, scene, cell, _CURSOR)


def draw_letters(surface: pygame.Surface, scene: Scene, hint: Advice) -> None:
    """Puts its letter beside each number that a hint names."""
    side = min(scene.size) // 28
    for position, letter in hint.reason.letters.items():
        (x, y), depth = scene.project(np.add(position, 0.5))
        if depth > scene.camera.cut:
            reach = 0.6 * scene.disc_radius * scene.focal_length / depth + side
            surface.blit(badge(letter, side), (x - reach, y - reach))


def draw_cursor(surface: pygame.Surface, scene: Scene, position: Position) -> None:
    cell = Box.around(position, 0)
    draw_rails(surface, scene, position)
    if not scene.shows(position):
        draw_lifted(surface, scene.lifted(cell))
    draw_box(surface, scene, cell, (0, 0, 0), 5)
    draw_box(surface, scene, cell, _CURSOR, 3)


def draw_lifted(surface: pygame.Surface, scene: Scene) -> None:
    """Draws a lifted scene on top of the picture."""
    area = area_of(scene, scene.contents.box)
    if not area:
        return
    sheet = Sheet(area.size)
    shot = scene.shot
    sheet.pixels[:] = _NOTHING
    shot = shot._replace(centre_x=shot.centre_x - area.x, centre_y=shot.centre_y - area.y)
    scene.paint(sheet.pixels, shot, (0, 0, *area.size))
    cells = sheet.surface.convert(surface)
    cells.set_colorkey(channels(_NOTHING)[::-1])
    surface.blit(cells, area)
