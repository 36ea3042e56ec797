"""The greedy heuristic for the shortest common superstring, by which the texts of a dictionary share characters."""

from collections import defaultdict
from collections.abc import Iterable


def short_superstring(texts: Iterable[bytes]) -> bytes:
    """Returns a short text that holds all the texts. It greedily joins the strings that overlap most."""
    strings = dict(enumerate(_without_substrings(texts)))
    for overlap in reversed(range(1, len(strings[0]))):
        keys_by_prefix: defaultdict[bytes, list[int]] = defaultdict(list)
        for key, text in strings.items():
            keys_by_prefix[text[:overlap]].append(key)
        for key in list(strings):
            while key in strings and len(strings[key]) > overlap:
                overlapping = keys_by_prefix[strings[key][-overlap:]]
                follower = next((other for other in overlapping if other != key), None)
                if follower is None:
                    break
                overlapping.remove(follower)
                strings[key] += strings.pop(follower)[overlap:]
    return b"".join(strings.values())


def _without_substrings(texts: Iterable[bytes]) -> list[bytes]:
    """Returns the texts that are no part of another, the longest first."""
    distinct = sorted(dict.fromkeys(texts), key=len, reverse=True)
    if len(distinct[0]) == len(distinct[-1]):
        return distinct
    return [text for index, text in enumerate(distinct) if not any(text in longer for longer in distinct[:index])]
