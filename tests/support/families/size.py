"""Programs for the passes in tenliner/packer/passes/size/."""

# For each pass: a source, and what the packed code holds only thanks to that pass.
PROGRAMS = {}
ONLY_IF_SMALLEST = ()
# As in random_traps.py: each makes a random program around what one pass looks for, near misses too.
KINDS = ()
