"""The Spectrum's character set, and its Unicode counterparts."""

from tenliner.basic.keywords import COLOURS

ENTER = 0x0D
NUMBER_MARK = 0x0E
QUOTE = 0x22
FIRST_UDG = 0x90
UDG_LETTERS = "ABCDEFGHIJKLMNOPQRSTU"

CONTROLS = dict(enumerate((*COLOURS, "AT", "TAB"), 0x10))
CONTROL_CODES = {name: code for code, name in CONTROLS.items()}

CHARACTERS = {code: chr(code) for code in range(0x20, 0x7F)} | {0x5E: "↑", 0x60: "£", 0x7F: "©"}
CHARACTERS |= dict(enumerate("▝▘▀▗▐▚▜▖▞▌▛▄▟▙█", 0x81))
CODES = {char: code for code, char in CHARACTERS.items()} | {"^": 0x5E, "`": 0x60}
# Other tools write the UDGs as letters in circles or squares.
CODES |= {chr(ord(first) + index): FIRST_UDG + index for first in "Ⓐⓐ🄰🅐🅰" for index in range(len(UDG_LETTERS))}


def parameter_count(code: int) -> int:
    """How many bytes after this one belong to it."""
    return 0 if code not in CONTROLS else 1 if code < CONTROL_CODES["AT"] else 2
