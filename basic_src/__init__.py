"""The BASIC sources that come with tenliner."""

import os

FOLDER = os.path.dirname(__file__)
