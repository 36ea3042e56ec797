"""Chooses among the forms of a source: its alternative translations, from the fastest to the shortest.

The compiler can draw a MAP in several ways. They leave the same picture on the screen, but do not draw it in the same
order. A form is named by its index in `Source.forms`; plain BASIC has only form 0.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.symbols import Purpose
from tenliner.packer.cost.profile import Profile
from tenliner.packer.driver.options import Options
from tenliner.packer.ir.code import Code, size_of
from tenliner.packer.unpacked import write_unpacked
from tenliner.workbench.document import Document

if TYPE_CHECKING:
    from tenliner.packer.driver.result import Packed

# No pass shortens a program so much that one which is this many times as long as its lines could fit.
_HOPELESS = 1.5
# A shorter form must score this many times as well as a faster one, since layouts differ by about so much by chance.
_CLEARLY_BETTER = 1.01


def worth_trying(document: Document, options: Options, profile_of: Callable[[int], Profile]) -> tuple[list[int], bool]:
    """Returns the distinct forms that may fit, the fastest first, and whether the packer's play can tell them apart.

    It cannot if it never comes to a MAP. No form is then tried that is longer than the one that `run` executes.
    """
    forms = document.source.forms if document.source else []
    shortest = max(len(forms) - 1, 0)
    room = _HOPELESS * options.budget.limit * options.budget.lines
    faster = [
        index
        for index, code in enumerate(forms[:-1])
        if code not in forms[index + 1 :] and (options.is_free or size_of(code) < room)
    ]
    if options.smallest or not faster:
        return [shortest], False
    if _uses_a_map(forms[faster[0]], profile_of(faster[0])):
        return [*faster, shortest], True
    return [*(index for index in faster if index >= form_of_run(document)), shortest], False


def _uses_a_map(code: Code, profile: Profile) -> bool:
    marks = (statement for statement in code.statements if statement.kind == Kind.MARK)
    return any((mark.place, Kind.RETURN) in profile.counts for mark in marks if mark.node.label.purpose is Purpose.MAP)


def best_by_objective(
    forms: list[int], last_to_time: int, pack: Callable[[int], "Packed"], speed_of: Callable[["Packed"], float]
) -> "Packed":
    """Hill climbing: packs ever shorter forms, for as long as the room that they leave improves the objective.

    A form after `last_to_time` is tried only if no other fits. Raises DoesNotFit for the last form if none does.
    """
    from tenliner.packer.refusals import DoesNotFit

    best = None
    for form in forms:
        if best and form > last_to_time:
            break
        try:
            packed = pack(form)
        except DoesNotFit:
            if not best and form == forms[-1]:
                raise
            continue
        if best and speed_of(packed) < _CLEARLY_BETTER * speed_of(best):
            break
        best = packed
    assert best
    return best


def in_form(document: Document, form: int) -> Document:
    """Returns the unpacked build of one form, without the source's ASSERTs."""
    source = document.source
    if not source:
        return document
    code = source.forms[form]
    if code is source.checked:
        return document
    written = write_unpacked(code)
    program = replace(written.program, name=document.program.name)
    return replace(
        document, program=program, source_map=written.source_map, source=replace(source, code=code, checked=code)
    )


def form_of_run(document: Document) -> int:
    """Returns the form of the unpacked build, which `run` executes."""
    return document.source.forms.index(document.source.code) if document.source else 0


def has_another_form(document: Document, form: int) -> bool:
    """Whether this form draws its MAPs otherwise than the unpacked build does."""
    return bool(document.source and document.source.forms[form] != document.source.code)


def as_it_was_packed(original: Document, packed: Document) -> Document:
    """Returns the original in the form that the packer chose."""
    return in_form(original, packed.packing.form) if packed.packing else original
