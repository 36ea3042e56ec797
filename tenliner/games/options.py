"""From what a player asks for to the size and mines of a game."""

from dataclasses import dataclass

from tenliner.basic.errors import TenlinerError, printable
from tenliner.games import presets
from tenliner.games.presets import Size, size_text
from tenliner.games.rules import RULES


@dataclass(frozen=True)
class GameOptions:
    mines: int | None = None
    level: str | None = None
    size: Size | None = None
    safe_corners: bool = False

    @property
    def are_given(self) -> bool:
        return self != GameOptions()


@dataclass(frozen=True)
class Setup:
    """All that is settled before the first click. It raises TenlinerError unless such a game can be played."""

    game: str
    size: Size
    mines: int
    safe_corners: bool = False
    no_guess: bool = False
    # The first cell is a zero, if there is room for that.
    opens_area: bool = False

    def __post_init__(self) -> None:
        _check_size(self.game, self.size)
        if self.safe_corners and not RULES[self.game].offers_safe_corners:
            raise TenlinerError(f"{RULES[self.game].title} has no Safe Corners; only Minefield has")
        most = presets.most_mines(self.game, self.size, self.safe_corners)
        board = f"a {size_text(self.size)} board" + (" with Safe Corners" if self.safe_corners else "")
        if most < 1:
            raise TenlinerError(f"{board} has no room for a mine")
        if not 1 <= self.mines <= most:
            raise TenlinerError(f"{board} takes 1 to {most} mines, not {self.mines}")


def resolve(game: str, options: GameOptions) -> Setup:
    """Fills in what is not given from the game's default level."""
    if options.size is not None:
        _check_size(game, options.size)
    levels = presets.levels(game, options.size or presets.DEFAULT_SIZE_3D)
    name = presets.DEFAULT_LEVEL[game] if options.level is None else options.level.lower().replace(" ", "-")
    if name not in levels:
        raise TenlinerError(f"{RULES[game].title} has no level '{printable(name)}'; it has {', '.join(levels)}")
    level = levels[name]
    size = options.size or level.size
    if options.level and options.mines is not None:
        raise TenlinerError("a level sets the number of mines; give --level or --mines, not both")
    if options.level and size != level.size:
        raise TenlinerError(f"{level.title} is {size_text(level.size)}; for another size give --mines, not --level")
    usual_mines = level.mines if size == level.size else presets.mines_at(size, presets.PERCENT_MINEFIELD)
    return Setup(game, size, usual_mines if options.mines is None else options.mines, options.safe_corners)


def _check_size(game: str, size: Size) -> None:
    smallest, largest = presets.SMALLEST[game], presets.LARGEST[game]
    if len(size) != len(smallest) or not all(a <= b <= c for a, b, c in zip(smallest, size, largest, strict=True)):
        sizes = "always" if smallest == largest else f"from {size_text(smallest)} to"
        raise TenlinerError(f"{RULES[game].title} is {sizes} {size_text(largest)}, not {size_text(size)}")
