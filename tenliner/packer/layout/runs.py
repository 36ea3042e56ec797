"""Cuts code into runs that control never falls into, so that they can go in any order."""

import itertools
from collections.abc import Sequence

from tenliner.basic.tree import Kind, Purpose
from tenliner.packer.analysis import skips
from tenliner.packer.ir import Code, Statement, jump, mark

Run = tuple[Statement, ...]


def runs_of(code: Code) -> list[Run]:
    """The first is where the program starts. One that only a jump leads to is joined to that jump."""
    statements = code.statements
    if code.pinned:
        return [statements]
    uncuttable = _inside_searches(statements)
    cuts = [i for i in range(1, len(statements)) if not statements[i - 1].falls_through and i not in uncuttable]
    runs = [statements[start:end] for start, end in itertools.pairwise([0, *cuts, len(statements)])]
    references = code.references
    for run in list(runs[1:]):
        name = run[0].node.label
        leads = [i for i, other in enumerate(runs) if other[-1].node == jump(name) and other[0] is not run[0]]
        if leads and run[0].kind == Kind.MARK and references[name] == 1 and name.purpose != Purpose.MOVED:
            own = next(other for other in runs if other[0] is run[0])
            runs[leads[0]] = runs[leads[0]][:-1] + own[1:]
            runs.remove(own)
    return runs


def hot_first(code: Code) -> Code | None:
    """The code with its hot parts moved up behind one opening jump, where the ROM finds them soonest."""
    statements, namer = code.statements, code.namer(Purpose.MOVED)
    uncuttable = _inside_searches(statements)
    cuts = [i for i in range(1, len(statements)) if i not in uncuttable]
    hot = [i for i, each in enumerate(statements) if each.hot]
    if code.pinned or not hot or hot[0] < 3:
        return None
    first = max(cut for cut in (1, *cuts) if cut <= hot[0])
    while first > 1 and statements[first - 1].kind == Kind.MARK:
        first -= 1
    ends = (cut for cut in cuts if cut > hot[0] and not statements[cut - 1].falls_through)
    last = next(ends, len(statements))
    if first == 1:
        return None
    opening, entry = statements[0], statements[first]
    rest, back = namer.label(), namer.label()
    moved = [opening, opening.with_node(jump(rest)), entry.with_node(mark(back)), *statements[first:last]]
    cold = [opening.with_node(mark(rest)), *statements[1:first], entry.with_node(jump(back))]
    return code.with_statements([*moved, *cold, *statements[last:]])


def _inside_searches(statements: Sequence[Statement]) -> set[int]:
    """A FOR that skips must still find the same NEXT."""
    found = skips([each.node for each in statements])
    if len(statements) in found.values():
        return set(range(len(statements)))
    return {index for first, last in found.items() for index in range(first + 1, last + 1)}
