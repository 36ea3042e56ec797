"""Random lines of every command and function, as the bytes that keying them in gives."""

import re

from tenliner.basic.keywords import KEYWORDS, TOKENS

# <x> is a rule, and [KEYWORD] a token.
_RULES = {
    "n": [
        *["<numeral>", "<letter>", "<name>"] * 5,
        *["[RND]", "[PI]", "<letter>(<n>)", "<letter>(<n>,<n>)", "(<n>)", "-<n>", "+<n>", "[NOT]<n>", "[USR]<e>"],
        *["<n><operator><n>"] * 4,
        *["<s><comparison><s>", "<function><n>", "[LEN]<s>", "[VAL]<s>", "[CODE]<s>", "[POINT](<n>,<n>)"],
        *["[ATTR](<n>,<n>)", "[FN]<letter>()", "[FN]<letter>(<e>,<e>)"],
    ],
    "s": [
        *["<text>", "<letter>$"] * 4,
        *["[INKEY$]", "[INKEY$]#<n>", "<letter>$(<n>,<index>)", "<s>(<index>)", "<s>+<s>", "<s>[AND]<n>", "(<s>)"],
        *["[CHR$]<n>", "[STR$]<n>", "[VAL$]<s>", "[SCREEN$](<n>,<n>)", "[FN]<letter>$(<e>)"],
    ],
    "e": ["<n>", "<s>"],
    "index": ["<n>", "", "[TO]", "<n>[TO]", "[TO]<n>", "<n>[TO]<n>"],
    "numeral": ["0", "1", "13", "206", "65536", ".5", "1.", "3.14", "1e3", "2E-2", "[BIN]101", "[BIN]", "1e39"],
    "letter": list("abeXz"),
    "name": ["ab", "e1", "Long Name", "x2y"],
    "text": ['""', '"a"', '"a""b"', '":"', '"\x90\x10\x02"', '"[PRINT]1"'],
    "operator": [*"+-*/^", "[AND]", "[OR]", "<comparison>"],
    "comparison": ["=", "\x3c", "\x3e", "[<=]", "[>=]", "[<>]"],
    "function": [f"[{name}]" for name in ("SIN", "INT", "ABS", "PEEK", "IN", "SQR", "LN", "SGN", "EXP", "ATN")],
    "target": ["<letter>", "<name>", "<letter>(<n>)", "<letter>$", "<letter>$(<index>)", "<letter>$(<n>)(<index>)"],
    "colour": [f"[{name}]<n>" for name in ("INK", "PAPER", "FLASH", "BRIGHT", "INVERSE", "OVER")],
    "colours": ["", "", "<colour>;<colours>", "<colour>,"],
    "item": ["", "<e>", "<e>", "<colour>", "[AT]<n>,<n>", "[TAB]<n>", "#<n>"],
    "items": ["<item>", "<item>;<items>", "<item>,<items>", "<item>'<item>"],
    "input": ["<target>", "<text>;<input>", "(<items>),<input>", "[LINE]<letter>$", "<item>'<input>"],
    "tape": ["", "[SCREEN$]", "[LINE]<n>", "[CODE]", "[CODE]<n>", "[CODE]<n>,<n>", "[DATA]<letter>()", "[DATA]a$()"],
    "statement": [
        *[f"[{name}]" for name in ("STOP", "RETURN", "NEW", "CONTINUE", "CLS", "COPY", "CAT", "RUN", "LIST")],
        *[f"[{name}]<n>" for name in ("GO TO", "GO SUB", "PAUSE", "BORDER", "CLOSE #", "CLEAR", "RANDOMIZE", "LLIST")],
        *[f"[{name}]<n>,<n>" for name in ("POKE", "OUT", "BEEP")],
        *[f"[{name}]<s><tape>" for name in ("SAVE", "LOAD", "VERIFY", "MERGE")],
        *["[LET]<letter>=<n>", "[LET]<target>=<e>", "[LET]<letter>$=<s>", "[PRINT]<items>", "[INPUT]<input>"] * 3,
        *["[FORMAT]<s>", "[ERASE]<s>", "[MOVE]<s>,<s>", "[OPEN #]<n>,<s>", "[LIST]#<n>,<n>", "[RESTORE]<n>", ""],
        *["[FOR]<letter>=<n>[TO]<n>", "[FOR]<letter>=<n>[TO]<n>[STEP]<n>", "[NEXT]<letter>", "<colour>"],
        *["[DIM]<letter>(<n>,<n>)", "[DIM]<letter>$(<n>)", "[READ]<target>,<target>", "[DATA]<e>,<e>", "[REM]1:<e>"],
        *["[DEF FN]<letter>()=<n>", "[DEF FN]<letter>(<letter>,<letter>$)=<n>", "[DEF FN]<letter>$(<letter>)=<s>"],
        *["[PLOT]<colours><n>,<n>", "[DRAW]<colours><n>,<n>", "[DRAW]<n>,<n>,<n>", "[CIRCLE]<colours><n>,<n>,<n>"],
        *["[IF]<n>[THEN]<statement>", "[LPRINT]<items>"],
    ],
    "line": ["<statement>", "<statement>", "<statement>:<line>"],
}
_NOISE = [*b"():;,\"$=+-.eE1a #'", *KEYWORDS]


def _expand(rule, random, depth):
    choices = _RULES[rule]
    choice = random.choice(choices[:3] if depth > 6 else choices)
    return re.sub(r"<([a-z]+)>", lambda match: _expand(match[1], random, depth + 1), choice)


def random_line(random):
    """Mostly valid; some have a type error or a number that is too large."""
    text = _expand("line", random, 0) or ":"
    return re.sub(r"\[([^\]]+)\]", lambda match: chr(TOKENS[match[1]]), text).encode("latin-1")


def damaged(keyed, random):
    line = bytearray(keyed)
    for _ in range(random.choice((1, 1, 2))):
        position = random.randrange(len(line) + 1)
        line[position : position + random.randrange(2)] = [random.choice(_NOISE)] * random.randrange(2)
    return bytes(line).strip() or b":"
