"""Gives names their letters. Two variables share one if they are never live together."""

import itertools
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tenliner.basic.tree import Node
from tenliner.basic.variables import keys_in
from tenliner.packer.analysis.effects import Effects, loop_key
from tenliner.packer.analysis.flow import Bits, Flow, skips
from tenliner.packer.analysis.live_ranges import original_key, original_name
from tenliner.packer.cost import heats
from tenliner.packer.ir.code import Code, refusal

# Whatever state a guard leaves its variable in, a NEXT falls through. So guards can disturb each other freely.
GUARD = ".guard"
DECLARED = ".declared"
_LETTERS = string.ascii_lowercase
_Clashes = Mapping[str, set[str]]


def _family(key: str) -> str:
    return "function " * key.startswith("FN ") + {"$": "strings", "(": "arrays"}.get(key[-1], "numbers")


def assign_letters(code: Code, texts: Sequence[Node] | None = None) -> dict[str, str]:
    """A name for each key. `texts` are the statements as they will be written, where a layout has changed them."""
    flow = Flow(code)
    texts = flow.nodes if texts is None else texts
    clashes, unset = _clashes(flow, texts)
    others = [each.node for each in (*code.data, *code.functions)]
    counts = Counter(key for node in (*texts, *others) for key in keys_in(node))
    heat: Counter[str] = Counter()
    for node, warmth in zip(texts, heats(flow), strict=True):
        heat.update(dict.fromkeys(keys_in(node), warmth))
    short = {node.args[0].name for node in texts if node.kind in ("FOR", "NEXT")}
    short |= {key for key in counts if _family(key) != "numbers" or key.startswith("fn ")}
    names: dict[str, str] = {}
    for family in dict.fromkeys(map(_family, counts)):
        keys = [key for key in counts if _family(key) == family and not key.startswith(DECLARED)]
        fixed = {key: original_key(key).removeprefix("FN ").rstrip("$(") for key in keys if key in code.kept}
        # The ROM finds a variable sooner the earlier it was made, and the first letters are the first to be used.
        orders = (
            sorted(keys, key=lambda key: -heat[key]),
            sorted(keys, key=lambda key: (key not in short, -counts[key])),
            sorted(keys, key=lambda key: (key not in short, -len(clashes[key]))),
            sorted(keys, key=lambda key: (len(original_name(key).rstrip("$(")) > 1, original_name(key))),
        )

        def waste(letters: Mapping[str, str]) -> int:
            return sum(counts[key] + (1 << 20) * (key in short) for key, name in letters.items() if len(name) > 1)

        best = min((_coloured(order, fixed, clashes) for order in orders), key=waste)
        for key in (key for key in keys if key in short and len(best[key]) > 1):
            place = next(
                each.place
                for each, node in zip(code.everything(), (*texts, *others), strict=True)
                if key in keys_in(node)
            )
            needy = "a FOR that stands for a jump" if key.startswith(".") else original_name(key).rstrip("(")
            message = f"no letter is left for {needy}: over 26 {family} are in use at once"
            raise refusal(place, message, "strings, arrays, functions and FOR variables each need a letter")
        names |= _mnemonic(best, fixed, counts)
    busiest: Counter[str] = Counter()
    for key in (key for key in names if _family(key) == "numbers" and not key.startswith("fn ")):
        busiest[names[key]] += heat[key]
    # Making a variable that is read before it is set would hide that fault.
    barred = {names[key] for key in (*unset, *code.kept) if key in names and _family(key) == "numbers"}
    letters = [name for name, _ in busiest.most_common() if len(name) == 1 and name not in barred]
    spare = next(name for name in _all_names() if name not in barred)
    names |= zip(
        (key for key in counts if key.startswith(DECLARED)),
        itertools.chain(letters, itertools.repeat(spare)),
        strict=False,
    )
    return {key: name + "$" * key.endswith("$") for key, name in names.items()}


def _all_names() -> Iterator[str]:
    yield from _LETTERS
    for count in itertools.count():
        yield from (f"{letter}{count}" for letter in _LETTERS)


def _coloured(order: Sequence[str], fixed: Mapping[str, str], clashes: _Clashes) -> dict[str, str]:
    names = dict(fixed)
    for key in (key for key in order if key not in fixed):
        taken = set(map(names.get, clashes[key]))
        names[key] = next(name for name in _all_names() if name not in taken)
    return names


def _mnemonic(names: Mapping[str, str], fixed: Mapping[str, str], counts: Counter[str]) -> dict[str, str]:
    """The same sharing, with each letter swapped for the initial of its busiest user where that is free."""
    swaps = {name: name for key, name in names.items() if key in fixed or len(name) > 1}
    ranked = sorted(names, key=lambda key: -counts[key])
    for any_will_do in (False, True):
        for key in (key for key in ranked if names[key] not in swaps):
            wishes = original_name(key).removeprefix("FN ").rstrip("$(")[: None if any_will_do else 1] * (key[0] != ".")
            free = [c for c in wishes + _LETTERS[::-1] * any_will_do if c in _LETTERS and c not in swaps.values()]
            if free:
                swaps[names[key]] = free[0]
    return {key: swaps[name] for key, name in names.items()}


def _clashes(flow: Flow, texts: Sequence[Node]) -> tuple[_Clashes, set[str]]:
    """Which keys cannot share a name, and which may be read before they are set."""
    code = flow.code
    effects, bits = Effects(code), Bits()
    clashes: dict[str, set[str]] = defaultdict(set)

    def clash(keys: set[str], others: set[str]) -> None:
        for group, rivals in ((keys, others), (others, keys)):
            for key in group:
                clashes[key] |= rivals
                clashes[key].discard(key)

    keys = {key for node in (*texts, *(each.node for each in code.everything())) for key in keys_in(node)}
    guards = {key for key in keys if key.startswith(GUARD)}
    masks = {key: bits.of((key, loop_key(key))) for key in keys}
    live = flow.live(
        [bits.of(effects.reads(node)) for node in texts], [bits.of(effects.replaces(node)) for node in texts]
    )
    for index, node in enumerate(texts):
        if written := effects.writes(node):
            after = flow.after(index, live)
            if node.kind in ("READ", "INPUT"):
                after |= live[index] | bits.of(written)
            alive = {key for key, mask in masks.items() if mask & after}
            clash(written, alive - guards if written <= guards else alive)
    for first, last in skips(texts).items():
        clash({texts[first].args[0].name}, {node.args[0].name for node in texts[first:last] if node.kind == "NEXT"})
    # LET pads a string that has been dimensioned, however dead it is.
    strings = {key for key in keys if _family(key) == "strings"}
    clash(strings & effects.dimensioned, strings - effects.dimensioned)
    functions = {key for key in keys if key.startswith("FN ")}
    clash(functions, functions)
    for each in code.functions:
        clash({parameter.name for parameter in each.node.args[:-1]}, set(keys_in(each.node)) | code.kept)
    unset = set(bits.keys(flow.unset(live), keys))
    clash(unset, unset)
    return clashes, unset
