"""Draws what F1 shows: the game's controls, the window's keys, and a chart of the Spectrum's keywords."""

import textwrap

from emulator_shim.host.display import pygame
from emulator_shim.host.legends import legends_of

_Colour = tuple[int, int, int]

# The sheet is laid out in these units, and scaled to the window.
_WIDTH = 960
_HEIGHT = 720
_MARGIN = 20
_TEXT_SIZE = 17
_ROW_HEIGHT = 23
# The controls get so many rows of so many characters.
_CONTROL_ROWS = 4
_CONTROL_COLUMNS = 78
_WINDOW_KEYS_TOP = 146
_CHART_TOP = 314
_KEY_WIDTH = 85
_KEY_HEIGHT = 48
_KEY_PITCH = (89, 86)
_LEGEND_SIZE = 12
_PAPER = (24, 24, 32)
_KEY = (72, 78, 92)
_WHITE = (240, 240, 240)
_YELLOW = (255, 220, 70)
_GREEN = (110, 230, 120)
_RED = (255, 135, 125)
# Each column of the window's keys.
_WINDOW_KEYS = (
    {
        "F1": "Show or hide this sheet",
        "F2": "Pause, or go on",
        "F3": "Fast-forward while held",
        "F4": "Source and variables",
        "F5": "Restart",
        "Drop": "a file here to run it",
    },
    {
        "F6": "Arrows as a joystick",
        "F7": "Step",
        "F8": "Step over a call",
        "F11": "Full screen",
        "F12": "Save a screenshot",
    },
    {
        "Esc": "BREAK",
        "Shift": "CAPS SHIFT",
        "Ctrl": "SYMBOL SHIFT",
        "Tab": "EXTEND MODE",
        "Home": "EDIT",
        "Ins": "GRAPHICS",
    },
)
# The rows of the keyboard, each with its indentation.
_KEY_ROWS = (("1234567890", 0), ("qwertyuiop", 30), ("asdfghjkl", 50), ("zxcvbnm", 95))
_HOW_TO_TYPE = (
    ("White: where a statement starts", _WHITE),
    ("Red: with Ctrl", _RED),
    ("Green: after Tab", _GREEN),
    ("Red below: after Tab, with Ctrl", _RED),
)
_ON_A_128K = "In 128 BASIC, keywords are typed letter by letter. The chart is for 48 BASIC."


def draw_help(controls: str, is_128k: bool) -> None:
    """Covers the whole window with the sheet."""
    surface = pygame.display.get_surface()
    assert surface
    surface.fill(_PAPER)
    sheet = _Sheet(surface)
    sheet.write("Controls", _MARGIN, _MARGIN, _YELLOW)
    text = controls or "The program has no ABOUT controls line."
    for index, row in enumerate(textwrap.wrap(text, _CONTROL_COLUMNS, max_lines=_CONTROL_ROWS, placeholder=" ..."), 1):
        sheet.write(row, _MARGIN, _MARGIN + index * _ROW_HEIGHT, _WHITE)
    for column, keys in enumerate(_WINDOW_KEYS):
        left = _MARGIN + column * (_WIDTH - 2 * _MARGIN) // len(_WINDOW_KEYS)
        for index, (key, action) in enumerate(keys.items()):
            sheet.write(key, left, _WINDOW_KEYS_TOP + index * _ROW_HEIGHT, _YELLOW)
            sheet.write(action, left + 3 * _MARGIN, _WINDOW_KEYS_TOP + index * _ROW_HEIGHT, _WHITE)
    _draw_chart(sheet)
    if is_128k:
        sheet.write(_ON_A_128K, _MARGIN, _HEIGHT - _ROW_HEIGHT, _YELLOW, size=_LEGEND_SIZE + 2)
    pygame.display.flip()


def _draw_chart(sheet: "_Sheet") -> None:
    across, down = _KEY_PITCH
    for row, (keys, indent) in enumerate(_KEY_ROWS):
        for column, key in enumerate(keys):
            _draw_key(sheet, key, _MARGIN + indent + column * across, _CHART_TOP + row * down)
    left = float(_MARGIN)
    for words, colour in _HOW_TO_TYPE:
        top = _CHART_TOP + len(_KEY_ROWS) * down + _MARGIN // 2
        left += sheet.write(words, left, top, colour, size=_LEGEND_SIZE + 2) + 2 * _MARGIN


def _draw_key(sheet: "_Sheet", key: str, left: int, top: int) -> None:
    """Draws a key with its legends where a rubber-keyed Spectrum has them."""
    legends = legends_of(key)
    inside = left + 5
    sheet.write(legends.extended, inside, top - _LEGEND_SIZE - 2, _GREEN, _LEGEND_SIZE)
    sheet.box(left, top, _KEY_WIDTH, _KEY_HEIGHT, _KEY)
    sheet.write(key.upper(), inside, top + 5, _WHITE, _TEXT_SIZE + 3)
    sheet.write(legends.with_symbol, left + _KEY_WIDTH // 2 - 4, top + 8, _RED, _LEGEND_SIZE + 1)
    sheet.write(legends.command, inside, top + _KEY_HEIGHT - _LEGEND_SIZE - 5, _WHITE, _LEGEND_SIZE)
    sheet.write(legends.extended_with_symbol, inside, top + _KEY_HEIGHT + 3, _RED, _LEGEND_SIZE)


class _Sheet:
    """Draws in the sheet's units, as large as the surface allows and in its middle."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface = surface
        width, height = surface.get_size()
        self._scale = min(width / _WIDTH, height / _HEIGHT)
        self._left = (width - _WIDTH * self._scale) / 2
        self._top = (height - _HEIGHT * self._scale) / 2

    def write(self, text: str, left: float, top: float, colour: _Colour, size: int = _TEXT_SIZE) -> float:
        """Returns the width of the text."""
        if not text:
            return 0
        rendered = _font(max(1, round(size * self._scale))).render(text, True, colour)
        self._surface.blit(rendered, self._point(left, top))
        return rendered.get_width() / self._scale

    def box(self, left: int, top: int, width: int, height: int, colour: _Colour) -> None:
        area = pygame.Rect(self._point(left, top), (width * self._scale, height * self._scale))
        pygame.draw.rect(self._surface, colour, area, border_radius=round(5 * self._scale))

    def _point(self, left: float, top: float) -> tuple[int, int]:
        return round(self._left + left * self._scale), round(self._top + top * self._scale)


def _font(size: int) -> pygame.font.Font:
    """Returns the font that comes with pygame, so that the sheet fits on every system."""
    pygame.font.init()
    return pygame.font.Font(pygame.font.get_default_font(), size)
