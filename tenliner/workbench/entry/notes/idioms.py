"""Explains the idioms that a listing uses, each with a place, and why it is no machine code or self-modification."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tenliner.basic.keywords import FIRST_TOKEN
from tenliner.basic.sysvars import DEFADD
from tenliner.basic.tree.kinds import COLOUR_KINDS, COMPARISONS, SUMS, Kind
from tenliner.basic.tree.nodes import Node, kinds_in
from tenliner.basic.tree.symbols import Purpose, Space
from tenliner.basic.tree.variables import symbols_in, written_by
from tenliner.packer.ir.constants import value
from tenliner.workbench.entry.instructions import heading, paragraphs
from tenliner.workbench.entry.notes.jumps import Form
from tenliner.workbench.entry.notes.listing import Listing, Step, where
from tenliner.workbench.entry.notes.sentences import Describer

# Tells whether a statement is an example of an idiom.
_Test = Callable[[Listing, Step], bool]


class Idiom(NamedTuple):
    title: str
    is_used_by: _Test
    explanation: str
    # Why it is neither machine code nor self-modification.
    defence: str


def _has_form(*forms: Form) -> _Test:
    return lambda listing, step: step.form in forms


def _has_purpose(*purposes: Purpose) -> _Test:
    return lambda listing, step: any(
        symbol.purpose in purposes and not listing.only_creates(step, symbol) for symbol in symbols_in(step.node)
    )


def _has_node(test: Callable[[Node], bool]) -> _Test:
    """Returns a test for a node that is no part of a jump's own form, or of the loader of the pictures."""

    def is_used_by(listing: Listing, step: Step) -> bool:
        if _has_purpose(Purpose.UDG)(listing, step):
            return False
        tree = step.jump.condition if step.jump and step.jump.condition else step.node
        return any(map(test, listing.with_constants(tree).walk()))

    return is_used_by


def _is_a_second_ending(listing: Listing, step: Step) -> bool:
    if not listing.document.is_packed or not (step.form == Form.NEXT or step.node.kind == Kind.RETURN):
        return False
    twins = (other for other in listing.steps if (other.node, other.info.place) == (step.node, step.info.place))
    return next(twins) is not step


def _is_a_tail_call(listing: Listing, step: Step) -> bool:
    if step.form != Form.GO_TO or not listing.callee(step):
        return False
    # A routine that has been written into its only caller is reached by a jump too, but no GO SUB reaches it.
    return any(other.form == Form.CALL and listing.callee(other) == listing.callee(step) for other in listing.steps)


def _is_an_outlined_call(listing: Listing, step: Step) -> bool:
    if not listing.document.is_packed or step.form not in (Form.CALL, Form.TRAMPOLINE_CALL):
        return False
    return not listing.callee(step) if listing.document.source else step.info.place not in listing.calls


def _points_defadd(listing: Listing, step: Step) -> bool:
    is_a_poke = step.node.kind == Kind.POKE
    is_a_copy = not listing.blocks.isdisjoint(written_by(step.node))
    return is_a_copy or (is_a_poke and value(listing.with_constants(step.node.left)) in (DEFADD, DEFADD + 1))


def _creates_early(listing: Listing, step: Step) -> bool:
    return any(listing.only_creates(step, symbol) for symbol in written_by(step.node))


def _is_recoded(listing: Listing, step: Step) -> bool:
    return (
        step.node.kind != Kind.READ
        and any(use.is_recoded for use in step.info.uses)
        and not _creates_early(listing, step)
    )


def _is_a_look_up(node: Node) -> bool:
    if node.kind not in (Kind.CODE, Kind.VAL):
        return False
    character = node.operand
    if character.kind == Kind.SLICE:
        return character.left.kind == Kind.STRING
    return character.kind == Kind.ELEMENT and not character.symbol.is_written


def _is_rounded_by_the_rom(node: Node) -> bool:
    if node.kind not in (Kind.ELEMENT, Kind.SLICE, Kind.AT, Kind.TAB, Kind.PLOT, *COLOUR_KINDS):
        return False
    operands = (kinds_in(operand) for operand in node.args if not operand.is_string)
    return any(Kind.RND in kinds and kinds.isdisjoint((Kind.INT, *COMPARISONS)) for kinds in operands)


