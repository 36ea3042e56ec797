"""The names that the debugger and an entry's notes give to a packed program's letters, and the notes' other claims."""

import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

from emulator_shim import addresses
from tenliner.basic.tree.kinds import Kind
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.debugging.debugger import debugger_for
from tenliner.workbench.entry.notes.chapters import notes_text
from tenliner.workbench.entry.notes.listing import Listing
from tenliner.workbench.entry.notes.sentences import Describer
from tenliner.workbench.io.load import open_file
from tenliner.workbench.packing.pack import pack
from tenliner.workbench.running.run import run_of
from tests.support.packing import opened
from tests.support.random_programs import plain_program, structured_program


@pytest.fixture(scope="module")
def reversi():
    return pack(open_file(str(Path(__file__).parent / "files" / "reversi.ten")), Options(120, effort=QUICK))


def test_the_debugger_shows_a_variable_that_the_packer_has_replaced(reversi):
    run = run_of(reversi, "p", seconds=10)
    debugger = debugger_for(reversi, run)
    run.finish()
    shown = {variable.name: next(variable.rows()) for variable in debugger.variables.all()}
    assert shown["side"] == "side = 1"
    assert "packed away" not in shown["key$"]


def packed(text, **options):
    return pack(opened(text), Options(80, effort=QUICK, **options))


def chapter(document, title):
    notes = notes_text(document, {"title": "Game"}, "stored")
    _, *parts = re.split(r"(?m)^\d\. (.*)\n=+$", notes)
    return dict(zip(parts[::2], parts[1::2], strict=True)).get(title, "")


def test_the_routines_come_once_each_in_the_sources_order_with_their_lines(reversi):
    text = chapter(reversi, "How the game works")
    routines = re.findall(r"(?m)^(?:SUB|FUNCTION) (\w+)\n-+$", text)
    assert routines == ["new_game", "show", "put", "run_length", "gain", "find_best", "ask", "play_at"]
    claimed = re.search(r"one direction\. It is in lines? ([\d, and]+)\.", " ".join(text.split()))
    row = reversi.source.names.routines.heads["run_length"].place.line
    spans = (span for line in range(row, row + 8) for span in reversi.source_map.spans_of(reversi.file, line))
    assert set(map(int, re.findall(r"\d+", claimed[1]))) <= {span.line for span in spans}


def test_the_table_has_every_variable_of_the_source(reversi):
    table, _, gone = chapter(reversi, "Variables").partition("These names")
    letters = {name: letter for letter, name in re.findall(r"(?m)^(\S+) +(\S+)", table)}
    assert {"side", "cell", "key$", "cursor", "board"} <= letters.keys()
    names = {"y", "x", "owner", "show.place", "put.place", "gain.place", "play_at.place", "run_length.from", "target"}
    assert names <= {*letters, *re.findall(r"[\w.]*\w", gone)}
    side = letters["side"]
    assert f"LET {side}=3-{side}" in chapter(reversi, "Statement by statement")


def executed(document, keys=""):
    run = run_of(document, keys, seconds=25 if keys else 3)
    memory, positions = run.machine.memory, []
    word = run.machine.processor.word
    for address in addresses.STATEMENT_STARTS:
        run.machine.processor.trap(address, lambda: positions.append((word(addresses.PPC), memory[addresses.SUBPPC])))
    run.finish(ends_with_program=True)
    return positions


def check_jumps(document, keys=""):
    """Checks that wherever the ROM has gone, other than to the next statement, the sentence says so."""
    listing = Listing(document)
    describer = Describer(listing)
    steps = [step for position in executed(document, keys) if (step := listing.step_at(position))]
    jumps = 0
    for step, following in set(pairwise(steps)):
        if following.position == listing.after(step.position) or step.node.kind == Kind.RETURN:
            continue
        sentence = describer.sentences(step)
        if "back to its start" in sentence or "whose number is" in sentence or "the caller has chosen" in sentence:
            continue
        named = [(int(line), int(number)) for line, number in re.findall(r"(\d+):(\d+)", sentence)]
        beyond = re.search("just after the FOR|makes no turns", sentence)
        targets = [listing.after(place) for place in named if listing.step_at(place)] if beyond else named
        assert following.position in targets or "by way of the POKEs" in sentence, (step.listed, sentence)
        jumps += 1
    return jumps


def test_the_jumps_that_the_notes_describe_are_those_that_the_rom_makes(reversi):
    assert check_jumps(reversi, "p q m") > 15


@pytest.mark.parametrize("make", [plain_program, structured_program])
def test_the_jumps_of_random_programs_are_described_truly(make):
    documents = [pack(opened(make(random.Random(seed))), Options(120, effort=QUICK)) for seed in range(3)]
    assert sum(map(check_jumps, documents)) > 3
    assert all("Statement by statement" in notes_text(document, {"title": ""}, "keys") for document in documents)


