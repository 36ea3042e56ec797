"""Chooses the play that an entry's pictures show: whose keys, and up to which moment."""

from collections import defaultdict
from dataclasses import dataclass, replace

from emulator_shim import addresses
from emulator_shim.tracing.key_polls import watch_polls
from emulator_shim.tracing.replay import RecordedGame
from tenliner.workbench.document import Document
from tenliner.workbench.entry.own_game import own_game
from tenliner.workbench.running.run import Run, run_of

# All times are Spectrum seconds.
ANIMATION_SECONDS = 20
SECONDS_AFTER_LAST_KEY = 10
# The packer's player plays for this long at most, and its game is given up if the replay takes longer than the second.
_LONGEST_OWN_GAME = 60
_LONGEST_REPLAY = 600
# If a game ends soon after the author's keys, the pictures are taken this long before its last read of the keyboard.
_BEFORE_THE_END = 1
# Otherwise they are taken when it has gone on without keys for this long.
_WITHOUT_KEYS = 3


@dataclass(frozen=True)
class ShownPlay:
    """The input of a run, and its length from the start of the program. Without a length, it ends with its `game`."""

    keys: str
    game: RecordedGame | None
    seconds: float | None
    seed: int
    # The animation starts no earlier than this.
    begins: float = 0

    def run(self, document: Document) -> Run:
        return run_of(document, self.keys, self.seconds, self.seed, self.game)


def choose_play(document: Document, asked: ShownPlay) -> ShownPlay:
    """Completes what the options ask for. Without their input it takes ABOUT keys, or else the packer's player."""
    if asked.game and not asked.keys:
        return asked
    if asked.keys or document.typical_keys:
        play = replace(asked, keys=asked.keys or document.typical_keys)
        return replace(play, seconds=_moment_after_keys(document, play, stays_in_the_game=not asked.keys))
    own = own_game(document, min(asked.seconds or ANIMATION_SECONDS, _LONGEST_OWN_GAME), asked.seed)
    if not own:
        return replace(asked, seconds=asked.seconds or SECONDS_AFTER_LAST_KEY)
    run = run_of(document, game=own.game)
    begun = _seconds_after_inputs(run, own.opening_inputs)
    if asked.seconds:
        return replace(asked, game=own.game, seconds=max(asked.seconds, begun))
    ended = _seconds_after_inputs(run, own.shown_inputs)
    if own.shown_inputs == own.opening_inputs:
        ended += SECONDS_AFTER_LAST_KEY
    return replace(asked, game=own.game, seconds=ended, begins=begun)


def _seconds_after_inputs(run: Run, inputs: int) -> float:
    """Replays until the program has taken so many inputs. Returns the time."""
    while run.replay and run.replay.progress < inputs and run.is_replaying and run.machine.seconds < _LONGEST_REPLAY:
        run.run_frame()
    return run.machine.seconds


def _moment_after_keys(document: Document, play: ShownPlay, stays_in_the_game: bool) -> float:
    run = replace(play, seconds=None).run(document)
    machine = run.machine
    run.finish(after_last_key=0)
    while not (machine.keyboard.is_idle or run.report):
        run.run_frame()
    if play.seconds:
        return play.seconds if run.report else max(play.seconds, machine.seconds)
    latest = machine.seconds + SECONDS_AFTER_LAST_KEY
    return _end_of_the_game(run, latest) if stays_in_the_game else latest


def _end_of_the_game(run: Run, latest: float) -> float:
    """Runs on without keys, and returns a moment at which the game is still going.

    The game is taken to be the statement that reads the keyboard in front of the most different screens.
    """
    machine = run.machine
    start = machine.seconds
    screens: dict[tuple[int, int], set[bytes]] = defaultdict(set)
    polls: dict[tuple[int, int], list[float]] = defaultdict(list)

    def on_poll() -> None:
        position = machine.processor.word(addresses.PPC), machine.memory[addresses.SUBPPC]
        times = polls[position]
        if not times or machine.seconds > times[-1] + addresses.FRAME_SECONDS:
            screens[position].add(machine.display)
            times.append(machine.seconds)

    watch_polls(machine, on_poll)
    while machine.seconds < latest and not run.report:
        run.run_frame()
    game = max(screens, key=lambda position: (len(screens[position]), polls[position][-1]), default=None)
    if not game or len(screens[game]) == 1:
        return latest
    first, *_, last = polls[game]
    return max(start, min(first + _WITHOUT_KEYS, last - _BEFORE_THE_END))
