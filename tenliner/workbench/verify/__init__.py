"""Runs a program and its packed form on the ROM, and compares all that they do."""

from tenliner.workbench.verify.comparison import DEFAULT_SECONDS, Verified, verify

__all__ = ["DEFAULT_SECONDS", "Verified", "verify"]
