import pytest

import tenliner


@pytest.mark.parametrize(
    ("line", "stored", "keys", "text"),
    [
        ("1 PRINT 13", 5, 4, 10),
        ('10 PRINT "{INK 2}{AT 1,14}{A}"', 12, 11, 17),
        ("1 DEF FN f(x)=SIN x", 10, 16, 19),
        ("100 IF a THEN CLS", 8, 10, 17),
    ],
)
def test_the_three_rules(line, stored, keys, text):
    program = tenliner.build(line)
    lengths = [tenliner.lint(program, count=rule).lines[0].length for rule in ("stored", "keys", "text")]
    assert lengths == [stored, keys, text]


@pytest.mark.parametrize(("length", "first"), [(80, "PUR-80"), (81, "PUR-120"), (121, "EXTREME-256"), (257, None)])
def test_a_line_may_fill_its_category_exactly(length, first):
    verdict = tenliner.lint(tenliner.build("1 REM " + "x" * (length - 3)))
    assert next(iter(verdict.categories), None) == first
