"""Random programs around what the passes on DATA, strings and PRINT look for, near misses too."""

from tests.support.random_traps import Trap, picture


def rarely(writer, *choices, chance=0.2):
    """One of these rows, or mostly none."""
    return [writer.pick(*choices)] if writer.random.random() < chance else []


def numbers(writer, count):
    random = writer.random
    low, high, step = writer.pick((0, 9, 1), (-12, 24, 1), (0, 255, 1), (0, 254, 2), (-255, 255, 1), (100, 900, 50))
    items = [str(random.randrange(low, high + 1, step)) for _ in range(count)]
    for odd in rarely(writer, ".5", "a", "300", '"x"', "RND", chance=0.1):
        items[random.randrange(count)] = odd
    return items


def padded_texts(writer):
    def text():
        return writer.pick('"ab   "', '"  "', '" x "', '"abcdefgh  "', '"a{TAB 8224}"', '"c"', '"b  " AND a', 's$+"  "')

    def use():
        target = writer.pick("e$", "e$", "k$(1)", "k$(2,2 TO 4)", "j$", "j$(2 TO 5)", "j$()")
        return writer.pick(f"LET {target}={text()}", f"READ {target}", f"FOR i=1 TO 2: READ {target}: NEXT i")

    made = writer.pick("DIM e$(6)", "DIM e$(6)", "IF RND>2 THEN DIM e$(6)", "DIM e$(6): CLEAR: LET a=1: LET s$=CHR$ 65")
    shown = 'PRINT LEN e$;e$;"|";k$(1);k$(2);LEN j$;j$;"|"'
    rows = [made, 'DIM k$(2,5): LET j$="1234567": LET e$="q"']
    for _ in range(writer.random.randint(2, 5)):
        rows += [*rarely(writer, "RESTORE", "IF RND<.5 THEN READ j$"), use(), shown]
    return Trap([*rows, "DATA " + ",".join(text() for _ in range(9))])


def restores(writer):
    def step():
        restore = f"RESTORE {writer.pick('', 100, 110, 120)}"
        looped = f"FOR i=1 TO {writer.pick(2, 'c')}: {writer.pick(restore, 'PRINT i')}: READ x: PRINT x: NEXT i"
        rare = ("GO SUB 140", f"IF RND<.5 THEN {restore}", "IF RND<.5 THEN READ x", looped, "IF RND<.3 THEN RUN")
        return writer.pick(restore, restore, "READ x: PRINT x", "READ x,y: PRINT x;y", lambda: writer.pick(*rare))

    called = writer.pick("READ x: PRINT x", "RESTORE 110", "BEEP .01,1")
    rows = ["DATA 1,2", "DATA 3,4", "DATA 5,6,7,8,9,RND", "GO TO 150", f"{called}: RETURN"]
    return Trap([*rows, *(step() for _ in range(writer.random.randint(3, 8))), "PRINT"])


def loops_over_data(writer):
    random, pick = writer.random, writer.pick
    count, first, rounds = random.randint(8, 24), pick(0, 1, 1, -2, 5), pick(1, 1, 1, 2, 3)
    last = first + count - 1
    stepped = (f"FOR i={last} TO {first} STEP -1", f"FOR i={first} TO {first + 2 * count - pick(1, 2)} STEP 2")
    head = pick(*[f"FOR i={first} TO {last}"] * 4, *stepped)
    read, use = pick(
        ("x", "POKE 40002+i,x"),
        ("x", "POKE 40002+i,x: PRINT x;"),
        ("x", "POKE 40300+x,x"),
        ("x", "PRINT x;FN e(1);"),
        ("x", "PRINT i+LEN STR$ (x/1e3);"),
        ("x,y", "PRINT x-y;"),
        ("x,y", "POKE 40000,y: PRINT x;"),
        ("k(i+3)", "PRINT k(i+3);"),
        ("x,k(1+(x>5))", "PRINT k(1);k(2);"),
    )
    if random.random() < 0.15:
        head, read, use, count = 'FOR i=USR "a" TO USR "b"+7', "x", pick("POKE i,x", "POKE i,x", "POKE 23675,x"), 16
    upsets = (
        "IF RND<.2 THEN NEXT i",
        "IF i=6 THEN LET i=7",
        "IF i=6 THEN GO TO 110",
        "GO SUB 120",
        "IF i=7 THEN READ y",
    )
    rows = ["DIM k(40): LET x=1: DEF FN e(p)=" + pick("p", "p+x") + ": GO TO 130", "PRINT x: STOP"]
    rows += [pick("BEEP .01,1", "LET i=i+(i=6)", "READ y", "RESTORE") + ": RETURN"]
    rows += [f"FOR j=1 TO {rounds}", *rarely(writer, "RESTORE", "READ y: PRINT y"), head, *rarely(writer, *upsets)]
    rows += [f"READ {read}: {use}", *rarely(writer, *upsets), "NEXT i: NEXT j"]
    constants = "READ u,v: PRINT u*v;u: IF v>9 THEN PRINT v"
    endings = ("PRINT x", "READ y: PRINT y", constants, "RESTORE: READ y: PRINT y", "IF RND<.5 THEN RUN")
    rows += rarely(writer, *endings, chance=0.4)
    total = count * rounds * (2 if "," in read else 1) + pick(0, 0, 0, 1, 2, -1)
    return Trap([*rows, "DATA " + ",".join(numbers(writer, total))], limit=pick(120, 256) if total < 90 else 256)


