"""SkoolKit's Z80, and traps on it. No other module imports the simulator."""

from collections.abc import Callable, Sequence
from typing import Protocol

from skoolkit import simutils
from skoolkit.ccmiosimulator import CCMIOSimulator
from skoolkit.csimulator import CSimulator

# Indices into `registers`.
A, F, B, C, D, E, H, L = range(8)
IX_HIGH, SP, OTHER_A, OTHER_F = 8, 12, 16, 17
PC, TIME, INTERRUPTS_ON, HALTED = 24, 25, 26, 28
CARRY, ZERO = 0x01, 0x40

_OUT_A = bytes((0xD3, 0xFF))
_PORT_OPCODES = (0xD3, 0xDB)


class Ports(Protocol):
    def read(self, port: int) -> int: ...

    def write(self, port: int, value: int) -> None: ...


class NoPorts:
    def read(self, port: int) -> int:
        return 0xFF

    def write(self, port: int, value: int) -> None:
        pass


class Suspended(Exception):
    """Raised by a stand-in, and then by `run`. The next run calls that stand-in again."""


class _Trapped(Exception):
    pass


class Processor:
    """Memory, registers, and a way to run them. `memory` and `registers` are live views.

    Without `contention` it runs half as fast again, but no longer takes the time that a Spectrum does.
    """

    # The simulator insists on this attribute in whatever serves its ports.
    border = 0

    def __init__(self, memory: bytes, registers: Sequence[int], ports: Ports, contention: bool = True) -> None:
        self._simulator = simutils.from_memory(CCMIOSimulator if contention else CSimulator, list(memory))
        self._simulator.set_tracer(self)
        self.memory: bytearray = self._simulator.memory
        self.registers: list[int] = self._simulator.registers
        self.set_registers(registers)
        self._ports = ports
        self._traps: dict[int, tuple[list[Callable[[], None]], bytes, int]] = {}
        self._stepping_over = -1
        self._stand_ins: dict[int, Callable[[], int]] = {}

    def word(self, address: int) -> int:
        return self.memory[address] | self.memory[address + 1 & 0xFFFF] << 8

    def set_word(self, address: int, value: int) -> None:
        self.memory[address : address + 2] = value.to_bytes(2, "little")

    def pair(self, high: int) -> int:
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
        """Has `handler` do the work of the code at `address`, and give the address at which to go on.

        It is many times quicker than a trap, but changes Spectrum time. Two bytes are overwritten, as for a trap.
        """
        self._stand_ins[address] = handler
        self.memory[address : address + 2] = _OUT_A

    def trap(self, address: int, handler: Callable[[], None], covers: int = 1) -> None:
        """Calls `handler`, at no cost in Spectrum time, before the instruction at `address`. It may move PC.

        The simulator calls back only for ports, so any other instruction is overwritten with a two-byte OUT:
        nothing may jump to the second byte, and PEEK sees the change. `covers` is 2 if that is another instruction.
        Several handlers at one address are called in the order in which they came.
        """
        handlers, _, _ = self._traps.setdefault(address, ([], bytes(self.memory[address : address + 2]), covers))
        handlers.append(handler)
        self._arm(address)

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
            address = self.registers[PC]
            handlers, original, covers = self._traps[address]
            for handler in handlers:
                handler()
            if self.registers[PC] == address and address in self._traps:
                self.memory[address : address + 2] = original
                self._stepping_over = address
                self._simulator.trace(None, None, covers, 0, covers == 1, None, None, None, None, None)
                self._stepping_over = -1
                self._arm(address)

    def read_port(self, registers: list[int], port: int) -> int:
        if registers[PC] in self._traps and registers[PC] != self._stepping_over:
            raise _Trapped(list(registers))
        return self._ports.read(port)

    def write_port(self, registers: list[int], port: int, value: int, offset: int) -> None:
        if handler := self._stand_ins.get(registers[PC]):
            try:
                # The simulator has yet to step past the OUT.
                registers[PC] = handler() - len(_OUT_A) & 0xFFFF
            except Suspended:
                raise Suspended(list(registers)) from None
        elif registers[PC] in self._traps and registers[PC] != self._stepping_over:
            raise _Trapped(list(registers))
        else:
            self._ports.write(port, value)

    def _arm(self, address: int) -> None:
        if self.memory[address] not in _PORT_OPCODES:
            self.memory[address : address + 2] = _OUT_A

    def set_registers(self, values: Sequence[int]) -> None:
        for index, value in enumerate(values):
            self.registers[index] = value
