"""Plays a program as a player would: it finds the way through the title and menus, and then stays in the game itself.

Games start only from states just before a read of input, and each has a random generator of its own. So an edit to code
that seldom runs leaves the games as they were, and a short tour is the beginning of a longer one.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable

from emulator_shim.tracing.observer import Input, Request
from tenliner.workbench.verify.games import GameMove, Games
from tenliner.workbench.verify.loops import input_loops
from tenliner.workbench.verify.players import ScriptedPlayer
from tenliner.workbench.verify.rounds import Rounds
from tenliner.workbench.verify.typical_player import Habits, TypicalPlayer

# A move ends at its first read after this many seconds.
_MOVE_SECONDS = 0.6
# A game ends at its first read after this many moves that have reached nothing new.
_MOVES_IN_A_GAME = 3
# The time that is spent at a site goes with its loop's score to this power.
_SCORE_POWER = 3
# A site that no game has got past is given at least this share of the time of the best one, and any other that.
_SHARE_OF_A_DEAD_END = 0.3
_LEAST_SHARE = 0.01


class _MoveEnder:
    """Passes requests on to a player, but ends the move at a read if it is long enough or has come to an `exit`."""

    def __init__(self, player: Input, exits: Collection[Hashable] = ()) -> None:
        self._player = player
        self._exits = exits
        # A move that starts between two reads ends at the next, so that later moves do not depend on where it started.
        self.starts_at_a_read = True

    def __call__(self, request: Request) -> int | None:
        if not self.starts_at_a_read or request.seconds > _MOVE_SECONDS or request.site in self._exits:
            return None
        return self._player(request)


class Tour:
    """Grows `games` by typical play. The caller adds every move to `rounds` as it is made."""

    def __init__(self, games: Games, rounds: Rounds) -> None:
        self._games = games
        self._rounds = rounds
        self.habits = Habits(games.vocabulary)
        # The moves that end just before a read, by its site, and how many games have gone on from each.
        self._states: defaultdict[Hashable, list[GameMove]] = defaultdict(list)
        self._uses: Counter[GameMove | None] = Counter()
        self._seconds_at: defaultdict[Hashable, float] = defaultdict(float)
        self._games_played = 0

    def follow(self, keys: str, is_finished: Callable[[], bool]) -> None:
        """Plays the author's game: the recorded input, and then these keys. With neither it goes to the first read."""
        player = _MoveEnder(ScriptedPlayer(keys, self._games.document))
        player.starts_at_a_read = False
        for move, _ in self._games.play(self._games.root, player, None, is_finished):
            if player.starts_at_a_read and not move.step.events:
                return
            player.starts_at_a_read = move.step.next_site is not None
            self._keep(move)

    def adopt(self, moves: Collection[GameMove]) -> None:
        """Takes over those of another search's moves that end at a site which the tour has not come to."""
        for move in [move for move in moves if move.step.next_site not in self._states]:
            self._keep(move)

    def play(self, is_finished: Callable[[], bool]) -> None:
        """Plays short games until `is_finished`, if the program reads any input."""
        while self._states and not is_finished():
            site = self._choose_site()
            spent = self._games.spent
            self._play_from(site, is_finished)
            self._seconds_at[site] += self._games.spent - spent

    def _keep(self, move: GameMove) -> None:
        self._uses[move.parent] += 1
        if move.step.next_site is not None:
            self._states[move.step.next_site].append(move)

    def _choose_site(self) -> Hashable:
        """Returns the site that has had least of the time that it is due."""
        loops = input_loops(self._rounds.by_site)
        best = loops[0].score if loops else 0
        shares = {loop.site: (loop.score / best) ** _SCORE_POWER for loop in loops if best}
        dead_ends = self._states.keys() - self._rounds.sites_left

        def lack_of_time(site: Hashable) -> float:
            share = max(shares.get(site, 0), _SHARE_OF_A_DEAD_END if site in dead_ends else _LEAST_SHARE)
            return share / (self._seconds_at[site] + _MOVE_SECONDS)

        return max(self._states, key=lack_of_time)

    def _play_from(self, site: Hashable, is_finished: Callable[[], bool]) -> None:
        """Plays one short game from a state at this site, and learns from it."""
        self._games_played += 1
        rng = random.Random(self._games_played)
        states = self._states[site]
        # Late states are preferred, so that the games get somewhere, but not those that have been tried.
        weights = [(index + 1) / (1 + self._uses[state]) ** 3 for index, state in enumerate(states)]
        (start,) = rng.choices(states, weights)
        player = TypicalPlayer(self.habits, rng)
        known = len(self._rounds.closed)
        last = self._play_game(start, player, rng.getrandbits(16), is_finished)
        under_way = self._rounds.trails[last].current
        self.habits.learn(player.choices, [*self._rounds.closed[known:], *filter(None, [under_way])])

    def _play_game(self, start: GameMove, player: Input, seed: int, is_finished: Callable[[], bool]) -> GameMove:
        """Returns the last move of a game. It is broken off at a title, or at a set-up that has been seen before."""
        titles = {stretch.site for stretch in self._rounds.trails[start].stack if stretch.sets_up}
        ender = _MoveEnder(player, titles)
        moves_left = _MOVES_IN_A_GAME
        is_new_stretch = False
        move = start
        for move, is_new in self._games.play(start, ender, seed, is_finished):
            self._keep(move)
            is_new_stretch = is_new or (is_new_stretch and not move.step.answers)
            under_way = self._rounds.trails[move].current
            ender.starts_at_a_read = not under_way
            if under_way:
                if under_way.sets_up and not is_new_stretch:
                    break
                continue
            moves_left -= not is_new_stretch
            if not moves_left or move.step.next_site in titles:
                break
        return move
