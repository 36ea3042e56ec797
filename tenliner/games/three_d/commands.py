"""What the keys, the mouse and the panel can ask for. Only the screen carries it out."""

from dataclasses import dataclass
from enum import Enum

from tenliner.games.board import Action
from tenliner.games.grid import Position
from tenliner.games.three_d.scene import Pixel

Do = Enum(
    "Do", "HINT UNDO RETRY REPLAY PAUSE NEW_GAME BEST_TIMES HELP EXIT SOUND NEXT_SCHEME EXPLODE WHOLE_GRID END_DRAG"
)


@dataclass(frozen=True)
class Click:
    button: int
    pixel: Pixel


@dataclass(frozen=True)
class MoveCursor:
    right: int = 0
    down: int = 0
    away: int = 0


@dataclass(frozen=True)
class PlayAtCursor:
    action: Action


@dataclass(frozen=True)
class Drag:
    """Across these shares of the picture."""

    right: float
    down: float
    orbits: bool


@dataclass(frozen=True)
class ZoomBy:
    notches: float


@dataclass(frozen=True)
class ZoomTo:
    zoom: float


@dataclass(frozen=True)
class Slice:
    axis: int | None
    through: Position


@dataclass(frozen=True)
class StepLayer:
    step: int


@dataclass(frozen=True)
class SetThickness:
    layers: int


@dataclass(frozen=True)
class Focus:
    """A box that is already shown stays where it is."""

    side: int | None
    centre: Position


@dataclass(frozen=True)
class Toggle:
    setting: str


Command = (
    Do | Click | MoveCursor | PlayAtCursor | Drag | ZoomBy | ZoomTo | Slice | StepLayer | SetThickness | Focus | Toggle
)
