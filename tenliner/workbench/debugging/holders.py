"""Follows the packer's replacements backwards, from a variable of the packed program to those of the source."""

from collections import defaultdict

from tenliner.basic.source_map import SourceMap
from tenliner.basic.tree.symbols import Symbol


class Holders:
    """Tells which variables each of the packer's variables may stand for. Which it is depends on the statement."""

    def __init__(self, source_map: SourceMap) -> None:
        self._offset = source_map.recoded
        self._links: dict[Symbol, list[tuple[Symbol, bool]]] = defaultdict(list)
        for original, holder, is_recoded in source_map.replacements:
            self._links[holder].append((original, is_recoded))

    def originals(self, holder: Symbol) -> dict[Symbol, bool]:
        """Returns the holder and all that it has replaced, nearest first, each with whether its values are recoded."""
        found = {holder: holder in self._offset}
        pending = [holder]
        while pending:
            symbol = pending.pop(0)
            for original, is_recoded in self._links[symbol]:
                if original not in found:
                    found[original] = found[symbol] or is_recoded or original in self._offset
                    pending.append(original)
        return found
