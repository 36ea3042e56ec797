"""Runs a source's TEST blocks on the ROM, each as a program of its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from emulator_shim import addresses
from tenliner.basic.errors import Fault, FileError, ProgramError
from tenliner.contest.categories import MAX_LINES
from tenliner.language.lowering.lower import END_OF_TEST
from tenliner.language.source import Source
from tenliner.language.syntax.parts import title_of
from tenliner.language.syntax.tree import Block
from tenliner.packer.driver.options import Options
from tenliner.packer.passes.scalar.dead_code import without_unreachable
from tenliner.packer.unpacked import write_unpacked
from tenliner.workbench.debugging.reports import report_fault
from tenliner.workbench.diagnostics import statement_place
from tenliner.workbench.document import Document
from tenliner.workbench.packing.pack import fallback_warnings, pack
from tenliner.workbench.running.presses import play_presses
from tenliner.workbench.running.run import run_of

# A test and all that it calls need not fit where the game does.
_LINES = 3 * MAX_LINES


class TestOutcome(NamedTuple):
    """The result of one TEST block. It has passed if there are no faults."""

    title: str
    # The Spectrum seconds that the unpacked test took.
    seconds: float
    faults: tuple[Fault, ...]
    fails_only_packed: bool = False
    warnings: tuple[Fault, ...] = ()


def run_tests(document: Document, seconds: float, seed: int, packing: Options | None) -> Iterator[TestOutcome]:
    """Runs every test for at most `seconds`. If `packing` is given, a test that passes is packed and run again."""
    if not document.source:
        raise FileError(document.file, "only the source language has TEST blocks")
    for test in document.source.tests:
        title = title_of(test.head)
        try:
            unpacked = _with_source(document, document.source.running(test))
            took, faults = _run(unpacked, test, seconds, seed)
        except ProgramError as error:
            yield TestOutcome(title, 0, error.faults)
            continue
        if faults or not packing:
            yield TestOutcome(title, took, faults)
            continue
        warnings: tuple[Fault, ...] = ()
        try:
            packed = pack(unpacked, replace(packing, lines=_LINES, is_cached=False))
            warnings = tuple(fallback_warnings(packed))
            _, faults = _run(packed, test, seconds, seed)
        except ProgramError as error:
            faults = error.faults
        yield TestOutcome(title, took, faults, fails_only_packed=bool(faults), warnings=warnings)


def _with_source(document: Document, source: Source) -> Document:
    """Returns the document rebuilt from a source that runs one test, without the code that the test never calls."""
    written = write_unpacked(without_unreachable(source.unpacked))
    return replace(document, program=written.program, source_map=written.source_map, source=source)


def _run(document: Document, test: Block, seconds: float, seed: int) -> tuple[float, tuple[Fault, ...]]:
    """Returns the Spectrum seconds that the test has taken, and the reasons why it has failed, if it has."""
    run = run_of(document, seconds=seconds, seed=seed)
    machine = run.machine
    processor = machine.processor
    play_presses(run, test)
    while run.run_frame() and not machine.has_ended:
        pass
    report = machine.last_report
    if report and report.is_error:
        return machine.seconds, (report_fault(document, report),)
    # A test that reaches its end leaves this mark in SEED. A STOP on the way does not.
    if report and processor.word(addresses.SEED) == END_OF_TEST:
        return machine.seconds, ()
    place = statement_place(document, processor.word(addresses.PPC), machine.memory[addresses.SUBPPC])
    title = f'TEST "{title_of(test.head)}"'
    if report:
        return machine.seconds, (Fault(place, f"the program ends here, before {title} does"),)
    message = f"{title} has not ended after {seconds:g} Spectrum seconds, and is stopped here"
    return machine.seconds, (
        Fault(place, message, "a test is given no keys but those of PRESS; --seconds sets the limit"),
    )