def test_calls_into_a_line_and_chains_of_else_are_described_truly():
    numbers = range(14)
    calls = [f"  part{n}: part{(n * 5) % 14}" for n in numbers]
    chain = ["  IF i = 1 THEN", "PLOT 1, i", "ELSE IF i = 2 THEN", "BORDER i", "ELSE", "INK i", "END IF"]
    subs = [f"SUB part{n}\n  PLOT {n}, i\nEND SUB" for n in numbers]
    text = "\n".join(["FOR i = 1 TO 3", *calls, *chain, "NEXT i", *subs])
    document = packed(text, smallest=True, without={"inlining", "rolling", "outlining", "unrolling"})
    assert check_jumps(document) > 14
    assert {"A call into the middle of a line", "A FOR that stands for an ELSE"} <= idioms(document).keys()
    sentences = " ".join(chapter(document, "Statement by statement").split())
    for n in numbers:
        place = re.search(rf"Calls SUB part{n}, at (\d+:\d+)", sentences)[1]
        assert re.search(rf" {place} PLOT {n},", sentences)


def test_each_form_of_a_test_is_described_the_right_way_round():
    rows = [f"  IF n > {limit} THEN BEEP .01, {limit}: PLOT n, {limit * 7 % 23}" for limit in range(1, 25)]
    source = opened("\n".join(["FOR i = 1 TO 20", "  n = RND * 13", *rows, "NEXT i"]))
    listing = Listing(pack(source, Options(120, effort=QUICK, without={"rolling", "outlining"})))
    forms = set()
    for step in listing.steps:
        test = re.search(r"If n(>|<=)(\d+), (.*) Otherwise (.*)", Describer(listing).sentences(step))
        if test:
            sign, limit, if_so, if_not = test.groups()
            assert f"[BEEP .01, {limit}]" in (if_so if sign == ">" else if_not)
            forms.add(step.form)
    assert len(forms) > 1


@pytest.mark.parametrize("test", ["POKE 23618,3: POKE 23620 OR n>1,2", "GO TO 3-(1 AND n>1)", "IF n-1 THEN GO TO 2"])
@pytest.mark.parametrize("n", [1, 2])
def test_a_jump_that_is_written_by_hand_is_described_the_right_way_round(test, n):
    document = opened(f"1 LET n={n}: {test}\n2 STOP\n3 STOP: STOP")
    listing = Listing(document)
    (step,) = (step for step in listing.steps if step.jump and step.jump.condition)
    claims = re.match(r"If n(?:>|<>)1, \D*(\d+):(\d+).* Otherwise \D*(\d+):(\d+)", Describer(listing).sentences(step))
    places = list(map(int, claims.groups()))
    positions = executed(document)
    assert list(positions[positions.index(step.position) + 1]) == (places[:2] if n > 1 else places[2:])


def idioms(document):
    """Returns the place of each idiom's example."""
    return dict(re.findall(r"(?ms)^([^\n]+)\n-+\n.*?^  (\d+:\d+)  ", chapter(document, "Idioms")))


def test_only_the_idioms_that_a_listing_uses_are_explained(reversi):
    assert idioms(opened("10 PRINT 1")) == {}
    found = idioms(reversi)
    steps = {f"{step.line}:{step.position[1]}": step.listed for step in Listing(reversi).steps}
    assert steps[found["A picture in a string"]].startswith("POKE")
    assert steps[found["A FOR that stands for an IF"]].startswith("FOR")
    assert "A block copy" not in found
    assert chapter(reversi, "Idioms").count("neither machine code nor self-modification") == len(found)


BLOCK_COPY = """10 FOR i=0 TO 17: READ n: POKE 65000+i,n: NEXT i
20 DATA 65,36,14,0,0,88,224,2,44,66,36,14,0,32,88,224,2,41
30 POKE 23563,232: POKE 23564,253
40 LET a$=b$
50 POKE 23564,0"""


def test_a_block_copy_is_explained():
    document = packed(BLOCK_COPY, smallest=True)
    assert "A block copy" in idioms(document) and "A block copy" in idioms(opened(BLOCK_COPY))
    assert "Copies b$ into the block of memory" in chapter(document, "Statement by statement")


def test_a_row_of_several_lines_is_quoted_whole_and_the_librarys_constants_are_left_out():
    document = packed("USE screen\nCONST rows = 1\nPRINT RND + \\\n  rows\nscroll_colours(rows, 0)")
    assert re.search(r"PRINT RND \+ \\\n +rows\n", chapter(document, "Statement by statement"))
    assert re.findall(r"(?m)^(\w+) +-?\d", chapter(document, "Constants and pictures")) == ["rows"]
    assert "A block copy" in idioms(document)
