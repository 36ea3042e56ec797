"""Gives names their letters. Two variables share one if they are never live together."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from string import ascii_lowercase

from tenliner.basic.errors import Place, ProgramError, refusal
from tenliner.basic.tree import Kind, Node, Purpose, Space, Symbol, symbols_in
from tenliner.packer.analysis import Bits, Effects, Flow, heats, skips
from tenliner.packer.ir import Code

_Clashes = Mapping[Symbol, set[Symbol]]
_Names = dict[Symbol, str]
# Names of different families cannot get in each other's way.
_NUMBERS, _STRINGS = "numbers", "strings"
_IMPOSSIBLE = 1 << 20


def _family(symbol: Symbol) -> str:
    family = _STRINGS if symbol.is_string else "arrays" if symbol.space == Space.ARRAY else _NUMBERS
    return f"function {family}" if symbol.space == Space.FUNCTION else family


def assign_letters(code: Code, texts: Sequence[Node] | None = None) -> _Names:
    """A name for each symbol. `texts` are the statements as they will be written, where a layout has changed them."""
    flow = code.ask(Flow)
    texts = flow.nodes if texts is None else texts
    clashes, unset = _clashes(flow, texts)
    trees = [*texts, *(each.node for each in (*code.data, *code.functions))]
    counts = Counter(symbol for node in trees for symbol in symbols_in(node))
    heat: Counter[Symbol] = Counter()
    for node, warmth in zip(texts, heats(flow), strict=True):
        heat.update(dict.fromkeys(symbols_in(node), warmth))
    # These must have a single letter.
    short = {node.args[0].symbol for node in texts if node.kind in (Kind.FOR, Kind.NEXT)}
    short |= {symbol for symbol in counts if _family(symbol) != _NUMBERS or symbol.is_function_parameter}

    def waste(names: _Names) -> int:
        return sum(counts[each] + (_IMPOSSIBLE if each in short else 0) for each in names if len(names[each]) > 1)

    names: _Names = {}
    for family in dict.fromkeys(map(_family, counts)):
        symbols = [each for each in counts if _family(each) == family and each.purpose != Purpose.DECLARED]
        fixed = {each: each.stem for each in symbols if each in code.kept}
        # The ROM finds a variable sooner the earlier it was made, and the first letters are the first to be used.
        orders = (
            sorted(symbols, key=lambda each: -heat[each]),
            sorted(symbols, key=lambda each: (each not in short, -counts[each])),
            sorted(symbols, key=lambda each: (each not in short, -len(clashes[each]))),
            sorted(symbols, key=lambda each: (len(each.stem) > 1, each.name)),
        )
        best = min((_coloured(order, fixed, clashes) for order in orders), key=waste)
        for needy in (each for each in symbols if each in short and len(best[each]) > 1):
            first_use = next(index for index, node in enumerate(trees) if needy in symbols_in(node))
            raise _no_letter(needy, code.everything()[first_use].place)
        names |= _mnemonic(best, fixed, counts)
    # Making a variable that is read before it is set would hide that fault.
    declared = [each for each in counts if each.purpose == Purpose.DECLARED]
    names |= zip(declared, _busiest_letters(names, heat, unset | code.kept), strict=False)
    return {symbol: name + "$" if symbol.is_string else name for symbol, name in names.items()}


def _no_letter(symbol: Symbol, place: Place) -> ProgramError:
    needy = str(symbol).removesuffix("()") if symbol.is_written else "a name that packing needs"
    message = f"no letter is left for {needy}: over 26 {_family(symbol)} are in use at once"
    return refusal(place, message, "strings, arrays, functions and FOR variables each need a letter")


def _busiest_letters(names: _Names, heat: Counter[Symbol], barred: Collection[Symbol]) -> Iterator[str]:
    """Those of numbers that no barred one has, and then a spare one for ever."""
    numbers = {symbol: name for symbol, name in names.items() if _family(symbol) == _NUMBERS}
    taken = {name for symbol, name in numbers.items() if symbol in barred}
    busiest: Counter[str] = Counter()
    for symbol in (each for each in numbers if not each.is_function_parameter):
        busiest[numbers[symbol]] += heat[symbol]
    yield from (name for name, _ in busiest.most_common() if len(name) == 1 and name not in taken)
    yield from itertools.repeat(next(name for name in _all_names() if name not in taken))


def _all_names() -> Iterator[str]:
    yield from ascii_lowercase
    for count in itertools.count():
        yield from (f"{letter}{count}" for letter in ascii_lowercase)


def _coloured(order: Sequence[Symbol], fixed: _Names, clashes: _Clashes) -> _Names:
    names = dict(fixed)
    for symbol in (each for each in order if each not in fixed):
        taken = set(map(names.get, clashes[symbol]))
        names[symbol] = next(name for name in _all_names() if name not in taken)
    return names


def _mnemonic(names: _Names, fixed: _Names, counts: Counter[Symbol]) -> _Names:
    """The same sharing, with each letter swapped for the initial of its busiest user where that is free."""
    swaps = {name: name for symbol, name in names.items() if symbol in fixed or len(name) > 1}
    ranked = sorted(names, key=lambda symbol: -counts[symbol])
    for any_will_do in (False, True):
        for symbol in (each for each in ranked if names[each] not in swaps):
            own = symbol.stem if symbol.is_written or symbol.space == Space.FUNCTION else ""
            wishes = own + ascii_lowercase[::-1] if any_will_do else own[:1]
            if free := [letter for letter in wishes if letter in ascii_lowercase and letter not in swaps.values()]:
                swaps[names[symbol]] = free[0]
    return {symbol: swaps[name] for symbol, name in names.items()}


def _clashes(flow: Flow, texts: Sequence[Node]) -> tuple[_Clashes, set[Symbol]]:
    """Which symbols cannot share a name, and which may be read before they are set."""
    code = flow.code
    effects, bits = code.ask(Effects), Bits()
    clashes: dict[Symbol, set[Symbol]] = defaultdict(set)

    def clash(symbols: set[Symbol], others: set[Symbol]) -> None:
        for group, rivals in ((symbols, others), (others, symbols)):
            for symbol in group:
                clashes[symbol] |= rivals
                clashes[symbol].discard(symbol)

    symbols = code.symbols.union(*map(symbols_in, texts))
    # Whatever state a guard leaves its variable in, a NEXT falls through. So guards can disturb each other freely.
    guards = {symbol for symbol in symbols if symbol.purpose == Purpose.GUARD}
    masks = {symbol: bits.of((symbol, symbol.loop())) for symbol in symbols}
    uses, kills = [bits.of(effects.reads(node)) for node in texts], [bits.of(effects.replaces(node)) for node in texts]
    live = flow.live(uses, kills)
    for index, node in enumerate(texts):
        if written := effects.writes(node):
            after = flow.after(index, live)
            if node.kind in (Kind.READ, Kind.INPUT):
                after |= live[index] | bits.of(written)
            alive = {symbol for symbol, mask in masks.items() if mask & after}
            clash(written, alive - guards if written <= guards else alive)
    for first, last in skips(texts).items():
        passed = {node.args[0].symbol for node in texts[first:last] if node.kind == Kind.NEXT}
        clash({texts[first].args[0].symbol}, passed)
    # LET pads a string that has been dimensioned, however dead it is.
    strings = {symbol for symbol in symbols if _family(symbol) == _STRINGS}
    clash(strings & effects.dimensioned, strings - effects.dimensioned)
    functions = {symbol for symbol in symbols if symbol.space == Space.FUNCTION}
    clash(functions, functions)
    for each in code.functions:
        clash({parameter.symbol for parameter in each.node.args[:-1]}, set(symbols_in(each.node)) | code.kept)
    unset = set(bits.keys(flow.unset(live), symbols))
    clash(unset, unset)
    return clashes, unset
