import zlib
from dataclasses import replace
from functools import cache

import pytest
from skoolkit.snapshot import SZX, Z80

import tenliner
from tenliner import FileError
from tenliner.workbench.load import open_data
from tenliner.workbench.run import Run

# Long enough to reach the top 16K, which a 128K pages.
PROGRAM = tenliner.build(f"5 LET a=7\n6 REM {'x' * 26000}\n7 PRINT a")


@cache
def ram_after(program):
    run = Run(program)
    run.finish()
    return bytes(run.machine.memory[0x4000:])


def banks_with_the_editor_paged_in(kind, ram):
    banks = [[0] * 0x4000 for _ in range(8)]
    banks[5], banks[2], banks[0] = (list(ram[start : start + 0x4000]) for start in (0, 0x4000, 0x8000))
    snapshot = kind(ram=banks, machine="128K")
    snapshot.set_registers_and_state([], ["7ffd=7"])
    return bytes(snapshot.data())


WRITERS = {
    "sna": lambda ram: b"\x3f" + bytes(26) + ram,
    "z80 version 1": lambda ram: bytes(6) + b"\1" + bytes(23) + ram,
    "z80": lambda ram: bytes(Z80(ram=list(ram)).data()),
    "szx": lambda ram: bytes(SZX(ram=list(ram)).data()),
    "z80 128K": lambda ram: banks_with_the_editor_paged_in(Z80, ram),
    "szx 128K": lambda ram: banks_with_the_editor_paged_in(SZX, ram),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_the_program_is_found_without_what_its_run_left_behind(kind):
    opened = open_data(WRITERS[kind](ram_after(PROGRAM)), "unnamed")
    assert opened.program == PROGRAM
    assert "6 bytes of variables are left out" in opened.warnings[0].message


def test_variables_that_the_program_relies_on_are_kept():
    program = replace(tenliner.build("1 PRINT a"), variables=b"a\0\0\7\0\0")
    assert open_data(WRITERS["sna"](ram_after(program)), "a").program == program


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("size", [40, 300])
def test_a_snapshot_that_is_cut_short(kind, size):
    with pytest.raises(FileError, match="snapshot is damaged"):
        open_data(WRITERS[kind](ram_after(PROGRAM))[:size], f"a.{kind[:3]}")


def test_a_snapshot_of_machine_code():
    with pytest.raises(FileError, match="no BASIC program"):
        open_data(WRITERS["z80"](b"\1\2" * 0x6000), "a")


def test_a_page_that_unpacks_to_too_much():
    page = b"\1\0\5" + zlib.compress(bytes(1 << 20))
    with pytest.raises(FileError, match="damaged"):
        open_data(b"ZXST\1\4\1\0RAMP" + len(page).to_bytes(4, "little") + page, "a")
