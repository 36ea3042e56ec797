"""Wraps SkoolKit's Z80 simulator, and adds hooks on addresses. No other module imports the simulator.

The simulator calls back into Python only for port access. So a hook overwrites the instruction at its address with an
OUT, and is recognised by PC when that OUT is executed. There are two kinds of hook. A trap runs before the original
instruction, and takes no Spectrum time. A stand-in replaces the original code, and is much quicker, but changes the
timing.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from skoolkit import pagingtracer, simutils

from emulator_shim.addresses import DISPLAY, ROM_0
from emulator_shim.errors import NoSimulatorError
from emulator_shim.machine.paging import (
    BANK_SIZE,
    LOCKED,
    PAGING_PORT,
    PAGING_PORT_MASK,
    SECOND_ROM,
    PagedMemory,
    in_image_order,
)

try:
    from skoolkit.ccmiosimulator import CCMIOSimulator
    from skoolkit.csimulator import CSimulator
except ImportError as error:
    # Where it has no wheel and finds no compiler, SkoolKit installs without them.
    raise NoSimulatorError from error

# These are indices into `registers`. OTHER marks the alternate set, and TIME counts T-states.
A, F, B, C, D, E, H, L = range(8)
IX_HIGH = 8
SP = 12
OTHER_A = 16
OTHER_F = 17
PC = 24
TIME = 25
INTERRUPTS_ON = 26
HALTED = 28
# These are bits of F.
CARRY = 0x01
ZERO = 0x40

_OUT_A = bytes((0xD3, 0xFF))
_OUT_C_A = bytes((0xED, 0x79))
_PORT_OPCODES = (0xD3, 0xDB)


class Ports(Protocol):
    """The hardware that answers IN and OUT."""

    def read(self, port: int) -> int: ...

    def write(self, port: int, value: int) -> None: ...


class NoPorts:
    """Ports with nothing connected."""

    def read(self, port: int) -> int:
        return 0xFF

    def write(self, port: int, value: int) -> None:
        pass


class Suspended(Exception):
    """A stand-in raises this to stop `run`, which raises it too. The next run calls that stand-in again."""


class _Trapped(Exception):
    """Leaves the simulator at a trap. Its argument is the registers as they were before the OUT."""


def _banks_of(image: bytes) -> Any:
    memory = pagingtracer.Memory(out7ffd=image[-1])
    for index, page in enumerate(in_image_order(memory.roms, memory.banks)):
        page[:] = image[index * BANK_SIZE : (index + 1) * BANK_SIZE]
    return memory


class Processor:
    """A Z80 with its memory. `memory` and `registers` are live views of the simulator's own.

    The length of `image` tells a 128K from a 48K, which ignores hooks in the 128K's first ROM. Without memory
    `contention` the simulator is half as fast again, but no longer keeps a Spectrum's timing.
    """

    # The simulator insists on this attribute in whatever serves its ports.
    border = 0

    def __init__(self, image: bytes, registers: Sequence[int], ports: Ports, contention: bool = True) -> None:
        is_paged = len(image) > ROM_0
        simulator = CCMIOSimulator if contention else CSimulator
        self._simulator = simutils.from_memory(simulator, _banks_of(image) if is_paged else list(image))
        self._simulator.set_tracer(self)
        self.registers: list[int] = self._simulator.registers
        self.paged = PagedMemory(self._simulator.memory, self.registers, image[-1]) if is_paged else None
        self.memory: bytearray | PagedMemory = self.paged or self._simulator.memory
        # This is added to a ROM address, to say which ROM is paged in.
        self._rom = ROM_0 if is_paged and not image[-1] & SECOND_ROM else 0
        self.set_registers(registers)
        self._ports = ports
        # A trapped address has its handlers, its two original bytes, and the number of instructions in those bytes.
        self._traps: dict[int, tuple[list[Callable[[], None]], bytes, int]] = {}
        self._stepping_over = -1
        self._stand_ins: dict[int, Callable[[], int]] = {}

    def image(self) -> bytes:
        return self.paged.image() if self.paged else bytes(self.memory[:])

    def restore(self, image: bytes, registers: Sequence[int]) -> None:
        """Restores the RAM and the registers. The ROMs keep their hooks. Paging must not be locked."""
        if not self.paged:
            self.memory[DISPLAY:] = image[DISPLAY:]
        else:
            # The simulator changes its paging only when it executes an OUT, so make it execute one.
            self.memory[DISPLAY : DISPLAY + 2] = _OUT_C_A
            self.registers[PC] = DISPLAY
            self.registers[A] = image[-1]
            self.registers[HALTED] = 0
            self.set_pair(B, PAGING_PORT)
            self._step(1, interrupts=False)
            for index, page in enumerate(self.paged.pages):
                start = index * BANK_SIZE
                if start not in (0, ROM_0):
                    page[:] = image[start : start + BANK_SIZE]
        self.set_registers(registers)

    def place(self, address: int) -> int:
        """Returns the address that hooks use for a Z80 address: ROM_0 is added while the first ROM is paged in."""
        return address + self._rom if address < DISPLAY else address

    def word(self, address: int) -> int:
        return self.memory[address] | self.memory[address + 1 & 0xFFFF] << 8

    def set_word(self, address: int, value: int) -> None:
        self.memory[address : address + 2] = value.to_bytes(2, "little")

    def pair(self, high: int) -> int:
        """Returns the value of a register pair, given the index of its high register."""
        return self.registers[high] << 8 | self.registers[high + 1]

    def set_pair(self, high: int, value: int) -> None:
        self.registers[high], self.registers[high + 1] = divmod(value & 0xFFFF, 256)

    def push(self, value: int) -> None:
        self.registers[SP] = self.registers[SP] - 2 & 0xFFFF
        self.set_word(self.registers[SP], value)

    def pop(self) -> int:
        value = self.word(self.registers[SP])
        self.registers[SP] = self.registers[SP] + 2 & 0xFFFF
        return value

    def return_from_call(self) -> None:
        self.registers[PC] = self.pop()

    def stand_in(self, address: int, handler: Callable[[], int]) -> None:
        """Replaces the code at `address` with `handler`, which returns the address at which to go on.

        A stand-in is many times quicker than a trap, but changes Spectrum time. It overwrites two bytes, as a trap
        does.
        """
        if address < ROM_0 or self.paged:
            self._stand_ins[address] = handler
            self.memory[address : address + 2] = _OUT_A

    def trap(self, address: int, handler: Callable[[], None], covers: int = 1) -> None:
        """Calls `handler`, at no cost in Spectrum time, before the instruction at `address`. It may move PC.

        Unless the instruction is an IN or OUT, two bytes are overwritten. So nothing may jump to the second byte, and
        PEEK sees the change. `covers` must be 2 if the second byte is another instruction. Several handlers at one
        address are called in the order in which they were added.
        """
        if address >= ROM_0 and not self.paged:
            return
        handlers, _, _ = self._traps.setdefault(address, ([], bytes(self.memory[address : address + 2]), covers))
        handlers.append(handler)
        self._arm(address)

    def has_trap(self, address: int) -> bool:
        return address in self._traps

    def remove_trap(self, address: int) -> None:
        if address in self._traps:
            self.memory[address : address + 2] = self._traps.pop(address)[1]

    def run(self, until: int, stop: int | None = None) -> None:
        """Runs up to a time in T-states, or until PC is `stop`, or until a trap has been handled."""
        try:
            self._simulator.trace(None, stop, 0, until, True, None, None, None, None, None)
        except Suspended as suspended:
            self.set_registers(suspended.args[0])
            raise
        except _Trapped as trapped:
            self.set_registers(trapped.args[0])
            address = self.place(self.registers[PC])
            handlers, original, covers = self._traps[address]
            for handler in handlers:
                handler()
            if self.place(self.registers[PC]) == address and address in self._traps:
                # Put the original instruction back for one step.
                self.memory[address : address + 2] = original
                self._stepping_over = address
                self._step(covers, interrupts=covers == 1)
                self._stepping_over = -1
                self._arm(address)

    def _step(self, instructions: int, interrupts: bool) -> None:
        self._simulator.trace(None, None, instructions, 0, interrupts, None, None, None, None, None)

    def read_port(self, registers: list[int], port: int) -> int:
        """The simulator calls this for every IN."""
        address = self.place(registers[PC])
        if address in self._traps and address != self._stepping_over:
            raise _Trapped(list(registers))
        return self._ports.read(port)

    def write_port(self, registers: list[int], port: int, value: int, offset: int) -> None:
        """The simulator calls this for every OUT, including those that hooks have put in."""
        # This comes first, as a 128K changes ROMs many times in each statement.
        paged = self.paged
        if paged is not None and not port & PAGING_PORT_MASK:
            if not paged.paging & LOCKED:
                paged.paging = value
                self._rom = 0 if value & SECOND_ROM else ROM_0
            if port & 1:
                return
        address = self.place(registers[PC])
        if handler := self._stand_ins.get(address):
            try:
                # The simulator has yet to step past the OUT.
                registers[PC] = handler() - len(_OUT_A) & 0xFFFF
            except Suspended:
                raise Suspended(list(registers)) from None
        elif address in self._traps and address != self._stepping_over:
            raise _Trapped(list(registers))
        else:
            self._ports.write(port, value)

    def _arm(self, address: int) -> None:
        if self.memory[address] not in _PORT_OPCODES:
            self.memory[address : address + 2] = _OUT_A

    def set_registers(self, values: Sequence[int]) -> None:
        for index, value in enumerate(values):
            self.registers[index] = value
