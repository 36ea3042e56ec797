"""The source language: text is parsed to a tree, its names are resolved, and it is lowered to the packer's code."""
