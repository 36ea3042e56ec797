"""Parses a line's lexemes with the grammar, and words its complaints."""

from collections.abc import Sequence

from tenliner.basic.errors import LineError
from tenliner.basic.keywords import COLOURS, FIRST_COMMAND, KEYWORDS, KEYWORDS_128K, SPELLINGS
from tenliner.basic.parser import END, Parser
from tenliner.basic.scanner import Lexeme, scan
from tenliner.basic.tree import Node
from tenliner.basic.tree_builder import Token

MAX_STATEMENTS = 127
MAX_NESTING = 200

_SYMBOLS = {
    "_COLON": [":"],
    "SEMICOLON": [";"],
    "COMMA": [","],
    "APOSTROPHE": ["'"],
    "HASH": ["#"],
    "OPEN_BRACKET": ["("],
    "_CLOSE_BRACKET": [")"],
    "_THEN": ["THEN"],
    "_TO": ["TO"],
    "_STEP": ["STEP"],
    "EQUALS": ["="],
    "COMPARISON": ["<", ">", "<=", ">=", "<>"],
    "PLUS": ["+"],
    "MINUS": ["-"],
    "TIMES_OR_OVER": ["*", "/"],
    "POWER": ["^"],
    "FUNCTION": [KEYWORDS[token] for token in range(SPELLINGS["VAL$"], SPELLINGS["NOT"]) if KEYWORDS[token] != "CODE"],
    "PAIR_FUNCTION": ["POINT", "ATTR"],
    "NULLARY": ["RND", "PI"],
    "INKEY": ["INKEY$"],
    "SCREEN": ["SCREEN$"],
    "BARE_COMMAND": ["STOP", "RETURN", "NEW", "CONTINUE", "CLS", "COPY", "CAT"],
    "NUMBER_COMMAND": ["GO TO", "GO SUB", "PAUSE", "BORDER", "CLOSE #"],
    "OPTIONAL_COMMAND": ["RUN", "CLEAR", "RANDOMIZE", "RESTORE"],
    "PAIR_COMMAND": ["POKE", "OUT", "BEEP"],
    "STRING_COMMAND": ["FORMAT", "ERASE"],
    "TAPE_COMMAND": ["SAVE", "LOAD", "VERIFY", "MERGE"],
    "COLOUR": list(COLOURS),
    "DEF_FN": ["DEF FN"],
    "PRINT": ["PRINT", "LPRINT"],
    "LIST": ["LIST", "LLIST"],
    "OPEN": ["OPEN #"],
}
# Any other keyword is its own terminal.
_TERMINALS = {keyword: keyword for keyword in KEYWORDS.values()}
_TERMINALS |= {symbol: terminal for terminal, symbols in _SYMBOLS.items() for symbol in symbols}
_AT_INPUT_ITEM = {"NAME": "INPUT_NAME", "OPEN_BRACKET": "INPUT_BRACKET"}
_WORTH_SUGGESTING = ("_CLOSE_BRACKET", "_THEN", "_TO", "COMMA", "SEMICOLON", "_COLON")


def parse_line(body: bytes) -> list[Node]:
    """The statements of a line of keyed or stored bytes. An IF is a statement of its own, without what follows THEN."""
    lexemes = list(scan(body))
    separators = [lexeme for lexeme in lexemes if lexeme.kind == "symbol" and lexeme.text in (":", "THEN")]
    if len(separators) >= MAX_STATEMENTS:
        raise LineError(separators[MAX_STATEMENTS - 1].end, f"a line holds at most {MAX_STATEMENTS} statements")
    statements = parse_lexemes(lexemes, len(body))
    slots = {node.at for statement in statements if statement.kind == "DEF FN" for node in statement.args[:-1]}
    for lexeme in lexemes:
        if lexeme.kind == "name" and lexeme.data and lexeme.start not in slots:
            raise LineError(lexeme.end, "hidden bytes belong only after a number or a DEF FN parameter")
    return statements


def parse_lexemes(lexemes: Sequence[Lexeme], end: int, long_names: bool = False) -> list[Node]:
    """The statements that these lexemes make. `end` is where to point when they stop too soon."""
    parser = Parser(long_names)
    depth = 0
    for index, lexeme in enumerate([*lexemes, Lexeme("end", "", end, end)]):
        terminal = _TERMINALS.get(lexeme.text, "OTHER") if lexeme.kind == "symbol" else lexeme.kind.upper()
        depth += (terminal == "OPEN_BRACKET") - (terminal == "_CLOSE_BRACKET")
        if depth > MAX_NESTING:
            raise LineError(lexeme.start, f"brackets nest more than {MAX_NESTING} deep")
        if terminal in _AT_INPUT_ITEM and parser.expects("INPUT_NAME"):
            terminal = _AT_INPUT_ITEM[terminal]
        if not parser.feed(Token(END if terminal == "END" else terminal, lexeme)):
            raise _complaint(lexeme, lexemes[index + 1 :], parser.acceptable())
    return parser.statements


def _describe(lexeme: Lexeme) -> str:
    if lexeme.kind == "symbol" and not (lexeme.text.isascii() and lexeme.text.isprintable()):
        return "a graphic or control character"
    return {"end": "the end of the line", "string": "a string", "stray": "a hidden number"}.get(
        lexeme.kind, f"'{lexeme.text[:30]}'"
    )


def _complaint(found: Lexeme, after: Sequence[Lexeme], acceptable: set[str]) -> LineError:
    if found.kind == "unclosed":
        cause = "holds an ENTER (byte 13), which ends the line" if b"\r" in found.data else "has no closing quote"
        return LineError(found.start, f"this string {cause}")
    if "LET" in acceptable:
        return LineError(found.start, f"expected a command, found {_describe(found)}", _command_hint(found, after))
    hint = ""
    if "NUMBER" in acceptable:
        wanted = "an expression"
    elif "NAME" in acceptable:
        wanted = "a name"
        if found.text.replace(" ", "") in SPELLINGS and found.text.isalpha():
            hint = f"{found.text} is a keyword; as a name, write it in lower case"
    elif "PLUS" not in acceptable and "EQUALS" in acceptable:
        wanted = "'='"
    else:
        choices = [f"'{_SYMBOLS[terminal][0]}'" for terminal in _WORTH_SUGGESTING if terminal in acceptable]
        wanted = " or ".join(choices) or "'('"
    return LineError(found.start, f"expected {wanted}, found {_describe(found)}", hint)


def _command_hint(found: Lexeme, after: Sequence[Lexeme]) -> str:
    from difflib import get_close_matches

    if found.kind == "number":
        return "to jump to a line, write GO TO before its number"
    if found.kind != "name":
        return ""
    if found.text.upper().startswith(tuple(KEYWORDS_128K.values())):
        return "for a 128K command, start the line with {UNCHECKED} and write {PLAY} or {SPECTRUM}"
    if after and after[0].text in ("=", "("):
        return "an assignment starts with LET"
    commands = [keyword for token, keyword in KEYWORDS.items() if token >= FIRST_COMMAND]
    close = get_close_matches(found.text.upper()[:12], commands, 1)
    return f"did you mean {close[0]}?" if close else ""
