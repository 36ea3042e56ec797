"""Which characters a string expression may hold."""

from collections import defaultdict

from tenliner.basic.tree import Node
from tenliner.packer.code import Code
from tenliner.packer.effects import keys_in, target_key, targets
from tenliner.packer.ranges import Ranges

_EVERY_CHARACTER = frozenset(range(256))


class Texts:
    """Leaves out what the player types and what STR$ makes: those hold no names and no colour controls."""

    def __init__(self, code: Code, ranges: Ranges) -> None:
        self.ranges = ranges
        self._keys: dict[str, frozenset[int]] = defaultdict(frozenset)
        flows = []
        items = [item for each in code.data for item in each.node.args if item.is_string]
        functions = {each.node.name: each.node for each in code.functions}
        for each in code.everything():
            node = each.node
            for target in (target for target in targets(node) if target.is_string):
                sources = items if node.kind == "READ" else node.args[1:] if node.kind == "LET" else ()
                flows += [(target_key(target), source) for source in sources]
                if node.kind == "LOAD" or code.saved_variables:
                    self._keys[target_key(target)] = _EVERY_CHARACTER
            if node.kind == "DEF FN" and node.is_string:
                flows.append(("FN " + node.name, node.args[-1]))
            for call in (part for part in node.walk() if part.kind == "FN" and part.name in functions):
                pairs = zip(functions[call.name].args[:-1], call.args, strict=False)
                flows += [(parameter.name, argument) for parameter, argument in pairs if argument.is_string]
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
