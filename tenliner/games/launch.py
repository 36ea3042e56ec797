"""Opens the game that was asked for, or the launcher."""

from collections.abc import Callable
from dataclasses import replace

from emulator_shim.host.display import NoDisplayError, pygame
from tenliner.basic.errors import TenlinerError
from tenliner.games.flat.launcher import Launcher, LaunchRequest
from tenliner.games.flat.minefield import Minefield
from tenliner.games.flat.minesweeper import Minesweeper
from tenliner.games.mine_laying import why_guesses_are_forced
from tenliner.games.options import GameOptions, Setup, resolve
from tenliner.games.storage.settings import Settings
from tenliner.games.ui.arcade import Arcade
from tenliner.games.ui.screen import Screen


def play(
    game: str | None,
    options: GameOptions,
    no_guess: bool | None,
    seed: int | None,
    tell: Callable[[str], None],
    opens_area: bool = False,
) -> None:
    """Plays a native game, or shows the launcher if `game` is None. Returns when the window is closed."""
    arcade = Arcade(tell, seed)
    try:
        if game:
            open_game(arcade, game, _setup(arcade, game, options, no_guess, opens_area)).run()
        else:
            _launch_games(arcade)
    except NoDisplayError as error:
        raise TenlinerError(f"cannot open a window: {error}") from None
    finally:
        arcade.close()
        pygame.display.quit()


def open_game(arcade: Arcade, game: str, setup: Setup | None) -> Screen:
    """Returns the screen of a game, ready to run."""
    if game == "3d":
        # The import is here because it loads numba, which the flat games do without.
        from tenliner.games.three_d.screen import ThreeD

        return ThreeD(arcade, setup)
    screen_class = Minesweeper if game == "minesweeper" else Minefield
    return screen_class(arcade, setup)


def _setup(arcade: Arcade, game: str, options: GameOptions, no_guess: bool | None, opens_area: bool) -> Setup | None:
    """Returns the setup that the options ask for. With no options it returns None, and the game asks or resumes."""
    if not options.are_given and no_guess is None and not opens_area:
        return None
    remembered = arcade.preferences.settings.setup(game)
    # Players share seeds, so a seed's board must not depend on what this player chose last time.
    usual = Settings().setup(game) if arcade.seed is not None else remembered
    setup = resolve(game, options) if options.are_given else usual
    setup = replace(setup, no_guess=usual.no_guess if no_guess is None else no_guess)
    setup = replace(setup, opens_area=opens_area or usual.opens_area)
    reason = why_guesses_are_forced(setup)
    if no_guess and reason:
        raise TenlinerError(f"--no-guess cannot be met. {reason}")
    return setup


def _launch_games(arcade: Arcade) -> None:
    """Shows the launcher and runs the chosen game, again and again until the player quits."""
    choice: LaunchRequest | None = None
    while True:
        launcher = Launcher(choice)
        launcher.run()
        choice = launcher.offer.choice
        if not choice:
            return
        if choice.is_basic:
            from tenliner.games import ten_liners

            arcade.close()
            ten_liners.play(choice.game, GameOptions(), arcade.seed, arcade.tell)
        else:
            screen = open_game(arcade, choice.game, None)
            screen.run()
            if screen.window_was_closed:
                return
