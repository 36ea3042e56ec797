"""Packs many random programs and compares each with its original on the ROM: `python -m tools.check_packer 0 10000`.

Half are general programs, and half are built around a known kind of trap.
"""

import importlib
import sys
from collections import Counter


def main(first: int, last: int) -> int:
    # The tests have no types, so they are kept out of mypy's sight.
    checks = importlib.import_module("tests.support.packing")
    kinds = importlib.import_module("tests.support.random_traps").KINDS
    outcomes: Counter[str] = Counter()
    for seed in range(first, last):
        kind = kinds[seed // 4 % len(kinds)] if seed % 4 >= 2 else None
        try:
            if kind:
                outcomes["act the same" if checks.check_trap(seed, kind) else "are rightly refused"] += 1
            else:
                outcomes["act the same" if checks.check_seed(seed) else "do not fit"] += 1
        except Exception as error:
            outcomes["fail"] += 1
            first_row = (str(error).splitlines() or [""])[0][:200]
            print(
                f"seed {seed}, {kind.__name__ if kind else 'general'}: {type(error).__name__}: {first_row}", flush=True
            )
    print(f"{last - first} programs: {', '.join(f'{count} {what}' for what, count in outcomes.most_common())}")
    return int(outcomes["fail"] > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
