"""The two-dimensional ("flat") games, Minesweeper and Minefield, and the launcher."""
