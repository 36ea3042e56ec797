"""Measures the standard library: each routine against its written-out form, and the time of a blit."""

import importlib


def main() -> None:
    # The tests have no types, so they are kept out of mypy's sight.
    costs = importlib.import_module("tests.language.test_library_costs")
    print("characters and frames of a loop of five passes, with --smallest")
    for routines, (calls, set_up, written_out) in costs.FORMS.items():
        characters, frames, _ = costs.outcome(costs.USE_ALL, calls)
        own_characters, own_frames, _ = costs.outcome(set_up, written_out)
        print(f"  {routines:30}{characters:4} and {frames:3}; written out {own_characters:3} and {own_frames:3}")
    tests = importlib.import_module("tests.language.test_library")
    print("a blit of 672 attributes, with the loop around it")
    for name, arguments in tests.BLIT_ARGUMENTS.items():
        for document in tests.builds(tests.BLIT_LOOP.format(arguments)):
            build = "packed" if document.is_packed else "unpacked"
            print(f"  {name:9}{build:9}{document.start.machine:5}{max(tests.passes(document)) / 50:.3f} s")


if __name__ == "__main__":
    main()
