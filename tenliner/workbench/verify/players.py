"""Simulated players, which answer a program's requests for input: from a script, from an earlier game, or at random."""

import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import repeat

from emulator_shim.input.key_script import read_steps
from emulator_shim.input.keyboard import port_value
from emulator_shim.input.keys import CAPS, SYMBOL, Chord, chords_for, typed
from emulator_shim.tracing.observer import Input, Position, Request
from tenliner.basic.charset import CODES, ENTER
from tenliner.basic.errors import TenlinerError
from tenliner.workbench.document import Document
from tenliner.workbench.verify.vocabulary import Vocabulary

NO_KEY = 0
KEY_CODES = {"ENTER": ENTER, "SPACE": 32, "LEFT": 8, "RIGHT": 9, "DOWN": 10, "UP": 11, "DELETE": 12, "EDIT": 7}
_NAMES = {code: name for name, code in KEY_CODES.items()}
# Pressing both shifts selects extended mode for the next key.
_EXTEND = (CAPS, SYMBOL)
# A key that the script holds down is read once in this many frames.
_FRAMES_A_READ = 5
# A half-row of the keyboard has five keys, and the Kempston joystick has five bits too.
_PORT_BITS = 0b11111
# More keys than this that run a statement say nothing about how to reach it.
_FEW_KEYS = 4
# The probability of typing a number and ENTER at an INKEY$, if the program tests for ENTER and if it does not.
_TYPES_A_NUMBER = 0.8
_TYPES_A_NUMBER_UNASKED = 0.1
# The probability that a typed number is a single digit.
_SINGLE_DIGITS = 0.4
# The probability that a player releases every key before pressing the next.
_LETS_GO = 0.3
# The probability that a typed text is made up, as a guess or a name is. It has up to six characters of one alphabet.
_MADE_UP = 0.4
_ALPHABETS = (b"1234", b"1234", b"0123456789", b"abcde", b"ABCDE")
# A player's likings for keys are relative weights. A focused player gives a key that the program tests at least the
# first, and any other key the second. A key that may lead to the aim gets the third.
_LIKING_IF_TESTED = 0.3
_LIKING_IF_UNTESTED = 0.01
_LIKING_IF_AIMED = 2
# A key that the program tests keeps this much worth even if it has had no effect so far.
_WORTH_OF_A_TESTED_KEY = 0.5
# The statements that ran while a key was down.
_Effect = frozenset[Position]
# The character that the ROM makes of the keys, and the keys.
Press = tuple[int, Chord]
_RELEASE: Press = NO_KEY, ()


def _codes_by_last_chord(codes: Mapping[str, int], chord_count: int) -> dict[Chord, int]:
    """Returns the codes of the characters that take so many chords to type, by the last of those chords."""
    table = {}
    for key, code in codes.items():
        chords = chords_for(key)
        if len(chords) == chord_count:
            table[chords[-1]] = code
    return table


# The code that a chord types normally, and in extended mode.
_TYPED = _codes_by_last_chord(CODES | KEY_CODES, 1)
_EXTENDED = _codes_by_last_chord(CODES, 2)


def key_name(code: int) -> str:
    return _NAMES.get(code) or chr(code)


def presses_of(keys: str) -> list[Press]:
    """Returns the presses for a script of keys, each followed by its release. Waits and lone shifts are left out."""
    try:
        return [press for word in keys.split() for press in _presses(word)]
    except ValueError as error:
        raise TenlinerError(str(error)) from None


