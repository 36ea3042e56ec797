"""What the games keep between runs: best times, settings and unfinished games."""
