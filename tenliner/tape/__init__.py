"""Tape images in and out."""
