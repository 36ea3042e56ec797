"""Programs of random lines that the ROM accepts, with awkward text in their strings and remarks."""

import random
import re

from hypothesis import strategies as st

from tenliner.basic.editor import store
from tenliner.basic.errors import LineError
from tenliner.basic.parser import parse_line
from tenliner.basic.program import Line, Program
from tests.support.random_lines import random_line

PRINTABLE = b"abc xyz  019 \\{}#@:.'/`^"
GRAPHICS = bytes(range(0x7F, 0xA5))


def random_program(seed, characters):
    generator = random.Random(seed)
    lines = []
    for number in sorted(generator.sample(range(1, 1200), 5)):
        text = bytes(generator.choices(characters, k=generator.randrange(60))) + b"."
        keyed = random_line(generator).replace(b"Long Name", b"name10")
        # A printer drops colour controls, and spells out a keyword in a string or a remark.
        keyed = keyed.replace(b'"\x90\x10\x02"', b'"q"').replace(b'"\xf51"', b'"r"').partition(b"\xea")[0]
        # LIST runs a name into a CODE or SCREEN$ after it, which no reader can undo.
        keyed = re.sub(rb"[A-Za-z0-9][\xaf\xaa]", b"(", keyed)
        keyed = b"\xfb:" + keyed + generator.choice([b':\xf5"' + text + b'"', b":\xea" + text, b":\xe2"])
        try:
            parse_line(keyed)
        except LineError:
            keyed = b"\xfb"
        lines.append(Line(number, store(keyed)))
    return Program(tuple(lines), lines[0].number)


def programs(characters):
    return st.integers(0, 1 << 32).map(lambda seed: random_program(seed, characters))
