"""Lets the text of a VAL within a SUB see that SUB's parameters, which have no name of their own on the Spectrum."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tenliner.basic.tree import VAL, Node, kinds_in
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.ir.code import Code, Statement, refusal, variable
from tenliner.packer.source.blocks import Subroutine

_SPECTRUM_NAME = re.compile(r"[a-z][a-z0-9]*|[a-z]\$")


def show_parameters(code: Code, subroutines: Iterable[Subroutine]) -> Code:
    owners = {each.place: owner for owner in subroutines if owner.parameters for each in owner.statements}
    users = [each for each in code.statements if each.place in owners and kinds_in(each.node) & VAL]
    if not users:
        return code
    origins, names = Origins(code), code.fresh_names("scope")
    taken = {key for each in code.everything() for key in keys_in(each.node)}
    renamed: dict[str, str] = {}
    functions: dict[tuple[str, ...], Statement] = {}

    def scoped(statement: Statement) -> Statement:
        owner = owners[statement.place]

        def change(node: Node) -> Node:
            hidden = []
            for name in _named(origins.literals(node.args[0]), owner.parameters) if node.kind in VAL else ():
                key = f"{owner.name}.{name}"
                if name not in taken:
                    # No other variable has this name, so the parameter can.
                    renamed[key] = name
                    taken.add(name)
                elif key not in renamed and len(name.rstrip("$")) > 1:
                    message = f"the text of this VAL may name the parameter {name}, but another variable has that name"
                    raise refusal(statement.place, message, "rename one of them")
                elif key not in renamed:
                    hidden.append(name)
            if not hidden:
                return node
            # A function's parameters hide the variables of the same names, from its VAL too.
            if (node.kind, *hidden) not in functions:
                functions[node.kind, *hidden] = statement.with_node(_evaluator(next(names), node.kind, hidden))
            arguments = [variable(f"{owner.name}.{name}") for name in hidden]
            return Node("FN", (node.args[0], *arguments), functions[node.kind, *hidden].node.name)

        return statement.with_node(statement.node.rewrite(change))

    changed = {id(each): scoped(each) for each in users}
    code = code.with_statements(changed.get(id(each), each) for each in code.statements)
    code = replace(code, functions=(*code.functions, *functions.values()))
    return code.rewrite(lambda node: node.named(renamed[node.name]) if node.name in renamed else node)


def _named(literals: list[bytes], parameters: list[str]) -> Iterator[str]:
    """A single letter may be cut out of any text."""
    text = b" ".join(literals).lower()
    for name in filter(_SPECTRUM_NAME.fullmatch, parameters):
        stem = name.rstrip("$").encode()
        if re.search(stem if len(stem) == 1 else rb"(?<![a-z])%b(?![a-z0-9])" % stem, text):
            yield name


def _evaluator(stem: str, kind: str, names: list[str]) -> Node:
    text = variable(f"fn {stem}.text$")
    parameters = [variable(f"fn {stem}.{name}") for name in names]
    return Node("DEF FN", (text, *parameters, Node(kind, (text,))), stem + "$" * (kind == "VAL$"))
