"""`--keys` and `--keys-from`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from tenliner.cli.options import FILE, group
from tenliner.workbench.files import display_name
from tenliner.workbench.load import read_text_file

if TYPE_CHECKING:
    from emulator_shim.replay import Game

_KEYS = "Keys to type: characters, names (ENTER, JOY_UP), waits (2.5s), chords (p+SPACE) and held keys (p:2s)."
_KEYS_FROM = "Play this file first: a game from `run --record`, or words as for --keys."


@dataclass(frozen=True)
class Keys:
    """A file holds either a recorded game or words."""

    typed: str = ""
    from_file: str = ""
    recording: str = ""
    game: "Game | None" = None

    @property
    def words(self) -> str:
        return f"{self.from_file} {self.typed}".strip()


def _keys(keys: str, keys_from: str | None) -> Keys:
    text = read_text_file(keys_from) if keys_from else ""
    # No word for a key has a quoted name in it.
    if keys_from and '"format"' in text:
        from tenliner.workbench.recordings import read_recording

        return Keys(keys, recording=text, game=read_recording(text, display_name(keys_from)))
    return Keys(keys, text)


keys_options = group(
    "keys",
    _keys,
    click.option("--keys", default="", metavar="KEYS", help=_KEYS),
    click.option("--keys-from", type=FILE, metavar="FILE", help=_KEYS_FROM),
)
