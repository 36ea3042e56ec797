"""Finds the names that must survive packing, because a text may use them while the program runs.

VAL, VAL$ and a numeric INPUT evaluate text, which may name any variable or function. A name is kept if a VAL's text
may have all the characters that spell it, or if the player is meant to type it. The strings in a table that DEFADD
points at are kept too.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from tenliner.basic.errors import refusal
from tenliner.basic.keywords import TOKENS
from tenliner.basic.tree.kinds import VALS, Kind
from tenliner.basic.tree.nodes import kinds_in
from tenliner.basic.tree.symbols import Label, Space, Symbol
from tenliner.basic.tree.variables import targets
from tenliner.packer.analysis.answers import offered_answers
from tenliner.packer.analysis.defadd import defadd_table
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.string_contents import EVERY_CHARACTER, StringContents
from tenliner.packer.analysis.typed_text import Typed, TypedText
from tenliner.packer.ir.code import Code
from tenliner.packer.ir.rom_faults import SPOILS_STACK, mark_spoiling_calls, spoils_stack

# The character codes that one text may hold.
_Alphabet = frozenset[int]

# A text with one of these tokens may have another string evaluated.
_EVALUATING_TOKENS = frozenset(TOKENS[word] for word in ("VAL", "VAL$", "FN"))
# A text with one of these tokens may leave an extra value on the calculator stack.
_SPOILING_TOKENS = frozenset(TOKENS[word] for word in ("STR$", "SCREEN$"))
# Only a simple numeric variable may have a long name on the Spectrum.
_SHORT_NAME = re.compile(r"[a-z]\$?")
_LONG_NAME = re.compile("[a-z][a-z0-9]*")


def keep_names(code: Code, asked: Iterable[str]) -> Code:
    """Returns the code with its `kept` names and `blocks`, and with the calls and VALs marked that may spoil the stack.

    `asked` are the names that the author wants the player to be able to type. Saved variables keep every name.
    """
    code = _with_blocks(code)
    typable = _typable_names(code)
    kept = _asked_symbols(code, asked, typable) | _answers(code) | code.blocks.keys()
    alphabets = _evaluated_alphabets(code)
    # A table for DEFADD that cannot be read may name any variable.
    if code.saved_variables or (not code.blocks and code.ask(defadd_table).objection):
        kept |= code.symbols
    else:
        kept.update(*(_spelt_by(alphabet, code) for alphabet in alphabets))
    code = replace(code, kept=frozenset(kept & typable))
    return _with_spoiling_marked(code, alphabets)


def evaluated_names(code: Code) -> set[Symbol]:
    """Returns the names that the text of a VAL may hold."""
    return {symbol for alphabet in _evaluated_alphabets(code) for symbol in _spelt_by(alphabet, code)}


def _with_blocks(code: Code) -> Code:
    blocks = code.blocks or code.ask(defadd_table).blocks
    return replace(code, blocks=blocks) if blocks else code


def can_be_typed(symbol: Symbol) -> bool:
    """Whether a text can name the symbol.

    A VAL in a function's body sees the parameters under the names that they were written with. A SUB's have no names.
    """
    if not symbol.is_written or isinstance(symbol.owner, Label) or symbol.part is not None:
        return False
    may_be_long = symbol.space == Space.VARIABLE and not symbol.is_string
    pattern = _LONG_NAME if may_be_long else _SHORT_NAME
    return bool(pattern.fullmatch(symbol.name))


def _typable_names(code: Code) -> set[Symbol]:
    """Returns the symbols whose names the Spectrum allows. A FOR's variable and a parameter must be one letter."""
    counters = {
        statement.node.target.symbol for statement in code.statements if statement.kind in (Kind.FOR, Kind.NEXT)
    }
    return {
        symbol
        for symbol in filter(can_be_typed, code.symbols)
        if _SHORT_NAME.fullmatch(symbol.name) or not (symbol in counters or symbol.is_function_parameter)
    }


