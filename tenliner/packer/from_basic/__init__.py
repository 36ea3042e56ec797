"""Plain BASIC as code without lines."""
