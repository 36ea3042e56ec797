"""Sinclair BASIC: character set, tokens, number forms, the grammar, and text in and out."""
