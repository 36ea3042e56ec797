"""Code as a stored program."""
