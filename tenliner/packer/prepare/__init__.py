"""Rewrites what ten lines cannot hold as it is written, before any pass runs."""
