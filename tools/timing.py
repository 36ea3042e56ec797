"""Spectrum time for one game, before and after packing."""

from tenliner.workbench.document import Document
from tenliner.workbench.forms import as_it_was_packed
from tenliner.workbench.verify.games import observer_of
from tenliner.workbench.verify.players import ScriptedPlayer, replay

_ANY_NUMBER = 1 << 30
_LONGEST, _PATIENCE = 200, 60


def seconds_for(original: Document, packed: Document, keys: str) -> tuple[float, float]:
    """Each key is taken by one read, and then none is down for one. Beeps and pauses take no time."""
    first, second = observer_of(as_it_was_packed(original, packed)), observer_of(packed)
    before = first.run(first.start, ScriptedPlayer(keys), None, _ANY_NUMBER, _LONGEST, _PATIENCE)
    after = second.run(second.start, replay(before.inputs), None, len(before.events), 10 * _LONGEST, 0)
    if after.events != before.events:
        raise AssertionError(f"{original.file} does not act the same once packed")
    return before.seconds, after.seconds
