"""The host's gamepads as a Kempston joystick: the first stick and the hat steer, and any button fires."""

from contextlib import suppress

from emulator_shim.host import pygame
from emulator_shim.keyboard import Keyboard

GAMEPAD_EVENTS = (
    pygame.JOYAXISMOTION,
    pygame.JOYHATMOTION,
    pygame.JOYBUTTONDOWN,
    pygame.JOYBUTTONUP,
    pygame.JOYDEVICEREMOVED,
)
_AXES = (("JOY_LEFT", "JOY_RIGHT"), ("JOY_UP", "JOY_DOWN"))
_DEAD_ZONE = 0.5
# PlayStation and Switch pads have no hat, but these buttons.
_CROSS = {11: "JOY_UP", 12: "JOY_DOWN", 13: "JOY_LEFT", 14: "JOY_RIGHT"}


def _leaning(axis: int, value: float) -> set[str]:
    return {_AXES[axis][value > 0]} if abs(value) > _DEAD_ZONE else set()


class Gamepads:
    def __init__(self) -> None:
        self._open: list[pygame.joystick.JoystickType] = []
        # What each control presses, by its pad, its kind and its number.
        self._pressed: dict[tuple[int, str, int], set[str]] = {}
        with suppress(pygame.error):
            pygame.joystick.init()

    def open(self, index: int) -> None:
        """Only a pad that is open sends events."""
        with suppress(pygame.error):
            self._open.append(pygame.joystick.Joystick(index))

    def pass_event(self, event: pygame.event.Event, keyboard: Keyboard) -> None:
        before, pad = set().union(*self._pressed.values()), event.instance_id
        if event.type == pygame.JOYDEVICEREMOVED:
            self._pressed = {control: keys for control, keys in self._pressed.items() if control[0] != pad}
        elif event.type == pygame.JOYHATMOTION:
            self._pressed[pad, "hat", event.hat] = _leaning(0, event.value[0]) | _leaning(1, -event.value[1])
        elif event.type != pygame.JOYAXISMOTION:
            is_down = event.type == pygame.JOYBUTTONDOWN
            self._pressed[pad, "button", event.button] = {_CROSS.get(event.button, "JOY_FIRE")} if is_down else set()
        elif event.axis < len(_AXES):
            self._pressed[pad, "axis", event.axis] = _leaning(event.axis, event.value)
        after = set().union(*self._pressed.values())
        for key in sorted(before - after):
            keyboard.release(key)
        for key in sorted(after - before):
            keyboard.press((key,), key)