def _sets_a_slice(node: Node) -> bool:
    return node.kind == Kind.LET and any(part.kind == Kind.RANGE for part in node.target.args)


def _expands_a_text(listing: Listing, step: Step) -> bool:
    made = (symbol for symbol in written_by(step.node) if symbol.purpose == Purpose.CONSTANT and symbol.is_string)
    return step.node.kind == Kind.LET and any(len(listing.setters[symbol]) > 1 for symbol in made)


def _counts_a_test(node: Node) -> bool:
    return node.kind in (*SUMS, Kind.MULTIPLY) and any(arg.kind in (*COMPARISONS, Kind.NOT) for arg in node.args)


def _chooses_a_value(node: Node) -> bool:
    if node.kind in (Kind.AND, Kind.OR) and (node.is_string or value(node.left) is not None):
        return True
    return node.kind in (*SUMS, Kind.LET) and any(arg.kind == Kind.AND for arg in node.args)


def _tests_a_difference(listing: Listing, step: Step) -> bool:
    pending = [step.jump.condition] if step.jump and step.jump.condition else []
    while pending and pending[-1].kind != Kind.SUBTRACT:
        node = pending.pop()
        pending += node.args if node.kind in (Kind.AND, Kind.OR) else ()
    return bool(pending)


def _prints_a_keyword(listing: Listing, step: Step) -> bool:
    items = listing.with_constants(step.node).args if step.node.kind == Kind.PRINT else ()
    return any(item.kind == Kind.STRING and max(item.data, default=0) >= FIRST_TOKEN for item in items)


def _has_a_control(node: Node) -> bool:
    return node.kind == Kind.STRING and (bool(node.text) or min(node.data, default=ord(" ")) < ord(" "))


def _has_a_made_function(listing: Listing, step: Step) -> bool:
    return any(symbol.space == Space.FUNCTION and not symbol.is_written for symbol in symbols_in(step.node))


