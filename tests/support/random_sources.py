"""Random sources within what the evaluator knows, in which calls print, draw on RND and change what is being read."""

from itertools import count


class Writer:
    def __init__(self, chance):
        self._chance, self._serial = chance, count()
        self._functions, self._subs = [], []
        self._numbers, self._exits = ["x", "y"], []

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
        )

    def _string(self, depth=1):
        if depth <= 0:
            return self._pick("s$", '"a"', '"bc"')
        return self._pick(
            lambda: self._string(0),
            lambda: self._call(True, depth),
            lambda: f"{self._string(depth - 1)} + {self._call(True, depth)}",
        )

    def _rows(self, depth):
        return [row for _ in range(self._chance.randint(1, 2)) for row in self._statement(depth)]

    def _statement(self, depth):
        number, pick = self._number, self._pick
        simple = [
            lambda: [f"{pick('x', 'y', lambda: self._element(1))} {pick('=', '+=', '-=')} {number()}"],
            lambda: [f"s$ {pick('=', '=', '+=')} {self._string()}"],
            lambda: [f"PRINT {number()}; {self._string()}; \\", f"  {number(1)};"],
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
        opening = ['CLS: RANDOMIZE 9: DIM w(3): x = 1: y = 5: s$ = "z"', "FOR i = 1 TO 2"]
        ending = ['PRINT "/"; x; ","; y; s$; w(1); w(2); w(3);', "NEXT i"]
        return "\n".join([*opening, *self._rows(1), *self._rows(1), *ending, *routines])
