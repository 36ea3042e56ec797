"""Chooses the form of every test and jump in an arrangement, and adds up its width and its time.

These are plain loops over arrays, which numba compiles, since the search costs a million arrangements. They note each
choice in a Placement, and writer.py writes just what is noted there.
"""

from typing import NamedTuple

import numpy as np

from tenliner.packer.cost import times
from tenliner.packer.layout.arrangements import Arrangement, Wish, first_present
from tenliner.packer.layout.forms import JumpForm, TestForm
from tenliner.packer.layout.pieces import NONE, Role
from tenliner.packer.layout.tables import Array, Tables

# The ROM counts up to 127 statements in a line, and a POKE is given room for a number of two digits.
_MOST_STATEMENTS = 126
_LAST_POKED_STATEMENT = 99

_PLACE = np.dtype(
    [
        # How often a jump lands on it: by its number, at its join, at its two loop heads, and just after it.
        *((name, np.float32) for name in ("landings", "join_landings", "loop_landings", "until_landings", "skips_in")),
        # The pieces of code before it and after it in the text.
        *((name, np.int16) for name in ("position", "line", "leader", "follower")),
        # For a test: the piece on its side that stays inline, and the other. For any other piece: where it goes on to.
        *((name, np.int16) for name in ("inline", "away")),
        *((name, np.int8) for name in ("test_form", "jump_form")),
        *((name, np.bool_) for name in ("is_head", "is_inverted", "is_poked_to", "has_loop_head", "has_until_head")),
        # Whether it has a join, and whether a guard is sure to have set the join's variable when its leader has run.
        *((name, np.bool_) for name in ("has_join", "is_join_set")),
        # Whether its test and its jump must first POKE the line.
        *((name, np.bool_) for name in ("test_sets_line", "jump_sets_line")),
    ],
    align=True,
)


class Placement(NamedTuple):
    """What follows from an arrangement."""

    # A record for each piece of code that is present.
    places: Array
    # For each line, the characters for which it has no room.
    overflows: Array
    # This is working space: for each variable of a FOR, the next NEXT.
    next_nexts: Array


class Cost(NamedTuple):
    width: int
    time: float
    # The characters for which there is no room.
    overflow: int
    # How many rules are broken, as by a call of something that does not start a line.
    faults: int


def empty_placement(tables: Tables) -> Placement:
    places = np.zeros(len(tables.pieces), _PLACE).view(np.recarray)
    return Placement(places, np.zeros(len(tables.rooms), np.int32), np.zeros(tables.counters + 1, np.int16))


def cost_of(tables: Tables, arrangement: Arrangement, placement: Placement, most_faults: int) -> Cost:
    """Fills in the placement, and returns the cost. Past `most_faults`, all that is right of either is that count."""
    _find_lines(tables, arrangement, placement.places)
    faults = _misplaced_heads(tables, arrangement, placement.places)
    if faults <= most_faults:
        faults += _choose_forms(tables, arrangement, placement)
    if faults > most_faults:
        return Cost(0, 0.0, 0, faults)
    cost = _measure(tables, arrangement, placement)
    return Cost(cost.width, cost.time, cost.overflow, cost.faults + faults)


def _find_lines(tables: Tables, arrangement: Arrangement, places: Array) -> None:
    """Gives each piece of code its line and its neighbours. A line with nothing in it takes no number."""
    line = 0
    is_empty = True
    has_code = False
    leader = NONE
    for position in range(len(arrangement.order)):
        index = arrangement.order[position]
        role = tables.pieces[index].role
        if role == Role.BREAK:
            line += not is_empty
            is_empty = True
            has_code = False
            continue
        is_empty = False
        if role >= Role.DATA:
            continue
        place = places[index]
        place.position = position
        place.line = line
        place.is_head = not has_code
        place.leader = leader
        place.landings = place.join_landings = place.loop_landings = place.until_landings = place.skips_in = 0
        place.is_poked_to = place.has_loop_head = place.has_until_head = place.has_join = place.is_join_set = False
        if leader != NONE:
            places[leader].follower = index
        if role == Role.EXIT:
            return
        has_code = True
        leader = index


def _misplaced_heads(tables: Tables, arrangement: Arrangement, places: Array) -> int:
    faults = 0
    for row in range(len(tables.heads)):
        place = places[first_present(tables, arrangement, tables.heads[row, 0])]
        line = tables.heads[row, 1]
        faults += not place.is_head or (line != NONE and line != place.line)
    last = places[tables.exit].leader
    return int(faults + (places[last].line >= tables.code_lines))


