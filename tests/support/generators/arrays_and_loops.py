"""Random programs for the passes that change how a loop counts or how an array is held.

As in hot_code.py, the rows run often and print all that they have done, and some stop with a report on the way.
"""

from tests.support.generators.hot_code import _action, _actions, _hot, _sometimes, _value


def stepped_loops(writer):
    pick = writer.pick
    step, first, tests = pick(
        ("+1", pick("0", "1", "x", "7"), ("j>4", "j>=5", "j=6", "j>x+2", "j=y+7", "5<j")),
        ("+1", "0", ("j>4", "j=6", "j>=y", "j>4.5", "j>g(2)")),
        ("+2", pick("1", "x"), ("j>6", "j>=7", "j=7 OR j>9")),
        ("-1", pick("5", "x", "0"), ("j<1", "j<=0", "j=0 OR j<-2", "NOT j OR j<-2", "j<y-4")),
    )
    done = pick(*tests) + pick("", "", " OR f", " OR RND<.1", " OR j=x", ' OR INKEY$="a"')

    def row():
        return pick(
            *("PRINT j;", "PRINT j;", "IF RND<.1 THEN GO TO @out", "GO SUB @peep", "IF j=3 THEN LET j=j" + step),
            *("FOR i=1 TO 2: PRINT i;: NEXT i", "PRINT FN v();", 'PRINT "a";', 'PRINT "b";'),
            lambda: _action(writer),
        )

    body = [row() for _ in range(writer.random.randint(1, 3))]
    body.insert(pick(0, len(body), len(body), 1), f"LET j=j{step}")
    loop = pick(["REPEAT", *body, f"UNTIL {done}"], [f"WHILE NOT ({done})", *body, "END WHILE"])
    rows = [f"LET j={first}", *_sometimes(writer, "PRINT j;"), *loop, *_sometimes(writer, "PRINT j;", 0.4), "@out:"]
    rows += _sometimes(writer, "PRINT j;", 0.2)
    return _hot(writer, rows, ["END", "@peep: PRINT j;: RETURN"], ["DEF FN v()=" + pick("1", "j")])


def _moving_loop(writer, left, right, blank, filled):
    pick = writer.pick
    span = pick(
        *("1 TO 5", "2 TO 6", "5 TO 1 STEP -1", "6 TO 2 STEP -1", "2 TO 5", "5 TO 2 STEP -1", "2 TO x", "1 TO 6"),
        *("x TO 2 STEP -1", "x TO 5", "2 TO x-1", "2 TO x+y", "x/2 TO 4"),
    )

    def element():
        column = pick("i", "i", "i", "i", "i-1", "i+1")
        return pick(left, left, right).format(column, pick("1", "2", "1+f"))

    lets = [f"LET {element()}={pick(element, element, element, blank, filled)}" for _ in range(pick(1, 1, 2))]
    return [f"FOR i={span}", *lets, "NEXT i", *_sometimes(writer, "PRINT i;", 0.1)]


def moved_characters(writer):
    filled = 'DIM j$(6): DIM w$(2,6): LET j$="abcdef": LET w$(1)="uvwxyz": LET w$(2)="mnopqr": LET l$="012345"'
    loop = _moving_loop(writer, writer.pick("j$({0})", "l$({0})"), "w$({1},{0})", '""', '"#"')
    return _hot(writer, [filled, *loop, "PRINT j$;w$(1);w$(2);l$;"])


def moved_bytes(writer):
    pick = writer.pick
    square = pick("r({1},{0})", "s({0},{1})")
    stored = pick("x", "x", "x-9", "x*37", "x*38", "x-34", "x/2", "q(1)+1 AND q(1)<9", "q(1)+x*30", "q(x)")
    rows = [f"LET q(1)={stored}", f"LET {square.format('x', 1)}=x+{pick(1, 2)}"]
    rows += _sometimes(writer, "IF q(1)>100 THEN LET q(1)=0", 0.5)
    rows += ["FOR o=1 TO 4", *_moving_loop(writer, "q({0})", square, "0", "7"), "NEXT o"]
    shown = f"PRINT q(2);q(6);q(x)=q(3);q(4)>2;{square.format('x', 1)};{square.format(3, 2)};"
    return _hot(writer, [*rows, shown], (), ["DIM q(6): DIM r(2,6): DIM s(6,2)"])


def constant_subscripts(writer):
    def element():
        return writer.pick(*["q(1)", "q(2)", "q(3)", "r(1,2)", "r(2,1)"] * 6, "q(x)", "q(4)", "q(1.6)", "r(1)")

    def row():
        return writer.pick(
            *(f"LET {element()}={element()}+x", f"PRINT {element()};", f"LET {element()}={_value(writer)}"),
            *(f"IF {element()}>9 THEN DIM q(3)", f"IF x=2 THEN RESTORE : READ {element()}"),
        )

    dims = writer.pick(*["DIM q(3): DIM r(2,2)"] * 5, "DIM r(2,2): IF RND<.5 THEN DIM q(3)")
    return _hot(writer, [row() for _ in range(4)] + ["PRINT q(1);r(1,2);"], ["DATA 7"], [dims])


def stored_elements(writer):
    pick = writer.pick
    element = pick("g(x)", "g(x)", "h(2,1+f)", "g(2)", "g(x+1)", "h(1+(x>2),3)")

    def row():
        return pick(
            *(f"LET {element}={element}+1", f"LET {element}={_value(writer)}", f"LET {element}=y", f"LET {element}=2"),
            *(f"IF {element}>3 THEN LET {element}=0", f"PRINT {element};{element}*2;", f"PRINT {element};"),
            *(f"LET x=1+({element}>1)", "LET h(1,2)=x", "LET h(2,y-1)=x", "GO SUB @store", "IF x=5 THEN DIM g(6)"),
            f"FOR i=1 TO 2: PRINT {element};: {_action(writer)}: NEXT i",
            lambda: _action(writer),
        )

    rows = [row(), f"LET {element}={element}+x", row(), f"PRINT {element};{element};", row(), row()]
    return _hot(writer, rows, ["END", f"@store: LET {element}=n: RETURN"])


