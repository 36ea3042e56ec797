"""Minesweeper, Minefield and the launcher, on the Spectrum's own screen."""
