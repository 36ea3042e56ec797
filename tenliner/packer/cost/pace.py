"""How well a loop keeps the pace that its source asks for, as plain data, and the words for that."""

from collections.abc import Iterable
from typing import NamedTuple

from tenliner.basic.errors import Fault, Place


class PaceTiming(NamedTuple):
    """The passes that have ended at one call of `pace` on one machine. Times are in frames."""

    machine: str
    passes: int
    # How many of them had more work than fits the pace.
    late: int
    # The mean and the longest time from one wait to the next, without the time of sound.
    work: float
    worst: float
    # The mean time of a whole pass without its sound, and that of the sound, during which the clock stands still.
    length: float
    sound: float


class PaceReport(NamedTuple):
    """One call of `pace`, with its timing on each machine on which a play has gone round it."""

    place: Place
    # The constant that it is given, or else the argument as it is written.
    frames: float | str
    timings: tuple[PaceTiming, ...]

    @property
    def title(self) -> str:
        return f"pace {self.frames}" if isinstance(self.frames, str) else f"pace {self.frames:g}"

    def __str__(self) -> str:
        if not self.timings:
            return f"{self.title}: the play has not gone round this loop"
        first, *others = self.timings
        parts = [f"the work takes {first.work:.1f} frames, at worst {first.worst:.1f}"]
        parts += [f"on a {other.machine.upper()} {other.work:.1f}, at worst {other.worst:.1f}" for other in others]
        if round(first.sound, 1):
            parts.append(f"sound adds {first.sound:.1f}")
        return f"{self.title}: {'; '.join(parts)}"

    def as_data(self) -> dict[str, object]:
        source = {"file": self.place.file, "line": self.place.line}
        return {"frames": self.frames, "source": source, "machines": [timing._asdict() for timing in self.timings]}


def pace_warnings(reports: Iterable[PaceReport]) -> list[Fault]:
    """Returns a warning for each loop that has been late on any machine."""
    warnings = []
    for report in reports:
        lateness = [
            f"{timing.late} of {timing.passes} passes are late on a {timing.machine.upper()}"
            for timing in report.timings
            if timing.late
        ]
        if lateness:
            worst = max(timing.worst for timing in report.timings)
            message = f"this loop cannot keep its {report.title}: {', and '.join(lateness)}"
            hint = f"the longest takes {worst:.1f} frames; do less in a pass, or give pace more frames"
            if not isinstance(report.frames, str) and worst < report.frames - 1:
                hint = "the work fits, but the wait is slow where it stands; leave more room, without --smallest"
            warnings.append(Fault(report.place, message, hint, "warning"))
    return warnings
