"""The ways to store a MAP, each with the BASIC that prints a level of it or copies a level to an array.

- plain.py: one character for each cell;
- striped.py: one or two characters for each run of a tile, which suits a sparse map;
- phrased.py: one character for each piece of a row, with a dictionary of the pieces, which suits a dense map;
- direct.py: no codes, but PRINTs of its own for each level.

Every form leaves the screen and the print position as printing each cell once, row by row, would. ../map_routines.py
chooses among them.
"""
