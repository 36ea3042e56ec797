"""Turns a text file's bytes into text, however it was saved, and undoes a word processor's improvements."""

import codecs
import re

from tenliner.basic.errors import FileError

MAX_TEXT_SIZE = 8 << 20

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_SIZE = 4096
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
# bas2txt writes colour controls and their parameters as they are.
_SPECTRUM_CONTROL = re.compile("[\x10-\x15][\x00-\x09]|[\x16\x17][\x00-\x1f]{2}|[\x06\x08]")
_WORD_PROCESSED = re.compile(rb"[\x85\x91-\x94]| \x96 ")
_UTF8_CHARACTER = re.compile(rb"\xc2[\xa0\xa3\xa9]|\xe2[\x80\x86\x96][\x80-\xbf]")
_AS_TYPED = {
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f", " "),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\u2010\u2011\u2013\u2212", "-"),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u2028\u2029", "\n"),
    "\u2026": "...",
}
_TERMINAL_COLOUR = re.compile("\x1b\\[[0-9;]{0,30}m")
_CURLY_QUOTES = "\u201c\u201d\u201e"
_ROW = re.compile("[^\r\n]+")
_STRING_OR_CURLY_QUOTE = re.compile(f'("[^"]*")|[{_CURLY_QUOTES}]')


def decode_text(data: bytes, file: str) -> str:
    """The text in UTF-8, UTF-16, UTF-32 or Latin-1 bytes, with the plain characters that its author typed."""
    # A file of another kind should be called that, however large it is.
    if not looks_like_text(data):
        raise FileError(file, "it is not text, a tape or a snapshot")
    encoding = _encoding(data)
    if len(data) > MAX_TEXT_SIZE:
        raise FileError(file, f"it is over {MAX_TEXT_SIZE >> 20} MB, the limit for text")
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding or _UTF8_CHARACTER.search(data):
            name = (encoding or "utf-8").upper().removesuffix("-SIG")
            raise FileError(file, f"it is {name} text, but byte {error.start + 1} is not valid in that") from None
        # Windows' Latin-1 has curly quotes where the standard one has control codes.
        text = data.decode("cp1252" if _WORD_PROCESSED.search(data) else "latin-1", "replace")
    return _as_typed(text.rstrip("\0\x1a\r\n") + "\n")


def looks_like_text(data: bytes) -> bool:
    sample = data[:_SAMPLE_SIZE].decode(_encoding(data) or "latin-1", "replace")
    if len(data) <= _SAMPLE_SIZE and "\0" not in sample[:16]:
        # Some systems pad a text file to a whole number of sectors.
        sample = sample.rstrip("\0\x1a")
    sample = _SPECTRUM_CONTROL.sub("", _TERMINAL_COLOUR.sub("", sample))
    return "\0" not in sample and len(_CONTROL.findall(sample)) <= 8 + len(sample) // 50


def _encoding(data: bytes) -> str | None:
    """The encoding that the bytes themselves declare or, for UTF-16, show."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_SIZE]
    for zeros, others, encoding in ((sample[1::2], sample[::2], "utf-16-le"), (sample[::2], sample[1::2], "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2 and others.count(0) <= len(others) / 4:
            return encoding
    return None


def _as_typed(text: str) -> str:
    # A printer's page break stands between lines.
    text = text.removeprefix("\f").replace("\n\f", "\n")
    text = _TERMINAL_COLOUR.sub("", text)
    for fancy, plain in _AS_TYPED.items():
        text = text.replace(fancy, plain)
    return _ROW.sub(_straighten_quotes, text) if any(quote in text for quote in _CURLY_QUOTES) else text


def _straighten_quotes(row: re.Match[str]) -> str:
    """A curly quote between two straight ones is left, to be reported: straightening it would end the string."""
    if row[0].count('"') % 2:
        return re.sub(f"[{_CURLY_QUOTES}]", '"', row[0])
    return _STRING_OR_CURLY_QUOTE.sub(lambda match: match[1] or '"', row[0])
