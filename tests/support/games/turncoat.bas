10 REM Turncoat - reversi on a small board
20 FOR i=0 TO 15: READ a: POKE USR "a"+i,a: NEXT i
30 DIM d(8): FOR i=1 TO 8: READ d(i): NEXT i
40 LET won=0: LET lost=0
50 BORDER 0: PAPER 0: INK 7: CLS
60 PRINT AT 4,10;INK 6;"{A} TURNCOAT {A}"
70 PRINT AT 8,1;"Trap my red men between your"'" white ones to turn them over."
80 PRINT '" Press a letter, then a digit."'" Press P to pass."
90 PRINT AT 16,8;INK 5;"Won ";won;"   Lost ";lost
92 PRINT AT 19,3;"Choose: 1 novice, 2 expert"
94 PAUSE 0: LET level=CODE INKEY$-48
96 IF level<1 OR level>2 THEN GO TO 94
100 BEEP .1,12: CLS
110 DIM b(64): DIM s(2): LET passes=0
120 PRINT AT 3,11;"a b c d e f"
122 INK 4: PLOT 82,142: DRAW 99,0: DRAW 0,-99
124 DRAW -99,0: DRAW 0,99: INK 7
130 FOR y=1 TO 6
140 PRINT AT 3+2*y,9;y
150 FOR x=1 TO 6: PRINT AT 3+2*y,9+2*x;INK 4;"{B}": NEXT x
160 NEXT y
170 LET who=1: LET q=28: GO SUB 720: LET q=37: GO SUB 720
180 LET who=2: LET q=29: GO SUB 720: LET q=36: GO SUB 720
200 LET who=1: LET m$="Your move": GO SUB 560
210 PAUSE 0: LET k$=INKEY$
220 IF k$="p" THEN LET passes=passes+1: GO TO 330
230 IF k$<"a" OR k$>"f" THEN GO TO 210
240 LET x=CODE k$-96: PRINT AT 19,22;k$
250 PAUSE 0: LET k$=INKEY$
260 IF k$<"1" OR k$>"6" THEN GO TO 250
270 LET p=8*VAL k$+x+1
280 LET turn=1: GO SUB 600
290 IF gain=0 THEN PRINT AT 19,11;"Not allowed!": BEEP .3,-15: GO TO 200
300 LET passes=0
310 IF s(1)+s(2)=36 THEN GO TO 490
330 LET who=2: LET m$="Thinking...": GO SUB 560
340 LET best=0: LET turn=0
350 FOR y=1 TO 6: FOR x=1 TO 6
360 LET p=8*y+x+1: GO SUB 600
370 IF gain=0 THEN GO TO 420
380 LET worth=gain: IF level=1 THEN GO TO 410
390 IF x=1 OR x=6 THEN LET worth=worth*2
400 IF y=1 OR y=6 THEN LET worth=worth*2
410 IF worth>best THEN LET best=worth: LET move=p
420 NEXT x: NEXT y
430 IF best>0 THEN GO TO 460
440 LET m$="I pass": GO SUB 560: BEEP .5,0
450 LET passes=passes+1: GO TO 470
460 LET p=move: LET turn=1: GO SUB 600: LET passes=0
470 IF passes<2 AND s(1)+s(2)<36 THEN GO TO 200
490 LET m$="A draw"
500 IF s(1)>s(2) THEN LET m$="You win!": LET won=won+1
510 IF s(1)<s(2) THEN LET m$="I win!": LET lost=lost+1
520 GO SUB 560
530 FOR i=1 TO 8: BORDER i-1: BEEP .1,2*i*SGN (s(1)-s(2)): NEXT i
540 PRINT AT 21,4;FLASH 1;"Press a key to play again": PAUSE 0: GO TO 50
560 PRINT AT 0,6;"You ";s(1);" ";TAB 20;INK 2;"Me ";s(2);" "
570 PRINT AT 19,11;INK 6;m$;TAB 31
580 RETURN
590 REM count or turn the men trapped from square p
600 LET gain=0: IF b(p)<>0 THEN RETURN
610 FOR i=1 TO 8
620 LET q=p+d(i): IF b(q)<>3-who THEN GO TO 680
630 LET n=0
640 LET n=n+1: LET q=q+d(i): IF b(q)=3-who THEN GO TO 640
650 IF b(q)<>who THEN GO TO 680
660 LET gain=gain+n
670 IF turn THEN FOR j=1 TO n: LET q=p+j*d(i): GO SUB 720: NEXT j
680 NEXT i
690 IF turn AND gain>0 THEN LET q=p: GO SUB 720
700 RETURN
710 REM put a man on square q
720 IF b(q)<>0 THEN LET s(b(q))=s(b(q))-1
730 LET b(q)=who: LET s(who)=s(who)+1
740 LET row=INT ((q-1)/8): LET col=q-1-8*row
750 PRINT AT 3+2*row,9+2*col;INK 12-5*who;"{A}"
760 BEEP .04,20-8*who: RETURN
770 DATA 60,126,255,255,255,255,126,60
780 DATA 0,0,0,24,24,0,0,0
790 DATA -9,-8,-7,-1,1,7,8,9