_ONLY_FOR = "It is an ordinary FOR and NEXT, which change only their counter."
_ONLY_ARITHMETIC = "It is ordinary arithmetic of BASIC."
_ONLY_VARIABLES = "It uses only ordinary variables, which the listing sets in plain view."
_ONLY_A_JUMP = (
    "The POKEs change two system variables that GO TO itself sets, and no byte of the program. The ROM's interpreter "
    "then runs a BASIC statement that is in the listing."
)
_IDIOMS = (
    Idiom(
        "An IF that ends its line",
        lambda listing, step: step.form == Form.IF and listing.document.is_packed,
        "A false IF goes to the next line. So the statements are arranged for the other branch to start there, and the "
        "rest of the IF's line may hold unrelated code, which only jumps reach.",
        "It is an ordinary IF.",
    ),
    Idiom(
        "A FOR that stands for an IF",
        _has_form(Form.GUARD),
        "An IF would own the rest of its line. But a FOR whose start is past its limit skips to its NEXT, even in "
        "another line, and a comparison is 1 or 0. So FOR v=1 TO c runs what follows once if c holds, and FOR v=c TO 0 "
        "runs it once if c does not.",
        _ONLY_FOR,
    ),
    Idiom(
        "A FOR that stands for an ELSE",
        _has_form(Form.ELSE),
        "After FOR v=1 TO c and its NEXT, v is 2 if the branch has run and 1 if it has not. So FOR u=v TO 1 is the "
        "ELSE, and FOR u=v TO d is an ELSE IF.",
        _ONLY_FOR,
    ),
    Idiom(
        "A FOR that jumps forwards",
        _has_form(Form.SKIP),
        "FOR v=1 TO 0 makes no turn, so the ROM goes on after the next NEXT v in the listing. Unlike GO TO, that "
        "reaches the middle of a line.",
        _ONLY_FOR,
    ),
    Idiom(
        "A NEXT that jumps back",
        _has_form(Form.LOOP_BACK),
        "FOR v=0 TO 1e9 never runs out. So every NEXT v goes back to just after it, even in the middle of a line.",
        _ONLY_FOR,
    ),
    Idiom(
        "A NEXT that stands for UNTIL",
        _has_form(Form.UNTIL),
        "In FOR v=0 TO 1 ... LET v=c: NEXT v, the counter is set to a condition. NEXT goes back while that is 0.",
        _ONLY_FOR,
    ),
    Idiom(
        "A second NEXT or RETURN",
        _is_a_second_ending,
        "A NEXT or a RETURN works wherever it stands, so writing it again is shorter than a jump to the first.",
        "Both are ordinary statements.",
    ),
    Idiom(
        "A POKE that jumps",
        _has_form(Form.POKED_JUMP),
        "After each statement the ROM looks whether a jump is due: 23618 (NEWPPC) has its line, and 23620 (NSPPC) its "
        "statement. So POKE 23618,l: POKE 23620,s is a GO TO to statement s of line l. The first POKE is left out "
        "where NEWPPC already holds the line that is running.",
        _ONLY_A_JUMP,
    ),
    Idiom(
        "A POKE that stands for an IF",
        _has_form(Form.POKED_TEST),
        "A POKE of s to 23620 (NSPPC) jumps to statement s of the line in 23618 (NEWPPC), which is the running line "
        "unless a POKE 23618 comes just before. 23620 OR c is 23620 if c is false, and 1 if it is true. Address 1 is "
        "in the ROM, where a POKE does nothing. So POKE 23620 OR c,s jumps unless c holds.",
        _ONLY_A_JUMP,
    ),
    Idiom(
        "A call into the middle of a line",
        _has_form(Form.TRAMPOLINE_CALL),
        "GO SUB reaches only the start of a line. So the caller sets a variable to 1000 times the line plus the "
        "statement, and calls a line that POKEs those into 23618 (NEWPPC) and 23620 (NSPPC), which makes the ROM jump.",
        _ONLY_A_JUMP,
    ),
    Idiom(
        "A GO TO with two ways",
        _has_form(Form.TWO_WAY),
        "d AND c is d if c holds, and otherwise 0. So GO TO l+(d AND c) chooses between two lines.",
        "It is an ordinary GO TO.",
    ),
    Idiom(
        "A call as a GO TO",
        _is_a_tail_call,
        "A routine that ends by calling another goes there by GO TO. The other's RETURN then serves both.",
        "It is an ordinary GO TO.",
    ),
    Idiom(
        "A subroutine for repeated code",
        _is_an_outlined_call,
        "Statements that the source has in several places are stored once, and called from each place.",
        "It is an ordinary GO SUB.",
    ),
    Idiom(
        "A picture in a string",
        lambda listing, step: step.node.kind == Kind.POKE and _has_purpose(Purpose.UDG)(listing, step),
        "The pictures' rows of pixels are stored as the characters of a string, shifted by a constant so that LIST can "
        "show them. Some codes list as keywords. A loop POKEs them into the user-defined graphics, from 65368 on.",
        "The bytes are pixels, which are printed and never run. The POKEs go above the program, and not into it.",
    ),
    Idiom(
        "A block copy",
        _points_defadd,
        "While 23563 and 23564 (DEFADD) point to a table, the ROM looks there first for a variable, as it does for "
        "the arguments of an FN. The table gives strings the address and length of blocks of memory, such as a part of "
        "the screen. One LET of such a string then copies a whole block.",
        "The table holds names, addresses and lengths, and no instructions. The copying is done by the ROM's own LET, "
        "and what it copies is never run.",
    ),
    Idiom(
        "A table in a string",
        _has_node(_is_a_look_up),
        'CODE "..."(i) is the code of a string\'s character i, and VAL "..."(i) is the digit there. So a string holds '
        "a table of numbers, such as notes or steps, at one character each. A constant is often subtracted.",
        "The string is data, which is only read.",
    ),
    Idiom(
        "A level in a string",
        _has_purpose(Purpose.MAP),
        "The source draws its levels as a MAP. The listing has them compressed in a string, which a loop unpacks.",
        "The string is data, which is only printed or copied to an array.",
    ),
    Idiom(
        "A compressed text",
        _expands_a_text,
        "Pieces that recur in the texts of the DATA are stored as one character each. A loop puts them back.",
        "The result is a text, which is never run.",
    ),
    Idiom(
        "A row that moves at once",
        _has_node(_sets_a_slice),
        "One LET of a slice of a string does the work of a loop that copies, shifts or fills its characters.",
        "It is an ordinary LET, which changes only that string.",
    ),
    Idiom(
        "DATA that is passed over",
        _has_purpose(Purpose.PASSED),
        "RESTORE reaches only the first DATA of a line, so the program READs its way on to the item that it wants.",
        "It is an ordinary READ.",
    ),
    Idiom(
        "A number that the ROM rounds",
        _has_node(_is_rounded_by_the_rom),
        "The ROM rounds a subscript, a position or a colour to a whole number. So RND*9+.5 there is 1+INT (RND*9).",
        _ONLY_ARITHMETIC,
    ),
    Idiom(
        "A comparison as a number",
        _has_node(_counts_a_test),
        "A comparison is 1 if it holds and 0 if not, and NOT x is 1 only if x is 0. So x+(k=1) needs no IF.",
        _ONLY_ARITHMETIC,
    ),
    Idiom(
        "AND and OR that choose a value",
        _has_node(_chooses_a_value),
        "x AND c is x if c holds, and otherwise 0 or an empty string. x OR c is 1 if c holds, and otherwise x.",
        _ONLY_ARITHMETIC,
    ),
    Idiom(
        "A difference as a test",
        _tests_a_difference,
        "Any number but 0 is true, so a-b as a condition means a<>b.",
        _ONLY_ARITHMETIC,
    ),
    Idiom(
        "A number with an exponent",
        _has_node(lambda node: node.kind == Kind.NUMBER and "e-" in node.text),
        "5e-1 is a half. The Spectrum makes a slightly different number of .5, so the exact spelling is used.",
        _ONLY_ARITHMETIC,
    ),
    Idiom(
        "A variable in another form",
        _is_recoded,
        "A key may be kept as its CODE, a number less a constant, or an array as a string, if that makes its uses "
        "shorter or faster. These notes put coded_ before the name of such a variable.",
        _ONLY_VARIABLES,
    ),
    Idiom(
        "A constant in a variable",
        lambda listing, step: not listing.constants.keys().isdisjoint(written_by(step.node)),
        "A long number or text that is used often is kept in a variable. These notes write out its value.",
        _ONLY_VARIABLES,
    ),
    Idiom(
        "A value that is kept",
        _has_purpose(Purpose.COMMON, Purpose.FLAG, Purpose.TABLE),
        "What the source works out again and again is worked out once, and kept in a spare letter or an array. These "
        "notes call those temp, flag or table, with a number.",
        _ONLY_VARIABLES,
    ),
    Idiom(
        "Pieces that are merged",
        _has_purpose(Purpose.TURN),
        "Pieces of the source that differ only in their numbers are stored once, and a counter gives the numbers.",
        _ONLY_VARIABLES,
    ),
    Idiom(
        "Variables that are created early",
        _creates_early,
        "The ROM searches its variables in the order of their creation, so the busiest are given a value first.",
        _ONLY_VARIABLES,
    ),
    Idiom(
        "A function for a repeated expression",
        _has_a_made_function,
        "An expression that occurs often, or is too long for its line, is stored as a DEF FN.",
        "It is an ordinary DEF FN.",
    ),
    Idiom(
        "Control codes in a string",
        _has_node(_has_a_control),
        "A colour, an AT or a TAB inside a string takes fewer characters than the keyword. The listing shows it in "
        "braces. A colour code outside any string does nothing when the program runs: it keeps LIST readable.",
        "They are characters of the Spectrum's own set, which PRINT acts on.",
    ),
    Idiom(
        "A keyword as text",
        _prints_a_keyword,
        "A keyword inside a string is one character, but prints as the whole word. The listing shows it in braces.",
        "It is only printed.",
    ),
)


def idiom_rows(listing: Listing) -> Iterator[str]:
    describer = Describer(listing)
    for idiom in _IDIOMS:
        steps = [step for step in listing.steps if idiom.is_used_by(listing, step)]
        if not steps:
            continue
        example = min(steps, key=lambda step: len(step.listed))
        yield from heading(idiom.title)
        yield from paragraphs(idiom.explanation)
        yield from ["", f"  {where(example.position)}  {example.listed}"]
        yield from [*paragraphs(describer.sentences(example), "      "), ""]
        yield from [*paragraphs(f"This is neither machine code nor self-modification. {idiom.defence}"), ""]
