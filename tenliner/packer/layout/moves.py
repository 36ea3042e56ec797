"""The changes to a plan that are worth trying, the likeliest first."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from tenliner.basic.tree import Kind, Label
from tenliner.packer.analysis import Flow, Traffic, function_calls
from tenliner.packer.cost import times
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.layout.line_breaks import Back
from tenliner.packer.layout.line_ends import real_ifs
from tenliner.packer.layout.pieces import Role
from tenliner.packer.layout.plans import Plan, Ranges, copied_landing, may_invert
from tenliner.packer.layout.price import time_of
from tenliner.packer.layout.trials import Trial, Trials

# A change is tried if it might save this share of the time.
_WORTH_TRYING = 0.004
# What a line more is taken to save, as such a share.
_A_LINE = 0.015
_RARE = 0.4
FIRST_POKING = 500


class Move(NamedTuple):
    """The `name` is the same whichever plan it is made from."""

    name: Hashable
    plan: Plan


class Moves:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._code = trials, trials.code
        self._flow, self._traffic = self._code.ask(Flow), self._code.ask(Traffic)
        self._before = [0, *accumulate(statement_size(each.node) for each in self._code.statements)]
        self._limit, self._time = trials.price.widths.budget.limit, time_of(self._code)
        self._called = {each.target for each in self._code.statements if each.kind == Kind.GO_SUB}
        self._calls = sorted(self._code.ask(function_calls)[each.node.symbol] for each in self._code.functions)[::-1]

    def busy_functions(self) -> int:
        searching = times.SCAN * self._limit
        return sum(calls * searching > _WORTH_TRYING * self._time for calls in self._calls)

    def guests(self, plan: Plan) -> list[Ranges]:
        """The subroutines of the back stream that would leave room in a line."""
        short = (group for group in self._groups(plan.back)[1:] if self._size(group) < self._limit - 15)
        return sorted((each for each in short if self._head(each) in self._called - plan.demoted), key=self._size)

    def with_few_enough_starts(self, plan: Plan) -> Plan:
        while self._trials.may_poke and (forms := self._trials.forms(replace(plan, opening=0))):
            excess = sum(piece.role == Role.START for piece in forms.pieces) - self._trials.price.widths.budget.lines
            choices = [name for name in self._cheapest_spots(forms.demotable) if name not in plan.demoted]
            if excess <= 0 or not choices:
                break
            plan = replace(plan, demoted=plan.demoted | set(choices[:excess]))
        return plan

    def for_room(self, trial: Trial) -> Iterator[Move]:
        plan, forms = trial.plan, trial.forms
        if plan.opening:
            yield Move("opening", replace(plan, opening=plan.opening - 1))
        if self._code.pinned:
            return
        if plan.poking:
            yield Move("poking", replace(plan, poking=plan.poking // 3))
        for group in self.guests(plan):
            yield Move(("guest", group), plan.moving(group, to_front=True))
        guests = {self._head(group) for group in self._groups(plan.front)}
        demotable = [name for name in self._cheapest_spots(forms.demotable) if name not in guests | plan.promoted]
        if self._trials.may_poke:
            yield from (Move(("demote", name), replace(plan, demoted=plan.demoted ^ {name})) for name in demotable)
            unpoked = [name for name in demotable if name not in plan.demoted]
            for count in range(2, len(unpoked) + 1):
                yield Move(("demote", count), replace(plan, demoted=plan.demoted | set(unpoked[:count])))
        for name in (*forms.promotable, *sorted(plan.promoted, key=str)):
            yield Move(("promote", name), replace(plan, promoted=plan.promoted ^ {name}))
        yield from self._reorderings(plan)

    def for_speed(self, trial: Trial) -> Iterator[Move]:
        found = sorted(self._with_gains(trial), key=lambda entry: -entry[0])
        return (move for gain, move in found if gain > _WORTH_TRYING * self._time)

    def _with_gains(self, trial: Trial) -> Iterator[tuple[float, Move]]:
        """Each with the time that it might save."""
        plan, forms, a_line = trial.plan, trial.forms, _A_LINE * self._time
        for count in range(len(self._calls) + 1):
            if abs(count - plan.opening) == 1:
                gain = self._calls[min(count, plan.opening)] * times.SCAN * self._limit / 2
                yield gain, Move(("opening", count), replace(plan, opening=count))
        if self._code.pinned:
            return
        for poking in (
            (plan.poking * 2 or FIRST_POKING, plan.poking // 2, plan.poking * 4) if self._trials.may_poke else ()
        ):
            yield 3 * a_line, Move(("poking", poking), replace(plan, poking=poking))
        for name, runs in forms.promotable.items():
            yield runs * times.USUAL_TEST, Move(("promote", name), replace(plan, promoted=plan.promoted | {name}))
        for name in sorted(plan.promoted, key=str):
            yield a_line / 2, Move(("promote", name), replace(plan, promoted=plan.promoted - {name}))
        spots = {piece.statement.node.label for piece in forms.pieces if piece.role == Role.SPOT}
        cold = []
        for name, (_, runs) in forms.demotable.items():
            if name in spots:
                promoted = replace(plan, promoted=plan.promoted | {name}, demoted=plan.demoted - {name})
                yield runs * times.USUAL_TEST, Move(("promote", name), promoted)
            elif self._trials.may_poke and name not in plan.promoted:
                gain = a_line - runs * 2 * times.USUAL_TEST
                if name in self._called and spots.isdisjoint(self._called):
                    cold += [name] if gain > 0 else []
                else:
                    yield gain, Move(("demote", name), self._demoting(plan, [name]))
        if len(cold) > 1:
            yield a_line * (len(cold) - 1), Move("demote", self._demoting(plan, cold))
        yield from self._for_conditions(trial)
        for group in self._groups(plan.back)[1:]:
            if self._head(group) in self._called - spots:
                yield a_line / 2, Move(("guest", group), plan.moving(group, to_front=True))
        for group in self._groups(plan.front):
            yield a_line / 3, Move(("guest", group), plan.moving(group, to_front=False))

    def _demoting(self, plan: Plan, names: list[Label]) -> Plan:
        """A spot has no use for the front stream."""
        for group in self._groups(plan.front):
            plan = plan.moving(group, to_front=False) if self._head(group) in names else plan
        return replace(plan, demoted=plan.demoted | set(names))

    def _for_conditions(self, trial: Trial) -> Iterator[tuple[float, Move]]:
        plan, pieces, statements = trial.plan, trial.forms.pieces, self._code.statements
        ifs: set[int] = set()
        for before, after, *_ in trial.breaks.lines:
            ifs.update(real_ifs(pieces, before.front, after.front)[0])
            ifs.update(real_ifs(pieces, before.back, after.back)[0] if after.leaving == Back.RUNS_ON else ())
        guards = {piece.statement.place for at, piece in enumerate(pieces) if piece.role == Role.TEST and at not in ifs}
        for index, each in enumerate(statements):
            if not may_invert(each.node) or each.place not in guards or not each.target:
                continue
            if index in plan.inverted:
                yield (
                    each.runs * times.USUAL_TEST,
                    Move(("invert", index), replace(plan, inverted=plan.inverted - {index})),
                )
                continue
            there, jumps = self._flow.marks[each.target], self._traffic.jumps(index)
            size = self._before[there] - self._before[index + 1]
            # A short branch that holds no other condition can end a line as it is.
            if size < self._limit / 2 and all(other.kind != Kind.MARK for other in statements[index + 1 : there]):
                continue
            if size <= 0:
                continue
            gain = each.runs * (times.FOR - times.IF) + jumps * times.SCAN * size
            inverted = replace(plan, inverted=plan.inverted | {index})
            if copied_landing(self._flow, plan, index) is None:
                inverted = replace(inverted, promoted=plan.promoted | {each.target})
            yield gain, Move(("invert", index), inverted)
            body = range(index + 1, there)
            is_whole = any(index in part and there in part for part in (*plan.front, *plan.back))
            if (
                is_whole
                and self._traffic.holds(index) < _RARE
                and not self._flow.entered_from_outside(index, there - 1)
            ):
                yield 0.9 * gain, Move(("aside", index), plan.moving([body], to_front=False))

    def _reorderings(self, plan: Plan) -> Iterator[Move]:
        for is_front, groups in ((True, self._groups(plan.front)), (False, self._groups(plan.back)[1:])):
            for group in groups:
                if is_front:
                    yield Move(("guest", group), plan.moving(group, to_front=False))
                for before in (*(other[0].start for other in groups if other != group), None):
                    yield Move(("order", group, before), plan.moving(group, is_front, before))

    def _cheapest_spots(self, demotable: dict[Label, tuple[int, float]]) -> list[Label]:
        def price(name: Label) -> tuple[float, str]:
            characters, runs = demotable[name]
            return characters + self._trials.price.rate * runs * times.USUAL_TEST, str(name)

        return sorted(demotable, key=price)

    def _groups(self, stream: Ranges) -> list[Ranges]:
        """Ranges stay together where one leads into the next."""
        groups: list[Ranges] = []
        for each in stream:
            last = self._code.statements[groups[-1][-1][-1]] if groups else None
            is_jumped_to = last and last.kind == Kind.GO_TO and last.target and last.target == self._head((each,))
            if is_jumped_to or (last and last.falls_through and self._is_fallen_into(each)):
                groups[-1] += (each,)
            else:
                groups.append((each,))
        return groups

    def _is_fallen_into(self, following: range) -> bool:
        return self._code.statements[following.start - 1].falls_through

    def _head(self, group: Ranges) -> Label:
        return self._code.statements[group[0].start].node.label

    def _size(self, group: Ranges) -> int:
        return sum(self._before[each.stop] - self._before[each.start] for each in group)
