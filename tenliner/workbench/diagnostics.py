"""Words lint's findings in the author's terms: the file, its line and the long name."""

from collections.abc import Collection
from dataclasses import replace

from tenliner.basic.errors import Fault, Place
from tenliner.basic.extensions import A_128K
from tenliner.basic.program import Program
from tenliner.basic.scanner import statement_spans
from tenliner.contest.categories import Category
from tenliner.contest.counting import Rule
from tenliner.contest.lint import Verdict, judge
from tenliner.contest.problems import Problem
from tenliner.workbench.document import Document
from tenliner.workbench.mentions import mentions


def problem_fault(document: Document, problem: Problem) -> Fault:
    """Lint's finding at its place. Lint knows only stored names, so a hint gives the written one."""
    if problem.fault:
        return replace(problem.fault, message=f"{problem.fault.message} [{problem.code}]")
    lines = (line for line in document.program.lines if line.number == problem.line and document.source)
    named = (each for line in lines for each in mentions(document, line) if each.offset == problem.offset)
    renamed = next((each for each in named if each.meant and each.meant.name != each.stored.name), None)
    place = renamed.own_place if renamed else document.place_of(problem.line, problem.offset)
    hint = f"{str(renamed.stored).removesuffix('()')} is the stored name of {renamed.written}" if renamed else ""
    return Fault(place, f"{problem.message} [{problem.code}]", hint, problem.severity)


def source_problems(document: Document, ignore: Collection[str] = ()) -> tuple[Problem, ...]:
    from tenliner.language.suspicions import suspicions

    found = (each for each in suspicions(document.source) if each.code not in ignore) if document.source else ()
    return tuple(
        Problem(code, "warning", None, f"{fault.place}: {fault.message}", fault=fault) for code, fault in found
    )


def source_warnings(document: Document) -> list[Fault]:
    """Without those that a game has as a matter of course while it is being written."""
    return [problem_fault(document, each) for each in source_problems(document, ("unused", "no-cls"))]


def statement_span(program: Program, line: int, statement: int) -> tuple[bytes, int] | None:
    """A statement's bytes, and where in its line they start."""
    body = next((each.body for each in program.lines if each.number == line), b"")
    spans = statement_spans(body)
    if not body or not 1 <= statement <= len(spans):
        return None
    start, end = spans[statement - 1]
    return body[start:end], start


def statement_place(document: Document, line: int, statement: int) -> Place:
    span = statement_span(document.program, line, statement)
    return document.place_of(line, span[1]) if span else document.place_of(None)


def judge_for_its_machine(
    document: Document, category: Category | None, rule: Rule, ignore: Collection[str]
) -> Verdict:
    """One that is meant for a 128K is not told that it needs one."""
    verdict = judge(document.program, category, rule, ignore)
    if not document.start.is_128k:
        return verdict
    return replace(
        verdict, problems=tuple(each for each in verdict.problems if not each.message.endswith(f"needs {A_128K}"))
    )
