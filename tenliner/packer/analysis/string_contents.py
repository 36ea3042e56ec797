"""Which characters a string expression may hold."""

from collections import defaultdict

from tenliner.basic.tree import Node
from tenliner.basic.variables import keys_in, target_key, targets
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.ir.code import Code

_EVERY_CHARACTER = frozenset(range(256))


class StringContents:
    """Leaves out what the player types and what STR$ makes: those hold no names and no colour controls."""

    def __init__(self, code: Code, ranges: Ranges) -> None:
        self.ranges = ranges
        self._keys: dict[str, frozenset[int]] = defaultdict(frozenset)
        flows = [(key, value) for key, values in Origins(code).given.items() if key.endswith("$") for value in values]
        loaded = (target for each in code.statements if each.kind == "LOAD" for target in targets(each.node))
        self._keys.update(dict.fromkeys(map(target_key, loaded), _EVERY_CHARACTER))
        if code.saved_variables:
            self._keys = defaultdict(lambda: _EVERY_CHARACTER)
        while grown := [(key, found) for key, source in flows if not (found := self.of(source)) <= self._keys[key]]:
            for key, found in grown:
                self._keys[key] |= found

    def of_key(self, key: str) -> frozenset[int]:
        return self._keys[key]

    def of(self, node: Node) -> frozenset[int]:
        if node.kind == "string":
            return frozenset(node.data)
        if node.kind in ("variable", "element", "FN"):
            return self.of_key(keys_in(node)[0])
        if node.kind == "CHR$":
            low, high, _ = self.ranges.of(node.args[0])
            return frozenset(code for code in range(256) if low - 1 < code < high + 1)
        if node.kind == "SCREEN$":
            return frozenset(range(32, 128))
        if node.kind == "VAL$":
            return _EVERY_CHARACTER
        return frozenset().union(*(self.of(arg) for arg in node.args if arg.is_string))
