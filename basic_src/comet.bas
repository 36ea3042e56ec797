# Comet: catch the falling stars. O and P move the basket; three misses end the game.
1 BORDER 0:PAPER 0:INK 7:CLS:RANDOMIZE:FOR i=0 TO 15:READ b:POKE USR "a"+i,b:NEXT i
2 DATA 16,16,254,124,56,108,68,0,0,129,129,195,255,126,60,0:LET h=0
3 LET s=0:LET l=3:LET x=15:CLS:FOR i=1 TO 40:PLOT INK 5;RND*255,RND*150+12:NEXT i
4 PRINT AT 0,0;INK 4;"SCORE ";s,"BEST ";h;TAB 26;INK 2;"{A}{A}{A}"( TO l);" "
5 LET c=INT (RND*24)+4:FOR y=2+(s>9)*5 TO 20:PRINT AT y-1,c;" ";AT y,c;INK 6;"{A}"
6 LET k$=INKEY$:LET x=x+(k$="p" AND x<28)-(k$="o" AND x>1)
7 PRINT AT 21,x-1;INK 3;" {B}{B}{B} ":NEXT y:PRINT AT 20,c;" "
8 IF ABS (c-x-1)<2 THEN LET s=s+1:LET h=h+(s>h):BEEP .05,20:BEEP .05,27:GO TO 4
9 BEEP .3,-15:LET l=l-1:IF l THEN GO TO 4
10 PRINT AT 10,8;FLASH 1;" GAME OVER ";s;" ":BEEP 1,-24:PAUSE 1:PAUSE 0:GO TO 3
