"""Keeps the marks tidy, so that no pass or layout has to look past idle ones."""

from dataclasses import replace

from tenliner.packer.ir.code import Code, Statement


def without_idle_marks(code: Code) -> Code:
    """Marks that stand together become one, and those that nothing refers to go."""
    needed, fixed = code.references(), {code.start, *code.addressed}
    statements: list[Statement] = []
    aliases: dict[str | None, str] = {}
    for each in code.statements:
        if each.kind == "mark" and each.node.name not in needed:
            continue
        if each.kind == "mark" and statements and statements[-1].kind == "mark" and each.node.name not in fixed:
            aliases[each.node.name] = statements[-1].node.name
        else:
            statements.append(each)
    data = tuple(each for each in code.data if each.kind != "mark" or each.node.name in code.restored)
    return replace(
        code,
        statements=tuple(
            each.aimed_at(aliases[each.target]) if each.target in aliases else each for each in statements
        ),
        data=data,
    )
