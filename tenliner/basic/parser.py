"""Runs the grammar's tables over tokens, shaping the tree by lark's conventions."""

from functools import cache
from typing import Any

from tenliner.basic.tables import load_tables
from tenliner.basic.tree import Node
from tenliner.basic.tree_builder import Token, TreeBuilder

END = "$END"
_tables = cache(load_tables)


class Parser:
    """Parses one line, a token at a time."""

    def __init__(self, long_names: bool) -> None:
        self._actions, self._rules, start, self._end = _tables()
        self._builder = TreeBuilder(long_names)
        self._states = [start]
        # For each state, the children that it adds to the rule above it.
        self._values: list[list[Any]] = []

    @property
    def statements(self) -> list[Node]:
        """The result, once END has been fed."""
        statements: list[Node] = self._values[-1][0]
        return statements

    def expects(self, terminal: str) -> bool:
        return terminal in self._actions[self._states[-1]]

    def feed(self, token: Token) -> bool:
        """Takes the token, unless it cannot come here."""
        actions, states, values, terminal = self._actions, self._states, self._values, token.type
        while (action := actions[states[-1]].get(terminal)) is not None:
            if action >= 0:
                states.append(action)
                values.append([] if terminal[0] == "_" else [token])
                return True
            origin, method, passes_only_child, parts = self._rules[~action]
            if passes_only_child and len(parts) == 1 and len(values[-1]) == 1:
                states[-1] = actions[states[-2]][origin]
                continue
            start = len(values) - len(parts)
            # Growing the first part in place keeps a long list linear.
            children = values[start] if parts else []
            for part in values[start + 1 :]:
                children += part
            del values[start:], states[start + 1 :]
            is_spliced = not method or (passes_only_child and len(children) == 1)
            values.append(children if is_spliced else [getattr(self._builder, method)(children)])
            states.append(actions[states[-1]][origin])
            if terminal == END and states[-1] == self._end:
                return True
        return False

    def acceptable(self) -> set[str]:
        """The terminals that could come next. LALR's own look-ahead lists too many, so follow each one's reductions."""
        return {name for name in self._actions[self._states[-1]] if name.isupper() and self._leads_on(name)}

    def _leads_on(self, terminal: str) -> bool:
        states = list(self._states)
        while (action := self._actions[states[-1]].get(terminal)) is not None and action < 0:
            origin, _, _, parts = self._rules[~action]
            del states[len(states) - len(parts) :]
            states.append(self._actions[states[-1]][origin])
        return action is not None
