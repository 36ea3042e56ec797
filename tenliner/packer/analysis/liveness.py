"""Which variables may yet be read, at each statement."""

from tenliner.basic.tree import Symbol
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Bits, Flow
from tenliner.packer.ir import Code


class Liveness:
    def __init__(self, code: Code) -> None:
        flow, effects = code.ask(Flow), code.ask(Effects)
        self._bits = Bits()
        uses = [self._bits.of(effects.reads(node)) for node in flow.nodes]
        self._live = flow.live(uses, [self._bits.of(effects.replaces(node)) for node in flow.nodes])
        self._unset = flow.unset(self._live)

    def is_live(self, symbol: Symbol, index: int) -> bool:
        """Just before this statement."""
        return bool(self._live[index] & self._bits.of([symbol]))

    def may_be_unset(self, symbol: Symbol) -> bool:
        """Whether anything may read it before it has been made."""
        return bool(self._unset & self._bits.of([symbol]))
