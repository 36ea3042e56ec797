"""The language server: what an editor shows of a program as it is typed."""