def _choose_forms(tables: Tables, arrangement: Arrangement, placement: Placement) -> int:
    """Goes through the code backwards, and chooses the forms. Returns how many rules are broken."""
    places = placement.places
    for counter in range(tables.counters):
        placement.next_nexts[counter] = NONE
    faults = 0
    next_head = tables.exit
    index = places[tables.exit].leader
    while index != NONE:
        piece = tables.pieces[index]
        place = places[index]
        place.inline = arrangement.onward[index]
        place.jump_form = JumpForm.NONE
        count = piece.onward_count
        if piece.role >= Role.TEST:
            if piece.role == Role.TEST:
                faults += _choose_test(tables, arrangement, places, index, next_head)
                count = piece.other_count if place.is_inverted else count
            elif piece.role == Role.CALL:
                faults += _choose_call(tables, arrangement, places, index)
            elif piece.role == Role.NEXT:
                placement.next_nexts[piece.counter] = index
            elif piece.role == Role.FOR:
                found = placement.next_nexts[piece.counter]
                if found == NONE:
                    faults += piece.other != NONE
                else:
                    faults += piece.other != tables.pieces[found].original
                    places[found].skips_in += piece.other_count
        if place.inline != NONE and (place.inline != place.follower or piece.role == Role.JUMP):
            faults += _choose_jump(tables, places, index, arrangement.wishes[index], count)
        if place.is_head:
            next_head = index
        index = place.leader
    return faults


def _has_run(tables: Tables, piece: int, earlier: int) -> bool:
    """Whether `earlier` is sure to have run, with no CLEAR since, when control leaves `piece`."""
    witness = tables.pieces[earlier].witness
    return bool(witness != NONE and tables.has_run[piece, witness])


def _choose_test(tables: Tables, arrangement: Arrangement, places: Array, index: int, next_head: int) -> bool:
    """Chooses which side of a test stays inline, and its form. Returns whether no form will do."""
    place = places[index]
    if_true = arrangement.onward[index]
    if_false = arrangement.other[index]
    wishes = arrangement.wishes[index]
    if next_head in (if_true, if_false) and not (next_head == place.follower and wishes & Wish.NO_JUMP):
        is_inverted = if_false != next_head
        form = TestForm.IF.value
    else:
        is_inverted = (if_false == place.follower) != bool(wishes & Wish.OTHER_SIDE)
        form = _test_form(tables, places, index, is_inverted, if_true, if_false, wishes)
        if form == NONE:
            is_inverted = not is_inverted
            form = _test_form(tables, places, index, is_inverted, if_true, if_false, wishes)
    piece = tables.pieces[index]
    place.is_inverted = is_inverted
    place.test_form = TestForm.IF.value if form == NONE else form
    place.inline = if_false if is_inverted else if_true
    place.away = if_true if is_inverted else if_false
    away = places[place.away]
    count = piece.onward_count if is_inverted else piece.other_count
    if form == TestForm.GUARD:
        away.has_join = True
        away.join_landings += count
        away.is_join_set |= _has_run(tables, away.leader, index)
    elif form == TestForm.UNTIL:
        away.has_until_head = True
        away.until_landings += count
    elif form == TestForm.POKE:
        away.is_poked_to = True
        away.landings += count
    elif form == TestForm.TWO_WAY:
        away.landings += count
        places[place.inline].landings += piece.count - count
        place.inline = NONE
    return form == NONE


def _test_form(
    tables: Tables, places: Array, index: int, is_inverted: bool, if_true: int, if_false: int, wishes: int
) -> int:
    """Returns the form by which a test can leave the text on one side, or NONE."""
    inline = if_false if is_inverted else if_true
    away = if_true if is_inverted else if_false
    side = int(is_inverted)
    is_between_heads = inline != places[index].follower and places[inline].is_head and places[away].is_head
    if is_between_heads and tables.tests[index, side, TestForm.TWO_WAY.value].width:
        return TestForm.TWO_WAY.value
    may_poke = tables.tests[index, side, TestForm.POKE.value].width > 0
    if may_poke and wishes & Wish.POKED_TEST:
        return TestForm.POKE.value
    if places[away].position > places[index].position:
        return TestForm.GUARD.value
    if (wishes & Wish.NO_JUMP or not places[away].is_head) and _has_run(tables, index, away):
        return TestForm.UNTIL.value
    is_guard_around_jump_possible = places[inline].position > places[index].position
    return TestForm.POKE.value if may_poke and not is_guard_around_jump_possible else NONE


def _choose_call(tables: Tables, arrangement: Arrangement, places: Array, index: int) -> bool:
    """A call goes to its line, or else through the trampoline. Returns whether it can do neither."""
    piece = tables.pieces[index]
    places[index].away = arrangement.other[index]
    callee = places[arrangement.other[index]]
    callee.landings += piece.count
    if callee.is_head:
        return False
    if not piece.is_call or tables.trampoline == NONE or not arrangement.is_present[tables.trampoline]:
        return True
    callee.is_poked_to = True
    places[tables.trampoline].landings += piece.count
    return not places[tables.trampoline].is_head