def _asked_symbols(code: Code, asked: Iterable[str], typable: set[Symbol]) -> set[Symbol]:
    """Returns the symbols with these names. It refuses the program if one of them cannot be typed."""
    names = {name.lower().rstrip("()") for name in asked}
    symbols = {symbol for symbol in code.symbols if symbol.name in names and symbol.is_written and not symbol.owner}
    illegal = [str(symbol) for symbol in symbols - typable]
    if illegal:
        raise refusal(code.statements[0].place, f"{min(illegal)} cannot be kept: the Spectrum allows no such name")
    return symbols


def _with_spoiling_marked(code: Code, alphabets: set[_Alphabet]) -> Code:
    """Marks the calls that may spoil the stack. If any VAL's text may, it marks every VAL too."""
    code = mark_spoiling_calls(code)
    spoiling_tokens = _SPOILING_TOKENS
    if any(spoils_stack(function.node) for function in code.functions):
        spoiling_tokens |= {TOKENS["FN"]}
    if not any(alphabet & spoiling_tokens for alphabet in alphabets):
        return code
    code = code.rewrite(lambda node: replace(node, data=SPOILS_STACK) if node.kind in VALS else node)
    return mark_spoiling_calls(code)


def _has_val(code: Code) -> bool:
    return any(kinds_in(statement.node) & VALS for statement in code.everything())


def _answers(code: Code) -> set[Symbol]:
    """Returns the names that are meant to be typed at a numeric INPUT, or pressed as the one key that a VAL gets."""
    answers: set[Symbol] = set()
    for index, statement in enumerate(code.statements):
        if statement.kind == Kind.INPUT and not all(target.is_string for target in targets(statement.node)):
            answers |= offered_answers(code, index)
    if _has_val(code):
        for index, typed in code.ask(split_variables).ask(TypedText).evaluated():
            if typed == Typed.ONE_KEY and index < len(code.statements):
                answers |= {symbol for symbol in offered_answers(code, index) if len(symbol.name) == 1}
    return answers


def _evaluated_alphabets(code: Code) -> set[_Alphabet]:
    """Returns, for each VAL, the characters that it may be given."""
    if not _has_val(code):
        return set()
    split = code.ask(split_variables)
    if any(typed == Typed.TEXT for _, typed in split.ask(TypedText).evaluated()):
        return {EVERY_CHARACTER}
    vals = (node for statement in split.everything() for node in statement.node.walk() if node.kind in VALS)
    alphabets = {split.ask(StringContents).of(val.operand) for val in vals}
    return {_with_strings_named(alphabet, code) for alphabet in alphabets}


def _with_strings_named(alphabet: _Alphabet, code: Code) -> _Alphabet:
    """Adds the characters of each string that a text may name and hand to another VAL.

    A text sees each variable whole, so this asks about the code before its variables are split.
    """
    while alphabet & _EVALUATING_TOKENS:
        strings = [symbol for symbol in _spelt_by(alphabet, code) if symbol.is_string]
        if any(code.ask(TypedText).of_symbol(symbol) == Typed.TEXT for symbol in strings):
            return EVERY_CHARACTER
        wider = alphabet.union(*map(code.ask(StringContents).of_symbol, strings))
        if wider == alphabet:
            break
        alphabet = wider
    return alphabet


def _spelt_by(alphabet: _Alphabet, code: Code) -> set[Symbol]:
    """Returns the symbols that a text of these characters can name. STR$ can supply any digit."""
    characters = set(bytes(alphabet).lower()) | set(b"0123456789")
    return {
        symbol for symbol in code.symbols if can_be_typed(symbol) and set(_characters_to_name(symbol)) <= characters
    }


def _characters_to_name(symbol: Symbol) -> bytes:
    """Returns the symbol's name, with the FN token that a function needs or the bracket that an array needs."""
    signs = {Space.FUNCTION: bytes([TOKENS["FN"]]), Space.ARRAY: b"("}
    return symbol.name.encode() + signs.get(symbol.space, b"")
