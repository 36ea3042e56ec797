import re
from collections import Counter
from pathlib import Path

import pytest

import tenliner
from tenliner.basic.tree.kinds import Kind
from tenliner.packer.cost.effort import QUICK
from tenliner.packer.driver.options import Options
from tenliner.workbench.debugging.debugger import debugger_for
from tenliner.workbench.debugging.panel import Panel
from tenliner.workbench.debugging.requests import break_positions
from tenliner.workbench.packing.pack import pack
from tenliner.workbench.running.run import Run, run_of
from tests.support import stale_values
from tests.support.packing import opened

GAME = """DIM Board(2, 3): DIM names$(2, 4)
Score = 0
FOR turn = 1 TO 3
  mark(turn)
NEXT turn
names$(2) = "Zoe"
PRINT Score; Board(2, 3 + INT RND); names$(2 + INT RND)

SUB mark(n)
  # A remark
  Board(2, n) = n * 10
  earn(n + RND * 0)
END SUB

SUB earn(n)
  Score = Score + n
END SUB
"""
PLAIN = "10 LET a=1\n20 GO SUB 100: GO SUB 100\n30 STOP\n100 LET a=a*3: RETURN\n"


@pytest.fixture
def run(cli):
    def run(*options, text=GAME, file="a.ten"):
        Path(file).write_text(text)
        return cli("run", file, "--headless", *options)

    return run


def changes(result):
    return [row.split(" s  ")[1] for row in result.stdout.splitlines() if " s  " in row]


def test_vars_prints_each_variable_by_its_own_name_and_arrays_as_grids(run):
    assert run("--vars").stdout.splitlines()[1:] == [
        "earn.n = 3",
        "mark.n = 3",
        "Score = 6",
        "turn = 4",
        "Board = array(2, 3)",
        "   0  0  0",
        "  10 20 30",
        "names$ = array(2, 4)",
        '  "    "',
        '  "Zoe "',
    ]


def test_a_break_stops_before_its_line_and_shows_the_calls(run):
    result = run("--break", 16, "--vars")
    calls = ["at a.ten:16 in SUB earn", "called from a.ten:12 in SUB mark", "called from a.ten:4"]
    assert (result.exit_code, result.stdout.splitlines()[:3]) == (0, calls)
    assert "Score = 0\n" in result.stdout and "stopped before a.ten:16" in result.stderr


def test_a_break_on_a_remark_goes_to_the_next_code(run):
    assert re.search("stop is before line 11\nstopped before a.ten:11", run("--break", "a.ten:10").stderr)


def test_a_break_can_be_in_an_included_file(run):
    Path("more.ten").write_text("SUB more\n  BEEP .01, 1\nEND SUB")
    assert "stopped before more.ten:2" in run("--break", "more.ten:2", text='INCLUDE "more.ten"\nmore').stderr


@pytest.mark.parametrize("line", ["100", "a.bas:4"])
def test_in_plain_basic_a_break_is_a_line_number_or_a_row_of_a_file(run, line):
    result = run("--break", line, "--vars", text=PLAIN, file="a.bas")
    assert result.stdout.splitlines() == ["at a.bas:4 (100:1)", "called from a.bas:2 (20:1)", "a = 1"]


def test_a_tape_is_debugged_by_its_line_numbers(cli):
    tenliner.save(tenliner.build(PLAIN), "a.tap")
    assert changes(cli("run", "a.tap", "--headless", "--trace", "a")) == ["10:1  a = 1", "100:1  a = 3", "100:1  a = 9"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--break", 99), "no code from that line on"),
        (("--break", "b.ten:1"), "no file has that name; there are a.ten"),
        (("--break", "top"), "not of the form LINE or FILE:LINE"),
        (("--trace", "scroe"), "did you mean score?"),
    ],
)
def test_what_the_program_does_not_have_is_refused(run, options, message):
    result = run(*options)
    assert result.exit_code and message in result.stderr


def test_a_break_that_is_never_reached_is_mentioned(run):
    assert "did not come to a --break" in run("--break", 2, text="IF RND > 2 THEN\n  CLS\nEND IF").stderr


@pytest.mark.parametrize("packing", [(), ("--category", "PUR-80")])
def test_a_trace_has_each_change_with_its_line(run, packing):
    assert changes(run("--trace", "score, BOARD", *packing))[-4:] == [
        "a.ten:11  Board(2, 2) = 20",
        "a.ten:16  Score = 3",
        "a.ten:11  Board(2, 3) = 30",
        "a.ten:16  Score = 6",
    ]


def test_a_trace_has_the_spectrums_time(run):
    first, second = re.findall(r"([\d.]+) s", run("--trace", "a", text="a = 1\nPAUSE 100\na = 2\nPRINT a").stdout)
    assert float(second) - float(first) == pytest.approx(2, abs=0.03)


def test_watching_takes_no_spectrum_time(run):
    text = "FOR i = 1 TO 300: a = i * i: NEXT i\nPRINT PEEK 23672; a"
    alone, traced = run("--text", text=text), run("--text", "--trace", "a", "--vars", text=text)
    assert len(changes(traced)) == 300 and alone.stdout in traced.stdout


def test_what_has_been_packed_away_is_said_to_be(run):
    result = run("--category", "PUR-80", "--vars", "--trace", "gone", "--break", 1, text="gone = 5\nPRINT RND")
    assert "gone = (packed away)" in result.stdout
    assert "gone has been packed away" in result.stderr and "that line has been packed away" in result.stderr


