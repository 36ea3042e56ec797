"""Turns a tree that has no faults into the packer's code: blocks and subroutines become marks and jumps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import NamedTuple

from tenliner.basic.errors import Fault, Place
from tenliner.basic.tree import Kind, Label, Node, Purpose
from tenliner.language.constants import Constants
from tenliner.language.resolve import Names, owner_of, scoped, sub_label
from tenliner.language.syntax import Block, Clause, Tree, Word, walk
from tenliner.language.udgs import loader
from tenliner.language.val_parameters import show_parameters
from tenliner.packer.analysis import Flow
from tenliner.packer.ir import START, Code, Namer, Statement, gather, jump, make, mark, unless


class _Frame(NamedTuple):
    """An open block, with the mark of a loop's top or an IF's second arm, and the mark of its end."""

    head: Clause
    other: Label
    end: Label


def lower(tree: Tree, names: Names) -> Code:
    """Pictures that nothing can print get no character, and are not loaded."""
    statements, owners = _Lowerer(tree, names).statements()
    first = Place(tree.text.files[0])

    def filled(characters: Mapping[str, int], constants: Constants) -> Code:
        data = b"".join(tree.text.pictures[name] for name in characters)
        # What the packer adds of its own belongs to the file as a whole.
        opening = [Statement(node, first) for node in (mark(START), *loader(data, names.first_character))]
        code = gather([*opening, *(each.with_node(constants.filled(each.node)) for each in statements)])
        return show_parameters(code, owners)

    code = filled(names.characters, names.constants)
    used = _characters_used(code, statements, names.constants) if names.characters else set()
    pictures = [name for name, character in names.characters.items() if character in used]
    if len(pictures) == len(names.characters):
        return code
    characters = {name: character for character, name in enumerate(pictures, names.first_character)}
    return filled(characters, Constants(names.definitions, characters))


def _characters_used(code: Code, unfilled: Iterable[Statement], constants: Constants) -> set[int]:
    flow = code.ask(Flow)
    reached = [code.statements[index] for index in flow.reach(flow.entries) if index < flow.end]
    places = {each.place for each in (*reached, *code.data, *code.functions) if each.kind not in (Kind.MARK, Kind.END)}
    return set().union(*(constants.characters_used(each.node) for each in unfilled if each.place in places))


def data_out_of_order(tree: Tree) -> Iterator[Fault]:
    """Warnings for each SUB whose DATA stands above some of the main program's."""
    basic = ((clause, around) for clause, around in walk(tree.body) if clause.word == Word.BASIC)
    data = [(clause, owner_of(around)) for clause, around in basic if clause.args[0].kind == Kind.DATA]
    last = max((index for index, (_, owner) in enumerate(data) if not owner), default=0)
    for _, of_one_sub in groupby((each for each in data[:last] if each[1]), key=lambda each: each[1]):
        clause, _ = next(of_one_sub)
        message = f"this DATA is read after the main program's, though that at {data[last][0].place} is below it"
        hint = "READ takes the main program's DATA first, then that of each SUB; move one of them"
        yield Fault(clause.place, message, hint, "warning")