def constant_arrays(writer):
    random, pick = writer.random, writer.pick
    count = random.randint(3, 12)
    items = numbers(writer, 2 * count)
    lets = ": ".join(f"LET k({at})={item.strip(chr(34))}" for at, item in enumerate(items[: count - pick(0, 1)], 1))
    last = count + pick(0, 0, 0, 0, 0, -1)
    filling = pick(lets, *(f"FOR i=1 TO {last}: READ {read}: NEXT i" for read in ("k(i)", "k(i)", "k(i),n(i)")))
    early = ("PRINT k(2)", "PRINT FN e(2)", "IF RND<.5 THEN GO TO 900", "GO SUB 110")
    rows = ["DEF FN e(p)=" + pick("p", "k(p)") + ": GO TO 120", "PRINT k(1): RETURN"]
    rows += [*rarely(writer, "IF RND<.5 THEN GO TO 900", chance=0.1), f"DIM k({count}): DIM n({count})"]
    rows += [*rarely(writer, *early), filling, *rarely(writer, "LET k(2)=RND", "PRINT i", f"DIM k({count})", "CLEAR")]
    uses = ("k(j)", "-k(j)*2", "k(j+.4);k(1)", "FN e(j)", "k(j-1)", "k(j+1)", "k(1+(k(j)>3))", "k(LEN STR$ (j/20))")
    rows += [f"FOR j=1 TO {count}: PRINT {pick(*uses)};n(j): NEXT j"]
    rows = [row.replace("900", str(90 + 10 * len(rows))) for row in rows]
    return Trap([*rows, "DATA " + ",".join(items)], limit=256)


def maps(writer):
    random, pick = writer.random, writer.pick
    width, count, tiles = pick(18, 24, 24, 23), random.randint(8, 16), pick(" #", "  #o.", ' █"')

    run = pick(1, 3, 6, 6)

    def row():
        length = width - pick(*[0] * 60, 1, width)
        cells = "".join(random.choice(tiles) * run * random.randint(1, 3) for _ in range(length))
        text = cells[:length].replace('"', '""')
        return pick(*[f'"{text}"'] * 150, "s$", f'"{{INK 2}}{text}"')

    read, shown = pick(
        ("e$", "LEN e$;e$"),
        ("j$", "LEN j$;j$"),
        ("k$(i)", "k$(i)"),
        ("k$(i,3 TO 9),x", "k$(i);x"),
        ("x,e$", "e$;x"),
        ("k$(x),x", "k$(1);k$(2)"),
        ("e$,k(1+(LEN e$>9))", "e$;k(1);k(2)"),
    )
    extra = pick("1", "2", "2", "LEN e$/99+1")
    items = [
        f"{extra},{row()}" if read[0] == "x" else f"{row()},{extra}" if "," in read else row() for _ in range(count)
    ]
    made = pick("DIM j$(20)", "DIM j$(20)", "IF RND>2 THEN DIM j$(20)")
    rows = ['LET x=1: LET e$="": DIM k(2): DIM k$(17,20)', made, f"FOR i=1 TO {count + pick(0, 0, 0, 1)}"]
    rows += [f'READ {read}: PRINT {shown};"|"', "NEXT i", *rarely(writer, "RESTORE: READ t$: PRINT t$")]
    return Trap([*rows, *(f"DATA {item}" for item in items)], limit=pick(120, 256))


def dense_pictures(writer):
    count = writer.random.randint(2, 12)
    rows = [row for index in range(count) for row in picture(writer, f"p{index}")[0]]
    shown = 'PRINT "' + "".join(f"{{udg p{index}}}" for index in range(count)) + '"'
    return Trap([*rows, shown], is_plain=False, limit=writer.pick(80, 120, 256))


def place(writer):
    rows, columns = (0, 0, 1, 2, 3, 20, 21, 21), (0, 0, 0, 1, 9, 16, 30, 31)
    return f"AT {writer.pick(*rows, 'y')},{writer.pick(*columns, 'y')}"


def colour(writer):
    plain = ("INK 1", "INK 1", "INK 6", "INK 7", "PAPER 6", "PAPER 0", "BRIGHT 1", "BRIGHT 0")
    return writer.pick(*plain, *plain, "INK 8", "INK 9", "PAPER 9", "INK y", "OVER 1", "INVERSE 0", "FLASH 1")


