import json
from html.parser import HTMLParser
from pathlib import Path

import pytest


def profile(cli, text, *options, file="a.bas"):
    Path(file).write_text(text)
    return json.loads(cli("profile", file, "--json", *options).stdout)


def test_counts_are_exact_and_times_are_the_spectrums(cli):
    found = profile(cli, "10 FOR i=1 TO 7: IF i>5 THEN BEEP .5,0\n20 NEXT i: PAUSE 100: STOP: CLS")
    first, second = (line["statements"] for line in found["lines"])
    assert [each["count"] for each in first + second] == [1, 7, 2, 7, 1, 1, 0]
    assert first[2]["seconds"] == pytest.approx(1, abs=0.05)
    assert (second[1]["seconds"], found["waiting"]) == (pytest.approx(2, abs=0.03), 0)


@pytest.mark.parametrize("wait", ["PAUSE 0", "INPUT a$", "FOR i=1 TO 30: PRINT: NEXT i"])
def test_waiting_is_apart_and_the_parts_add_up(cli, wait):
    found = profile(cli, f"1 {wait}\n2 GO TO 2", "--keys", "3s ENTER", "--seconds", 5)
    statements = [each["seconds"] for line in found["lines"] for each in line["statements"]]
    assert found["waiting"] == pytest.approx(3, abs=0.25)
    assert sum(statements) == pytest.approx(sum(line["seconds"] for line in found["lines"]))
    assert sum(statements) + found["waiting"] == pytest.approx(found["seconds"]) == pytest.approx(5, abs=0.03)


@pytest.mark.parametrize("packing", [(), ("--category", "PUR-80")])
def test_time_is_mapped_to_the_source(cli, packing):
    found = profile(cli, "CLS\n\nFOR count = 1 TO 3 + RND\n  BEEP .3, count\nNEXT count", *packing, file="a.ten")
    slowest = max((each for line in found["lines"] for each in line["statements"]), key=lambda each: each["seconds"])
    assert (slowest["source"], slowest["count"]) == ({"file": "a.ten", "line": 4}, 3)
    table = cli("profile", "a.ten", *packing).stdout.split("source line\n")[1]
    assert table.splitlines()[0].endswith("a.ten:4      BEEP .3, count")


def test_an_error_is_reported_after_the_figures(cli):
    Path("a.bas").write_text("1 PRINT 1/0")
    result = cli("profile", "a.bas")
    assert (result.exit_code, "1:1" in result.stdout, "6 Number too big" in result.stderr) == (1, True, True)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(("file", "number"), [("a&amp;b.bas", "1 "), ("a.ten", "# <i>\n")])
def test_program_text_on_the_page_stays_text(cli, tmp_path, file, number):
    Path(file).write_text(number + 'PRINT "</td><script>x</script>&lt;"')
    assert cli("profile", tmp_path / file, "--html", "a.html").exit_code == 0
    text = Path("a.html").read_text("utf-8")
    page = Page(text)
    assert not page.tags & {"script", "i"}
    assert "</td><script>x</script>&lt;" in page.text and file in page.text
    assert tmp_path.name not in text


def test_loading_graphics_is_charged_to_no_row_of_the_source(cli):
    Path("a.ten").write_text("UDG dot\n" + "...##...\n" * 8 + 'END UDG\nPRINT "{udg dot}"')
    statements = [
        each for line in json.loads(cli("profile", "a.ten", "--json").stdout)["lines"] for each in line["statements"]
    ]
    assert [each["text"] for each in statements if each["source"]] == ['PRINT "{A}"']
    assert "loading graphics" in cli("profile", "a.ten").stdout


TIMED = """FOR turn = 1 TO 5 + RND * 0
  note(turn): note(turn)
NEXT turn

SUB note(pitch)
  BEEP .1, pitch
  PRINT AT 0, 0; pitch
END SUB
"""


@pytest.mark.parametrize("packing", [(), ("--category", "PUR-80")])
def test_a_call_and_a_loops_pass_have_their_milliseconds(cli, packing):
    found = profile(cli, TIMED, *packing, file="a.ten")
    [call], [loop] = found["calls"], found["loops"]
    assert (call["name"], call["count"], loop["source"]["line"], loop["count"]) == ("SUB note", 10, 1, 5)
    for column in ("ms", "packed_ms") if packing else ("ms",):
        assert 100 < call[column] < 160 and 2 * call[column] <= loop[column] < 2 * call[column] + 30
    assert (call["packed_ms"] is None) == (not packing)


def test_plain_basic_has_calls_and_loops_too(cli):
    found = profile(cli, "10 LET a=0\n20 GO SUB 50: LET a=a+1: IF a<4 THEN GO TO 20\n30 STOP\n50 PAUSE 10: RETURN")
    assert [(each["count"], round(each["ms"], -2)) for each in found["calls"] + found["loops"]] == [(4, 200)] * 2


@pytest.mark.parametrize(("trap", "keyword"), [("i^2", "↑"), ("SQR i", "SQR"), ("RND", "RND")])
def test_a_trap_gets_a_hint_only_where_it_is_hot(cli, trap, keyword):
    [hint] = profile(cli, f"1 LET i=2: LET a={trap}\n2 FOR i=1 TO 30: LET a={trap}: NEXT i")["hints"]
    assert hint["source"]["line"] == 2 and hint["advice"].startswith(keyword)


def test_the_page_shows_size_as_well_as_time(cli):
    Path("a.ten").write_text(TIMED)
    cli("profile", "a.ten", "--category", "PUR-80", "--html", "a.html")
    text = Page(Path("a.html").read_text("utf-8")).text
    assert "characters" in text and "packed ms" in text and "SUB note" in text
