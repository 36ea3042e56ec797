"""Has the packer's own player play a game that is worth watching, for an entry whose author gives no keys.

The player first learns the program's keys and its main loop, as it does for a packing. It then plays one game, move by
move. It tries several moves from each state and keeps the one that shows most, and it takes a move back if no other
keeps the game going. The game is played on the unpacked program, and its reads make any packing do the same.
"""

import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase, digits
from typing import NamedTuple

from emulator_shim.addresses import FRAME_SECONDS
from emulator_shim.input.keyboard import port_value
from emulator_shim.input.keys import JOYSTICK
from emulator_shim.tracing import reads
from emulator_shim.tracing.observer import Answer, Checkpoint, Event, Input, ObservedStep, Position, Request
from emulator_shim.tracing.reads import Reads
from emulator_shim.tracing.replay import RecordedGame
from tenliner.basic.charset import ENTER
from tenliner.workbench.document import Document
from tenliner.workbench.verify.games import observer_of
from tenliner.workbench.verify.keystrokes import duration
from tenliner.workbench.verify.players import NO_KEY, Press, presses_of
from tenliner.workbench.verify.timing import Play
from tenliner.workbench.verify.typical_player import TypicalPlayer
from tenliner.workbench.verify.vocabulary import vocabulary_of

# A program without any of these keywords reads no input.
_READING = frozenset(("INKEY$", "IN", "INPUT", "PAUSE", "PEEK"))
# All times are Spectrum seconds. The player learns for this long.
_LEARNING = 20
# The tries of all moves together may take so many times as long as the game that is wanted.
_BUDGET = 25
# A try costs at least this.
_LEAST_CHARGE = 0.25
# The moves that are tried from one state. Each ends at its first read after so long.
_MOVE_SECONDS = (0.6, 0.6, 0.6, 1.2, 1.2, 1.2, 2.4, 2.4)
# A move and the opening are given up after these.
_LONGEST_MOVE = 60
_LONGEST_OPENING = 120
# In a game that runs in real time, a move with more beeps and pauses than this has probably cost a life.
_MISHAP = 0.15
_MOST_OPENING_MOVES = 8
# A game redraws its screen as it goes if more than this share of its rounds clear it.
_CLEARING_SHARE = 0.25
# In a game that runs in real time, each of these keys is held for so long to see whether it does anything.
_LIKELY_CONTROLS = (*ascii_lowercase, *digits, "SPACE", "ENTER", "LEFT", "RIGHT", "UP", "DOWN", *JOYSTICK)
_PROBE = 0.4
_NO_PRESS: Press = NO_KEY, ()
# The player waits so many frames before it answers a PAUSE 0 or types a character.
_THINKING_FRAMES = 15
_ANY_NUMBER = 1 << 30


class OwnGame(NamedTuple):
    game: RecordedGame
    # So many of its inputs lead through the title and the menus.
    opening_inputs: int
    # The picture is best taken after so many.
    shown_inputs: int


def own_game(document: Document, seconds: float, seed: int) -> OwnGame | None:
    """Returns a game of about so many seconds after the opening, or None if no key leads anywhere."""
    original = replace(document.unpacked or document, start=document.start)
    if _READING.isdisjoint(vocabulary_of(original.program).keywords):
        return None
    planner = _Planner(original, seed)
    opening = planner.opening()
    moves = planner.game(opening, seconds)
    log = Reads()
    for step in (*opening, *moves):
        for source, value in _as_a_person_plays(step):
            log.add(source, value)
    if not log.end.inputs:
        return None
    # In real time the last move may end on the brink of the game's end. The others have been seen to lead on.
    shown = moves[:-1] if planner.is_real_time and len(moves) > 1 else moves
    return OwnGame(RecordedGame(seed, "", 0, [], log), _inputs(opening), _inputs([*opening, *shown]))


def _as_a_person_plays(step: ObservedStep) -> Iterator[tuple[str, int]]:
    """Yields a step's reads, with time to think wherever the Spectrum waits for a key."""
    for source, value in step.reads:
        if source == reads.EDITOR:
            yield reads.WAIT, _THINKING_FRAMES
        yield source, _THINKING_FRAMES if source == reads.LONG_PAUSE else value


