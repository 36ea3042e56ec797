"""The whole Spectrum, without a host. A caller runs it for a frame, and then reads its display and sound."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache

from emulator_shim import addresses
from emulator_shim.input.keyboard import Keyboard
from emulator_shim.input.keys import is_joystick_port
from emulator_shim.machine.deck import Deck
from emulator_shim.machine.model import SPECTRUM_48K, Model
from emulator_shim.machine.processor import HALTED, INTERRUPTS_ON, PC, SP, TIME, B, D, F, NoPorts, Processor
from emulator_shim.machine.rom import REPORT_CODES, blank_image, report_message
from emulator_shim.machine.sound_chip import PORT_MASK, SELECT_PORT, SoundChip

SPEAKER_BIT = 0x10
# These are tokenised commands for the editor.
_LOAD = b'\xef""'
_CLS = b"\xfb"
_GO_TO = b"\xec"
# This is machine code for the 128K's first ROM: RST 28 calls the second ROM's CLS, and then comes RET.
_CLS_FROM_ROM_0 = bytes.fromhex("ef 6b0d c9")
_ENTER = 13
# Loading is instant, so a load that takes this many frames has gone wrong.
_LOADING_FRAMES = 500
_FRAMES_TO_PRINT_A_REPORT = 5


@dataclass(frozen=True)
class Report:
    """The report that the ROM prints when a program stops. Line 0 may also be a direct command."""

    number: int
    line: int
    statement: int
    # The ROM had read the program up to this address.
    address: int = 0
    # These are the registers as the error left them. A pair may still hold the number that was out of range.
    bc: int = 0
    de: int = 0
    flags: int = 0
    variables: bytes = field(default=b"", repr=False)

    @property
    def code(self) -> str:
        return REPORT_CODES[self.number : self.number + 1] or "?"

    @property
    def is_error(self) -> bool:
        """Every report is an error except OK, STOP, and the three for a player breaking in."""
        return self.code not in "09DHL"

    def __str__(self) -> str:
        return f"{self.code} {report_message(self.number)}, {self.line}:{self.statement}"


class _BootPorts(NoPorts):
    """Passes on what the 128K's ROM writes to the sound chip while it starts."""

    def __init__(self) -> None:
        self.sound_chip = SoundChip()

    def write(self, port: int, value: int) -> None:
        self.sound_chip.write(port, value, 0)


@cache
def _booted(model: Model) -> tuple[bytes, tuple[int, ...], SoundChip]:
    """Returns the memory, the registers and the sound chip at the editor, or at the 128K's menu."""
    ports = _BootPorts()
    processor = Processor(blank_image(model.is_128k), [0] * (HALTED + 1), ports)
    processor.run(
        10 * model.clock_rate, addresses.MENU_KEY_WANTED - addresses.ROM_0 if model.is_128k else addresses.EDITOR
    )
    return processor.image(), tuple(processor.registers), ports.sound_chip


