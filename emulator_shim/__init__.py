"""A 48K Spectrum: the real ROM on a cycle-exact Z80, with its screen, beeper, keyboard and window."""