def _length(steps: Sequence[ObservedStep]) -> float:
    """Returns the seconds that these steps take when they are replayed."""
    waits = sum(source in (reads.EDITOR, reads.LONG_PAUSE) for step in steps for source, _ in step.reads)
    return duration(steps) + waits * _THINKING_FRAMES * FRAME_SECONDS


def _waits(read: Request | Answer | None) -> bool:
    """Whether the Spectrum stands still at this read until a key is pressed."""
    return read is not None and read.kind not in ("key", "port")


def _clears(events: Iterable[Event]) -> bool:
    return any(event[0] == "clear" for event in events)


def _inputs(steps: Sequence[ObservedStep]) -> int:
    return sum(len(step.answers) for step in steps)


class _Planner:
    """Searches for the steps of a game, on a Spectrum that can go back to any earlier step."""

    def __init__(self, document: Document, seed: int) -> None:
        self._play = Play(document, "", _LEARNING)
        self._observer = observer_of(document, Reads())
        self._rng = random.Random(seed)
        self._spent = 0.0
        loop = self._play.objective.main_loop
        self.is_real_time = bool(loop and loop.is_real_time)
        rounds = loop.ordinary if loop else []
        # Whether the screen is cleared in ordinary play, so that this is no sign of a new game.
        self._clears_in_play = sum(_clears(wait.output) for wait in rounds) > _CLEARING_SHARE * len(rounds)
        # The places at which the game itself reads input.
        self._sites: set[Hashable] = set()
        for wait in rounds:
            # A game in real time that stands still for a key is over.
            if not (self.is_real_time and any(_waits(stretch.read) for stretch in wait.stretches)):
                self._sites.update(stretch.site for stretch in wait.stretches)

    def opening(self) -> list[ObservedStep]:
        """Returns the steps to the game itself or, for want of one, to as much of the program as keys lead to."""
        steps = [self._run(self._observer.start, lambda request: None, _LONGEST_OPENING)]
        way = self._play.objective.start_up
        if steps[0].end and self._sites and way and steps[0].next_site not in self._sites:
            inputs = (value for step in way.last_move.steps() for value in step.inputs)
            known = self._run(steps[0].end, lambda request: self._unless_there(request, inputs), _LONGEST_OPENING)
            if known.next_site in self._sites:
                return [*steps, known]
        reached: set[Position] = set(steps[0].statements)
        while len(steps) <= _MOST_OPENING_MOVES and steps[-1].next_site not in (None, *self._sites):
            moves = [move for move in self._tries(steps[-1], only_at=steps[-1].next_site) if not move.has_ended]
            best = max(moves, key=lambda move: len(move.statements - reached), default=None)
            if not best or best.statements <= reached:
                break
            steps.append(best)
            reached.update(best.statements)
        return steps

    def _unless_there(self, request: Request, inputs: Iterator[int]) -> int | None:
        return None if request.site in self._sites else next(inputs, None)

    def game(self, opening: Sequence[ObservedStep], seconds: float) -> list[ObservedStep]:
        """Returns the longest run of moves that has been found in which the game neither ends nor starts again."""
        if opening[-1].next_site not in self._sites:
            return []
        controls = self._controls(opening[-1]) if self.is_real_time else []
        moves: list[ObservedStep] = []
        longest: list[ObservedStep] = []
        dead_ends = 0
        limit = self._spent + _BUDGET * seconds
        while _length(longest) < seconds and self._spent < limit:
            shown = {event for step in (*opening, *moves) for event in step.events}
            last = (*opening, *moves)[-1]
            tries = list(filter(self._goes_on, self._steerings(last, controls) if controls else self._tries(last)))
            if not tries:
                # Each time it goes further back, as the mistake may have been made well before it shows.
                dead_ends += 1
                del moves[-dead_ends:]
                continue
            moves.append(max(tries, key=lambda move: (not self._is_a_mishap(move), _novelty(move, shown))))
            if _length(moves) > _length(longest):
                longest = moves.copy()
                dead_ends = 0
        return longest

    def _controls(self, last: ObservedStep) -> list[Press]:
        """Returns the keys that the program tests for, and any others that change what it does when they are held."""
        presses = [presses_of(word)[0] for word in _LIKELY_CONTROLS]
        effects = self._effects(last, presses)
        # A key may do nothing until another has been pressed, as a snake cannot turn the way that it is going.
        if turned := next(filter(self._goes_on, effects.values()), None):
            effects |= self._effects(turned, presses)
        tested = self._play.games.vocabulary.tested
        return [(code, chord) for code, chord in presses if (code, chord) in effects or code in tested]

    def _effects(self, last: ObservedStep, presses: Sequence[Press]) -> dict[Press, ObservedStep]:
        """Returns a short move with each key that makes a difference."""
        left_alone = _output(self._move(last, _holding(_NO_PRESS, _PROBE), _PROBE))
        effects = {}
        for press in presses:
            move = self._move(last, _holding(press, _PROBE), _PROBE)
            # A key that takes longer to read may leave less time for output, which is no difference.
            if any(one != other for one, other in zip(_output(move), left_alone, strict=False)):
                effects[press] = move
        return effects

    def _steerings(self, last: ObservedStep, controls: Sequence[Press]) -> Iterator[ObservedStep]:
        """Yields moves for a game in real time, each of which holds one of its keys for a while."""
        for seconds in _MOVE_SECONDS:
            held = self._rng.uniform(0, seconds)
            yield self._move(last, _holding(self._rng.choice(controls), held), seconds)

    def _is_a_mishap(self, move: ObservedStep) -> bool:
        return self.is_real_time and duration([move]) - move.seconds > _MISHAP

    def _goes_on(self, move: ObservedStep) -> bool:
        sites = {move.next_site, *(answer.site for answer in move.answers)}
        starts_again = _clears(move.events) and not self._clears_in_play
        return sites <= self._sites and not move.has_ended and not starts_again

    def _tries(self, last: ObservedStep, only_at: Hashable = None) -> Iterator[ObservedStep]:
        """Yields moves of the packer's typical player."""
        for seconds in _MOVE_SECONDS:
            yield self._move(last, TypicalPlayer(self._play.habits, self._rng), seconds, only_at)

    def _move(self, last: ObservedStep, player: Input, seconds: float, only_at: Hashable = None) -> ObservedStep:
        assert last.end, "a move starts only from a read"
        return self._run(last.end, _OneMove(player, seconds, only_at), _LONGEST_MOVE)

    def _run(self, start: Checkpoint, player: Input, seconds: float) -> ObservedStep:
        step = self._observer.run(start, player, None, _ANY_NUMBER, seconds, timeout=1)
        self._spent += max(step.seconds, _LEAST_CHARGE)
        return step


