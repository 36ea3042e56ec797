"""Says in English what one stored statement does, in the source's names."""

from collections.abc import Iterator

from emulator_shim.addresses import ATTRIBUTES, DISPLAY, DISPLAY_END
from emulator_shim.tracing.stopwatch import Position
from tenliner.basic.tree.kinds import COLOUR_KINDS, COMPARISONS, Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.tree.variables import symbols_in, written_by
from tenliner.packer.ir.building import variable
from tenliner.packer.ir.constants import value, whole_within
from tenliner.workbench.entry.notes.jumps import Form, Jump
from tenliner.workbench.entry.notes.listing import Listing, Step, series, title_of, where
from tenliner.workbench.entry.notes.names import FOR_JUMPS

_COLOURS = ("black", "blue", "red", "magenta", "green", "cyan", "yellow", "white", "as on the screen", "contrasting")
_SYSTEM_VARIABLES = {
    23556: "KSTATE, the key that is down",
    23560: "LAST K, the code of the last key pressed",
    23561: "REPDEL, the time before a key repeats",
    23562: "REPPER, the time between a key's repeats",
    **dict.fromkeys((23563, 23564), "DEFADD, which points to a table of strings that lie over blocks of memory"),
    **dict.fromkeys((23606, 23607), "CHARS, the address of the font"),
    23609: "PIP, the length of the key click",
    23624: "BORDCR, the colours of the bottom rows",
    23658: "FLAGS2, where 8 is CAPS LOCK",
    **dict.fromkeys((23672, 23673, 23674), "FRAMES, the clock, in fiftieths of a second"),
    **dict.fromkeys((23675, 23676), "UDG, the address of the user-defined graphics"),
    23692: "SCR CT, the rows until the question scroll?",
    23693: "ATTR P, the permanent colours",
}
# The operands fill the braces, in their order.
_COMMANDS = {
    Kind.RETURN: "Returns from the subroutine.",
    Kind.CLS: "Clears the screen.",
    Kind.STOP: "Stops the program.",
    Kind.EMPTY: "Does nothing.",
    Kind.REM: "Is a remark.",
    Kind.GO_TO: "Goes to the line whose number is {}.",
    Kind.GO_SUB: "Calls the subroutine at the line whose number is {}.",
    Kind.POKE: "Stores the byte {1} in memory at {0}.",
    Kind.OUT: "Sends {1} to the port {0}.",
    Kind.BEEP: "Sounds a note for {} seconds, {} semitones above middle C.",
    Kind.PLOT: "Plots the pixel at {}, {}.",
    Kind.DRAW: "Draws a line from the last pixel, {} to the right and {} up.",
    Kind.CIRCLE: "Draws a circle round {}, {} with the radius {}.",
    Kind.PLAY: "Plays music on the sound chip.",
    Kind.CLEAR: "Clears the variables and the screen.",
    Kind.RUN: "Clears the variables, and starts the program again.",
    Kind.LOAD: "Loads from the tape.",
    Kind.SAVE: "Saves to the tape.",
}
_PRINT_ITEMS = {
    Kind.AT: "moves to the row and column ({}, {})",
    Kind.TAB: "prints blanks up to column {}",
    Kind.COMMA: "prints blanks up to the middle or the end of the row",
    Kind.APOSTROPHE: "starts a new row",
    Kind.STREAM: "turns to stream {}",
    Kind.LINE: "asks for {}",
}
# The jumps that go on just after their target.
_PAST = (Form.GUARD, Form.ELSE, Form.SKIP, Form.LOOP_BACK, Form.UNTIL)
# In characters, for the quotation of a statement that a jump leads to.
_LONGEST_QUOTATION = 56
_MEANINGS = {
    Purpose.COMMON: "a value kept for reuse",
    Purpose.FLAG: "the kept result of a test",
    Purpose.TURN: "a number that tells apart pieces of the source which packing has merged",
    Purpose.TABLE: "part of a table of values that is worked out at the start",
    Purpose.CONSTANT: "a constant, or a part of a compressed text",
    Purpose.UDG: "the number of a byte of the pictures",
    Purpose.NOTE: "a note, or the notes, of a TUNE",
    Purpose.MAP: "a working variable of the code that unpacks a MAP",
    Purpose.FUNCTION: "an expression that several statements share",
    Purpose.ARGUMENT: "an argument for a subroutine that packing has made of repeated code",
    Purpose.SHARED: "a value in which merged pieces of the source differ",
    Purpose.CUT: "a part of a statement that is too long for a line",
    Purpose.CASE: "the choice of a computed jump",
    Purpose.PASSED: "an item of DATA that is read only to get past it",
}


