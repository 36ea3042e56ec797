"""Readable source, or any plain BASIC, to ten lines that do the same."""
