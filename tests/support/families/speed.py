"""Programs for the passes in tenliner/packer/passes/speed/."""

from tests.support import random_hot_code

_TURNS = "FOR n=1 TO 40+RND\n{}\nNEXT n"
_TABLE = "DIM m(41,2)\nx=1+(RND<2)\n"

# For each pass: a source, and what the packed code holds only thanks to that pass.
PROGRAMS = {
    "expansion": ("DEF FN r(x)=INT (RND*x)\n" + _TURNS.format("PLOT FN r(60),FN r(70)"), "INT (RND*60)"),
    "clearing": (
        "DIM m(50)\nm(1+RND)=1\nPRINT m(1)\nFOR i=1 TO 50: m(i)=0: NEXT i\nPRINT m(2)",
        "PRINT m(1): DIM m(50)",
    ),
    "unrolling": ("FOR i=1 TO 3: PLOT i,9: NEXT i", "PLOT 3,9"),
    "speculation": (
        _TURNS.format("IF RND<.5 THEN\nx=n*n\nBORDER 1\nELSE\nx=n+7\nEND IF\nPLOT x/9,x/10"),
        "LET x=n+7: unless",
    ),
    "threading": (
        _TURNS.format("seen=0\nIF RND<.1 THEN BORDER 1: seen=1\nIF seen THEN BORDER 2"),
        "BORDER 1: BORDER 2",
    ),
    "rotation": ("x=0\nWHILE x<90\nx=x+1+RND\nPLOT x,0\nEND WHILE", "unless x>=90"),
    "sinking": (_TABLE + _TURNS.format("t=m(n,x)\nIF t THEN PLOT t,t: PLOT t,1"), "unless m(n,x)"),
    "grouping": (_TURNS.format("IF n=7 THEN CLS\nIF n=9 THEN BORDER 1\nIF n=20 THEN BORDER 2"), "n=7 OR n=9 OR n=20"),
    "splitting": (
        "DIM m(41,2)\nFOR n=1 TO 41\nIF RND<.01 AND m(n,1)+m(n,2)*m(n,1)>5 THEN CLS\nNEXT n",
        "unless RND<.01 GO TO",
    ),
    "invariants": ("x=RND\n" + _TURNS.format("PLOT n,x*x*9+x*3"), "PLOT n,.common0"),
    "subexpressions": (_TABLE + _TURNS.format("PLOT m(n,x),m(n,x)+m(n,x)"), "LET .common0=m(n,x)"),
    "cheapening": (_TURNS.format('BORDER VAL "1357"(1+RND*3)'), 'CODE "1357"'),
}
# As in random_traps.py: each makes a random program around what one pass looks for, near misses too.
KINDS = random_hot_code.KINDS