def test_the_packers_own_calls_are_not_shown_as_the_authors():
    repeated = 'PRINT RND; "a long text that the packer keeps in a subroutine": BEEP .01, RND * 12\n'
    document = pack(
        opened("".join(f"{repeated}{other}\n" for other in ("CLS", "PLOT 1, 2", "BORDER 3"))),
        Options(256, smallest=True),
    )
    run = Run(document.program)
    debugger = debugger_for(document, run)
    debugger.breaks = {
        at: each.place for at, each in debugger.statements.by_position.items() if each.node.kind == Kind.BEEP
    }
    run.finish()
    assert "GO SUB" in tenliner.listing(document.program) and run.machine.is_held
    assert [each.split()[0] for each in debugger.calls()] == ["at"]


def test_an_error_shows_the_values_in_its_statement(run):
    message = run(text='DIM board(16): cell = 8: name$ = "x"\nPRINT name$; board(cell * 2 + 1)').stderr
    assert "subscript 17 is outside board(16)" in message and 'values: name$ = "x", cell = 8' in message


def test_a_run_result_has_the_variables_of_plain_basic():
    result = tenliner.run(tenliner.build('1 DIM a(2,2): LET a(2,1)=-3: LET a=2.5: LET Long=3: LET c$="{A}x"'))
    assert result.variables == {"a()": [[0, 0], [-3, 0]], "a": 2.5, "long": 3, "c$": "{A}x"}
    assert result in {result}


@pytest.mark.parametrize("opened", [tenliner.load, lambda path: tenliner.pack(path, "PUR-80")])
def test_a_run_result_has_a_sources_own_names(opened, tmp_path):
    (tmp_path / "a.ten").write_text(GAME)
    found = tenliner.run(opened(tmp_path / "a.ten")).variables
    assert (found["Score"], found["Board"], found["names$"]) == (6, [[0, 0, 0], [10, 20, 30]], ["    ", "Zoe "])


MERGED = (
    "CLS\nx = INT (RND * 5) + 10\nFOR i = 1 TO 30\n  x += 1\n  PRINT AT 0, 0; i\n  x += 2\n  PRINT AT 1, 0; x\nNEXT i"
)


def test_a_value_that_is_behind_or_ahead_of_the_source_is_marked(run):
    rows = run("--break", 5, "--vars", "--category", "PUR-80", text=MERGED).stdout.splitlines()
    assert rows[:2] == ["at a.ten:5", "i = 1"]
    assert re.fullmatch(r"x = 1[03]  \(out of date: unpacked, it is 11\)", rows[2])


def test_a_merged_assignment_is_traced_at_the_row_that_gives_its_value(run):
    # A loop of an unknown length is not unrolled.
    result = run("--trace", "x", "--category", "PUR-80", text=MERGED.replace("TO 30", "TO 30 + RND"))
    assert changes(result)[1] == "a.ten:6  x = 13" and "some changes of x have been packed away" in result.stderr


def test_the_panel_marks_a_stale_value_after_keys_have_been_read():
    document = pack(opened(MERGED.replace("  x += 1", "  PAUSE 0\n  x += 1")), Options(80, effort=QUICK))
    run = run_of(document, "a b c")
    debugger = debugger_for(document, run)
    debugger.breaks = break_positions(debugger.statements, [("", 6)], print)
    for _ in range(3):
        run.finish()
    rows = ["".join(text for text, _ in row) for row in Panel(debugger).body(60)]
    assert rows == ["i = 3", "x = 16 (out of date: unpacked, it is 17)"]


def test_an_error_marks_a_value_whose_assignment_its_statement_has_taken_over(run):
    text = "DIM a(3): x = INT RND + 3: y = INT RND\nPRINT x; y; y\nx += 1\nPRINT a(x + y)"
    assert "values: x = 3 (perhaps out of date), y = 0" in run("--category", "PUR-80", text=text).stderr


def test_a_stop_in_a_row_that_has_become_arithmetic_says_so(run):
    text = "x = 0\nFOR i = 1 TO 9\n  IF i > 1 THEN\n    x += 1\n  END IF\n  PRINT x\nNEXT i"
    result = run("--break", 4, "--vars", "--category", "PUR-80", text=text)
    assert "merged that line with a condition" in result.stderr
    assert "i = 1  (out of date: unpacked, it is 2)" in result.stdout


def test_a_call_that_is_packed_away_between_two_others_is_mentioned(run):
    outer = 'SUB outer\n  PRINT RND; "a text that is too long to be written out three times"\n  inner\n  CLS\nEND SUB\n'
    text = f"outer\nBEEP .1, 1\nouter\nBEEP .1, 2\nouter\nBEEP .1, 3\n{outer}SUB inner\n  BORDER RND\nEND SUB"
    rows = run("--break", 13, "--vars", "--category", "PUR-80", text=text).stdout.splitlines()
    assert rows[:3] == ["at a.ten:13 in SUB inner", "its call has been packed away", "called from a.ten:1"]


def test_random_packed_programs_show_most_values_and_no_stale_one_unmarked():
    total = Counter()
    for seed in range(12):
        tally, wrong = stale_values.compare(seed)
        assert wrong == []
        total += tally
    for kind in ("break", "end", "trace"):
        assert total[kind, False] > 3 * total[kind, True]