class Machine:
    """A Spectrum, just switched on, with a Kempston joystick and a tape in its deck."""

    def __init__(self, blocks: Iterable[bytes] = (), model: Model = SPECTRUM_48K) -> None:
        self.model = model
        image, registers, sound_chip = _booted(model)
        self.processor = Processor(image, registers, self)
        self.sound_chip = deepcopy(sound_chip) if model.is_128k else None
        self.memory = self.processor.memory
        self.keyboard = Keyboard()
        self.deck = Deck(self.processor, blocks)
        self.reports: list[Report] = []
        # This is a report that the ROM is still printing, with the frame by which it will be on the screen.
        self._coming_report: tuple[Report, int] | None = None
        self.frame = 0
        # A trap sets this to stop the machine where it is. The next `run_frame` goes on from there.
        self.is_held = False
        self.is_mid_frame = False
        # These have the state at the start of the last frame, and then every change in that frame with its T-state.
        self.border_changes = [(0, 7)]
        self.speaker_changes = [(0, False)]
        self._registers = self.processor.registers
        self._frame_start = self._registers[TIME] // model.frame_tstates * model.frame_tstates
        self._origin = self._frame_start

    @property
    def tstates(self) -> int:
        """The time since the program started."""
        return self._registers[TIME] - self._origin

    @property
    def seconds(self) -> float:
        return self.tstates / self.model.clock_rate

    @property
    def display(self) -> bytes:
        if paged := self.processor.paged:
            return bytes(paged.screen[: addresses.DISPLAY_END - addresses.DISPLAY])
        return bytes(self.memory[addresses.DISPLAY : addresses.DISPLAY_END])

    @property
    def variables(self) -> bytes:
        """The variables area of memory, without its end marker."""
        return bytes(self.memory[self.processor.word(addresses.VARS) : self.processor.word(addresses.E_LINE) - 1])

    @property
    def last_report(self) -> Report | None:
        """The latest report, even if the ROM has not finished printing it."""
        if self._coming_report:
            return self._coming_report[0]
        return self.reports[-1] if self.reports else None

    @property
    def has_ended(self) -> bool:
        return self.last_report is not None

    def enter(self, keyed: bytes) -> None:
        """Puts a line in the 48K's editor, as if ENTER had just been pressed after it."""
        processor = self.processor
        start = processor.word(addresses.E_LINE)
        end = start + len(keyed) + 2
        self.memory[start:end] = keyed + b"\r\x80"
        processor.set_word(addresses.K_CUR, start)
        self.memory[addresses.FLAGS] |= addresses.LETTER_MODE_FLAG | addresses.LETTER_PRINTING_FLAG
        self.memory[addresses.LAST_K] = _ENTER
        for variable in (addresses.WORKSP, addresses.STKBOT, addresses.STKEND):
            processor.set_word(variable, end)
        # The editor has its own error handler on the stack, above which is only the end of the GO SUB stack.
        self._registers[SP] = processor.word(addresses.RAMTOP) - 1
        processor.set_word(addresses.ERR_SP, self._registers[SP] - 2)
        self._registers[PC] = addresses.CHECK_SYNTAX
        self._registers[HALTED] = 0
        self._registers[INTERRUPTS_ON] = 1

    def give_key(self, code: int) -> None:
        """Delivers a key to the program, as the ROM's interrupt does when a key has just been pressed."""
        self.memory[addresses.LAST_K] = code
        self.memory[addresses.FLAGS] |= addresses.NEW_KEY_FLAG

    def load_and_start(self, line: int, seed: int = 0) -> None:
        """Loads a program that has no autostart into a 48K, and goes to `line` with FRAMES set to `seed`.

        The machine's time starts again from 0. If loading fails, its report stays in `reports` and nothing starts.
        """
        for command in (_LOAD, _CLS):
            self.enter(command)
            while not self.reports and self.frame < _LOADING_FRAMES:
                self.run_frame()
            if self.reports and self.reports[-1].is_error:
                return
            self.reports.clear()
        self.enter(_GO_TO + str(line).encode())
        self._start_the_clock(seed)

    def load(self, seed: int = 0, clears: bool = False) -> None:
        """Loads a program that has an autostart, by LOAD "" or by the 128K's Tape Loader, and sets FRAMES to `seed`.

        Loading leaves the program's name on the screen. `clears` removes it, and is only for a 128K.
        """
        processor = self.processor

        def hold() -> None:
            self.is_held = True
            for address in addresses.STATEMENT_RETURNS:
                processor.remove_trap(address)

        for address in addresses.STATEMENT_RETURNS:
            processor.trap(address, hold)
        if self.model.is_128k:
            self.give_key(_ENTER)
        else:
            self.enter(_LOAD)
        while not (self.is_held or self.reports) and self.frame < _LOADING_FRAMES:
            self.run_frame()
        if not self.is_held:
            return
        if clears:
            back = self._registers[PC]
            processor.push(back)
            self.memory[addresses.MEMBOT : addresses.MEMBOT + len(_CLS_FROM_ROM_0)] = _CLS_FROM_ROM_0
            self._registers[PC] = addresses.MEMBOT
            processor.run(self._registers[TIME] + self.model.clock_rate, back)
        self.is_held = False
        self.is_mid_frame = False
        self._start_the_clock(seed)

    def _start_the_clock(self, seed: int) -> None:
        self.frame = 0
        self._origin = self._frame_start
        self.memory[addresses.FRAMES : addresses.FRAMES + 3] = (seed % (1 << 24)).to_bytes(3, "little")
        # Going on from the very start of a frame would count that frame's interrupt twice.
        self._registers[TIME] = self._frame_start + 64

    def watch_last_key(self, on_read: Callable[[], None]) -> None:
        """Calls `on_read` whenever the program reads the keyboard with PEEK."""

        def peeked() -> None:
            if self.processor.pair(B) in (addresses.LAST_K, addresses.KSTATE_4):
                on_read()

        self.processor.trap(addresses.PEEKED, peeked)

    def watch_for_wiped_keys(self) -> None:
        """Tells the keyboard whenever a POKE overwrites a new key in LAST K."""

        def poked() -> None:
            if self.processor.pair(B) == addresses.LAST_K and self.memory[addresses.FLAGS] & addresses.NEW_KEY_FLAG:
                self.keyboard.last_key_was_wiped()

        self.processor.trap(addresses.POKE, poked, covers=2)

    def run_frame(self) -> None:
        """Runs to the end of the frame, or until a trap sets `is_held`."""
        if not self.is_mid_frame:
            self.border_changes = [(0, self.border_changes[-1][1])]
            self.speaker_changes = [(0, self.speaker_changes[-1][1])]
            if self.sound_chip:
                self.sound_chip.begin_frame()
        registers = self._registers
        processor = self.processor
        end = self._frame_start + self.model.frame_tstates
        self.is_held = False
        while registers[TIME] < end and not self.is_held:
            processor.run(end, addresses.NEW_KEY_DISCARDED)
            if processor.place(registers[PC]) == addresses.NEW_KEY_DISCARDED and self.keyboard.has_unnoticed_tap:
                # CLS and INPUT forget the last key, but a tap is to stay until it is noticed.
                registers[PC] = addresses.NEW_KEY_KEPT
        self.is_mid_frame = registers[TIME] < end
        if self.is_mid_frame:
            return
        self._frame_start = end
        self.frame += 1
        self.keyboard.end_frame(bool(self.memory[addresses.FLAGS] & addresses.NEW_KEY_FLAG))
        self._look_for_report()

    def _look_for_report(self) -> None:
        """Notes a report. The ROM halts for an interrupt before every report, so a frame ends there."""
        processor = self.processor
        interrupted = processor.place(processor.word(self._registers[SP]) - 1)
        if self._registers[PC] == addresses.INTERRUPT and interrupted in addresses.LAST_HALTS:
            line = processor.word(addresses.PPC)
            number = self.memory[addresses.ERR_NR] + 1 & 0xFF
            report = Report(
                number,
                line=line if line < 0x8000 else 0,
                statement=self.memory[addresses.SUBPPC],
                address=processor.word(addresses.CH_ADD),
                bc=processor.pair(B),
                de=processor.pair(D),
                flags=self._registers[F],
                variables=self.variables,
            )
            self._coming_report = report, self.frame + _FRAMES_TO_PRINT_A_REPORT
        elif self._coming_report and self.frame >= self._coming_report[1]:
            self.reports.append(self._coming_report[0])
            self._coming_report = None

    def read(self, port: int) -> int:
        """Answers an IN from the joystick, the sound chip or the keyboard."""
        if is_joystick_port(port):
            return self.keyboard.read_joystick(port)
        if port & 1:
            return self.sound_chip.read() if self.sound_chip and port & PORT_MASK == SELECT_PORT else 0xFF
        address = self.processor.place(self._registers[PC])
        if address == addresses.KEY_SCAN_READ:
            # A 128K enables interrupts whenever it changes ROMs, even inside the interrupt, so check the caller too.
            is_for_last_k = self.processor.word(self._registers[SP]) == addresses.AFTER_KEY_SCAN_FOR_LAST_K
            keys = self.keyboard.scan(port, is_for_last_k or not self._registers[INTERRUPTS_ON])
        else:
            keys = self.keyboard.read(port, address in addresses.BREAK_CHECK_READS)
        # On an Issue 3 board the EAR bit follows the speaker.
        return keys | 0xA0 | self.speaker_changes[-1][1] << 6

    def write(self, port: int, value: int) -> None:
        """Passes an OUT to the sound chip, the border and the speaker."""
        time = self._registers[TIME] - self._frame_start
        if self.sound_chip:
            self.sound_chip.write(port, value, time)
        if not port & 1:
            if value & 7 != self.border_changes[-1][1]:
                self.border_changes.append((self.model.beam_time(time), value & 7))
            if bool(value & SPEAKER_BIT) != self.speaker_changes[-1][1]:
                self.speaker_changes.append((time, bool(value & SPEAKER_BIT)))
