"""The command `play`, which starts one of the built-in games."""

import click

from tenliner.cli.game_options import game_options
from tenliner.cli.terminal import tell
from tenliner.games.options import GameOptions, resolve
from tenliner.games.rules import RULES


@click.command("play")
@click.argument("game", type=click.Choice(list(RULES), case_sensitive=False), required=False)
@click.option("--basic", is_flag=True, help="Play the game's ten-line BASIC version, on the emulated Spectrum.")
@click.option(
    "--seed",
    type=click.IntRange(0),
    metavar="N",
    help="Fix the random numbers, so that the same first click gives the same board. It sets no record.",
)
@game_options
@click.option(
    "--guess/--no-guess", default=None, help="Whether the board may need a guess, or logic alone can clear it."
)
@click.option("--opening", is_flag=True, help="Make the first click open an area.")
def command(
    game: str | None, basic: bool, seed: int | None, guess: bool | None, opening: bool, options: GameOptions
) -> None:
    """Play Minesweeper, Minefield or 3D Minesweeper. Without a game, choose one in the window.

    \b
    Examples:
      tenliner play
      tenliner play minefield --level well-done --no-guess
      tenliner play 3d --size 10x10x10
      tenliner play minesweeper --basic
    """
    if not game and (basic or opening or options.are_given or guess is not None):
        raise click.UsageError(f"name the game that these options are for: {', '.join(RULES)}")
    if basic and guess is False:
        raise click.UsageError("--no-guess is for the native games; a ten-liner has no room for a solver")
    if basic and opening:
        raise click.UsageError("--opening is for the native games")
    if game:
        # This refuses a wrong option at once, before pygame has taken its time to load.
        resolve(game, options)
    if game and basic:
        from tenliner.games import ten_liners

        ten_liners.play(game, options, seed, tell)
    else:
        from tenliner.games.launch import play

        no_guess = None if guess is None else not guess
        play(game, options, no_guess, seed, tell, opening)
