"""How many more string variables a pass may make."""

from tenliner.basic.tree import Space
from tenliner.packer.ir import Code

# The rest of the 26 are left for cutting wide statements.
_MOST_STRINGS = 20


def spare_strings(code: Code) -> int:
    """At the least, as those that there are may yet share letters."""
    strings = {each.with_part(None) for each in code.symbols if each.is_string and each.space == Space.VARIABLE}
    return max(0, _MOST_STRINGS - len(strings))
