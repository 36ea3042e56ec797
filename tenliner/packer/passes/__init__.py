"""Each module is one way of making code shorter without changing what it does."""
