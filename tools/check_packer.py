"""Packs many random programs and compares each with its original on the ROM: `python -m tools.check_packer 0 10000`."""

import importlib
import sys
from collections import Counter


def main(first: int, last: int) -> int:
    # The tests have no types, so they are kept out of mypy's sight.
    checks = importlib.import_module("tests.support.random_checks")
    outcomes: Counter[str] = Counter()
    for seed in range(first, last):
        name, check = checks.check_for(seed)
        try:
            outcomes["act the same" if check() else "are refused or do not fit"] += 1
        except Exception as error:
            outcomes["fail"] += 1
            first_row = (str(error).splitlines() or [""])[0][:200]
            print(f"seed {seed}, {name}: {type(error).__name__}: {first_row}", flush=True)
    print(f"{last - first} programs: {', '.join(f'{count} {what}' for what, count in outcomes.most_common())}")
    return int(outcomes["fail"] > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
