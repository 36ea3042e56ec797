"""Links the standard library into a program, so that the program pays only for what it uses.

A routine of the library that nothing calls is left out. A module can also adapt itself to the program, by these names:

| name in a module | the linker |
|---|---|
| `SUB _start_f` | calls it before the program starts, if the program can call `f`, which may be a whole module |
| `CONST _uses_f` | sets it to 1 if the program can call `f` |
| `CONST _f_x` | sets it to the argument for the parameter `x`, if that is the same constant in every call of `f` |
| `CONST _mentions_w` | sets it to 1 if the author's code has the number or the keyword `w` |

An IF in a module whose conditions are constant is replaced by the arm that would run.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Symbol
from tenliner.language.semantics.arguments import folded_argument
from tenliner.language.semantics.constants import Constants
from tenliner.language.semantics.resolve import Names
from tenliner.language.semantics.routines import calls_of, calls_with_arguments
from tenliner.language.semantics.scopes import scoped
from tenliner.language.syntax.modules import module_of
from tenliner.language.syntax.tree import ROUTINES, Arm, Block, Clause, Tree, Word, blocks_in, enclosing_routine, walk
from tenliner.packer.ir.constants import ONE, value

PACE = "pace"

_Item = Clause | Block
# For each parameter, the arguments that it is given, with what is constant in them folded.
_Arguments = dict[Symbol, set[Node]]


class Linkage:
    """The program that is lowered. It runs the `test` if one is given, and otherwise the main program."""

    def __init__(self, tree: Tree, names: Names, test: Block | None = None) -> None:
        self._names = names
        blocks = blocks_in(tree.body)
        self._routines = {block.head.name.lower(): block for block in blocks if block.head.word in ROUTINES}
        self._library = {name for name, block in self._routines.items() if module_of(block.head.place.file)}
        program = [item for item in tree.body if _word_of(item) != Word.TEST]
        entry = _entry_clauses(program, test)
        # A jump may enter a routine by a label, without any call.
        roots = _callees(entry) | {name for name, block in self._routines.items() if _has_a_label(block.body)}
        # The routines that can run.
        self.used = {name for root in roots for name in names.routines.summary(root).routines}
        self._fixed = self._fixed_parameters(entry) if self._library else {}
        self.constant_definitions = self._constants_with_settings([*program, *entry])
        self._constants = Constants(self.constant_definitions, None)
        self.start_up = list(self._start_up_calls())
        own_code = [item for item in program if _routine_name(item) not in self._library]
        self.body = [*own_code, *self._library_routines([*self.start_up, *entry, *own_code])]

    @property
    def is_paced(self) -> bool:
        """Whether the program can call the library's `pace`."""
        return PACE in self.used & self._library

    @property
    def waits_for_a_press(self) -> bool:
        """Whether the program can call `wait_key$` or `wait_key`, which pass over a key that is down already."""
        return "_wait_for_a_press" in self.used & self._library

    @property
    def after_clear(self) -> list[Clause]:
        """The calls of the start-up that set global variables, and so must be made again after a CLEAR."""
        summary = self._names.routines.summary
        return [call for call in self.start_up if any(map(_is_global, summary(call.name).writes))]

    def _fixed_parameters(self, entry: Sequence[_Item]) -> dict[Symbol, Node]:
        """Interprocedural constant propagation. Returns the parameters of the library that only ever have one value."""
        fixed: dict[Symbol, Node] = {}
        arguments: _Arguments = defaultdict(set)
        self._note_arguments(entry, None, fixed, arguments)
        # A routine's summary names more routines than that of any which it calls, so callers come first.
        for name in sorted(self.used, key=lambda name: -len(self._names.routines.summary(name).routines)):
            routine = self._routines[name]
            for parameter in routine.head.args:
                symbol = scoped(parameter, routine.head).symbol
                given = list(arguments[symbol])
                if name in self._library and len(given) == 1 and value(given[0]) is not None:
                    fixed[symbol] = given[0]
            self._note_arguments(routine.body, routine.head, fixed, arguments)
        return fixed

    def _note_arguments(
        self, body: Iterable[_Item], caller: Clause | None, fixed: dict[Symbol, Node], arguments: _Arguments
    ) -> None:
        for clause, _ in walk(body):
            for name, given, _ in calls_with_arguments(clause):
                head = self._routines[name].head
                for parameter, argument in zip(head.args, given, strict=True):
                    arguments[scoped(parameter, head).symbol].add(folded_argument(argument, caller, self._names, fixed))

    def _constants_with_settings(self, code: Sequence[_Item]) -> list[Clause]:
        settings = {f"_mentions_{word}": ONE for word in _own_words(code)} if self._library else {}
        for name in self.used & self._library:
            settings[f"_uses_{_stem(name)}"] = ONE
            head = self._routines[name].head
            for parameter in head.args:
                if argument := self._fixed.get(scoped(parameter, head).symbol):
                    settings[f"_{_stem(name)}_{parameter.symbol.name}"] = argument
        definitions = []
        for clause in self._names.constant_definitions:
            if clause.name in settings and module_of(clause.place.file):
                clause = replace(clause, args=(clause.args[0], settings[clause.name]))
            definitions.append(clause)
        return definitions

    def _start_up_calls(self) -> Iterator[Clause]:
        routines = self.used & self._library
        modules = {module_of(self._routines[name].head.place.file) for name in routines}
        wanted = {f"_start_{_stem(name)}" for name in routines | modules}
        for name, routine in self._routines.items():
            if name in wanted and name in self._library and self._specialised(routine).body:
                yield Clause(Word.CALL, name=name, place=routine.head.place)

    def _library_routines(self, callers: Iterable[_Item]) -> list[Block]:
        """Returns the routines of the library that this code calls, directly or not, in the order of the text."""
        linked: dict[str, Block] = {}
        running = self.used.union(*(self._names.routines.summary(call.name).routines for call in self.start_up))
        pending = _callees(callers)
        while pending:
            name = pending.pop()
            if name in self._library and name not in linked:
                routine = self._routines[name]
                if name not in running and routine.head.word == Word.SUB:
                    # Only dead code calls it. Its start-up is left out, without which its POKEs would make no sense.
                    routine = replace(routine, arms=[Arm(routine.head)])
                linked[name] = self._specialised(routine)
                pending |= _callees([linked[name]])
        return [linked[name] for name in self._routines if name in linked]

    def _specialised(self, block: Block) -> Block:
        return replace(block, arms=[replace(arm, body=self._specialised_body(arm.body)) for arm in block.arms])

    def _specialised_body(self, body: Iterable[_Item]) -> list[_Item]:
        items: list[_Item] = []
        for item in body:
            if isinstance(item, Clause):
                items.append(item)
            elif item.head.word == Word.IF and None not in map(self._condition_of, item.arms):
                taken = next((arm.body for arm in item.arms if self._condition_of(arm)), [])
                items += self._specialised_body(taken)
            else:
                items.append(self._specialised(item))
        return items

    def _condition_of(self, arm: Arm) -> float | None:
        """Returns the value of an arm's condition if that is constant. A plain ELSE always holds."""
        if not arm.head.args:
            return 1
        (condition,) = arm.head.args
        # The author's constants may have the names of the library's parameters, so only the library's own count.
        if any(node.is_named and not node.symbol.name.startswith("_") for node in condition.walk()):
            return None
        return value(self._constants.evaluate(condition))


