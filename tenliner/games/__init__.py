"""Three Minesweepers: their rules, and each one as a native game and as a ten-liner."""
