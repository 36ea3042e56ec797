"""Draws the flash and sparks of a mine, or the fireworks of a win. `progress` runs from 0 to 1 during the animation."""

import math
import random

from emulator_shim.host.display import pygame
from tenliner.games.ui.window import Pixel

# Either animation lasts this long.
SECONDS = 1.6
_SPARKS = 90
_FLAMES = ((255, 70, 0), (255, 160, 20), (255, 235, 120), (255, 255, 255))
_ROCKETS = ((255, 90, 90), (255, 230, 80), (110, 255, 130), (120, 230, 255), (255, 140, 255))


def shake(progress: float) -> Pixel:
    """Returns the offset by which the picture shakes."""
    strength = 14 * max(0, 1 - 2.5 * progress)
    return round(strength * math.sin(progress * 130)), round(strength * math.cos(progress * 170))


def draw_explosion(surface: pygame.Surface, centre: Pixel, progress: float) -> None:
    reach = min(surface.get_size())
    # The seed is fixed, so that every frame draws the same sparks.
    rng = random.Random(0)
    swell = math.sin(min(1, (progress * 2.2) ** 0.5) * math.pi)
    for layer, flame in enumerate(_FLAMES):
        for _ in range(7):
            offset = pygame.Vector2(rng.uniform(0, reach * 0.3 / (layer + 1)), 0).rotate(rng.uniform(0, 360))
            pygame.draw.circle(surface, flame, centre + offset * progress**0.4, swell * reach * (0.11 - 0.022 * layer))
    for _ in range(_SPARKS):
        flight = pygame.Vector2(rng.uniform(0.2, 1.1) * reach, 0).rotate(rng.uniform(0, 360))
        head = _spark_position(centre, flight, reach, progress)
        tail = _spark_position(centre, flight, reach, progress - 0.03)
        pygame.draw.line(surface, rng.choice(_FLAMES), head, tail, round(rng.uniform(2, 6) * (1 - progress)))


def _spark_position(centre: Pixel, flight: pygame.Vector2, reach: int, time: float) -> pygame.Vector2:
    """Returns where a spark is at a given time. It slows down as it flies, and falls."""
    position: pygame.Vector2 = centre + flight * max(0, time) ** 0.6 + (0, reach * 0.3 * time**2)
    return position


def draw_fireworks(surface: pygame.Surface, progress: float) -> None:
    width, height = surface.get_size()
    for index, colour in enumerate(_ROCKETS):
        age = (progress - 0.12 * index) / 0.5
        if not 0 < age < 1:
            continue
        centre = pygame.Vector2(width * (0.15 + 0.7 * (index * 0.4 % 1)), height * (0.22 + 0.15 * (index % 3)))
        for angle in range(0, 360, 15):
            spark = centre + pygame.Vector2(0.2 * height * age**0.5, 0).rotate(angle) + (0, 0.06 * height * age**2)
            pygame.draw.circle(surface, colour, spark, 1 + 6 * (1 - age))
