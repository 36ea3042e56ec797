"""The engine for big boards: the same loops, compiled by numba. Only the 3D game imports this."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
from numba.extending import register_jitable

from tenliner.games import flood
from tenliner.games.engine import Engine
from tenliner.games.solver import deduction

# No loop allocates, and counting references to its arrays would take most of its time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def compile_with_callers(*helpers: Callable[..., Any], **options: Any) -> None:
    for helper in helpers:
        register_jitable(**_OPTIONS, **options)(helper)


@cache
def compiled(loop: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """It is compiled when first called, and kept on disk. It lets other threads run meanwhile."""
    try:
        return cast(Callable[..., Any], numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(loop))
    except RuntimeError:
        # numba has found no folder that it may write to.
        return cast(Callable[..., Any], numba.njit(nogil=True, **_OPTIONS, **options)(loop))


compile_with_callers(flood.flood, *deduction.HELPERS)
COMPILED = Engine(compiled, lambda array: array)
