"""Writes the touch buttons as HTML templates, of which the page shows one at a time."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from string import ascii_letters, digits, punctuation

from emulator_shim.input.keys import CAPS, HALF_ROWS, KEY_NAMES, SYMBOL, WITH_CAPS, WITH_SYMBOL, chords_for
from tenliner.workbench.page.used_keys import DIRECTIONS, UsedKeys

# The page's scripts look up here which chords to press in turn for a character or a key's name.
CHORDS = {key: chords_for(key) for key in (*ascii_letters, *digits, *punctuation, *WITH_SYMBOL, *KEY_NAMES)}
# A phone has room for this many buttons beside the pad.
_MOST_LARGE_BUTTONS = 6
_MOST_BUTTONS = 12
_ARROWS = dict(zip(DIRECTIONS, "↑←→↓", strict=True))
_JOYSTICK_PAD = {direction: f"JOY_{direction}" for direction in DIRECTIONS}
_LABELS = _ARROWS | {_JOYSTICK_PAD[direction]: arrow for direction, arrow in _ARROWS.items()}
_LABELS |= {"JOY_FIRE": "FIRE", "EXTEND": "TAB", SYMBOL: "SYM"}
_CAPS_LEGENDS = {WITH_CAPS[name]: _ARROWS.get(name, name) for name in (*DIRECTIONS, "EDIT", "DELETE", "BREAK")}
_SYMBOL_LEGENDS = {key: sign for sign, key in WITH_SYMBOL.items() if sign not in "^`"}


def button_templates(keys: UsedKeys) -> str:
    """Returns three templates: the game's keys, the same with a joystick as the pad, and the whole keyboard."""
    with_joystick = ("JOY_FIRE", *keys.others, *(key for key in keys.pad.values() if key not in DIRECTIONS))
    templates = {
        "game-keys": _whole_keyboard() if keys.needs_whole_keyboard else _layout(keys.pad, keys.others),
        "joystick-keys": _layout(_JOYSTICK_PAD, with_joystick),
        "whole-keyboard": _whole_keyboard(),
    }
    return "\n".join(f'<template id="{name}">{buttons}</template>' for name, buttons in templates.items())


def _layout(pad: Mapping[str, str], keys: Sequence[str]) -> str:
    """Returns a pad and a group of buttons. If those are many, the digits get a row of their own."""
    digit_row = [key for key in keys if key in digits] if len(keys) > _MOST_LARGE_BUTTONS else []
    actions = [key for key in keys if key not in digit_row]
    if len(actions) > _MOST_BUTTONS:
        return _whole_keyboard()
    size = "small" if len(actions) > _MOST_LARGE_BUTTONS else "large"
    return _pad(pad) + _group(f"actions {size}", map(_button, actions)) + _group("digits", map(_button, digit_row))


def _group(classes: str, buttons: Iterable[str]) -> str:
    content = "".join(buttons)
    return f'<div class="{classes}">{content}</div>' if content else ""


def _button(key: str, attributes: Mapping[str, str] | None = None) -> str:
    label = _LABELS.get(key, key.upper())
    attributes = {"data-key": key, **(attributes or {})}
    if label in _ARROWS.values():
        attributes["aria-label"] = key.removeprefix("JOY_")
    if len(label) > 1:
        attributes["class"] = "word"
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f'<button type="button"{written}>{escape(label)}</button>'


def _pad(pad: Mapping[str, str]) -> str:
    shape = "up-and-down" if pad.keys() & {"UP", "DOWN"} else "sideways"
    buttons = (_button(key, {"style": f"grid-area:{direction.lower()}"}) for direction, key in pad.items())
    return _group(f"pad {shape}", buttons)


def _whole_keyboard() -> str:
    """Returns the forty keys in two halves. The half-rows go up the left half, and then down the right."""
    left = [key for half_row in reversed(HALF_ROWS[:4]) for key in half_row]
    right = [key for half_row in HALF_ROWS[4:] for key in reversed(half_row)]
    return _group("half", map(_keyboard_button, left)) + _group("half", map(_keyboard_button, right))


def _keyboard_button(key: str) -> str:
    if key in (CAPS, SYMBOL):
        return _button(key, {"aria-pressed": "false"})
    return _button(key, {"data-caps": _CAPS_LEGENDS.get(key, ""), "data-symbol": _SYMBOL_LEGENDS.get(key, "")})
