"""What statements read and write.

A key names one variable: `a`, `a$` (simple or dimensioned), `a(` for a numeric array, `FN a` for a function.
"""

from collections.abc import Iterable

from tenliner.basic.tree import VAL, Node, kinds_in
from tenliner.basic.variables import arrays_on_tape, key_of, keys_in, target_key, targets
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.purity import CHANGING


def loop_key(name: str) -> str:
    """The limit, step and place that FOR leaves with its variable. LET does not disturb them."""
    return name + " loop"


class Effects:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._functions = {keys_in(each.node)[0]: each.node for each in code.functions}
        self.dimensioned = {
            target_key(target)
            for each in code.statements
            if each.kind in ("DIM", "LOAD", "SAVE", "VERIFY")
            for target in (targets(each.node) if each.kind == "DIM" else arrays_on_tape(each.node))
        }
        # Text reads the names that it holds, and all that their functions read.
        self._read_by_text = set(code.kept)
        self._read_by_text.update(*map(self._read_by_function, self._called(code.kept)))
        self._read_by_data = {key for each in code.data for key in self._reads(each.node)}
        # What is read out of sight of the statement that reads it.
        self.shared = self._read_by_data.union(code.kept, *(keys_in(each.node) for each in code.functions))

    def writes(self, node: Node) -> set[str]:
        return set(map(target_key, targets(node)))

    def replaces(self, node: Node) -> set[str]:
        """What it writes whole, so that nothing of the old value is left."""
        if node.kind == "DIM":
            return self.writes(node)
        whole = {target.name for target in targets(node) if target.kind == "variable"} - self.dimensioned
        return whole | {loop_key(node.args[0].name)} if node.kind == "FOR" else whole

    def reads(self, node: Node) -> set[str]:
        if node.kind == "NEXT":
            return {node.args[0].name, loop_key(node.args[0].name)}
        replaced = self.replaces(node)
        if node.kind in ("LET", "FOR", "DIM") and replaced:
            return set().union(*map(self._reads, (*node.args[0].args, *node.args[1:])))
        if node.kind in ("READ", "INPUT"):
            items = (item.args[0] if item.kind == "LINE" else item for item in node.args)
            keys = set().union(
                *(self._reads(item) for item in items if item.kind != "variable" or item.name not in replaced)
            )
            return keys | (self._read_by_data if node.kind == "READ" else self._read_by_text)
        return self._reads(node) | (self._code.kept if node.kind == "SAVE" else set())

    def kinds(self, node: Node) -> frozenset[str]:
        """The kinds of node that evaluating this one may meet, in the functions that it calls too."""
        return kinds_in(node).union(*map(kinds_in, self._called(keys_in(node))))

    def is_pure(self, node: Node) -> bool:
        """Whether only variables decide its value. It may still stop the program with a report."""
        return not self.kinds(node) & CHANGING

    def overwrites_arguments(self, node: Node) -> bool:
        """A function's arguments wait in its DEF FN, so a call of it in a later one overwrites those before."""
        calls = (part for part in node.walk() if part.kind == "FN") if "FN" in kinds_in(node) else ()
        return any(key_of(call) in self._reads(later) for call in calls for later in call.args[1:])

    def is_recursive(self, function: Node) -> bool:
        """Each call then overwrites the parameters of the one before, so the order of their use matters."""
        return key_of(function) in self._reads(function.args[-1])

    def _reads(self, node: Node) -> set[str]:
        keys = set(keys_in(node)).union(*map(self._read_by_function, self._called(keys_in(node))))
        return keys | self._read_by_text if self.kinds(node) & VAL else keys

    def _read_by_function(self, function: Node) -> set[str]:
        return set(keys_in(function)) - {parameter.name for parameter in function.args[:-1]}

    def _called(self, keys: Iterable[str]) -> list[Node]:
        """The functions among these keys, and all that they call."""
        found = {key: self._functions[key] for key in keys if key in self._functions}
        pending = list(found.values())
        while pending:
            more = {key: self._functions[key] for key in keys_in(pending.pop()) if key in self._functions}
            pending += [function for key, function in more.items() if key not in found]
            found |= more
        return list(found.values())
