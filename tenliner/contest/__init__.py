"""The BASIC 10Liner contest: how lines are counted, the categories, and the rules."""
