"""Where a program's characters and its time go."""
