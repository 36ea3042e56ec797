"""Builds what a hover shows. Whatever the author has written stays plain text in it."""

import re

from lsprotocol.types import MarkupContent, MarkupKind

from tenliner.basic.errors import printable

_SIGN = re.compile(r"[!-/:-@\[-`{-~]")
_HARMLESS = ",;'\"?%/"
_LONGEST = 2000


class Markup:
    def __init__(self, is_markdown: bool) -> None:
        self._is_markdown, self._parts = is_markdown, list[str]()

    def code(self, text: str, language: str = "tenliner") -> None:
        text = "\n".join(printable(row[:_LONGEST]) for row in text.split("\n"))
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        self._parts.append(f"{fence}{language}\n{text}\n{fence}" if self._is_markdown else text)

    def quote(self, text: str) -> None:
        """The author's own words."""
        if text := printable(text[:_LONGEST]).strip():
            self._parts.append(_SIGN.sub(_escaped, text) if self._is_markdown else text)

    def say(self, text: str) -> None:
        """Our own words, in which nothing is markup."""
        self._parts.append(text)

    def inline(self, name: str) -> str:
        return f"`{name}`" if self._is_markdown else name

    def content(self) -> MarkupContent:
        return MarkupContent(
            MarkupKind.Markdown if self._is_markdown else MarkupKind.PlainText, "\n\n".join(self._parts)
        )


def _escaped(sign: re.Match[str]) -> str:
    ends_a_sentence = sign[0] == "." and sign.end() == len(sign.string)
    return sign[0] if sign[0] in _HARMLESS or ends_a_sentence else "\\" + sign[0]
