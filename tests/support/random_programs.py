"""Random programs that print what they do, in plain BASIC and in the source language."""

NUMBERS = ("a", "b", "c", "total")


class Writer:
    def __init__(self, random):
        self.random = random
        self.names = list(NUMBERS)

    def pick(self, *choices):
        """A choice that is a function is called, so that only the chosen one draws random numbers."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def name(self):
        return self.random.choice(self.names)

    def small(self):
        return self.pick("0", "1", "1", "2", "3", "-1", ".5", "10", "100", "1000", "2.50", "BIN 11", "SGN PI")

    def number(self, depth=2):
        if not depth or self.random.random() < 0.3:
            return self.pick(self.name, self.name, self.small)

        def part():
            return self.number(depth - 1)

        return self.pick(
            lambda: f"{part()}{self.pick('+', '-')}{part()}",
            lambda: f"({part()}){self.pick('+', '-', '*', ' AND ', ' OR ')}({part()})",
            lambda: f"({self.condition(depth - 1)})",
            lambda: f"{self.pick('INT', 'ABS', 'SGN', '-')} ({part()})",
            lambda: f"{self.small()}*({self.condition(depth - 1)})",
            lambda: f"FN f({part()})",
            lambda: f"m(1+({self.condition(0)}))",
            lambda: f"LEN ({self.text(0)})",
            self.rare_number,
        )

    def rare_number(self):
        return self.pick("INT (RND*4)", 'VAL "a+1"', "VAL v$", "FN g(b,a)", "CODE INKEY$", "a/4")

    def condition(self, depth=1):
        return self.pick(
            lambda: f"{self.number(depth)}{self.pick('=', '<>', '<', '>', '<=', '>=')}{self.number(0)}",
            lambda: f"{self.name()}{self.pick('=', '<>', '<', '>', '>=')}{self.pick('0', '1', '10')}",
            self.name,
            lambda: f"NOT {self.name()}",
            lambda: f"{self.condition(0)} {self.pick('AND', 'OR')} {self.condition(0)}",
            lambda: f"{self.pick('s$', 't$')}{self.pick('=', '<')}{self.text(0)}",
        )

    def text(self, depth=1):
        simple = ('"x"', '"ab"', '""', "s$", "t$", "CHR$ 65", '"abc"(2 TO )')
        if not depth:
            return self.pick(*simple)
        return self.pick(
            *simple, '"<"+s$+"-"+">"', f"STR$ {self.name()}", f'("y" AND ({self.condition(0)}))', 'CHR$ 16+CHR$ 2+"r"'
        )

    def item(self):
        colour = f"{self.pick('INK', 'PAPER')} {self.pick('1', '4', '6')}"
        return self.pick(self.name, self.number, self.text, self.text, colour, "AT 3,4", "TAB 5", "AT 13,14")

    def simple(self):
        name = self.name()
        return self.pick(
            lambda: f"LET {name}={self.number()}",
            lambda: f"LET {name}={name}{self.pick('+', '-')}{self.number(0)}",
            lambda: f"LET {name}={self.small()}",
            lambda: f"LET tmp={self.number()}: PRINT tmp;",
            lambda: f"LET {self.pick('s$', 't$')}={self.text()}",
            lambda: f"LET m(2)={self.number(1)}",
            lambda: f"PRINT {name};",
            self.rare_statement,
            lambda: f'IF SCREEN$ (0,0)="x" THEN LET {name}={name}+1',
            lambda: f"PRINT {self.item()}{self.pick(';', ',', chr(39))}{self.item()}{self.pick('', ';', ';', ',')}",
            lambda: f"PRINT {self.text()};",
            lambda: self.pick("BEEP .01,1", "PLOT 5,5", "BORDER 2", "INK 1", "PRINT", 'LET v$="b"', f"READ {name}"),
        )

    def quiet(self):
        """A statement that needs no DATA or function, and always goes on to the next."""
        return self.pick(f"LET {self.name()}={self.name()}+{self.small()}", f"PRINT {self.name()};{self.text(0)}")

    def rare_statement(self):
        name = self.name()
        return self.pick(
            f"INPUT {name}",
            f'INPUT "n";({name});LINE t$',
            'DIM d$(3): LET d$=s$: LET d$(2)="-": PRINT d$;',
            f"LET s$=s$+FN h$({name})",
            f"FOR r=2 TO 1 STEP -1: LET {name}={name}+r: NEXT r: PRINT r;",
            f"PRINT {self.pick('INVERSE 1', 'BRIGHT 1', 'INK 9', 'PAPER 8', 'OVER 1', '#0')};{self.text(0)};",
            f"POKE 40000,ABS SGN {name}: LET {name}=PEEK 40000+1",
            f"LET tmp=FN g({self.name()},1): LET {name}=FN g({self.name()},tmp)",
            f'INPUT {self.pick("0+", "1*", "+")}{self.name()};""+s$;{name}',
            f'PRINT "{{INK {self.pick(2, 6, 7)}}}x" AND {name};"{{{self.pick("PAPER 0", "FLASH 1", "AT 5,6")}}}y"',
            f'LET v$="{self.pick("{FN}f(1)", "{FN}g(1,2)", "{LEN}{FN}h$(1)")}"',
            f'PRINT {self.item()};"{"long text " * 9}";{self.item()}',
            f"IF RND<.2 THEN {self.pick('RUN', 'CLEAR', 'PRINT unset', 'RANDOMIZE')}",
        )

    def opening(self):
        values = ": ".join(f"LET {name}={self.small()}" for name in NUMBERS)
        return [values, f'LET s$="x": LET t$="": LET v$="{self.pick("c", "1", "a*2")}": DIM m(2)']

    def functions(self):
        return ["DEF FN f(a)=a*2+b", "DEF FN g(a,b)=a-b+FN f(c)", 'DEF FN h$(c)=t$+("!" AND c)']

    def data(self):
        return "DATA " + ",".join(self.pick(self.small, self.name) for _ in range(self.random.randint(2, 6)))

    def closing(self):
        return "PRINT " + ";".join(self.random.sample([*NUMBERS, "s$", "m(2)"], 3))


def plain_program(random):
    """Jumps go anywhere, also to missing lines, into loops and into subroutines that fall into each other."""
    writer = Writer(random)
    count = random.randint(6, 22)
    subroutines = 10 * (count + 4)

    def statement(line, depth=0):
        forwards = min(line + random.choice((10, 15, 20, 30, 50)), subroutines - 10)
        loop = random.choice("ijb")
        return writer.pick(
            *[writer.simple] * 6,
            *[lambda: f"IF {writer.condition()} THEN {statements(line, depth + 1)}"] * (3 if depth < 2 else 0),
            *[f"GO TO {forwards}"] * (2 if depth else 0),
            lambda: f"IF RND<.4 THEN GO TO {random.randrange(30, line + 5, 5)}" if line < subroutines else "RETURN",
            lambda: (
                f"GO SUB {max(line + 10, subroutines + random.choice((0, 5, 10, 20, 30)))}"
                if line < subroutines + 30
                else "CLS"
            ),
            lambda: (
                f"FOR {loop}={writer.number(0)} TO {writer.pick('0', '2', '3', 'c')}: {writer.simple()}: NEXT {loop}"
            ),
            lambda: f"FOR z={writer.pick('1 TO (%s)', '(%s) TO 0') % writer.condition()}: {writer.simple()}: NEXT z",
            lambda: writer.pick(
                "FOR k=1 TO 2",
                "FOR k=a TO 1",
                "NEXT k",
                "RESTORE",
                f"RESTORE {line}",
                writer.data,
                f"GO TO {forwards}+10*({writer.condition(0)})",
                f"GO SUB {subroutines}+10*INT (RND*3)" if line < subroutines else "CLS",
                "REM note",
            ),
        )

    def statements(line, depth=0):
        return ": ".join(statement(line, depth) for _ in range(random.choice((1, 1, 2))))

    rows = writer.opening()
    rows[-1] += ": FOR k=1 TO 1"
    rows += [statements(line) for line in range(30, subroutines - 10, 10)]
    rows += [f"NEXT k: {writer.closing()}: STOP"]
    rows += [statements(subroutines + 10 * index) + writer.pick("", ": RETURN") for index in range(4)]
    rows += ["RETURN", *writer.functions(), writer.data(), writer.data()]
    return "".join(f"{10 * number} {row}\n" for number, row in enumerate(rows, 1))


def structured_program(random):
    writer = Writer(random)
    counters = iter(range(1000))
    subroutines = [f"sub{index}" for index in range(random.choice((0, 1, 2, 3, 6, 12)))]

    def block(depth, callable_, exits=()):
        return [row for _ in range(random.randint(1, 3)) for row in statement(depth, callable_, exits)]

    def statement(depth, callable_, exits):
        kind = random.choice(("simple", "simple", "call", "short", *(("if", "if", "loop") if depth else ())))
        if kind == "call" and callable_:
            return [f"{random.choice(callable_)}({writer.number(1)})"]
        if kind == "short":
            return [f"IF {writer.condition()} THEN {writer.pick(writer.simple, *exits)}"]
        if kind == "if":
            rows = [f"IF {writer.condition()} THEN", *block(depth - 1, callable_, exits)]
            for _ in range(random.choice((0, 0, 1, 2))):
                rows += [f"ELSE IF {writer.condition()} THEN", *block(depth - 1, callable_, exits)]
            return [*rows, *writer.pick([], lambda: ["ELSE", *block(depth - 1, callable_, exits)]), "END IF"]
        if kind == "loop":
            turns = f"turns{next(counters)}"
            step, limit = f"{turns}={turns}+1", random.randint(0, 3)
            name, top, bottom = writer.pick(
                ("WHILE", [f"{turns}=0", f"WHILE {turns}<{limit}", step], "END WHILE"),
                ("REPEAT", [f"{turns}=0", "REPEAT", step], f"UNTIL {turns}>={limit} OR {writer.condition(0)}"),
                ("DO", [f"{turns}=0", "DO", step, f"IF {turns}>{limit} THEN EXIT DO"], "LOOP"),
                ("FOR", [f"FOR {turns}=1 TO {limit}"], f"NEXT {turns}"),
            )
            return [*top, *block(depth - 1, callable_, (*exits, f"EXIT {name}")), bottom]
        return [writer.simple()]

    rows = [*writer.opening(), *block(2, subroutines), *(f"{name}(1)" for name in subroutines[2:] * 2)]
    rows += ["HOT", *block(2, subroutines), "END HOT", writer.closing()]
    for index, name in enumerate(subroutines):
        writer.names = [*NUMBERS, "value", "value"]
        rows += [
            f"SUB {name}(value)",
            *block(len(subroutines) < 4, subroutines[index + 1 :][:2], ("EXIT SUB",)),
            "END SUB",
        ]
    writer.names = list(NUMBERS)
    return "\n".join([*rows, *writer.functions(), writer.data(), writer.data()]) + "\n"
