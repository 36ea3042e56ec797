"""What the numbers on a board prove: for hints, and for laying boards that need no guess."""