def _presses(word: str) -> Iterator[Press]:
    """Yields the presses for one word of a script. Several keys at once have no character, as in the ROM."""
    if word in CODES and not chords_for(word):
        yield from ((CODES[word], ()), _RELEASE)
        return
    codes = _TYPED
    for chord, frames, _ in read_steps(word):
        if set(chord) - {CAPS, SYMBOL}:
            yield from repeat((codes.get(typed(chord), NO_KEY), chord), max(1, frames // _FRAMES_A_READ))
            yield _RELEASE
        codes = _EXTENDED if chord == _EXTEND else _TYPED


class SimulatedPlayer:
    """Presses keys in turn. A key stays down until a place in the program that has seen it looks again, like a tap."""

    def __init__(self, keys: Iterable[int]) -> None:
        self._queue = deque(keys)
        self._down = NO_KEY
        # The places in the program that have seen the key that is down. It is None if no key is down.
        self._seen_by: set[Hashable] | None = None

    def __call__(self, request: Request) -> int | None:
        """Returns the answer to a request for input, or None if the player has no keys left."""
        if request.kind in ("key", "port"):
            is_down = self._seen_by is not None and request.site not in self._seen_by
            if not (is_down or self._press_next(request)):
                return None
            self._seen_by = {*(self._seen_by or ()), request.site}
            return self._down if request.kind == "key" else self._port(request.port)
        while self._press_next(request):
            if self._down != NO_KEY:
                # What ends a PAUSE is still down for the reads after it; the editor takes its key away.
                self._seen_by = set() if request.kind == "pause" else None
                return self._down
        return None

    def _press_next(self, request: Request) -> bool:
        if not self._queue:
            return False
        self._down = self._queue.popleft()
        self._seen_by = set()
        return True

    def _port(self, port: int) -> int:
        return port_value(port, self._chord())

    def _chord(self) -> Chord:
        chords = chords_for(key_name(self._down))
        return chords[-1] if chords else ()


def replay(inputs: Iterable[int]) -> Input:
    """Returns a player that repeats these inputs. Any further request gets ENTER, so that the request shows."""
    coming = iter(inputs)
    return lambda request: next(coming, ENTER)


class ScriptedPlayer(SimulatedPlayer):
    """Presses the author's keys. A program that waits for a new press first finds no key down."""

    def __init__(self, keys: str, document: Document | None = None) -> None:
        super().__init__(())
        source = document.source if document else None
        starts_released = keys and source and source.lowering.linkage.waits_for_a_press
        self._presses = iter([_RELEASE, *presses_of(keys)] if starts_released else presses_of(keys))
        self._held: Chord = ()

    def _press_next(self, request: Request) -> bool:
        press = next(self._presses, None)
        if press is None:
            return False
        self._down, self._held = press
        self._seen_by = set()
        return True

    def _chord(self) -> Chord:
        return self._held


class Experience:
    """What the random players have learnt about every key's effect, so that they waste less time on ignored keys.

    A site is a place in the program that reads input.
    """

    def __init__(self) -> None:
        self._effects: dict[tuple[Hashable, int], set[_Effect]] = defaultdict(set)
        self._causes: dict[tuple[Hashable, _Effect], set[int]] = defaultdict(set)
        self.presses: Counter[int] = Counter()
        self.waits: dict[int, float] = defaultdict(float)

    def quickness(self, key: int) -> float:
        """Returns 1 for a key that the program deals with at once, and less the longer it keeps the player waiting."""
        return (1 + self.presses[key]) / (1 + self.presses[key] + self.waits[key])

    def learn(self, site: Hashable, key: int, effect: _Effect) -> None:
        self._effects[site, key].add(effect)
        self._causes[site, effect].add(key)

    def keys_that_ran(self, statement: Position | None) -> set[int]:
        """Returns the keys that have led to this statement, unless they are too many to tell anything."""
        keys = {key for (_, effect), keys in self._causes.items() if statement in effect for key in keys}
        return keys if len(keys) <= _FEW_KEYS else set()

    def worth(self, site: Hashable, key: int) -> float:
        """Returns 1 for an untried key or one with an effect of its own. Keys with the same effect share that 1."""
        return max((1 / len(self._causes[site, effect]) for effect in self._effects[site, key]), default=1)


class ImprovisingPlayer(SimulatedPlayer, ABC):
    """Makes up its keys a few at a time."""

    def __init__(self) -> None:
        super().__init__(())
        self._has_chosen_a_number = False

    def _press_next(self, request: Request) -> bool:
        # Letters that are left over would be taken for a variable's name, which packing may change.
        if request.kind == "number" and not self._has_chosen_a_number:
            self._queue.clear()
        if not self._queue:
            self._queue += self._choose_keys(request)
            self._has_chosen_a_number = request.kind == "number"
        return super()._press_next(request)

    @abstractmethod
    def _choose_keys(self, request: Request) -> list[int]:
        """Returns the next few keys to press, to suit the kind of request."""


class RandomPlayer(ImprovisingPlayer):
    """Presses random keys. Every player has its own likings, as favouring a few keys gets further into a game."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        experience: Experience,
        rng: random.Random,
        aim: Position | None,
        focus: float,
    ) -> None:
        """`aim` is a statement to reach. `focus` is the probability of keeping to the keys that the program tests."""
        super().__init__()
        self._vocabulary = vocabulary
        self._experience = experience
        self._rng = rng
        self._keys = [NO_KEY, *vocabulary.keys]
        self._likings = {key: rng.random() ** 2 for key in self._keys}
        if len(vocabulary.tested) > 1 and rng.random() < focus:
            for key in self._keys:
                is_tested = key == NO_KEY or key in vocabulary.tested
                self._likings[key] = _LIKING_IF_TESTED + rng.random() if is_tested else _LIKING_IF_UNTESTED
        promising = experience.keys_that_ran(aim)
        if aim:
            line, _ = aim
            promising |= vocabulary.tested_in_line.get(line, set())
        for key in promising & self._likings.keys():
            self._likings[key] = _LIKING_IF_AIMED
        self._types_a_number = _TYPES_A_NUMBER if ENTER in vocabulary.tested else _TYPES_A_NUMBER_UNASKED
        self._lets_go = rng.random() < _LETS_GO
        self._most_repeats = rng.choice((1, 1, 2, 6))
        self._port_values: dict[int, int] = {}
        # Where the key that is down was first read, and what has run since.
        self._site: Hashable = None
        self._effect: _Effect = frozenset()

    def __call__(self, request: Request) -> int | None:
        self._effect |= request.since
        return super().__call__(request)

    def _press_next(self, request: Request) -> bool:
        if self._site:
            self._experience.learn(self._site, self._down, self._effect)
        self._site = request.site
        self._effect = frozenset()
        has_pressed = super()._press_next(request)
        self._experience.presses[self._down] += 1
        return has_pressed

    def note_wait(self, seconds: float) -> None:
        """Blames the last key for these seconds, in which the program has read no input."""
        self._experience.waits[self._down] += seconds

    def _choose_keys(self, request: Request) -> list[int]:
        rng = self._rng
        self._port_values = {}
        if request.kind == "number":
            return [*self._number(), ENTER]
        if request.kind == "text" and rng.random() < _MADE_UP:
            alphabet = rng.choice(_ALPHABETS)
            return [*rng.choices(alphabet, k=rng.randint(1, 6)), ENTER]
        if request.kind == "text":
            words = rng.choice((self._vocabulary.words, self._vocabulary.words, self._vocabulary.numbers))
            return [*rng.choice(words), ENTER]
        if request.kind == "scroll":
            return [ENTER]
        # Where ENTER does what no other key does, the program is probably reading a number by itself.
        if rng.random() < self._types_a_number * self._experience.worth(request.site, ENTER) ** 2:
            keys = [*self._number(), ENTER]
        else:
            weights = [self._weight(request.site, key) for key in self._keys]
            keys = rng.choices(self._keys, weights) * rng.randint(1, self._most_repeats)
        return [code for key in keys for code in (key, NO_KEY)] if self._lets_go else keys

    def _weight(self, site: Hashable, key: int) -> float:
        worth = self._experience.worth(site, key)
        if key in self._vocabulary.tested:
            # If the key was ignored, it may only have come at the wrong time.
            worth = max(worth, _WORTH_OF_A_TESTED_KEY)
        return worth * self._experience.quickness(key) * self._likings[key]

    def _number(self) -> bytes:
        """Returns a number to type. Small numbers are preferred, as they are the likeliest to be wanted."""
        numbers = self._vocabulary.numbers
        if self._rng.random() < _SINGLE_DIGITS:
            return b"%d" % self._rng.choice((0, 1, 1, 1, 2, 2, 3, 3, *range(4, 10)))
        fraction = self._rng.random() ** self._rng.choice((1, 2))
        return numbers[int(len(numbers) * fraction)]

    def _port(self, port: int) -> int:
        """Returns a port's value with at most one random key down, which stays so until the next keys are chosen.

        The program's strings do not tell which keys of a half-row it wants.
        """
        if port not in self._port_values:
            self._port_values[port] = random_port_value(port, self._rng)
        return self._port_values[port]


def random_port_value(port: int, rng: random.Random) -> int:
    """Returns a port's value with at most one key down."""
    # Bit 5 is masked off, and so stands for no key.
    pressed = (1 << rng.choice((0, 0, 1, 1, 2, 3, 4, 5, 5))) & _PORT_BITS
    is_the_keyboard = not port & 1
    return port_value(port, ()) ^ pressed if is_the_keyboard else pressed
