"""What BASIC costs, in characters and in the ROM's time."""