def _entry_clauses(program: Sequence[_Item], test: Block | None) -> list[_Item]:
    """Returns the clauses outside all routines that can run. A TEST can enter the main program only by a label."""
    main: list[_Item] = [clause for clause, enclosing in walk(program) if not enclosing_routine(enclosing)]
    if not test:
        return main
    return [test, *main] if _has_a_label(main) else [test]


def _own_words(code: Iterable[_Item]) -> set[str]:
    """Returns the numbers, signs and keywords of the author's clauses."""
    clauses = (clause for clause, _ in walk(code) if not module_of(clause.place.file))
    return {token.text.lower() for clause in clauses for token in clause.tokens if token.kind in ("number", "symbol")}


def _has_a_label(body: Iterable[_Item]) -> bool:
    return any(clause.word == Word.MARK for clause, _ in walk(body))


def _word_of(item: _Item) -> Word:
    return item.head.word if isinstance(item, Block) else item.word


def _routine_name(item: _Item) -> str:
    return item.head.name.lower() if isinstance(item, Block) and item.head.word in ROUTINES else ""


def _callees(body: Iterable[_Item]) -> set[str]:
    return {callee for clause, _ in walk(body) for callee, _ in calls_of(clause)}


def _stem(name: str) -> str:
    return name.removesuffix("$")


def _is_global(symbol: Symbol) -> bool:
    return symbol.is_written and not symbol.owner
