"""The scope resolver, which decides which variable each name means.

A routine's parameters and LOCALs are its own, and every other variable is global. A CONST's value and a DEF FN see
only the globals, and a DEF FN its own parameters. The compiler applies these rules to expression trees with `scoped`,
and the editor gets them applied to tokens from `resolve_occurrences`.
"""

from typing import NamedTuple

from tenliner.basic.errors import Place
from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Purpose, Symbol, subscripted
from tenliner.language.syntax.contextual_keywords import is_assignment
from tenliner.language.syntax.lexer import keyword_of
from tenliner.language.syntax.name_tokens import (
    Access,
    Namespace,
    NameToken,
    def_fn_parameters,
    formula_counters,
    name_tokens,
)
from tenliner.language.syntax.tree import Clause, Tree, enclosing_routine, walk
from tenliner.packer.ir.building import localised


class Name(NamedTuple):
    """A resolved name. Two occurrences mean the same thing if their names are equal."""

    namespace: Namespace
    # The name in lower case, with its @ or $.
    text: str
    # The routine to which the name is local, "FN f" for a parameter of DEF FN f, "DIM" and a place for a name after
    # the FOR of a table, or "" for a global name.
    owner: str = ""


class Occurrence(NamedTuple):
    """One place where a name is written."""

    name: Name
    place: Place
    access: Access
    # The keyword that starts the clause, if any.
    keyword: str
    # Whether the name stands for an array of numbers here. A LOCAL is one name for both a variable and an array.
    is_array: bool

    @property
    def written(self) -> str:
        """The name in the author's capitals."""
        return self.place.text[self.place.column - 1 : self.place.end - 1]


def routine_label(clause: Clause) -> Label:
    """Returns the label of the routine that this head defines, or that this call names."""
    return Label(clause.name.lower(), Purpose.SUB)


def local_symbols(routine: Clause | None) -> set[Symbol]:
    """Returns the routine's own symbols: its parameters, its LOCALs, and the arrays named by its LOCALs."""
    if routine is None:
        return set()
    variables = {variable.symbol for variable in (*routine.args, *routine.locals)}
    return variables | {subscripted(variable.symbol.name) for variable in routine.locals}


def scoped(node: Node, routine: Clause | None) -> Node:
    """Returns a tree from within this routine with the routine's own variables made distinct from all others."""
    if not routine or not (routine.args or routine.locals) or node.kind == Kind.DEF_FN:
        return node
    return localised(node, routine_label(routine), local_symbols(routine))


def resolve_occurrences(tree: Tree) -> list[Occurrence]:
    """Returns every occurrence of a name, in broken clauses too.

    They are in the order of the text, except that the definitions of pictures come first.
    """
    clauses: list[tuple[Clause, Clause | None]] = []
    clauses += [(row.clauses[0], None) for row in tree.rows.values() if row.directive == "UDG"]
    clauses += [(clause, enclosing_routine(enclosing)) for clause, enclosing in walk(tree.body) if clause.tokens]
    symbols = {routine: local_symbols(routine) for routine in {routine for _, routine in clauses}}
    occurrences = []
    for clause, routine in clauses:
        keyword = keyword_of(clause.tokens[0])
        if keyword in ("DEF FN", "CONST"):
            routine = None
        parameters = def_fn_parameters(clause)
        counters = formula_counters(clause)
        for token in name_tokens(clause, tree.context):
            name = Name(token.namespace, token.text)
            access = token.access
            if token.namespace == Namespace.VARIABLE and token.text in parameters:
                name = Name(Namespace.VARIABLE, token.text, f"FN {clause.tokens[1].text.lower()}")
                access = Access.DECLARES if token.start == parameters[token.text] else Access.USES
            elif token.namespace == Namespace.VARIABLE and token.text in counters and _is_past_the_sizes(token, clause):
                name = Name(Namespace.VARIABLE, token.text, f"DIM at {clause.place}")
                access = Access.DECLARES if token.start == counters[token.text] else Access.USES
            elif routine and _symbol_of(token) in symbols[routine]:
                name = Name(Namespace.VARIABLE, token.text, routine.name.lower())
            place = Place(clause.place.file, clause.place.line, token.start + 1, clause.place.text, token.end + 1)
            place = tree.text.continued.start_of(place)
            occurrences.append(Occurrence(name, place, access, keyword, token.namespace == Namespace.ARRAY))
    return occurrences


def _is_past_the_sizes(name: NameToken, table: Clause) -> bool:
    """Tells whether a name stands after the `=` of a DIM."""
    return is_assignment([token for token in table.tokens if token.start < name.start])


def _symbol_of(token: NameToken) -> Symbol | None:
    if token.namespace == Namespace.VARIABLE:
        return Symbol(token.text)
    if token.namespace == Namespace.ARRAY:
        return subscripted(token.text)
    return None
