"""The flash and the sparks of a mine, drawn over the picture while the blast runs through the blocks."""

import math
import random

from emulator_shim.host import pygame
from tenliner.games.three_d.scene import Pixel

SECONDS = 1.6
_SPARKS = 90
_FLAMES = ((255, 70, 0), (255, 160, 20), (255, 235, 120), (255, 255, 255))


def shake(progress: float) -> Pixel:
    strength = 14 * max(0, 1 - 2.5 * progress)
    return round(strength * math.sin(progress * 130)), round(strength * math.cos(progress * 170))


def draw_explosion(surface: pygame.Surface, centre: Pixel, progress: float) -> None:
    reach = min(surface.get_size())
    # The same sparks in every frame.
    chance = random.Random(0)
    swell = math.sin(min(1, (progress * 2.2) ** 0.5) * math.pi)
    for layer, flame in enumerate(_FLAMES):
        for _ in range(7):
            offset = pygame.Vector2(chance.uniform(0, reach * 0.3 / (layer + 1)), 0).rotate(chance.uniform(0, 360))
            pygame.draw.circle(surface, flame, centre + offset * progress**0.4, swell * reach * (0.11 - 0.022 * layer))
    for _ in range(_SPARKS):
        flight = pygame.Vector2(chance.uniform(0.2, 1.1) * reach, 0).rotate(chance.uniform(0, 360))
        times = progress, progress - 0.03
        head, tail = (centre + flight * max(0, time) ** 0.6 + (0, reach * 0.3 * time**2) for time in times)
        pygame.draw.line(surface, chance.choice(_FLAMES), head, tail, round(chance.uniform(2, 6) * (1 - progress)))
