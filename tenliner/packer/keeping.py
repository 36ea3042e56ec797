"""Finds the names that text may use while the program runs, which therefore must not change."""

import re
from collections.abc import Iterable
from dataclasses import replace

from tenliner.basic.errors import LineError
from tenliner.basic.keywords import TOKENS
from tenliner.basic.syntax import parse_line
from tenliner.basic.tree import Node
from tenliner.packer.code import Code, localised, refusal
from tenliner.packer.effects import UNTIDY, VAL, is_untidy, keys_in, kinds_in, mark_untidy_calls
from tenliner.packer.flow import Flow
from tenliner.packer.passes.webs import original_name, split_variables
from tenliner.packer.ranges import Ranges
from tenliner.packer.texts import Texts

_EVALUATING = frozenset(TOKENS[word] for word in (*VAL, "FN"))
_UNTIDY_TOKENS = frozenset(TOKENS[word] for word in ("STR$", "SCREEN$"))
_LEGAL_KEY = re.compile(r"[a-z][a-z0-9]*|[a-z][$(]|FN [a-z]\$?")


def open_val_strings(code: Code) -> Code:
    """Puts each expression that VAL is given as a literal in the place of the VAL."""

    def opened(statement: Node) -> Node:
        tree = statement.rewrite(_opened)
        if statement.kind != "DEF FN":
            return tree
        owners, _, names = zip(
            *[each.name.rpartition(".") for each in statement.args[:-1]] or [("", "", "")], strict=True
        )
        return localised(tree, owners[0], set(names))

    return code.map(opened)


def _opened(node: Node) -> Node:
    if node.kind not in VAL or node.args[0].kind != "string":
        return node
    try:
        statements = parse_line(bytes([TOKENS["DATA"]]) + node.args[0].data)
    except LineError:
        return node
    inside = statements[0].args
    is_one_expression = len(statements) == len(inside) == 1 and not node.args[0].data.rstrip().endswith(b":")
    return inside[0].rewrite(_opened) if is_one_expression and inside[0].is_string == node.is_string else node


def keep_names(code: Code, asked: Iterable[str]) -> Code:
    """`asked` are names that the player may type. Saved variables keep every name."""
    keys = {key for each in code.everything() for key in keys_in(each.node)}
    wanted = {name.lower().rstrip("()") for name in asked}
    kept = {key for key in keys if key.removeprefix("FN ").rstrip("(") in wanted}
    if illegal := sorted(key for key in kept if not _LEGAL_KEY.fullmatch(key)):
        raise refusal(code.statements[0].place, f"{illegal[0]} cannot be kept: the Spectrum allows no such name")
    texts = _evaluated_texts(code, keys)
    kept |= keys if code.saved_variables else {key for text in texts for key in _spelt_by(text, keys)}
    code = replace(code, kept=frozenset(key for key in kept if _LEGAL_KEY.fullmatch(original_key(key))))
    code = mark_untidy_calls(code)
    has_untidy_function = any(is_untidy(each.node) for each in code.functions)
    if any(text & _UNTIDY_TOKENS or (has_untidy_function and TOKENS["FN"] in text) for text in texts):
        code = mark_untidy_calls(code.rewrite(lambda node: replace(node, data=UNTIDY) if node.kind in VAL else node))
    return code


def _evaluated_texts(code: Code, keys: set[str]) -> set[frozenset[int]]:
    """The characters that each VAL may be given."""
    if not any(kinds_in(each.node) & VAL for each in code.everything()):
        return set()
    split = split_variables(code)
    texts = Texts(split, Ranges(Flow(split)))
    found = {texts.of(node.args[0]) for each in split.everything() for node in each.node.walk() if node.kind in VAL}
    if not any(text & _EVALUATING for text in found):
        return found
    # Text may hand any string that it names to another VAL, which sees each variable whole.
    whole = Texts(code, Ranges(Flow(code)))

    def with_strings_named(text: frozenset[int]) -> frozenset[int]:
        strings = [key for key in _spelt_by(text, keys) if key.endswith("$") and text & _EVALUATING]
        more = text.union(*map(whole.of_key, strings))
        return text if more == text else with_strings_named(more)

    return set(map(with_strings_named, found))


def _spelt_by(text: frozenset[int], keys: set[str]) -> set[str]:
    characters = set(bytes(text).lower()) | set(b"0123456789")
    return {key for key in keys if set(_spelling(key)) <= characters}


def original_key(key: str) -> str:
    """A function's parameter is seen by a VAL in its body under the name that it was written with."""
    return original_name(key) if key.startswith("fn ") else key


def _spelling(key: str) -> bytes:
    return original_key(key).encode().replace(b"FN ", bytes([TOKENS["FN"]]))
