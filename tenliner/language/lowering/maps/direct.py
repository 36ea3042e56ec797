"""The direct forms of a MAP, which have no string of codes: each level is a few PRINTs of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tenliner.basic.tree.kinds import Kind
from tenliner.basic.tree.nodes import Node
from tenliner.basic.tree.symbols import Label, Purpose, Symbol
from tenliner.language.assets.phrases import Parsing, PhraseWriter
from tenliner.language.assets.run_lengths import alphabet_of, stripes_of
from tenliner.language.lowering.maps.frame import Body, MapFrame, WeightedNode, colour_items, let, listed, print_of
from tenliner.packer.analysis.spare_letters import spare_strings
from tenliner.packer.ir.building import make, mark, string, unless, variable
from tenliner.packer.ir.constants import number
from tenliner.packer.ir.printer import expression_size
from tenliner.packer.ir.tables import plus

# At most so many phrases get a variable, and never more than half of the letters that the program has left.
_MOST_NAMED = 10
# In characters: the name of a string, and a LET of it without its value.
_NAME_SIZE = 2
_LET_SIZE = 5


def direct_prints(frame: MapFrame) -> Iterator[Body]:
    """Yields the subroutine that prints run by run, and then one that prints row by row for each parsing."""
    runs = _by_level(frame, [_prints_of_runs(frame, rows) for rows in frame.map.levels])
    yield [*frame.level_check(), *frame.blank_the_area(), *runs, *frame.move_to_the_end()]
    height = frame.map.height
    for parsing in frame.printed_parsings:
        if parsing.is_mirrored:
            continue
        names = _named_phrases(frame, parsing)
        lets = [WeightedNode(let(name, string(frame.writer.text(phrase)))) for phrase, name in names.items()]
        levels = (parsing.rows[start : start + height] for start in range(0, len(parsing.rows), height))
        yield [*frame.level_check(), *lets, *_by_level(frame, [_prints_of_rows(frame, rows, names) for rows in levels])]


def _by_level(frame: MapFrame, levels: Sequence[Sequence[Node]]) -> Body:
    """`IF level=1 THEN PRINT ...`, and so on for the statements of each level."""
    body: Body = []
    for level, statements in enumerate(levels, 1):
        prints = [WeightedNode(statement, 1 / len(levels)) for statement in statements]
        if len(levels) > 1:
            end = Label(f"{frame.name}_{level}", Purpose.MAP)
            test = unless(make(Kind.EQUAL, frame.level, number(level)), end)
            prints = [WeightedNode(test), *prints, WeightedNode(mark(end))]
        body += prints
    return body


def _at(frame: MapFrame, row: int, column: int) -> Node:
    return make(Kind.AT, plus(frame.top, row), plus(frame.left, column))


def _prints_of_runs(frame: MapFrame, rows: Sequence[bytes]) -> list[Node]:
    """`PRINT INK 2;AT top,left+3;"###";AT top+2,left;"#"`, and so on for each set of colours in a level."""
    alphabet = alphabet_of(frame.map)
    items_by_colours: dict[bytes, list[Node]] = defaultdict(list)
    cell = 0
    for stripe in stripes_of(rows, alphabet, may_wrap=False):
        tile = frame.map.tile(alphabet[stripe.tile])
        position = _at(frame, *divmod(cell + stripe.gap, frame.map.width))
        items_by_colours[tile.colours] += [position, string(tile.glyph * stripe.length)]
        cell += stripe.gap + stripe.length
    return [print_of(*colour_items(colours), *items) for colours, items in items_by_colours.items()]


def _named_phrases(frame: MapFrame, parsing: Parsing) -> dict[bytes, Node]:
    """Returns a variable for each of the phrases that save the most by having one. All MAPs share the variables."""
    savings: Counter[bytes] = Counter()
    for phrase, count in Counter(phrase for row in parsing.rows for phrase in row).items():
        size = expression_size(listed(string(frame.writer.text(phrase))))
        savings[phrase] = count * (size - _NAME_SIZE) - size - _LET_SIZE
    most = min(_MOST_NAMED, spare_strings(frame.analysis.draft) // 2)
    phrases = [phrase for phrase, saving in savings.most_common(most) if saving > 0]
    return {phrase: variable(Symbol(f"phrase{index}$", purpose=Purpose.MAP)) for index, phrase in enumerate(phrases)}


def _prints_of_rows(frame: MapFrame, rows: Sequence[Sequence[bytes]], names: Mapping[bytes, Node]) -> list[Node]:
    """`PRINT AT top,left;a$;"{INK 2}##";` and so on. A new PRINT starts at each row, and where a colour must end."""
    writer = frame.writer
    prints: list[list[Node]] = []
    for row, phrases in enumerate(rows):
        prints.append([_at(frame, row, 0)])
        pieces = _with_literals_joined(phrases, names, writer)
        for index, piece in enumerate(pieces):
            if index and not writer.replaces_colours(pieces[index - 1], piece):
                prints.append([])
            prints[-1].append(names.get(piece) or string(writer.text(piece)))
    return [print_of(*items) for items in prints]


def _with_literals_joined(phrases: Sequence[bytes], names: Mapping[bytes, Node], writer: PhraseWriter) -> list[bytes]:
    pieces = [phrases[0]]
    for phrase in phrases[1:]:
        if phrase not in names and pieces[-1] not in names and writer.text(pieces[-1] + phrase):
            pieces[-1] += phrase
        else:
            pieces.append(phrase)
    return pieces
