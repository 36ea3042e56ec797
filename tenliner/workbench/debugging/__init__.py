"""Shows a running program in its author's names and rows."""
