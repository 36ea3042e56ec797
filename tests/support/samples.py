"""The costly checks run on a sample of their seeds and games, unless TENLINER_THOROUGH is set."""

import os


def sample(cases, usual):
    return cases if os.environ.get("TENLINER_THOROUGH") else cases[:usual]
