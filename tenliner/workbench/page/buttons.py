"""Writes the touch buttons as HTML templates, of which the page shows one at a time."""

from collections.abc import Iterable, Mapping
from html import escape
from string import ascii_letters, digits, punctuation

from emulator_shim.input.keys import CAPS, HALF_ROWS, KEY_NAMES, SYMBOL, WITH_CAPS, WITH_SYMBOL, chords_for
from tenliner.workbench.page.used_keys import DIRECTIONS, UsedKeys

# The page's scripts look up here which chords to press in turn for a character or a key's name.
CHORDS = {key: chords_for(key) for key in (*ascii_letters, *digits, *punctuation, *WITH_SYMBOL, *KEY_NAMES)}
_ARROWS = dict(zip(DIRECTIONS, "↑←→↓", strict=True))
_JOYSTICK_PAD = {direction: f"JOY_{direction}" for direction in DIRECTIONS}
_LABELS = _ARROWS | {_JOYSTICK_PAD[direction]: arrow for direction, arrow in _ARROWS.items()}
_LABELS |= {"JOY_FIRE": "FIRE", "EXTEND": "TAB", SYMBOL: "SYM"}
_CAPS_LEGENDS = {WITH_CAPS[name]: _ARROWS.get(name, name) for name in (*DIRECTIONS, "EDIT", "DELETE", "BREAK")}
_SYMBOL_LEGENDS = {key: sign for sign, key in WITH_SYMBOL.items() if sign not in "^`"}


def button_templates(keys: UsedKeys) -> str:
    """Returns three templates: the game's keys, the same with a joystick as the pad, and the whole keyboard."""
    whole_keyboard = _whole_keyboard()
    with_joystick = ("JOY_FIRE", *keys.others)
    templates = {
        "game-keys": whole_keyboard if keys.needs_whole_keyboard else _pad(keys.pad) + _actions(keys.others),
        "joystick-keys": _pad(_JOYSTICK_PAD) + _actions(with_joystick),
        "whole-keyboard": whole_keyboard,
    }
    return "\n".join(f'<template id="{name}">{buttons}</template>' for name, buttons in templates.items())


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
    if not pad:
        return ""
    shape = "up-and-down" if pad.keys() & {"UP", "DOWN"} else "sideways"
    buttons = (_button(key, {"style": f"grid-area:{direction.lower()}"}) for direction, key in pad.items())
    return f'<div class="pad {shape}">{"".join(buttons)}</div>'


def _actions(keys: Iterable[str]) -> str:
    buttons = "".join(map(_button, keys))
    return f'<div class="actions">{buttons}</div>' if buttons else ""


def _whole_keyboard() -> str:
    """Returns the forty keys in two halves. The half-rows go up the left half, and then down the right."""
    left = [key for half_row in reversed(HALF_ROWS[:4]) for key in half_row]
    right = [key for half_row in HALF_ROWS[4:] for key in reversed(half_row)]
    return "".join(f'<div class="half">{"".join(map(_keyboard_button, half))}</div>' for half in (left, right))


def _keyboard_button(key: str) -> str:
    if key in (CAPS, SYMBOL):
        return _button(key, {"aria-pressed": "false"})
    return _button(key, {"data-caps": _CAPS_LEGENDS.get(key, ""), "data-symbol": _SYMBOL_LEGENDS.get(key, "")})
