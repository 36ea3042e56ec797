"""Packs many random programs and compares each with its original on the ROM: `python -m tools.check_packer 0 10000`."""

import importlib
import sys


def main(first: int, last: int) -> int:
    # The tests have no types, so they are kept out of mypy's sight.
    check_seed = importlib.import_module("tests.support.packing").check_seed
    fitted = failed = 0
    for seed in range(first, last):
        try:
            fitted += check_seed(seed)
        except Exception as error:
            failed += 1
            print(f"seed {seed}: {type(error).__name__}: {str(error)[:200]}", flush=True)
    print(f"{last - first} programs: {fitted} act the same, {failed} fail, {last - first - fitted - failed} do not fit")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
