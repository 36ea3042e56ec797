"""Writes the one HTML file that plays a program, with its description, listing and tape below the picture."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template

from emulator_shim.browser.linker import link
from emulator_shim.browser.start_state import start_state
from emulator_shim.machine.screen import HEIGHT, WIDTH
from tenliner.basic.detokenise import spell
from tenliner.basic.errors import printable
from tenliner.basic.program import Program
from tenliner.contest.counting import RULES_IN_WORDS, Rule, line_length
from tenliner.tape.blocks import program_blocks
from tenliner.tape.tap import write_tap
from tenliner.workbench.document import Document
from tenliner.workbench.io.save import name_from_path
from tenliner.workbench.page.buttons import button_templates
from tenliner.workbench.page.used_keys import DIRECTIONS, used_keys
from tenliner.workbench.running.run import start_machine

_SECTIONS = {"controls": "Controls", "description": "About"}


def game_page(
    document: Document, facts: Mapping[str, str] | None = None, rule: Rule = "stored", tape_name: str = "program.tap"
) -> str:
    """Returns the page. The program starts there as it does for `run`, on the document's machine.

    `facts` may give the title, author, category, description and controls, and override the source's ABOUT lines.
    `rule` counts the listing's lengths, and the tape is offered as the file `tape_name`.
    """
    facts = {**(document.source.facts if document.source else {}), **(facts or {})}
    program = replace(document.program, name=document.program.name or name_from_path(tape_name))
    machine = start_machine(program, document.other_blocks, start=document.start)
    tape = write_tap([*program_blocks(program), *document.other_blocks])
    # Packing hides keys in shared variables and in arithmetic.
    keys = used_keys((document.unpacked or document).program, facts.get("controls", ""))
    return Template(_read("page.html")).substitute(
        title=_text(facts.get("title", "").strip() or document.default_title),
        byline=_text(_byline(facts, document.start.machine)),
        sections="\n".join(_sections(facts)),
        listing="\n".join(_listing_rows(program, rule)),
        counting_rule=_text(RULES_IN_WORDS[rule]),
        tape_name=_text(tape_name),
        width=WIDTH,
        height=HEIGHT,
        keys=button_templates(keys),
        arrows_attribute=" data-uses-arrows" if set(keys.pad.values()) & set(DIRECTIONS) else "",
        style=_read("page.css") + _read("keys.css"),
        # The author's text reaches no script: the state holds only numbers, the model's name and base64.
        state=json.dumps(start_state(machine, tape), separators=(",", ":")),
        script=link("tenliner/workbench/page/player.js"),
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _byline(facts: Mapping[str, str], machine: str) -> str:
    author = facts.get("author", "").strip()
    parts = (author and f"by {author}", facts.get("category"), f"ZX Spectrum {machine.upper()}")
    return " · ".join(filter(None, parts))


def _sections(facts: Mapping[str, str]) -> Iterator[str]:
    for name, heading in _SECTIONS.items():
        if rows := facts.get(name, "").strip().splitlines():
            yield f"<h2>{heading}</h2>\n<p>{'<br>'.join(map(_text, rows))}</p>"


def _listing_rows(program: Program, rule: Rule) -> Iterator[str]:
    for line in program.lines:
        code = "".join(text for _, text in spell(line.body)).strip(" ")
        yield f"<tr><td>{line.number}<td>{_text(code)}<td>{line_length(line, rule)}</tr>"
