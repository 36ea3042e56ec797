"""Judges a program against the contest's limits."""

from collections.abc import Iterator
from dataclasses import dataclass

from tenliner.basic.program import Program
from tenliner.contest.categories import CATEGORIES, MAX_LINES, Category
from tenliner.contest.counting import Rule, line_length, overflow_offset


@dataclass(frozen=True)
class Problem:
    """A finding. `line` is a BASIC line number, and `offset` a place among that line's stored bytes."""

    code: str
    severity: str
    line: int | None
    message: str
    offset: int | None = None


@dataclass(frozen=True)
class LineLength:
    number: int
    length: int


@dataclass(frozen=True)
class Verdict:
    lines: tuple[LineLength, ...]
    # The names of the categories that the program fits.
    categories: tuple[str, ...]
    problems: tuple[Problem, ...]

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)


def judge(program: Program, category: Category | None = None, rule: Rule = "stored") -> Verdict:
    """Each line's length and the categories that fit. Size is a problem only when a category is given."""
    lines = tuple(LineLength(line.number, line_length(line, rule)) for line in program.lines)
    longest = max((line.length for line in lines), default=0)
    fitting = tuple(each.name for each in CATEGORIES if len(lines) <= MAX_LINES and longest <= each.limit)
    return Verdict(lines, fitting, tuple(_size_problems(program, category, rule)) if category else ())


def _size_problems(program: Program, category: Category, rule: Rule) -> Iterator[Problem]:
    if len(program.lines) > MAX_LINES:
        message = f"the program has {len(program.lines)} lines; {category.name} allows {MAX_LINES}"
        yield Problem("too-many-lines", "error", program.lines[MAX_LINES].number, message)
    for line in program.lines:
        offset = overflow_offset(line, category.limit, rule)
        if offset is not None:
            length = line_length(line, rule)
            message = (
                f"line {line.number} has {length} characters, {length - category.limit} too many for {category.name}"
            )
            yield Problem("line-too-long", "error", line.number, message, offset)
