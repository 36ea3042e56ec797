"""Programs for the passes in tenliner/packer/passes/speed/."""

from tests.support import random_hot_code

_TURNS = "FOR n=1 TO 40+RND\n{}\nNEXT n"
_ACTIONS = ("CLS", "BORDER 1", "INK 2", "PAPER 3", "PLOT 4,4", "PRINT 5", "DRAW 6,6", "OVER 1", "FLASH 1", "BRIGHT 1")
_TABLE = "DIM m(41,2)\nx=1+(RND<2)\n"

# For each pass: a source, and what the packed code holds only thanks to that pass.
PROGRAMS = {
    "expansion": ("DEF FN r(x)=INT (RND*x)\n" + _TURNS.format("PLOT FN r(60),FN r(70)"), "INT (RND*60)"),
    "clearing": ("DIM m(50)\nm(1+RND)=RND\nPLOT m(1),0\nFOR i=1 TO 50: m(i)=0: NEXT i\nPLOT m(2),0", ",0: DIM m(50)"),
    "unrolling": ("FOR i=1 TO 3: PLOT i,9: NEXT i", "PLOT 3,9"),
    "speculation": (
        _TURNS.format("IF RND<.5 THEN\nx=n*n: y=n: BORDER 1\nELSE\nx=7: y=x\nEND IF\nPLOT x/9,y: PLOT y,x/10\n" * 6),
        "LET y#0=x#0: unless",
    ),
    "threading": (
        _TURNS.format("seen=0\nIF RND<.1 THEN BORDER 1: seen=1\nIF seen THEN BORDER 2"),
        "BORDER 1: BORDER 2",
    ),
    "rotation": (
        "x=PEEK 4e4\nWHILE x<90\nx=x+.2+RND\n"
        + "".join(f"IF RND<.0{chance} THEN {action}\n" for chance, action in enumerate(_ACTIONS[1:5], 1))
        + "END WHILE\nPRINT x",
        "unless x>=90",
    ),
    "sinking": (_TABLE + _TURNS.format("t=m(n,x)\nIF t THEN PLOT t,t: PLOT t,1"), "unless m(n,x)"),
    "grouping": (
        "FOR n=1 TO 200+RND\nk=PEEK (4e4+n)+(n AND n<13)\n"
        + "".join(f"IF k={key} THEN {action}\n" for key, action in enumerate(_ACTIONS, 1))
        + "NEXT n",
        "unless k GO TO",
    ),
    "splitting": (
        "DIM m(41,2)\nFOR n=1 TO 41\nIF RND<.01 AND m(n,1)+m(n,2)*m(n,1)>5 THEN CLS\nNEXT n",
        "unless RND<.01 GO TO",
    ),
    "invariants": ("x=RND\n" + _TURNS.format("PLOT n,x*x*9+x*3"), "PLOT n,.common0"),
    "subexpressions": (_TURNS.format("POKE 4e4+SIN n,SIN n+20"), "LET .common0=SIN n"),
    "cheapening": (_TURNS.format('BORDER VAL "1357"(1+RND*3)'), 'CODE "1357"'),
}
# As in random_traps.py: each makes a random program around what one pass looks for, near misses too.
KINDS = random_hot_code.KINDS
