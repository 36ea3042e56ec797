"""Puts one frame of the picture together: the grid, and what is drawn over it."""

from typing import NamedTuple

from emulator_shim.host.display import pygame
from tenliner.games.advice import Advice
from tenliner.games.board import Status
from tenliner.games.grid import Position
from tenliner.games.three_d import explosion, spotlight
from tenliner.games.three_d.lines import draw_axes, draw_box
from tenliner.games.three_d.scene import Scene
from tenliner.games.three_d.view import Box
from tenliner.games.ui.shapes import channels


class Highlights(NamedTuple):
    """What is marked on top of the picture. `target` is the cell that a click would hit."""

    cursor: Position | None
    target: Position | None
    hint: Advice | None


def draw_frame(
    surface: pygame.Surface, grid: pygame.Surface, scene: Scene, status: Status, highlights: Highlights
) -> None:
    """Draws the painter's picture `grid`, and over it the highlighted cells, any explosion, and the axes."""
    surface.blit(grid, (0, 0))
    if status is Status.LOST and scene.blast == 1 and not scene.hovered:
        fatal = Box.around(scene.blast_centre, 0)
        draw_box(surface, scene, fatal, channels(scene.scheme.flag), 2)
        spotlight.draw_lifted(surface, scene.lifted(fatal))
    number = scene.hovered_number
    if number:
        spotlight.draw_cage(surface, scene, number)
    elif highlights.cursor:
        spotlight.draw_cursor(surface, scene, highlights.cursor)
    for lifted in spotlight.lifted_scenes(scene, highlights.hint):
        spotlight.draw_lifted(surface, lifted)
    if number and highlights.target and highlights.target != number:
        spotlight.draw_target(surface, scene, number, highlights.target)
    if highlights.hint:
        spotlight.draw_letters(surface, scene, highlights.hint)
    if status is Status.LOST and scene.blast < 1:
        explosion.draw_explosion(surface, scene.pixel_of(scene.blast_centre), scene.blast)
        surface.scroll(*explosion.shake(scene.blast))
    elif status is Status.WON and scene.blast < 1:
        explosion.draw_fireworks(surface, scene.blast)
    draw_axes(surface, scene.camera)
