import json
from pathlib import Path


def test_a_finding_has_a_place_and_a_code_and_can_be_switched_off(cli):
    Path("a.bas").write_text('10 PRINT "\\a";x:\\\n   RANDOMIZE USR 0')
    result = cli("lint", "a.bas")
    firsts = [line for line in result.stderr.splitlines() if line.startswith("a.bas")]
    assert result.exit_code == 1
    assert firsts[0].startswith("a.bas:1:15: warning: ") and firsts[0].endswith("[undefined-variable]")
    assert firsts[1].startswith("a.bas:2:14: error: ") and firsts[1].endswith("[machine-code]")
    result = cli("lint", "a.bas", "--ignore", "machine-code,undefined-variable")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "fits PUR-80" in result.stdout


def test_an_unknown_code_is_wrong_usage(cli):
    result = cli("lint", "-", "--ignore", "machinecode", input="1 CLS")
    assert result.exit_code == 2 and "machine-code" in result.stderr


def test_json_gives_the_line_of_a_syntax_error(cli):
    [found] = json.loads(cli("lint", "-", "--json", input="10 CLS\n20 PRINT +").stdout)
    assert [(each["code"], each["severity"], each["line"]) for each in found["problems"]] == [("syntax", "error", 20)]
