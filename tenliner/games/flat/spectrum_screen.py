"""A screen of 32 by 24 attribute cells inside a border."""

import time

from emulator_shim.addresses import FRAME_SECONDS
from emulator_shim.screen import BORDER_HEIGHT, BORDER_WIDTH, COLUMNS, ROWS, WIDTH, flash_is_swapped, render
from emulator_shim.window import Window
from tenliner.games.ui.canvas import BLACK, Spot
from tenliner.games.ui.page import Page
from tenliner.games.ui.screen import Screen


class SpectrumScreen(Screen):
    border = BLACK
    window: Window
    # A cursor that has just moved starts its flashing afresh, so that the eye can follow it.
    flash_start = 0.0
    shows_flash_swapped = False

    @property
    def is_flash_swapped(self) -> bool:
        return not flash_is_swapped(int((time.monotonic() - self.flash_start) / FRAME_SECONDS))

    def blank_page(self) -> Page:
        return Page(COLUMNS, ROWS, 8)

    def spot_at(self, pixel: tuple[int, int]) -> Spot:
        area = self.window.area()
        x, y = ((along - start) * WIDTH // area.width for along, start in zip(pixel, area.topleft, strict=True))
        return (x - BORDER_WIDTH) // 8, (y - BORDER_HEIGHT) // 8

    def show(self) -> None:
        self.shows_flash_swapped = self.is_flash_swapped
        self.window.show(render(self.page.display(), [(0, self.border)], self.shows_flash_swapped))
