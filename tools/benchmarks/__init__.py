"""One benchmark a module. Run each from the project's root, as in `python -m tools.benchmarks.build`."""
