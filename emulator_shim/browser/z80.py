"""Makes the page's Z80 from the source of SkoolKit's simulator, so that Python and the page share one Z80."""

import ast
from functools import cache

from skoolkit import cmiosimulator, simutils

from emulator_shim.browser.translation import translate_method, translate_table
from emulator_shim.machine.model import Model
from emulator_shim.machine.rom import skoolkit_folder

# The page has its own set-up and main loop, and takes no short cuts through loops.
_UNUSED_METHODS = ("__init__", "set_tracer", "run", "djnz_fast", "ldir_fast")
# These overrides call the method that they replace.
_EXTENDED_METHODS = ("accept_interrupt",)
# In T-states. An instruction that starts this long before the contention does may still run into it.
_LONGEST_INSTRUCTION = 23


@cache
def z80_script() -> str:
    """Returns a script that defines `addZ80Methods`, which gives an object the methods of SkoolKit's CMIOSimulator.

    That function takes the object, the `contention_delays` and the helpers in `tables.js`. It builds the look-up tables
    at every call.
    """
    tables = _module("simtables")
    simulator = _module("simulator")
    base_methods = _methods(simulator)
    methods = base_methods | _methods(_module("cmiosimulator"))
    registers = {name: index for name, index in vars(simutils).items() if isinstance(index, int)}
    rows = [
        '"use strict";',
        "function addZ80Methods(self,delays,{range,countBits,flatten,subtable,SCRATCH}){",
        "const DELAYS_48K=delays,DELAYS_128K=delays,base={};",
        *(f"const {name}={index};" for name, index in registers.items()),
        *map(translate_table, (*_tables(tables), *_tables(simulator))),
        *(f"base.{name}={translate_method(base_methods[name])};" for name in _EXTENDED_METHODS),
        *(f"self.{name}={translate_method(method)};" for name, method in methods.items()),
        "}",
    ]
    return "\n".join(rows)


def z80_settings(model: Model) -> dict[str, int]:
    """Returns the attributes that a CMIOSimulator sets for a model. Memory is contended between `t0` and `t1`."""
    first, last = simutils.CONTENTION_INTERVALS[model.is_128k]
    return {
        "frame_duration": model.frame_tstates,
        "int_active": simutils.INT_ACTIVE[model.is_128k],
        "t0": first - _LONGEST_INSTRUCTION,
        "t1": last,
    }


def contention_delays(model: Model) -> bytes:
    """Returns how long an access to contended memory must wait, for every T-state of a frame."""
    return bytes(cmiosimulator.DELAYS_128K if model.is_128k else cmiosimulator.DELAYS_48K)


def _module(name: str) -> ast.Module:
    return ast.parse((skoolkit_folder() / f"{name}.py").read_bytes())


def _tables(module: ast.Module) -> list[ast.stmt]:
    """Returns a module's assignments, without its dictionary of settings."""
    return [node for node in module.body if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Dict)]


def _methods(module: ast.Module) -> dict[str, ast.FunctionDef]:
    """Returns the methods that the page needs of the one class in a module, by name."""
    (definition,) = (node for node in module.body if isinstance(node, ast.ClassDef))
    methods = (node for node in definition.body if isinstance(node, ast.FunctionDef))
    return {method.name: method for method in methods if method.name not in _UNUSED_METHODS}