class Describer:
    """Describes the statements of one listing."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._text = listing.text

    def sentences(self, step: Step) -> str:
        """Returns what a statement does, and then what its invented names and its addresses stand for."""
        action = self._jump(step, step.jump) if step.jump else self._action(step)
        if step.is_plumbing or step.form == Form.UNTIL_TEST:
            return action
        glosses = dict.fromkeys(
            [*self._glosses_of_names(step), *self._glosses_of_addresses(step), *self._glosses_of_tricks(step)]
        )
        return f"{action} Here {'; '.join(glosses)}." if glosses else action

    def _action(self, step: Step) -> str:
        node = step.node
        operands = [self._text(arg) for arg in node.args if arg.kind not in COLOUR_KINDS and node.kind in _COMMANDS]
        match node.kind:
            case Kind.LET:
                return self._assignment(step)
            case Kind.POKE if any(symbol.purpose == Purpose.UDG for symbol in symbols_in(node)):
                return "Copies one byte of the game's pictures from a string into the user-defined graphics."
            case Kind.PRINT | Kind.LPRINT | Kind.INPUT:
                return self._printing(node)
            case Kind.DIM:
                filling = "blanks" if node.target.is_string else "zeros"
                sizes = " by ".join(map(self._text, node.target.args))
                return f"Makes {node.target.symbol.name} a new array of {sizes} {filling}."
            case Kind.READ:
                return self._read(step)
            case Kind.DATA:
                return self._data(step)
            case Kind.RESTORE:
                line = self._text(node.operand) if node.args else "0"
                return f"Makes the next READ take the first DATA from line {line} on."
            case Kind.DEF_FN:
                parameters = ", ".join(map(self._text, node.parameters))
                return f"Defines FN {node.symbol.name}({parameters}) as {self._text(node.body)}."
            case Kind.PAUSE:
                frames = self._text(node.operand)
                return "Waits for a key." if frames == "0" else f"Waits for {frames} fiftieths of a second, or a key."
            case Kind.RANDOMIZE:
                return f"Seeds the random numbers with {self._text(node.operand) if node.args else 'the clock'}."
            case Kind.BORDER:
                return f"Makes the border {self._colour(node)}."
            case kind if kind in COLOUR_KINDS:
                return f"Sets {kind} to {self._colour(node)} for all that is printed from now on."
        if node.kind in _COMMANDS:
            return _COMMANDS[node.kind].format(*operands)
        return "Is carried out as it stands."

    def _assignment(self, step: Step) -> str:
        node = step.node
        symbol = node.target.symbol
        if self._listing.only_creates(step, symbol):
            return f"Only creates the variable {step.info.node.target.symbol} early, so that the ROM finds it sooner."
        if symbol in self._listing.constants:
            return f"Keeps the constant {self._text(node.value)} in {step.info.node.target.symbol}."
        if symbol in self._listing.blocks:
            return f"Copies {self._text(node.value)} into the block of memory that DEFADD has laid {symbol} over."
        return f"Sets {self._text(node.target)} to {self._text(node.value)}."

    def _read(self, step: Step) -> str:
        values = self._listing.first_values.get(step)
        if not values:
            return f"Reads the next DATA into {series(map(self._text, step.node.args))}."
        early = []
        settings = []
        for stored, target, given in zip(step.info.node.args, step.node.args, values, strict=True):
            if self._listing.only_creates(step, target.symbol):
                early.append(str(stored.symbol))
            elif target.symbol in self._listing.constants:
                settings.append(f"keeps the constant {self._text(given)} in {stored.symbol}")
            else:
                settings.append(f"sets {self._text(target)} to {self._text(given)}")
        if early:
            settings.insert(0, f"creates {series(early)} early so that the ROM finds them sooner")
        return f"Reads the first DATA: it {'; '.join(settings)}."

    def _data(self, step: Step) -> str:
        reads = [where(other.position) for other in self._listing.steps if other.node.kind == Kind.READ]
        readers = f" at {series(reads, 'or')}" if reads else ""
        return f"Holds values for the READ{readers}. The program passes over it."

    def _colour(self, node: Node) -> str:
        operand = self._listing.with_constants(node.operand)
        number = whole_within(operand, range(len(_COLOURS)))
        has_a_name = number is not None and (node.kind in (Kind.INK, Kind.PAPER, Kind.BORDER) or number > 1)
        return f"{number} ({_COLOURS[number or 0]})" if has_a_name else self._text(operand)

    def _printing(self, node: Node) -> str:
        actions = [self._print_item(item, node.kind) for item in node.args if item.kind != Kind.SEMICOLON]
        sentence = "; ".join(actions) or "starts a new row"
        return f"{sentence[0].upper()}{sentence[1:]}."

    def _print_item(self, item: Node, command: Kind) -> str:
        if item.kind in _PRINT_ITEMS:
            return _PRINT_ITEMS[item.kind].format(*map(self._text, item.args))
        if item.kind in COLOUR_KINDS:
            return f"takes {item.kind} {self._colour(item)}"
        if item.kind == Kind.PROMPT:
            return "shows a prompt"
        if command == Kind.INPUT and item.kind in (Kind.VARIABLE, Kind.ELEMENT):
            return f"asks for {self._text(item)}"
        if item.kind == Kind.AND and item.is_string and item.left.kind != Kind.AND:
            return f"prints {self._text(item.left)} if {self._holds(item.right)}"
        return f"prints {self._text(item)}"

    def _jump(self, step: Step, jump: Jump) -> str:
        node = step.node
        holds = self._holds(jump.condition) if jump.condition else ""
        listed = series(map(where, jump.targets), "or") if jump.targets else ""
        to = (
            self._destination(step, jump.targets[0])
            if jump.targets
            else f"statement {self._last(node)} of the line in NEWPPC"
        )
        past = self._destination(step, self._listing.after(jump.targets[0])) if jump.form in _PAST and listed else ""
        onward = self._destination(step, self._listing.after(step.position))
        match jump.form:
            case Form.IF:
                return f"If {holds}, goes on to {onward}. Otherwise goes to {to}."
            case Form.GO_TO:
                return f"Goes to {to}."
            case Form.TWO_WAY:
                return f"If {holds}, goes to {to}. Otherwise goes to {self._destination(step, jump.targets[1])}."
            case Form.CALL:
                return f"Calls {self.callee(step)}, at {listed}."
            case Form.GUARD:
                return (
                    f"Is an IF, not a loop. {self._guard(node, onward, f'skips past the NEXT at {listed} to {past}')}"
                )
            case Form.ELSE:
                return self._else(step, onward, f"skips past the NEXT at {listed} to {past}")
            case Form.SKIP:
                return f"Is a jump, not a loop. It always skips past the NEXT at {listed} to {past}."
            case Form.JOIN:
                return (
                    f"Never loops. It only marks where the FOR at {listed or 'its start'} skips to; next is {onward}."
                )
            case Form.LOOP_HEAD:
                return f"Counts nothing. It marks the place to which the NEXT at {listed} jumps back; next is {onward}."
            case Form.LOOP_BACK:
                return f"Always jumps back, by way of the FOR at {listed}, to {past}."
            case Form.UNTIL_TEST:
                return f"Works out whether {holds}. If so, the NEXT after it lets the loop end."
            case Form.UNTIL:
                return (
                    f"If {holds}, goes on to {onward}. Otherwise jumps back, by way of the FOR at {listed}, to {past}."
                )
            case Form.FOR:
                return self._loop(node, listed)
            case Form.NEXT:
                back = f"to just after the FOR at {listed}" if listed else "to its start"
                return (
                    f"Steps {self._text(node.target)} and goes back {back}. After the last turn it goes on to {onward}."
                )
            case Form.POKED_LINE:
                return f"Chooses line {self._last(node)} for the jump that the next POKE makes{self._poked_to(step)}."
            case Form.POKED_JUMP:
                return f"Jumps to {to}."
            case Form.POKED_TEST:
                return f"If {holds}, does nothing and goes on to {onward}. Otherwise jumps to {to}."
            case Form.TRAMPOLINE_PLACE:
                return f"Chooses {listed} as the subroutine that the next GO SUB reaches."
            case Form.TRAMPOLINE_CALL:
                return f"Calls {self.callee(step)}, at {listed}, by way of the POKEs in line {self._last(node)}."
            case Form.TRAMPOLINE:
                return "Is one of two POKEs that jump to the subroutine which the caller has chosen."

    def _poked_to(self, step: Step) -> str:
        """Returns the words for the target of the POKE that follows this POKE of a line, if that is known."""
        poke = self._listing.step_at(self._listing.after(step.position))
        if poke and poke.jump and poke.form in (Form.POKED_JUMP, Form.POKED_TEST) and poke.jump.targets:
            return f", to {self._destination(step, poke.jump.targets[0])}"
        return ""

    def _last(self, node: Node) -> str:
        return self._text(node.args[-1])

    def _holds(self, condition: Node) -> str:
        """Returns a clause that is true if the condition is. BASIC takes any number but 0 as true."""
        if condition.kind == Kind.SUBTRACT:
            return self._text(Node(Kind.UNEQUAL, condition.args))
        if condition.kind == Kind.NOT and not _is_a_test(condition.operand):
            return f"{self._text(condition.operand)} is 0"
        if condition.kind == Kind.SGN:
            return self._holds(condition.operand)
        if condition.kind in (Kind.AND, Kind.OR):
            terms = (
                f"({self._holds(term)})" if term.kind in {Kind.AND, Kind.OR} - {condition.kind} else self._holds(term)
                for term in condition.args
            )
            return f" {condition.kind.value.lower()} ".join(terms)
        return self._text(condition) if _is_a_test(condition) else f"{self._text(condition)} is not 0"

    def _guard(self, node: Node, onward: str, skipping: str) -> str:
        _, start, limit = node.args
        if value(limit) == 0:
            condition = self._holds(start) if _is_a_test(start) else f"{self._text(start)} is above 0"
            return f"If {condition}, it {skipping}. Otherwise it goes on to {onward}."
        if value(start) == 1 and _is_a_test(limit):
            condition = self._holds(limit)
        elif value(start) == 1 and limit.kind == Kind.SGN:
            condition = f"{self._text(limit.operand)} is above 0"
        else:
            condition = self._text(Node(Kind.AT_LEAST, (limit, start)))
        return f"If {condition}, it goes on to {onward}. Otherwise it {skipping}."

    def _else(self, step: Step, onward: str, skipping: str) -> str:
        _, start, limit = step.node.args
        tests = series((where(other.position) for other in self._listing.setters[start.symbol]), "or")
        condition = f"neither the branch at {tests} nor an earlier one of its chain has run"
        if value(limit) == 1:
            return f"Is an ELSE, not a loop. If {condition}, it goes on to {onward}. Otherwise it {skipping}."
        condition += f", and {self._holds(limit)}"
        return f"Is an ELSE IF, not a loop. If {condition}, it goes on to {onward}. Otherwise it {skipping}."

    def _loop(self, node: Node, landing: str) -> str:
        counter, start, limit, *step = map(self._text, node.args)
        steps = f" in steps of {step[0]}" if step else ""
        sentence = f"Starts a loop in which {counter} runs from {start} to {limit}{steps}."
        is_constant = all(value(self._listing.with_constants(bound)) is not None for bound in node.args[1:])
        if landing and not is_constant:
            sentence += f" If that makes no turns, it skips past the NEXT at {landing}."
        return sentence

    def _destination(self, origin: Step, position: Position) -> str:
        """Returns a position, with the first real statement that runs from there if that is elsewhere."""
        listing = self._listing
        if not listing.step_at(position):
            return "the end of the program"
        first = next(listing.steps_from(position), None)
        if not first:
            return where(position)
        text = where(position)
        if first.position != position:
            text += f" and so to {where(first.position)}"
        notes = [title_of(first.part)] if first.part and first.part != origin.part else []
        place = first.info.place
        if listing.document.source and place.line:
            notes.append(place.text[place.column - 1 : place.end - 1 if place.end else None].strip())
        return f"{text} [{_clipped(': '.join(notes))}]" if notes else text

    def callee(self, call: Step) -> str:
        """Returns the name of the routine that a GO SUB calls."""
        if called := self._listing.callee(call):
            return str(called)
        return "code that several places share" if self._listing.document.source else "a subroutine"

    def _glosses_of_names(self, step: Step) -> Iterator[str]:
        listing = self._listing
        for use, symbol in zip(step.info.uses, symbols_in(step.node), strict=False):
            is_invented = use.is_recoded or not use.meant
            if not is_invented or symbol.purpose in (*FOR_JUMPS, Purpose.UDG) or symbol.space == Space.FUNCTION:
                continue
            if symbol in listing.constants:
                if symbol not in written_by(step.node):
                    yield f"the listing's {use.mention.stored} holds {self._text(variable(symbol))}"
            elif step.node.kind != Kind.READ and (meaning := self.invented(symbol, use.meant, step)):
                yield f"{symbol.name} is {meaning}"

    def invented(self, symbol: Symbol, original: Symbol | None, user: Step | None = None) -> str:
        """Returns what one of the invented names stands for. It does not repeat what the `user` itself sets."""
        meaning = f"{self._listing.names.written(original)} in another form" if original else _meaning_of(symbol)
        setters = self._listing.setters.get(symbol, [])
        if not setters:
            return "" if user else meaning
        if len(setters) == 1 and setters[0].node.kind == Kind.LET and setters[0] is not user:
            return f"{meaning}, set at {where(setters[0].position)} to {self._text(setters[0].node.value)}"
        if setters == [user]:
            return meaning
        return f"{meaning}, set at {series(where(setter.position) for setter in setters)}"

    def _glosses_of_tricks(self, step: Step) -> Iterator[str]:
        """Explains `2 OR c` and the comma's control code, which few readers know."""
        for node in () if step.jump else step.node.walk():
            if step.node.kind == Kind.PRINT and node.kind == Kind.STRING and "{0x06}" in self._text(node):
                yield "{0x06} acts as a comma, and prints blanks up to the middle or the end of the row"
            if node.kind == Kind.OR and value(node.left) is not None:
                yield f"{self._text(node)} is 1 if {self._holds(node.right)}, and otherwise {self._text(node.left)}"

    def _glosses_of_addresses(self, step: Step) -> Iterator[str]:
        for node in self._listing.with_constants(step.node).walk():
            if node.kind not in (Kind.POKE, Kind.PEEK):
                continue
            for part in node.args[0].walk():
                address = whole_within(part, range(1 << 16)) if part.kind == Kind.NUMBER else None
                if address in _SYSTEM_VARIABLES:
                    yield f"{address} is the system variable {_SYSTEM_VARIABLES[address]}"
                elif address in range(DISPLAY, ATTRIBUTES):
                    yield f"{address} is in the screen's pixels"
                elif address in range(ATTRIBUTES, DISPLAY_END):
                    yield f"{address} is in the screen's colours, a byte for each cell from {ATTRIBUTES} on"


def _meaning_of(symbol: Symbol) -> str:
    if symbol.purpose == Purpose.RESULT:
        return "the value that this FUNCTION returns"
    return _MEANINGS.get(symbol.purpose, "a value that is kept for a moment")


def _is_a_test(node: Node) -> bool:
    """Whether an expression is sure to be 0 or 1."""
    if node.kind in (Kind.AND, Kind.OR):
        return _is_a_test(node.left)
    return node.kind in (*COMPARISONS, Kind.NOT)


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTATION else f"{text[: _LONGEST_QUOTATION - 3]}..."
