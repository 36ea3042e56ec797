"""The LALR tables that lark makes of the grammar. They are cached, as importing lark takes longer than a build."""

import marshal
import os
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from platformdirs import user_cache_dir


class Tables(NamedTuple):
    """An action is a state to shift to, or the complement of a rule's index."""

    actions: list[dict[str, int]]
    # For each rule: what it makes, the builder's method (none to splice it), whether an only child stands for it,
    # and the names of its parts.
    rules: list[tuple[str, str, bool, tuple[str, ...]]]
    start: int
    end: int


def load_tables() -> Tables:
    with open(os.path.join(os.path.dirname(__file__), "grammar.lark"), "rb") as file:
        grammar = file.read()
    path = os.path.join(user_cache_dir("tenliner"), f"tables-1-{marshal.version}-{zlib.crc32(grammar):08x}")
    with suppress(OSError), open(path, "rb") as file:
        checksum, data = file.read(4), file.read()
        if data and checksum == zlib.crc32(data).to_bytes(4):
            return Tables(*marshal.loads(data))
    tables = _make_tables(grammar.decode())
    data = marshal.dumps(tuple(tables))
    # Without a cache the tables are made anew, which only takes longer.
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as output:
            output.write(zlib.crc32(data).to_bytes(4) + data)
    return tables


def _make_tables(grammar: str) -> Tables:
    from lark import Lark

    parser = Lark(grammar, parser="lalr", lexer="basic", start="line")
    table: Any = parser.parse_interactive("").parser_state.parse_conf
    indices = {rule: index for index, rule in enumerate(parser.rules)}
    actions = [
        {str(name): to if isinstance(to, int) else ~indices[to] for name, (_, to) in table.states[state].items()}
        for state in range(len(table.states))
    ]
    rules = [
        (
            str(rule.origin.name),
            "" if rule.origin.name.startswith("_") else str(rule.alias or rule.origin.name),
            bool(rule.options.expand1 and not rule.alias),
            tuple(str(part.name) for part in rule.expansion),
        )
        for rule in parser.rules
    ]
    return Tables(actions, rules, table.start_state, table.end_state)
