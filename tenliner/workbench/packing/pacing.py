"""Packs a source that has paced loops. Speed is worth nothing to a loop that keeps its pace, so it gets no more room.

The program is first packed for speed as any other. If loops then have time to spare on both machines, it is packed
again with less weight on them, and the shorter tape is taken if they still keep their pace.

The wait in `pace` must go round within a frame, which a tight layout may spoil. If a loop is seen to lose frames there,
the program is packed again with most of the weight on that wait.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from tenliner.basic.errors import Place, ProgramError
from tenliner.packer.cost.pace import PaceReport, pace_warnings
from tenliner.packer.driver.options import Options
from tenliner.workbench.document import Document
from tenliner.workbench.verify.pace_meter import MOST_DRIFT
from tenliner.workbench.verify.pace_play import play_paces

if TYPE_CHECKING:
    from tenliner.packer.driver.result import Packed


class _Attempt(NamedTuple):
    # The share of their weight in the profile that the loops keep.
    weight: float
    # It is made for the loops whose worst pass takes at most this share of their pace when they have all their weight.
    most_load: float


_ATTEMPTS = (_Attempt(0.001, 0.9), _Attempt(0.1, 0.75))
# A real game may have a heavier pass than the play has met, so the worst may then take only this share of the pace.
_MOST_LOAD = 0.95
# A wait that has lost frames is counted as so many turns in each pass.
_TURNS_OF_A_SLOW_WAIT = 100


def pack_to_pace(options: Options, pack: Callable[[Options], Document]) -> "Packed":
    """Returns the packing with the reports on its paces, and with a warning for each that it cannot keep."""
    options = replace(options, pace_weights={})
    best = _measured(pack(options), options)
    if not (options.smallest or options.is_free):
        improve = _with_a_quick_wait if any(map(_has_a_slow_wait, best.paces)) else _with_less_speed
        best = improve(best, options, pack)
    return replace(best, warnings=(*best.warnings, *pace_warnings(best.paces)))


def _with_a_quick_wait(first: "Packed", options: Options, pack: Callable[[Options], Document]) -> "Packed":
    options = replace(options, turns_of_a_wait=_TURNS_OF_A_SLOW_WAIT)
    try:
        other = _measured(pack(options), options)
    except ProgramError:
        return first
    return other if not other.fallback and _late_passes(other) < _late_passes(first) else first


def _with_less_speed(fastest: "Packed", options: Options, pack: Callable[[Options], Document]) -> "Packed":
    for attempt in _ATTEMPTS:
        relaxed = {report.place for report in fastest.paces if _is_kept(report, attempt.most_load)}
        if not relaxed:
            break
        try:
            other = pack(replace(options, pace_weights=dict.fromkeys(relaxed, attempt.weight)))
        except ProgramError:
            continue
        if options.budget.length_of(other.program) >= options.budget.length_of(fastest.program):
            break
        shorter = _measured(other, options)
        if not shorter.fallback and _is_no_worse(shorter.paces, fastest.paces, relaxed):
            return shorter
    return fastest


def _has_a_slow_wait(report: PaceReport) -> bool:
    """Whether the passes are longer than both the pace and their work."""
    frames = report.frames
    if isinstance(frames, str):
        return False
    return any(timing.length > max(frames, timing.worst) + MOST_DRIFT for timing in report.timings)


def _late_passes(packed: "Packed") -> float:
    """Returns the shares of the passes that are late, added up over the loops and the machines."""
    return sum(timing.late / timing.passes for report in packed.paces for timing in report.timings)


def _measured(packed: Document, options: Options) -> "Packed":
    assert packed.packing
    return replace(packed.packing, paces=play_paces(packed, options))


def _is_kept(report: PaceReport, most_load: float) -> bool:
    """A pace that is no constant may grow faster than the play has seen, so it always gets all the speed."""
    frames = report.frames
    if isinstance(frames, str) or not report.timings:
        return False
    return all(timing.worst <= most_load * frames and timing.length <= frames + MOST_DRIFT for timing in report.timings)


def _is_no_worse(new: Sequence[PaceReport], old: Sequence[PaceReport], relaxed: Collection[Place]) -> bool:
    """Whether the relaxed loops still keep their pace, and no other has come to miss its own."""
    for after, before in zip(new, old, strict=True):
        if after.place in relaxed and not _is_kept(after, _MOST_LOAD):
            return False
        if pace_warnings([after]) and not pace_warnings([before]):
            return False
    return True