class _OneMove:
    """Passes requests on to a player, until its move is long enough or has led away from the site `only_at`."""

    def __init__(self, player: Input, seconds: float, only_at: Hashable) -> None:
        self._player = player
        self._seconds = seconds
        self._only_at = only_at
        self._thinking = 0.0
        self._is_mid_action = False

    def __call__(self, request: Request) -> int | None:
        seconds = request.seconds + self._thinking
        is_due = seconds > self._seconds or self._only_at not in (None, request.site)
        # A line that is being typed is not broken off, nor is a key that has ended a PAUSE and is yet to be read.
        if is_due and not (self._is_mid_action and request.kind != "pause" and seconds < _LONGEST_MOVE):
            return None
        key = self._player(request)
        if _waits(request):
            self._thinking += _THINKING_FRAMES * FRAME_SECONDS
        self._is_mid_action = request.kind == "pause" or (request.kind in ("number", "text") and key != ENTER)
        return key


def _holding(press: Press, seconds: float) -> Input:
    """Returns a player that holds one key for so many seconds, and then lets go. It ends its move at any other wait."""

    def answer(request: Request) -> int | None:
        code, chord = press if request.seconds <= seconds else _NO_PRESS
        if request.kind == "port":
            return port_value(request.port, chord)
        return code if request.kind == "key" else None

    return answer


def _output(move: ObservedStep) -> list[Event]:
    return [event for event in move.events if event[0] != "read"]


def _novelty(move: ObservedStep, shown: set[Event]) -> int:
    """Returns how many cells a move draws as they have not been drawn before."""
    return len({event for event in move.events if event[0] in ("draw", "poke")} - shown)