def _choose_jump(tables: Tables, places: Array, index: int, wishes: int, count: float) -> bool:
    """Chooses the form of the jump after a piece. Returns whether no form will do."""
    place = places[index]
    target = places[place.inline]
    is_poked = tables.may_poke and bool(wishes & Wish.POKED_JUMP)
    if tables.pieces[place.inline].is_copied:
        place.jump_form = JumpForm.COPY
    elif target.is_head:
        place.jump_form = JumpForm.GO_TO
        target.landings += count
    elif target.position > place.position and not is_poked:
        place.jump_form = JumpForm.SKIP
        target.has_join = True
        target.join_landings += count
    elif not is_poked and _has_run(tables, index, place.inline):
        place.jump_form = JumpForm.LOOP
        target.has_loop_head = True
        target.loop_landings += count
    else:
        place.jump_form = JumpForm.POKE
        target.is_poked_to = True
        target.landings += count
        return not tables.may_poke
    return False


def _more_digits(number: int) -> int:
    """Returns how many digits a line's number has after its first."""
    return (number > 9) + (number > 99) + (number > 999)


def _measure(tables: Tables, arrangement: Arrangement, placement: Placement) -> Cost:
    """Goes through the text as the writer will, and adds up the widths and the times.

    This is one long loop because all its parts move the same few counters, which must stay in registers.
    """
    pieces = tables.pieces
    places = placement.places
    sizes = tables.sizes
    scan = tables.scan_time
    time = 0.0
    total = 0
    overflow = 0
    faults = 0
    line = 0
    # The width and the statements of the line so far.
    column = 0
    statements = 0
    # The times in which the ROM finds this line by its number, and in which a search through the text comes to it.
    to_line = 0.0
    through_text = 0.0
    # How often control passes this point, and how often a false IF leaves this line.
    passing = 0.0
    leaving = 0.0
    # Whether NEWPPC is sure to hold this line's number, and whether control may run on to the next line.
    is_line_known = False
    is_open = True
    has_if = False
    is_after_if = False
    has_data = False
    data = tables.first_data
    previous = NONE
    # Whether the addresses of NEWPPC and of NSPPC are in variables.
    line_let, statement_let = tables.address_lets
    is_line_named = line_let != NONE and arrangement.is_present[line_let] != 0
    is_statement_named = statement_let != NONE and arrangement.is_present[statement_let] != 0
    for position in range(len(arrangement.order)):
        index = arrangement.order[position]
        piece = pieces[index]
        role = piece.role
        if role >= Role.EXIT:
            if role == Role.EXIT:
                for unused in range(line, len(placement.overflows)):
                    placement.overflows[unused] = 0
                break
            if role == Role.BREAK:
                if column:
                    # An IF's width allows for the colon that the statement after it does without.
                    column += is_after_if
                    total += column + tables.limit - tables.rooms[line]
                    placement.overflows[line] = max(0, column - tables.rooms[line], statements - _MOST_STATEMENTS)
                    overflow += placement.overflows[line]
                    through_text += scan * column + times.LINE_SEARCHED
                    to_line += times.LINE
                    line += 1
                    is_open |= has_if
                    is_line_known = not is_open
                    passing += leaving
                    column = statements = 0
                    leaving = 0.0
                    has_if = is_after_if = has_data = False
                previous = NONE
                continue
            width = piece.width
            if role == Role.FUNCTION:
                time += piece.count * (through_text + scan * column)
            else:
                width = pieces[data].width
                faults += has_data and pieces[data].is_restored
                data += 1
                has_data = True
                if previous != NONE and pieces[previous].role == Role.DATA:
                    width -= sizes.data_keyword
                    statements -= 1
            time += passing * (times.PASSING_OVER + scan * width)
            column += width
            statements += 1
            is_after_if = False
            previous = index
            continue

        place = places[index]
        if place.is_poked_to and not place.is_head:
            if is_after_if:
                # The ROM cannot jump to the statement after THEN, so an empty statement comes between.
                column += 1
                statements += 1
            faults += statements >= _LAST_POKED_STATEMENT
        time += place.landings * (to_line + scan * column)
        if place.has_loop_head:
            column += sizes.endless_head
            statements += 1
            time += max(0.0, piece.count - place.loop_landings - place.until_landings) * times.FOR
            time += place.loop_landings * (times.NEXT_ROUND + to_line + scan * column)
        if place.has_until_head:
            column += sizes.until_head
            statements += 1
            time += max(0.0, piece.count - place.until_landings) * times.FOR
            time += place.until_landings * (times.NEXT_ROUND - times.NEXT_OUT + to_line + scan * column)

        column += piece.width
        statements += role != Role.JUMP
        time += piece.time
        passing = piece.onward_count
        is_after_if &= role == Role.JUMP
        is_line_known = (is_line_known and not piece.changes_newppc) or piece.is_call
        if role == Role.CONTINUATION:
            if previous == index - 1:
                column -= piece.joining_width
                time -= piece.joining_time
                statements -= 1
        elif role == Role.TEST:
            form = place.test_form
            test = tables.tests[index, int(place.is_inverted), form]
            away = places[place.away]
            passing = piece.other_count if place.is_inverted else piece.onward_count
            jumps = piece.onward_count if place.is_inverted else piece.other_count
            column += test.width
            time += piece.count * test.time
            if form == TestForm.IF:
                has_if = is_after_if = True
                leaving += jumps
            elif form == TestForm.GUARD:
                time += jumps * (times.FOR_SKIPS - times.FOR - through_text - scan * column)
            elif form == TestForm.UNTIL:
                statements += 1
            elif form == TestForm.POKE:
                place.test_sets_line = not (is_line_known and away.line == line)
                if place.test_sets_line:
                    is_named = is_line_named and piece.uses_address_variables
                    column += sizes.poke - is_named * sizes.named_line + _more_digits(tables.numbers[away.line])
                    statements += 1
                    time += piece.count * (times.POKE + is_named * times.NAMED_ADDRESS)
                is_named = is_statement_named and piece.uses_address_variables
                column += (not away.is_head) - is_named * sizes.named_statement
                time += jumps * times.POKE_JUMPS + piece.count * is_named * times.NAMED_ADDRESS
                is_line_known = away.line == line
            else:
                inline = arrangement.other[index] if place.is_inverted else arrangement.onward[index]
                number = tables.numbers[away.line]
                column += _more_digits(number) + _more_digits(abs(tables.numbers[places[inline].line] - number))
        elif role == Role.CALL:
            callee = places[place.away]
            column += _more_digits(tables.numbers[callee.line])
            if not callee.is_head and tables.trampoline != NONE:
                column += sizes.place + _more_digits(tables.numbers[places[tables.trampoline].line])
                statements += 1
                time += piece.count * times.TRAMPOLINE
        elif role == Role.FOR:
            time -= piece.other_count * (through_text + scan * column)
        elif role == Role.NEXT:
            time += place.skips_in * (through_text + to_line + 2 * scan * column)
        time += piece.resumes * (to_line + scan * column)
        previous = index

        follower = places[place.follower]
        is_open = place.inline != NONE
        if is_open and place.jump_form == JumpForm.NONE and follower.has_join and not follower.is_join_set:
            # The join's NEXT might find no variable, so control must skip to it.
            place.jump_form = JumpForm.SKIP
            follower.join_landings += passing
        form = place.jump_form
        if form != JumpForm.NONE:
            target = places[place.inline]
            statements += 1
            if form == JumpForm.GO_TO:
                column += sizes.go_to + _more_digits(tables.numbers[target.line])
                time += passing * times.JUMP
            elif form == JumpForm.SKIP:
                column += sizes.skip
                time += passing * (times.FOR_SKIPS - through_text - scan * column)
            elif form == JumpForm.LOOP:
                column += sizes.next
            elif form == JumpForm.COPY:
                column += pieces[place.inline].width
            else:
                place.jump_sets_line = not (is_line_known and target.line == line)
                if place.jump_sets_line:
                    is_named = is_line_named and piece.uses_address_variables
                    column += sizes.poke - is_named * sizes.named_line + _more_digits(tables.numbers[target.line])
                    statements += 1
                    time += passing * (times.POKE + is_named * times.NAMED_ADDRESS)
                is_named = is_statement_named and piece.uses_address_variables
                column += sizes.poke + 1 - is_named * sizes.named_statement
                time += passing * (times.POKE + times.POKE_JUMPS + is_named * times.NAMED_ADDRESS)
            is_open = is_after_if = False
        if not is_open:
            # Whatever follows is reached by a jump, which leaves its line in NEWPPC.
            is_line_known = True
            passing = 0.0
        if follower.has_join:
            column += sizes.next
            statements += 1
            time += passing * times.NEXT_OUT + follower.join_landings * (through_text + to_line + 2 * scan * column)
            passing += follower.join_landings
            is_open = True
            is_after_if = False
    return Cost(total, time, overflow, faults)


HELPERS = (
    *(_find_lines, _misplaced_heads, _choose_forms, _has_run, _choose_test, _test_form),
    *(_choose_call, _choose_jump, _more_digits, _measure),
)
