"""Jobs that join the other parts: open any file, save, run."""
