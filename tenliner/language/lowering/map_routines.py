"""Chooses among the forms of a MAP, which maps/ writes, by their length and their time."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from tenliner.language.lowering.maps.direct import direct_prints
from tenliner.language.lowering.maps.frame import MapForm, MapFrame, Use, listed
from tenliner.language.lowering.maps.phrased import phrased_forms
from tenliner.language.lowering.maps.plain import plain_forms
from tenliner.language.lowering.maps.striped import striped_forms
from tenliner.packer.cost.times import usual_time
from tenliner.packer.ir.building import string
from tenliner.packer.ir.printer import expression_size, statement_size

_T_STATES_A_SECOND = 3_500_000


class MapStyle(Enum):
    """How a MAP trades size for speed. The value is how many characters it would spend to save a second of a call."""

    FASTEST = 1500
    QUICK = 400
    BALANCED = 130
    COMPACT = 70
    TIGHT = 25
    SHORT = 0


class _PricedForm(NamedTuple):
    form: MapForm
    # In characters.
    size: int
    # For one call of each subroutine.
    seconds: float


class MapRoutines:
    """All the forms of one MAP for these uses. Printing and copying may share a form, or each have its own."""

    def __init__(self, frame: MapFrame, uses: Sequence[Use]) -> None:
        self.codes = frame.codes
        self._frame = frame
        grids = [grid for grid in uses if grid]
        # The forms to choose from, for each kind of use.
        self._apart: list[list[_PricedForm]] = []
        if None in uses:
            direct = (MapForm(b"", {None: body}) for body in direct_prints(frame))
            self._apart.append(list(map(_with_price, (*_stored_forms(frame, [None]), *direct))))
        if grids:
            self._apart.append(list(map(_with_price, _stored_forms(frame, grids))))
        self._shared = list(map(_with_price, _stored_forms(frame, uses))) if len(self._apart) > 1 else []

    def best_forms(self, style: MapStyle) -> list[MapForm]:
        """Returns forms that serve all the uses between them."""

        def cost(priced: _PricedForm) -> float:
            return priced.size + style.value * priced.seconds

        best = [min(forms, key=cost) for forms in self._apart]
        shared = min(self._shared, key=cost, default=None)
        if shared and cost(shared) < sum(map(cost, best)):
            best = [shared]
        return [self._with_position_check(priced.form) for priced in best]

    def _with_position_check(self, form: MapForm) -> MapForm:
        if None not in form.bodies:
            return form
        return MapForm(form.text, form.bodies | {None: [*self._frame.position_check(), *form.bodies[None]]})


def _stored_forms(frame: MapFrame, uses: Sequence[Use]) -> Iterator[MapForm]:
    for forms in (plain_forms, striped_forms, phrased_forms):
        yield from forms(frame, uses)


def _with_price(form: MapForm) -> _PricedForm:
    statements = [statement for body in form.bodies.values() for statement in body]
    size = sum(statement_size(listed(statement.node)) for statement in statements)
    size += expression_size(listed(string(form.text)))
    time = sum(statement.runs * usual_time(statement.node) for statement in statements)
    return _PricedForm(form, size, time / _T_STATES_A_SECOND)
