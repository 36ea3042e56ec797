"""Searches for a plan that fits: the order of the code, which marks start lines, and which subroutines are guests."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from tenliner.basic.tree import Kind, Label
from tenliner.contest.counting import line_length
from tenliner.packer.analysis import Flow, StringContents, closed_routine
from tenliner.packer.emit.program import Written
from tenliner.packer.ir import Code, Statement, jump, make, without_idle_marks
from tenliner.packer.ir.printer import statement_size
from tenliner.packer.layout.assembly import assemble
from tenliner.packer.layout.filler import Filler
from tenliner.packer.layout.jump_forms import Forms, choose_forms
from tenliner.packer.layout.line_breaks import Breaker, Breaks
from tenliner.packer.layout.pieces import Role
from tenliner.packer.layout.runs import runs_of
from tenliner.packer.layout.widths import Widths
from tenliner.packer.options import Budget

# POKE can jump only while the high byte of the line number stays 0.
_HIGHEST_POKED_LINE = 255
_PROMOTIONS_FOR_SPEED = 2
_NEAR_MISS = 100
# A layout can win back some characters by making IFs of guards, though not this many.
HOPELESS = 1.2
_UNLIKELY, _TRIALS_IF_UNLIKELY = 1.07, 16
_TRIES_AT_SPELLING = 6


@dataclass(frozen=True)
class _Plan:
    order: tuple[int, ...]
    guests: tuple[int, ...] = ()
    promoted: frozenset[Label] = frozenset()
    demoted: frozenset[Label] = frozenset()


@dataclass(frozen=True)
class _Trial:
    plan: _Plan
    forms: Forms
    guests: list[range]
    breaker: Breaker
    breaks: Breaks


def _thoroughly(trial: _Trial) -> _Trial:
    return replace(trial, breaks=min(trial.breaks, trial.breaker.best(), key=lambda breaks: breaks.score))


def _rescued(trial: _Trial) -> _Trial:
    """After a near miss: the quick search for line breaks may just have missed a way."""
    if 0 < trial.breaks.left_over <= _NEAR_MISS and not (closer := _thoroughly(trial)).breaks.left_over:
        return closer
    return trial


def _with_empty_lines_kept(code: Code) -> Iterator[Statement]:
    for each, following in zip(code.statements, (*code.statements[1:], None), strict=True):
        yield each
        if each.kind == Kind.MARK and each.node.label in code.pinned and (not following or following.kind == Kind.MARK):
            yield each.with_node(make(Kind.REM))


class Search:
    """`left_over` is, after a failure, how many characters the best plan had no room for."""

    def __init__(
        self, code: Code, budget: Budget, checkpoint: Callable[[], None], cuts_any_print: bool = False
    ) -> None:
        self._checkpoint = checkpoint
        self._code, self._budget, self._widths = code, budget, Widths(budget)
        self._is_to_be_cut = (lambda node: True) if cuts_any_print else self._widths.is_too_wide
        self._runs, self._filler = runs_of(code), Filler(code, self._widths)
        self._texts = code.ask(StringContents)
        pinned = sorted(code.pinned.values())
        first = pinned[-1] + 1 if pinned else budget.first_line
        self._numbers = [*pinned, *range(first, first + budget.lines)][: budget.lines]
        self._forms = cache(self._choose_forms)
        self._possible_guests = self._find_possible_guests()
        # Widths only ever grow, so a plan that has not fitted never will.
        self._too_long: set[_Plan] = set()
        self.left_over = 0

    def run(self, trials: int) -> Written | None:
        """Tries about this many plans."""
        # The start comes first, and then the runs with hot code.
        others = sorted(range(1, len(self._runs)), key=lambda index: not any(each.hot for each in self._runs[index]))
        plan = _Plan((0, *others))
        for _ in range(_TRIES_AT_SPELLING):
            first = _rescued(self._try(self._with_few_enough_starts(plan)))
            trial = _rescued(self._climb(first, trials))
            plan, self.left_over = trial.plan, trial.breaks.left_over
            if self.left_over:
                return None
            trial = self._polished(trial)
            pieces = trial.forms.pieces
            assembled = assemble(self._code, pieces, trial.guests, self._filler, trial.breaks, self._numbers)
            lengths = [line_length(line, self._budget.rule) for line in assembled.written.program.lines]
            self.left_over = sum(max(0, length - self._budget.limit) for length in lengths)
            if any(assembled.numbers[name] != number for name, number in self._code.pinned.items()):
                self.left_over = self._budget.limit
                return None
            if not self.left_over:
                return assembled.written
            self._widths.learn(assembled.spellings)
            self._filler = Filler(self._code, self._widths)
        return None

    def _find_possible_guests(self) -> list[int]:
        code = self._code.with_statements(each for run in self._runs for each in run)
        flow, called = code.ask(Flow), {each.target for each in code.statements if each.kind == Kind.GO_SUB}
        sizes = {}
        for index, run in enumerate(self._runs):
            name, size = run[0].node.label, sum(statement_size(each.node) for each in run)
            is_short = index > 0 and name in called and size < self._budget.limit - 15
            if is_short and closed_routine(flow, flow.marks[name]) == flow.marks[name] + len(run) - 1:
                sizes[index] = size
        return sorted(sizes, key=lambda index: sizes[index])

    def _choose_forms(self, plan: _Plan) -> Forms:
        statements: list[Statement] = []
        for index in (*plan.order, *plan.guests):
            for each in self._runs[index]:
                # A jump to the very next statement goes, but a guest will stand elsewhere.
                is_next = each.kind == Kind.MARK and statements and statements[-1].node == jump(each.node.label)
                if is_next and not (each is self._runs[index][0] and index in plan.guests):
                    statements.pop()
                statements.append(each)
        code = without_idle_marks(self._code.with_statements(statements))
        code = code.with_statements(_with_empty_lines_kept(code))
        forms = choose_forms(code, self._texts, self._is_to_be_cut, plan.promoted, plan.demoted)
        *others, last = forms.pieces
        if last.text.kind == Kind.END and others and others[-1].role not in (Role.START, Role.SPOT, Role.LOOP):
            forms.pieces.pop()
        return forms

    def _try(self, plan: _Plan) -> _Trial:
        self._checkpoint()
        forms = self._forms(plan)
        pieces, guests = forms.pieces, []
        heads = [self._runs[index][0].node for index in plan.guests]
        if tops := [i for i, piece in enumerate(pieces) if piece.statement.node in heads]:
            tops += [i for i in range(tops[0], len(pieces)) if pieces[i].role == Role.START and i not in tops]
            guests = [range(top, end) for top, end in zip(sorted(tops), [*sorted(tops)[1:], len(pieces)], strict=True)]
        rooms = [self._budget.room(number) for number in self._numbers]
        rooms[0] -= len(self._code.first_codes)
        breaker = Breaker(pieces, guests, self._filler, self._widths, rooms, bool(self._code.pinned))
        breaks = breaker.fit()
        if any(pieces[guest[-1]].statement.falls_through for guest in guests):
            breaks = Breaks((), 1 << 20, (1 << 20, 0))
        return _Trial(plan, forms, guests, breaker, breaks)

    def _may_poke(self) -> bool:
        return self._numbers[-1] <= _HIGHEST_POKED_LINE and not self._code.pinned

    def _with_few_enough_starts(self, plan: _Plan) -> _Plan:
        while self._may_poke():
            forms = self._forms(plan)
            excess = sum(piece.role == Role.START for piece in forms.pieces) - self._budget.lines
            choices = sorted(forms.demotable.keys() - plan.demoted, key=lambda name: (forms.demotable[name], str(name)))
            if excess <= 0 or not choices:
                break
            plan = replace(plan, demoted=plan.demoted | set(choices[:excess]))
        return plan

    def _climb(self, best: _Trial, trials: int) -> _Trial:
        seen = {best.plan}
        while best.breaks.left_over and best.breaker.fullness < HOPELESS:
            most = min(trials, _TRIALS_IF_UNLIKELY) if best.breaker.fullness > _UNLIKELY else trials
            start = best
            for plan in self._neighbours(best):
                if plan not in seen and len(seen) < most:
                    seen.add(plan)
                    trial = self._try(plan)
                    if trial.breaks.score < best.breaks.score:
                        best = trial
                        break
            if best is start:
                break
        return best

    def _neighbours(self, trial: _Trial) -> Iterator[_Plan]:
        plan, forms = trial.plan, trial.forms
        if self._code.pinned:
            return
        in_order = [index for index in self._possible_guests if index in plan.order]
        hosts = [index for index in in_order if self._runs[index][0].node.label not in plan.demoted]
        for chosen in (hosts, *([index] for index in hosts)):
            yield replace(plan, order=tuple(i for i in plan.order if i not in chosen), guests=(*plan.guests, *chosen))
        guest_names = {self._runs[index][0].node.label for index in plan.guests}
        demotable = sorted(forms.demotable.keys() - guest_names, key=lambda name: (forms.demotable[name], str(name)))
        if self._may_poke():
            yield from (replace(plan, demoted=plan.demoted ^ {name}) for name in demotable if name not in plan.promoted)
            unpoked = [name for name in demotable if name not in plan.demoted | plan.promoted]
            for count in range(2, len(unpoked) + 1):
                yield replace(plan, demoted=plan.demoted | set(unpoked[:count]))
        for name in (*forms.promotable, *sorted(plan.promoted, key=str)):
            yield replace(plan, promoted=plan.promoted ^ {name})
        for index in plan.guests:
            others = tuple(other for other in plan.guests if other != index)
            yield replace(plan, order=(*plan.order, index), guests=others)
            yield from (replace(plan, guests=(*others[:at], index, *others[at:])) for at in range(len(plan.guests)))
        for index in plan.order[1:]:
            others = tuple(other for other in plan.order if other != index)
            yield from (replace(plan, order=(*others[:at], index, *others[at:])) for at in range(1, len(plan.order)))

    def _polished(self, trial: _Trial) -> _Trial:
        best, wishes = _thoroughly(trial), trial.forms.promotable
        for name in sorted(wishes, key=lambda name: -wishes[name])[:_PROMOTIONS_FOR_SPEED]:
            plan = replace(best.plan, promoted=best.plan.promoted | {name})
            if plan in self._too_long:
                continue
            if (other := self._try(plan)).breaks.left_over:
                self._too_long.add(plan)
            else:
                best = min(best, _thoroughly(other), key=lambda trial: trial.breaks.score)
        return best