def words(writer):
    parts = ("a", "X", " ", " ", " " * 5, " " * 14, " TO ", " OVER ", "PI", "IN ", "AT ", "<>", " OR", "█", "{A}")
    rare = ("{INK 2}", "{TAB 16}", "{0x06}", "{STOP}", "{0x08}", "{TAB 18768}")
    return (
        '"' + "".join(writer.pick(*parts, lambda: writer.pick(*rare)) for _ in range(writer.random.randint(1, 4))) + '"'
    )


def any_print(writer):
    def item():
        rare = ("STR$ y", "CHR$ 13", 'CHR$ 23;CHR$ y;"  TO "', "e$", "PEEK 23689", "TAB y", "#0", "AT 1,LEN STR$ y")
        return writer.pick(
            *[lambda: words(writer)] * 4,
            *[lambda: colour(writer)] * 2,
            *[lambda: place(writer)] * 2,
            lambda: f"TAB {writer.pick(0, 2, 13, 16, 32, 34)}",
            lambda: writer.pick("y", f"{words(writer)} AND y", *rare),
        )

    items = [place(writer)] if writer.random.random() < 0.6 else []
    items += [item() for _ in range(writer.random.randint(1, 4))]
    ends = [writer.pick(";", ";", ";", ";", ",", "'") for _ in items[1:]] + [writer.pick("", "", ";", ";", "'", ",")]
    return "PRINT " + "".join(each + end for each, end in zip(items, ends, strict=True))


def between_prints(writer):
    rare = ("POKE 23693,56", "POKE 23688,20", "INPUT y", "PLOT 9,9", "LET y=PEEK 23688/9", "LET y=1/a", "LET y=k")
    rare += ("POKE 23692,9", "RANDOMIZE USR 3582", "PRINT #0;1'2'3", "LET y=ATTR (0,0)>9", "GO SUB 110")
    usual = ("CLS", "LET y=NOT y", "LET b=b+y", "PRINT b;", f"IF RND<.5 THEN {colour(writer)}")
    return writer.pick(*usual, *usual, colour(writer), lambda: writer.pick(*rare), lambda: writer.pick(*rare))


def screen_opening(writer):
    text = writer.pick('"ab"', '"{INK 4}c"', '"d"+CHR$ 13')
    made = f'LET y=INT (RND*2): LET e$={text}: IF RND>2 THEN LET e$="e"'
    return [f"{made}: INK 1: PAPER 6: BRIGHT 0: CLS: GO TO 120", f"{writer.pick(colour(writer), 'PRINT 1;')}: RETURN"]


def prints(writer):
    rows = []
    for _ in range(writer.random.randint(3, 7)):
        rows += [any_print(writer), *(between_prints(writer) for _ in range(writer.pick(0, 1, 1, 2)))]
    if writer.random.random() < 0.4:
        rows = [f"FOR i=1 TO {writer.pick(2, 9)}", *rows, "NEXT i"]
    return Trap([*screen_opening(writer), *rows], limit=writer.pick(120, 256))


def prints_with_conditions(writer):
    pick = writer.pick
    at = pick("AT 1,2;", "AT 21,i;", "AT i,9;", "AT i+19,0;", "AT i*i*y,3;", "AT 2,k;", "AT RND*9,1;", "")
    ending, tested = pick("", "", ";"), pick("i", "i", "i", "INT (RND*3)")

    def text():
        return pick(*[words(writer)] * 9, "e$", "e$", "y", "e$(3)")

    def arm():
        colours = "".join(f"{colour(writer)};" for _ in range(pick(0, 1, 1, 2)))
        return f"PRINT {pick(at, at, at, 'AT 5,5;')}{colours}{text()}{ending}"

    def condition():
        rare = ("y", "RND<.5", 'SCREEN$ (1,2)=" "', "PEEK 23689=24", "ATTR (1,2)=49", 'STR$ (i/20)>"0.1"', "i>1")
        return pick(*[f"{tested}={pick(0, 1, 2, 3)}"] * 3, lambda: pick(*rare))

    rows = [*screen_opening(writer), "LET k=40*y", *rarely(writer, "PRINT #0;1'2'3", chance=0.1), "FOR i=0 TO 2"]
    for _ in range(writer.random.randint(1, 4)):
        past_else = 100 + 10 * (len(rows) + 2)
        both_ways = [f"IF {condition()} THEN {arm()}: GO TO {past_else}", arm()]
        rows += pick(*[[f"IF {condition()} THEN {arm()}"]] * 2, both_ways)
    return Trap([*rows, pick("CLS", "PRINT AT 9,9;i", "PRINT AT 9,9;i", "PRINT i"), "NEXT i"], limit=256)
