"""All that the contest asks an entrant for, one module for each paper."""
