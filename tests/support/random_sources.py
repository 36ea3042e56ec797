"""Random sources within what the evaluator knows, in which calls print, draw on RND and change what is being read.

They also use colours, the print position, SCREEN$, tables and a MAP.
"""

from itertools import count
from math import prod

LOOKS = ("{INK 2}x", "{PAPER 5}{BRIGHT 1}o", "y", "{INVERSE 1}+", "{PAPER 4} ", "{INK 1}#")
SEE_THROUGH_LOOKS = ("{OVER 1}/", "{PAPER 8}{INK 3}=")


class Writer:
    def __init__(self, chance):
        self._chance, self._serial = chance, count()
        self._functions, self._subs = [], []
        self._numbers, self._exits = ["x", "y"], []
        self._height = chance.randint(1, 3)
        self._width = chance.choice((2, 5, 5, 32))
        self._levels = chance.randint(1, 3)
        self._has_map = chance.random() < 0.5

    def _pick(self, *choices):
        choice = self._chance.choice(choices)
        return choice() if callable(choice) else choice

    def _call(self, is_string, depth):
        fitting = [each for each in self._functions if each[0].endswith("$") == is_string]
        if not fitting:
            return '"n"' if is_string else "4"
        name, parameters = self._chance.choice(fitting)
        return f"{name}({self._arguments(parameters, depth)})" if parameters else self._pick(name, f"{name}()")

    def _arguments(self, parameters, depth):
        return ", ".join((self._string if each.endswith("$") else self._number)(depth - 1) for each in parameters)

    def _element(self, depth):
        return f"w({self._pick('2', '1 + INT (RND * 3)', lambda: f'1 + {self._number(depth - 1)} MOD 3')})"

    def _number(self, depth=2):
        if depth <= 0:
            return self._pick(*self._numbers, *self._numbers, "1", "2", "7", "INT (RND * 5)")
        return self._pick(
            lambda: self._number(0),
            lambda: self._call(False, depth),
            lambda: self._call(False, depth),
            lambda: self._element(depth),
            lambda: f"({self._number(depth - 1)} {self._pick(*'+-*<=', 'AND', 'OR')} {self._number(depth - 1)})",
            lambda: f"({self._number(depth - 1)} MOD {self._pick('3', '-4', '(2 + INT (RND * 3))')})",
            lambda: f"LEN ({self._string(depth - 1)})",
            lambda: self._pick(
                lambda: f"(ATTR {self._cell(depth)} MOD 8)",
                lambda: f"({self._string(0)} {self._pick('=', '<')} SCREEN$ {self._cell(depth)})",
                lambda: f"({self._number(depth - 1)} + CODE SCREEN$ {self._cell(depth)})",
            ),
        )

    def _string(self, depth=1):
        if depth <= 0:
            return self._pick("s$", '"a"', '"bc"')
        return self._pick(
            lambda: self._string(0),
            lambda: self._call(True, depth),
            lambda: f"{self._string(depth - 1)} + {self._call(True, depth)}",
            lambda: self._pick(
                lambda: f"{self._string(0)} + SCREEN$ {self._cell(depth)}",
                lambda: f"{self._string(0)} + STR$ ({self._number(depth - 1)} MOD 5 / 4)",
            ),
        )

    def _cell(self, depth):
        return f"({self._pick('0', '1')}, {self._pick('0', '2', lambda: f'{self._number(depth - 1)} MOD 4')})"

    def _item(self):
        return self._pick(
            lambda: self._number(1),
            lambda: self._call(False, 1),
            lambda: self._call(False, 1),
            self._string,
            lambda: self._pick('"{INK 2}r"', '"{PAPER 6}"', '"p{BRIGHT 1}{INVERSE 1}q"', '("{INK 3}m" AND x > y)'),
            lambda: self._pick("c$", "c$", lambda: f'CHR$ 17; CHR$ ({self._number(1)} MOD 8); "k"'),
            lambda: f"{self._pick('INK', 'PAPER')} {self._pick('4', '8', lambda: f'{self._number(1)} MOD 8')}",
            lambda: f"AT {self._pick('0', '1', lambda: f'{self._number(1)} MOD 9')}, {self._number(0)} MOD 4",
            lambda: self._pick("TAB 20", "#2", "OVER 1", "FLASH 1"),
        )

    def _print(self):
        items = [self._item() for _ in range(self._chance.randint(2, 5))]
        text = "".join(item + self._pick(*["; "] * 10, ", ", " ' ") for item in items)
        return [f"PRINT {text}{self._pick('', '', '0')}"]

    def _colours(self):
        return [
            self._pick(
                lambda: f'c$ = {self._pick("c$", "s$", "CHR$ 19 + CHR$ 1")} + "{{INK {self._chance.randint(1, 5)}}}v"',
                lambda: f"{self._pick('INK', 'PAPER')} {self._number(0)} MOD 8",
                lambda: self._pick("OVER 1", "INVERSE 1", "OVER 1: INVERSE 1", "OVER 0: INVERSE 0"),
            )
        ]

    def _near(self, low, high):
        """Gives a number that mostly rounds to one in the range, and is often at its end."""
        whole = self._pick(low, high, lambda: self._chance.randint(low, high))
        if self._chance.random() < 0.04:
            return f"{self._pick(low - 1, high + 1)} + 0 * x"
        return self._pick(str(whole), f"{whole} + 0 * x", f"{whole} + (x MOD 3 - 1) / 4")

    def _table(self):
        """Makes a table, perhaps changes an entry, and prints some."""
        sizes = self._pick([3], [7], [2, 3], [6, 8])
        counters = [f"n{next(self._serial)}" for _ in sizes]
        kind = self._pick("numbers", "bytes", "strings")
        # Each routine has its own tables, so that no call changes the shape of one that is in use.
        name = f"t{len(self._subs) + len(self._functions)}_{len(sizes)}{kind}" + "$" * (kind == "strings")
        if kind == "strings":
            values = ", ".join(self._pick('""', '"a"', '"bcd"', '"ef"') for _ in range(prod(sizes)))
        elif self._chance.random() < 0.4:
            term = self._pick("3", "9", lambda: self._number(1))
            values = f"({counters[0]} * {counters[-1]} + {term}) MOD 11 FOR {', '.join(counters)}"
        else:
            choices = range(self._pick(10, 200, 256)) if kind == "bytes" else range(-5, self._pick(5, 2000))
            items = [str(self._chance.choice(choices)) for _ in range(prod(sizes))]
            items[1] = self._pick("0", "8", lambda: f"{self._number(1)} MOD 9")
            values = ", ".join(items)

        def entry():
            return f"{name}({', '.join(self._pick(str(size), f'1 + {self._number(0)} MOD {size}') for size in sizes)})"

        rows = [f"DIM {name}({', '.join(map(str, sizes))}){' AS BYTE' * (kind == 'bytes')} = {values}"]
        if kind != "strings" and self._chance.random() < 0.5:
            rows.append(f"{entry()} = {self._number(1)} MOD 256")
        return [*rows, f"PRINT {entry()}; {entry()};"]

    def _map_use(self):
        name = f"m({self._near(1, self._levels)})"
        if self._chance.random() < 0.2:
            return [f'PRINT 1 + COUNT MAP {name} OF "{self._pick("#", " ", "*-")}" * 2;']
        if self._chance.random() < 0.25:
            return [f"READ MAP {name} INTO g$: PRINT g$({self._height});"]
        top = self._near(0, 22 - self._height) if self._chance.random() < 0.3 else self._pick("0", "1", "y MOD 3")
        row = f"PRINT MAP {name} AT {top}, {self._near(0, 32 - self._width)}"
        # Printing on from the last row would scroll.
        return [f"{row}: PRINT AT 3, 1;" if top.startswith(("18", "19", "2")) else row]

    def _map(self):
        looks = LOOKS + SEE_THROUGH_LOOKS * (self._chance.random() < 0.3)
        tiled = self._pick("", "#", "#*", "#*", "#* ")
        rows = ["MAP m", *(f'TILE "{character}" = "{self._pick(*looks)}"' for character in tiled)]
        for _ in range(self._levels):
            rows.append("LEVEL")
            rows += [f'"{"".join(self._chance.choices("##*-   ", k=self._width))}"' for _ in range(self._height)]
        return [*rows, "END MAP"]

    def _rows(self, depth):
        return [row for _ in range(self._chance.randint(1, 2)) for row in self._statement(depth)]

    def _statement(self, depth):
        number, pick = self._number, self._pick
        simple = [
            lambda: [f"{pick('x', 'y', lambda: self._element(1))} {pick('=', '+=', '-=')} {number()}"],
            lambda: [f"s$ {pick('=', '=', '+=')} {self._string()}"],
            lambda: [f"PRINT {number()}; {self._string()}; \\", f"  {number(1)};"],
            self._print,
            self._print,
            self._colours,
            self._table,
            *([self._map_use] * 2 if self._has_map else ()),
            lambda: [f"IF {number(1)} THEN {pick(*self._exits, 'y *= -1')}"],
            *(lambda each=each: [f"{each[0]}({self._arguments(each[1], 2)})"] for each in self._subs),
        ]
        return pick(*simple, *((lambda block=block: block(depth - 1)) for block in self._blocks() if depth))

    def _blocks(self):
        return self._if, self._select, self._loop

    def _if(self, depth):
        second = [f"ELSE IF {self._number()} THEN", *self._rows(depth)]
        return [f"IF {self._number()} THEN", *self._rows(depth), *second, "ELSE", *self._rows(0), "END IF"]

    def _select(self, depth):
        value = self._pick(lambda: self._number, lambda: self._number, lambda: self._string)
        rows = [f"SELECT CASE {value(1)}", f"CASE {value(0)}, {value(1)}", *self._rows(depth)]
        rows += [f"CASE {value(0)} TO {value(1)}", *self._rows(0)]
        return [*rows, *self._pick([], lambda: ["CASE ELSE", *self._rows(0)]), "END SELECT"]

    def _loop(self, depth):
        turn = f"turn{next(self._serial)}"
        self._exits.append("EXIT DO")
        body = self._rows(depth)
        self._exits.pop()
        head, end = f"DO WHILE {turn} < 2 AND {self._number(1)} <> 7", f"LOOP UNTIL {self._number(1)} = 2"
        return [f"{turn} = 0", head, f"{turn} += 1", *body, end]

    def _routine(self):
        name, is_function = f"r{next(self._serial)}", self._chance.random() < 0.8
        name += "$" if is_function and self._chance.random() < 0.3 else ""
        # One hides a global of its name.
        parameters = self._pick(["p"], ["p", "q"], ["y", "t$"], *([[]] if is_function else []))
        self._numbers = ["x", "y", *(each for each in parameters if not each.endswith("$"))]
        word, value = "FUNCTION" if is_function else "SUB", self._string if name.endswith("$") else self._number
        self._exits = [f"RETURN {value(1)}" if is_function else "EXIT SUB"]
        counting = ["LOCAL i", f"FOR i = 1 TO {self._number(0)} MOD 3", "x += i", "NEXT i"]
        body = self._pick([], [], lambda: self._rows(0), lambda: self._rows(1), counting)
        rows = [f"{word} {name}({', '.join(parameters)})", *body, f"RETURN {value()}" if is_function else "y += 1"]
        (self._functions if is_function else self._subs).append((name, parameters))
        return [*rows, f"END {word}"]

    def source(self):
        routines = [row for _ in range(4) for row in self._routine()]
        self._numbers, self._exits = ["x", "y", "i"], []
        opening = [
            'CLS: RANDOMIZE 9: DIM w(3): x = 1: y = 5: s$ = "z": c$ = "{PAPER 3}u"',
            'PRINT "a*bc";',
            "FOR i = 1 TO 2",
        ]
        ending = ['PRINT "/"; x; ","; y; s$; w(1); w(2); w(3);', "NEXT i"]
        return "\n".join(
            [*opening, *self._rows(1), *self._rows(1), *ending, *routines, *(self._map() if self._has_map else ())]
        )