class _Lowerer:
    def __init__(self, tree: Tree, names: Names) -> None:
        self._tree, self._names, self._namer = tree, names, Namer(Purpose.BLOCK)
        # By the head of their SUB.
        self._bodies: dict[Clause | None, list[Statement]] = defaultdict(list, {None: []})
        self._frames: list[_Frame] = []
        self._owner: Clause | None = None
        # The mark after each NEXT is made when it is reached, which is after the EXIT FORs that lead there.
        self._after: dict[Clause, Label] = {}
        self._exits: dict[Label | None, Clause] = {}

    def statements(self) -> tuple[list[Statement], dict[Place, Clause]]:
        """The main program and then each SUB; and the SUB of each statement's place."""
        self._body(self._tree.body)
        main = self._bodies[None]
        main.append(Statement(make(Kind.END), main[-1].place if main else Place(self._tree.text.files[0])))
        ends = {for_now: self._after[end] for for_now, end in self._exits.items()}
        written = chain.from_iterable(self._bodies.values())
        statements = [each.aimed_at(ends[each.target]) if each.target in ends else each for each in written]
        return statements, {each.place: owner for owner, body in self._bodies.items() if owner for each in body}

    def _add(self, clause: Clause, *nodes: Node) -> None:
        is_hot = any(frame.head.word == Word.HOT for frame in self._frames)
        self._bodies[self._owner] += [Statement(node, clause.place, is_hot) for node in nodes]

    def _args(self, clause: Clause) -> list[Node]:
        return [scoped(arg, self._owner) for arg in clause.args]

    def _body(self, body: Iterable[Clause | Block]) -> None:
        for each in body:
            if isinstance(each, Block):
                self._block(each)
            elif each.word == Word.BASIC:
                self._basic(each)
            elif each.word == Word.MARK:
                self._add(each, mark(each.args[0].label))
            elif each.word == Word.CALL:
                self._call(each)
            elif each.word == Word.EXIT:
                self._exit(each)

    def _basic(self, clause: Clause) -> None:
        self._add(clause, *self._args(clause))
        if clause.args[0].kind == Kind.NEXT:
            self._after[clause] = self._namer.label()
            self._add(clause, mark(self._after[clause]))

    def _call(self, call: Clause) -> None:
        """`show(1)` → `LET show.n=1: GO SUB show`"""
        called = self._names.subroutines[call.name.lower()]
        for parameter, argument in zip(called.args, self._args(call), strict=True):
            self._add(call, make(Kind.LET, scoped(parameter, called), argument))
        self._add(call, jump(sub_label(called), Kind.GO_SUB))

    def _exit(self, clause: Clause) -> None:
        if clause.name == "SUB":
            self._add(clause, make(Kind.RETURN))
        elif clause.name == "FOR":
            self._exits[for_now := self._namer.label()] = self._names.loop_ends[clause]
            self._add(clause, jump(for_now))
        else:
            frame = next(each for each in reversed(self._frames) if each.head.word.value == clause.name)
            self._add(clause, jump(frame.end))

    def _block(self, block: Block) -> None:
        self._frames.append(frame := _Frame(block.head, self._namer.label(), self._namer.label()))
        if block.head.word == Word.IF:
            self._if(block, frame)
        elif block.head.word == Word.SUB:
            self._subroutine(block)
        elif block.head.word == Word.HOT:
            self._body(block.arms[0].body)
        else:
            self._loop(block, frame)
        self._frames.pop()

    def _if(self, block: Block, frame: _Frame) -> None:
        """`IF c THEN A ELSE B` → `unless c GO TO other: A: GO TO end: other: B: end:`"""
        other = frame.other
        for arm in block.arms:
            if arm is not block.arms[0]:
                self._add(arm.head, jump(frame.end), mark(other))
                other = self._namer.label()
            self._add(arm.head, *(unless(condition, other) for condition in self._args(arm.head)))
            self._body(arm.body)
        self._add(block.end, mark(other), mark(frame.end))

    def _loop(self, block: Block, frame: _Frame) -> None:
        """`DO WHILE c: A: LOOP UNTIL d` → `top: unless c GO TO end: A: unless d GO TO top: end:`"""
        tests = [unless(condition, frame.end) for condition in self._args(block.head)]
        self._add(block.head, mark(frame.other), *tests)
        self._body(block.arms[0].body)
        until = self._args(block.end)
        self._add(block.end, unless(until[0], frame.other) if until else jump(frame.other), mark(frame.end))

    def _subroutine(self, block: Block) -> None:
        self._owner = block.head
        self._add(block.head, mark(sub_label(block.head)))
        self._body(block.arms[0].body)
        self._add(block.end, make(Kind.RETURN))
        self._owner = None
