"""The commands that the keys, the mouse and the panel can give. They are plain data, which the screen carries out."""

from dataclasses import dataclass
from enum import Enum, auto

from tenliner.games.board import Action
from tenliner.games.grid import Position
from tenliner.games.ui.window import Pixel


class Do(Enum):
    """The commands that take no arguments."""

    HINT = auto()
    UNDO = auto()
    RETRY = auto()
    REPLAY = auto()
    PAUSE = auto()
    NEW_GAME = auto()
    BEST_TIMES = auto()
    HELP = auto()
    EXIT = auto()
    SOUND = auto()
    NEXT_SCHEME = auto()
    EXPLODE = auto()
    WHOLE_GRID = auto()
    END_DRAG = auto()


@dataclass(frozen=True)
class Click:
    """Clicks a mouse button at a pixel of the window."""

    button: int
    pixel: Pixel


@dataclass(frozen=True)
class MoveCursor:
    """Moves the cursor in the picture's directions, whichever way the grid is turned."""

    right: int = 0
    down: int = 0
    away: int = 0


@dataclass(frozen=True)
class PlayAtCursor:
    """Makes a move at the cursor."""

    action: Action


@dataclass(frozen=True)
class Drag:
    """Orbits or pans, as by a drag across these fractions of the picture."""

    right: float
    down: float
    orbits: bool


@dataclass(frozen=True)
class ZoomBy:
    """Zooms in by so many notches of the wheel, or out if they are negative."""

    notches: float


@dataclass(frozen=True)
class ZoomTo:
    """Sets the zoom, from 0 for the whole grid to 1 for one block."""

    zoom: float


@dataclass(frozen=True)
class Slice:
    """Shows only the layer across `axis` that holds the cell `through`. An axis of None turns the slice off."""

    axis: int | None
    through: Position


@dataclass(frozen=True)
class StepLayer:
    """Moves the slice along its axis."""

    step: int


@dataclass(frozen=True)
class SetThickness:
    """Sets how many layers a slice shows."""

    layers: int


@dataclass(frozen=True)
class Focus:
    """Shows only a box of this side around `centre`, or with None turns it off. A box that is shown does not move."""

    side: int | None
    centre: Position


@dataclass(frozen=True)
class Toggle:
    """Switches a field of Settings on or off."""

    setting: str


Command = (
    Do | Click | MoveCursor | PlayAtCursor | Drag | ZoomBy | ZoomTo | Slice | StepLayer | SetThickness | Focus | Toggle
)