def linear_sums(writer):
    pick = writer.pick
    base = pick("i+y", "i+8*y", "2*i+y+1", "y-i", "3*i", "i+x+y", "i+g(2)", "22528+32*x+i", "i+x/2", "i+g(x+1)")
    span = pick("1 TO 5", "1 TO x", "x TO 4", "5 TO 1 STEP -1", "-1 TO 1", "1 TO 6 STEP 2", "1 TO 4.5", "x-1 TO x+1")

    def row():
        return pick(
            *(f"PRINT {base};", f"PRINT {base};{base}+1;", f"LET z=2*({base})+z-z", f"PRINT g(1+({base}>4));"),
            *("PRINT i;", "PRINT i*i+y;", f"IF {base}>9 THEN EXIT FOR", "PRINT FN v();"),
            lambda: _action(writer),
        )

    rows = [f"FOR i={span}", f"PRINT {base};{base};", row(), row(), "NEXT i", *_sometimes(writer, "PRINT i;", 0.1)]
    return _hot(writer, rows, (), ["DEF FN v()=" + pick("1", "1", "1", "i")])


def slow_functions(writer):
    pick = writer.pick
    stepping = pick(
        *("LET j=j+1: IF j=4 THEN LET j=0", "LET j=j-1: IF j<-2 THEN LET j=2", "LET j=(j+1) MOD 5", "LET j=x-3"),
        *("LET j=j+SGN (3.5-x): PRINT g(j);", "LET j=j+1-2*(RND<.5): PRINT AT j,0;", "LET j=x/2", "LET j=j+(x=6)"),
        *("LET j=2*x-4", "LET j=j+3 AND j+3<9", "LET j=g(x)", "GO SUB @step", "LET j=j+1: IF j>3 THEN LET j=j-x"),
    )

    def row():
        formula = pick(
            *("9*SIN (j*PI/8)", "SQR (j+2)", "SQR (j*j+1)", "2↑(j+2)", "12/(j+1)+j/3+j/7", "(j=1)-(j=3)+2*NOT j"),
            *("y+(j=1)-(j=2)+(j=0)", "(j=1)+(j>2)+(j=0)", 'CODE "abcde"(j+1)/7+j/3', "COS g(x)", "INT (j/3)*j/5"),
        )
        return pick(f"PRINT {formula};", f"IF j>0 THEN PRINT {formula};", "LET t=j*PI/4: PRINT SIN t;COS t;")

    rows = ["FOR i=1 TO 3", stepping, row(), *_sometimes(writer, _actions(writer, 1)[0]), row(), "NEXT i"]
    return _hot(writer, rows, ["END", "@step: LET j=j+1 AND j<3: RETURN"], [f"LET j={pick(0, 1)}"])


def guarded_loops(writer):
    pick = writer.pick
    condition = pick("f", "x>2", "RND<.5", "x=1 OR y=2", 'INKEY$="a"', "g(x)", 'STR$ x="1"', "x AND y", "x-3", ".4")
    head = pick("1 TO 3", "1 TO 3", "2 TO x", "1 TO g(y)", "0 TO 2", "-1 TO -3 STEP -1", "3 TO 1 STEP -1", "x TO 4")
    body = ["PRINT j;", *_sometimes(writer, "IF j=y THEN EXIT FOR", 0.2), *_sometimes(writer, _action(writer))]
    loop = [f"FOR j={head}", *body, "NEXT j"]
    after = _sometimes(writer, "PRINT j;", 0.2)
    if writer.random.random() < 0.3:
        routine = ["END", "@loop:", f"IF {condition} THEN RETURN", *loop, "RETURN"]
        return _hot(writer, ["LET j=9", "GO SUB @loop", *after], routine)
    inside = _sometimes(writer, _action(writer), 0.15)
    return _hot(writer, ["LET j=9", f"IF {condition} THEN", *loop, *inside, "END IF", *after])


def searching_loops(writer):
    pick = writer.pick
    found = pick("j>4 OR j<-3", "i=y OR ABS j>5", "RND<.3", "g(j)>2")
    step = pick("LET j=j+1", "LET j=j+1", "LET j=j-2", "LET j=j+.5", "LET j=j+x+1")
    body = [pick("LET i=j*2", "PRINT j;", "LET i=g(2)+j"), *_sometimes(writer, _action(writer), 0.3)]
    loop = ["DO", *body, f"IF {found} THEN EXIT DO", step, *_sometimes(writer, "PRINT j;", 0.1), "LOOP"]
    return _hot(writer, ["LET i=0", f"LET j={pick('1', '1', '0', '.5', 'x')}", *loop, "PRINT i;j;"])


def usual_arguments(writer):
    def call():
        statements = f"LET u={writer.pick('0', '0', '0', '0', '0', '1', 'x')}: GO SUB @use"
        return writer.pick(statements, statements, f"IF {writer.pick('f', 'x>2', 'RND<.5')} THEN {statements}")

    rows = [call() for _ in range(writer.random.randint(3, 6))]
    routine = ["END", "@use:", "PRINT u;", *_sometimes(writer, "IF y=2 THEN LET u=u+1", 0.2), "RETURN"]
    return _hot(writer, [*_sometimes(writer, "IF f THEN PRINT u;", 0.2), *rows, "LET u=0: GO SUB @use"], routine)
