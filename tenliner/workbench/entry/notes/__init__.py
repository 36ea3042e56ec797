"""Writes an entry's notes, which explain the stored lines to someone who has only the listing.

| module | job |
|---|---|
| names | It gives every letter of a statement the name that the source has for it there. |
| jumps | It recognises the forms of the layout, and finds where each leads. |
| listing | It joins those two into a `Listing` of steps, which all the rest reads. |
| sentences | It says in English what one statement does. |
| routines, lines, variables, idioms | Each writes its chapters. |
| chapters | It puts the chapters in order. |
"""
