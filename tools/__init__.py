"""For developers: set-up, benchmarks and the manual's pictures."""
