"""Finds the names that text may use while the program runs, which therefore must not change."""

import re
from collections.abc import Iterable
from dataclasses import replace

from tenliner.basic.keywords import TOKENS
from tenliner.basic.tree import VAL, kinds_in
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.flow import Flow
from tenliner.packer.analysis.live_ranges import original_key, split_variables
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.ir.code import Code, refusal
from tenliner.packer.ir.purity import SPOILS_STACK, mark_spoiling_calls, spoils_stack

_EVALUATING = frozenset(TOKENS[word] for word in (*VAL, "FN"))
_SPOILING_TOKENS = frozenset(TOKENS[word] for word in ("STR$", "SCREEN$"))
_LEGAL_KEY = re.compile(r"[a-z][a-z0-9]*|[a-z][$(]|FN [a-z]\$?")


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
    code = mark_spoiling_calls(code)
    has_spoiling_function = any(spoils_stack(each.node) for each in code.functions)
    if any(text & _SPOILING_TOKENS or (has_spoiling_function and TOKENS["FN"] in text) for text in texts):
        code = mark_spoiling_calls(
            code.rewrite(lambda node: replace(node, data=SPOILS_STACK) if node.kind in VAL else node)
        )
    return code


def _evaluated_texts(code: Code, keys: set[str]) -> set[frozenset[int]]:
    """The characters that each VAL may be given."""
    if not any(kinds_in(each.node) & VAL for each in code.everything()):
        return set()
    split = split_variables(code)
    texts = StringContents(split, Ranges(Flow(split)))
    found = {texts.of(node.args[0]) for each in split.everything() for node in each.node.walk() if node.kind in VAL}
    if not any(text & _EVALUATING for text in found):
        return found
    # Text may hand any string that it names to another VAL, which sees each variable whole.
    whole = StringContents(code, Ranges(Flow(code)))

    def with_strings_named(text: frozenset[int]) -> frozenset[int]:
        strings = [key for key in _spelt_by(text, keys) if key.endswith("$") and text & _EVALUATING]
        more = text.union(*map(whole.of_key, strings))
        return text if more == text else with_strings_named(more)

    return set(map(with_strings_named, found))


def _spelt_by(text: frozenset[int], keys: set[str]) -> set[str]:
    characters = set(bytes(text).lower()) | set(b"0123456789")
    return {key for key in keys if set(_spelling(key)) <= characters}


def _spelling(key: str) -> bytes:
    return original_key(key).encode().replace(b"FN ", bytes([TOKENS["FN"]]))
