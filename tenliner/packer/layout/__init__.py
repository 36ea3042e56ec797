"""Code layout: puts code that has no lines into ten lines, choosing its order, its line breaks and its jumps.

The difficulty is that GO TO reaches only the start of a line, and a false IF only the start of the next. A program has
far more places that are jumped to than lines, so most jumps must be written in some other way.

Forms
-----
A *head* is the first statement of a line, which GO TO and GO SUB can reach, as can a false IF in the line before:

    1 INPUT a: IF a THEN GO TO 1
    2 PRINT a

A *guard* is a condition written as a FOR, which skips to its NEXT if the condition is false. It can stand anywhere in a
line. That NEXT is a *join*. A *skip*, `FOR v=1 TO 0`, always skips, and so is a jump forwards:

    1 FOR v=1 TO a>5: PRINT "big": NEXT v: PRINT "always"
    2 FOR v=1 TO 0: PRINT "never": NEXT v

A *loop head* is an endless FOR, whose NEXT is a jump back. A condition that jumps back sets a counter instead, and this
form is called *UNTIL*:

    1 CLS: FOR w=0 TO 1e9: PRINT "again": NEXT w
    2 CLS: FOR w=0 TO 1: INPUT a: LET w=a>5: NEXT w

A *POKE* reaches any statement, by putting its line into NEWPPC and its number into NSPPC. The first POKE is left out if
a jump has just come to that line. With OR, the second is a condition:

    1 POKE 23618,2: POKE 23620 OR a>5,2: PRINT "big"
    2 PRINT "big too": PRINT "always"

Where it pays, either address is put into a variable at the start, and only busy POKEs keep its numeral.

The *trampoline* is a line that POKEs such a jump, so that GO SUB can reach a subroutine that has no line of its own.

Steps
-----
| module | job |
|---|---|
| pieces, graph | The code becomes a graph of *pieces*: statements, parts of PRINTs, and *filler*, or DATA and DEF FN. |
| else_chains | A *variant* is a set of pieces that may stand in for others. This module offers one for each ELSE. |
| address_variables | It offers a variant for each of the two addresses that jumps POKE. |
| tables | The graph becomes arrays, with the width and the time of each piece in each form. |
| arrangements, seeds, free_seeds | An *arrangement* is an order of the pieces and the line breaks. |
| costing | It gives each test and jump the form that its place allows, and adds up the width and the time. |
| moves, annealing, cooling | Simulated annealing changes the arrangement by small random moves. |
| forms, writer, assembly | The best arrangement is written as BASIC, and gets its line numbers and letters. |
| strategies | They differ for ten lines and for FREE: in the seed, the tables and the runs of annealing. |
| search | It runs those steps, and goes round again if a name turns out longer than was assumed. |
"""
