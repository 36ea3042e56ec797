"""The result of a packing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tenliner.basic.errors import Fault, Place
from tenliner.basic.program import Program
from tenliner.basic.source_map import SourceMap
from tenliner.packer.cost.pace import PaceReport
from tenliner.packer.cost.profile import WaitTimes
from tenliner.packer.driver.trace import TraceRow
from tenliner.packer.ir.code import Code, Stages

# The packer's input, and then the code after each run of a pass that changed it, with the name of that pass.
History = tuple[tuple[str, Code], ...]


@dataclass(frozen=True)
class Packed:
    """A packed program, with what the packer and the check on the ROM have found out about it."""

    program: Program
    # This is None for a program that is left as it was.
    source_map: SourceMap | None
    # The characters that each pass has saved, by its name.
    saved: Mapping[str, int] = field(default_factory=dict)
    # The code after each pass.
    stages: Stages = field(default_factory=dict)
    history: History = ()
    warnings: tuple[Fault, ...] = ()
    # The T-states that the cost model gives the program for the game that was profiled.
    time: float = 0
    # How many times as fast as the unpacked program it ran on the ROM by the packer's objective, if it has been run.
    speed: float | None = None
    # The seconds that it took there.
    seconds: float = 0
    # The times of its start-up, its main loop and its slowest response in that run.
    waits: WaitTimes = field(default_factory=WaitTimes)
    # How well each of a source's paced loops keeps its pace.
    paces: tuple[PaceReport, ...] = ()
    # How many of the unpacked program's statements ran while the two were compared on the ROM, and how many it has.
    coverage: tuple[int, int] | None = None
    # Which of a source's forms has been packed.
    form: int = 0
    # Whether the program PEEKs its own lines, so that what it does from then on depends on the packing.
    reads_its_text: bool = False
    # Warnings of the program's own bugs: the error reports that it stopped with while it was played.
    failures: tuple[Fault, ...] = ()
    # The warning that a first packing differed from the original on the ROM, which says what has been given up.
    fallback: Fault | None = None
    # Other packings that the cost model puts close behind this one, to be timed against it on the ROM.
    rivals: tuple["Packed", ...] = ()
    # A row for each evaluation that the search made.
    trace: tuple[TraceRow, ...] = ()

    @property
    def finalists(self) -> list["Packed"]:
        """This packing and its rivals, each with what has been found out about the program that they come from."""
        return [
            replace(
                packed, warnings=self.warnings, form=self.form, reads_its_text=self.reads_its_text, trace=self.trace
            )
            for packed in (replace(self, rivals=()), *self.rivals)
        ]


def left_alone(program: Program, place: Place, reason: str, stages: Stages, is_free: bool = False) -> Packed:
    """Returns the result for a program that fits already and is not packed, with a warning that gives the reason."""
    outcome = "it is left as it is" if is_free else "it fits already, and is left as it is"
    warning = Fault(place, f"{outcome}; {reason}", severity="warning")
    return Packed(program, None, stages=stages, warnings=(warning,))
