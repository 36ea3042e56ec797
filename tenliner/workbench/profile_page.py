"""A profile as one HTML page: the source and the listing, coloured by time."""

from collections.abc import Iterator, Sequence
from html import escape

from tenliner.basic.errors import printable
from tenliner.basic.rows import split_lines
from tenliner.workbench.document import Document, public_name
from tenliner.workbench.profile import LineTime, Profile, StatementTime

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; margin: 2em; color: #111; background: #fff }
table { border-collapse: collapse; width: 100% }
th { text-align: right; color: #555; font-weight: normal; border-bottom: 1px solid #ccc }
th, td { padding: 0 .6em; vertical-align: top }
td { font-family: ui-monospace, monospace; text-align: right; white-space: nowrap }
th:last-child, td:last-child { text-align: left; width: 100%; white-space: pre-wrap; overflow-wrap: anywhere }
.stored td { border-bottom: 1px solid #eee; padding-block: .3em }
.idle { color: #888 }
"""
_HEADINGS = "<tr><th>seconds<th>share<th>count<th>line<th>code</th></tr>"


def profile_page(document: Document, profile: Profile) -> str:
    title = _text(f"Profile of {public_name(document.file)}")
    parts = [
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>',
        f"<h1>{title}</h1><p>{_text(profile.summary)}.</p>",
        "<p>The redder, the more time; grey never ran. Point at a stored statement for its figures.</p>",
        *_sources(document, profile),
        f'<h2>The stored program</h2><table class="stored">{_HEADINGS}',
    ]
    hottest = max((each.seconds for each in profile.statements()), default=0)
    parts += [_stored_line(line, profile, hottest) for line in profile.lines]
    return "\n".join([*parts, "</table></html>\n"])


def _text(text: str) -> str:
    return escape(printable(text))


def _heat(seconds: float, hottest: float, has_run: bool) -> str:
    if not has_run:
        return 'class="idle"'
    # The root keeps small shares visible beside one that takes nearly all.
    warmth = (seconds / hottest) ** 0.5 if hottest else 0
    return f'style="background:hsl({55 - 50 * warmth:.0f},100%,{98 - 30 * warmth:.0f}%)"'


def _figures(seconds: float, count: int, profile: Profile) -> str:
    return f"<td>{seconds:.3f}<td>{profile.share(seconds):.1%}<td>{count}"


def _sources(document: Document, profile: Profile) -> Iterator[str]:
    timed = {(each.place.file, each.place.line): each for each in profile.source_lines()}
    hottest = max((each.seconds for each in timed.values()), default=0)
    for file in dict.fromkeys(file for file, _ in timed if document.was_rewritten):
        rows = dict(enumerate(split_lines(document.text_of(file).rstrip()), 1))
        rows |= {number: each.place.text for (name, number), each in timed.items() if name == file}
        yield f"<h2>{_text(public_name(file))}</h2><table>{_HEADINGS}"
        for number, row in sorted(rows.items()):
            if each := timed.get((file, number)):
                start = f"<tr {_heat(each.seconds, hottest, each.count > 0)}>"
                start += _figures(each.seconds, each.count, profile)
            else:
                start = "<tr><td><td><td>"
            yield f"{start}<td>{number}<td>{_text(row)}</td></tr>"
        yield "</table>"


def _stored_line(line: LineTime, profile: Profile, hottest: float) -> str:
    code = "".join(_stored_statements(line.statements, hottest))
    return f"<tr>{_figures(line.seconds, line.count, profile)}<td>{line.number}<td>{code}</td></tr>"


def _stored_statements(statements: Sequence[StatementTime], hottest: float) -> Iterator[str]:
    for each in statements:
        note = f"{each.line}:{each.index}, {each.seconds:.3f} s, count {each.count}"
        if each.place:
            note += f", from {public_name(each.place.file)}:{each.place.line}"
        yield f'<span {_heat(each.seconds, hottest, each.count > 0)} title="{_text(note)}">{_text(each.text)}</span>'
        if each is not statements[-1]:
            yield each.separator
