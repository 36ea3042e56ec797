"""Listings that were written for other tools, or printed. Each is translated into our own dialect, row by row."""

# In order of preference, where a text fits several.
DIALECTS = ("tenliner", "zmakebas", "listbasic", "basinc", "bas2tap", "skoolkit", "txt2bas", "llist")
# These share their escapes, labels and continued lines.
BACKSLASH_DIALECTS = frozenset(("zmakebas", "listbasic", "basinc"))
