"""The passes that make code shorter, by the stage at which each runs."""

from tenliner.packer.settings import Pass

# Never longer and never slower. They go round with the other free passes.
FREE: tuple[Pass, ...] = ()
# These act where the price says that it pays, and run once for each price that is tried.
PRICED: tuple[Pass, ...] = ()
# The same, once PRINTs are joined and before strings are spelt for LIST.
LATE: tuple[Pass, ...] = ()
