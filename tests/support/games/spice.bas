10 REM Spice Run
20 FOR i=0 TO 7: READ b: POKE USR "a"+i,b: NEXT i
30 DIM g$(4,7): DIM t$(4,8): DIM b(4): DIM p(4)
40 FOR i=1 TO 4: READ g$(i),b(i),t$(i): NEXT i
50 BORDER 1: PAPER 1: INK 7: CLS
60 PRINT AT 4,9;INK 6;"{A} SPICE RUN {A}"
70 PRINT AT 8,0;"You have twelve months to make"'"your fortune. Buy cheap, sell"'"dear, and beware of pirates."
80 INPUT "Your name, captain? ";LINE n$
90 RANDOMIZE : DIM h(4)
100 LET cash=200: LET room=40: LET month=1: LET port=1
110 REM new prices
120 FOR i=1 TO 4
130 LET p(i)=INT (b(i)*(.7+RND*.8))
140 IF i=port THEN LET p(i)=INT (p(i)*.6)
150 NEXT i
160 REM the market
170 CLS : PRINT PAPER 5;INK 0;" {A} ";t$(port);TAB 22;"Month ";month,
180 PRINT 'INK 6;"  Goods";TAB 14;"Price";TAB 23;"Aboard"'
190 FOR i=1 TO 4
200 PRINT i;" ";g$(i);TAB 15;p(i);TAB 25;h(i)
210 NEXT i
220 PRINT 'INK 4;"Gold ";cash,"Room ";room
230 INPUT "(B)uy, (S)ell or (V)oyage? ";LINE a$
240 IF a$="b" THEN GO TO 280
250 IF a$="s" THEN GO TO 350
260 IF a$="v" THEN GO TO 410
270 GO TO 230
280 GO SUB 680
290 LET most=INT (cash/p(g))
300 IF most>room THEN LET most=room
310 INPUT "How many (up to ";(most);")? ";q
320 IF q<0 OR q>most OR q<>INT q THEN BEEP .3,-20: GO TO 310
330 LET cash=cash-q*p(g): LET h(g)=h(g)+q: LET room=room-q
340 BEEP .05,12: GO TO 170
350 GO SUB 680
360 INPUT "How many (you have ";(h(g));")? ";q
370 IF q<0 OR q<>INT q THEN BEEP .3,-20: GO TO 360
380 IF q>h(g) THEN LET q=h(g)
390 LET cash=cash+q*p(g): LET h(g)=h(g)-q: LET room=room+q
400 BEEP .05,19: GO TO 170
410 PRINT : FOR i=1 TO 4: PRINT i;" ";t$(i): NEXT i
420 INPUT "Sail to which port? ";d
430 IF d<1 OR d>4 OR d=port THEN BEEP .3,-20: GO TO 420
440 LET port=INT d: LET month=month+1
450 CLS : FOR i=0 TO 31: PRINT AT 9,i;INK 5;"~";: NEXT i
460 FOR i=0 TO 29: PRINT AT 8,i;" {A}": BEEP .02,RND*5: NEXT i
470 LET luck=RND: PRINT AT 12,0;
480 IF luck<.2 THEN GO SUB 550
490 IF luck>.8 THEN GO SUB 610
500 PRINT "You drop anchor at ";t$(port): PAUSE 75
510 IF month<=12 THEN GO TO 120
520 CLS : PRINT AT 6,0;"Captain ";n$;" retires"'"with ";cash;" pieces of gold."
530 IF cash>2000 THEN PRINT 'FLASH 1;"A merchant prince!": BEEP .5,24
540 PAUSE 0: GO TO 50
550 PRINT INK 2;PAPER 7;"Pirates!": BEEP .5,-10
560 INPUT "(F)ight or (P)ay? ";LINE a$
570 IF a$="f" AND RND<.5 THEN PRINT "You win 100 gold!": LET cash=cash+100: RETURN
580 LET loss=INT (cash/4): IF a$="f" THEN LET loss=loss*3
590 PRINT "They take ";loss;" gold."
600 LET cash=cash-loss: RETURN
610 PRINT INK 6;"A storm! Half the cargo is lost."
620 FOR i=1 TO 4
630 LET loss=INT (h(i)/2)
640 LET h(i)=h(i)-loss: LET room=room+loss
650 BORDER 7: BEEP .1,-25: BORDER 1
660 NEXT i
670 RETURN
680 INPUT "Which goods (1-4)? ";g
690 IF g<1 OR g>4 THEN GO TO 680
700 RETURN
710 DATA 16,24,28,30,16,255,126,60
720 DATA "Pepper",10,"Calicut","Ginger",20,"Canton"
730 DATA "Cloves",45,"Ternate","Nutmeg",90,"Banda"
