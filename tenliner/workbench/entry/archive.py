"""Checks a program against the rules, and puts its entry together in a ZIP."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from emulator_shim.tracing.capture import png
from emulator_shim.tracing.replay import RecordedGame
from tenliner.basic.errors import Fault, Place, ProgramError
from tenliner.contest.categories import Category
from tenliner.contest.counting import Rule, line_length
from tenliner.tape.blocks import program_blocks
from tenliner.tape.tap import write_tap
from tenliner.workbench.debugging.reports import report_fault
from tenliner.workbench.diagnostics import judge_for_its_machine, problem_fault, source_problems
from tenliner.workbench.document import MACHINES, Document, Start
from tenliner.workbench.entry.cover import cover_picture
from tenliner.workbench.entry.instructions import instructions
from tenliner.workbench.entry.joystick import reads_the_joystick
from tenliner.workbench.entry.moment import Moment, run_to_moment
from tenliner.workbench.entry.notes.chapters import notes_text
from tenliner.workbench.entry.proof import proof_text
from tenliner.workbench.entry.proof_picture import proof_picture
from tenliner.workbench.entry.shown_play import SECONDS_AFTER_LAST_KEY, ShownPlay, choose_play
from tenliner.workbench.entry.source_files import SourceFiles
from tenliner.workbench.io.save import name_from_path
from tenliner.workbench.page.html import game_page

_NEEDED_FACTS = ("title", "author", "description", "controls")
# In characters, for the name of the tape's file.
_LONGEST_STEM = 40
# Every file gets the earliest date that a ZIP can hold, and the same permissions, so that the same input gives the
# same bytes on every system.
_DATE = (1980, 1, 1, 0, 0, 0)
_UNIX = 3
_READABLE_FILE = 0o100644


@dataclass(frozen=True)
class Entry:
    """The files of an entry, by name, and what the author should know before sending them."""

    files: Mapping[str, bytes]
    warnings: tuple[Fault, ...]

    def zipped(self) -> bytes:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for name, content in self.files.items():
                member = zipfile.ZipInfo(name, _DATE)
                member.create_system = _UNIX
                member.external_attr = _READABLE_FILE << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        return data.getvalue()


def make_entry(
    document: Document,
    category: Category,
    given: Mapping[str, str | None],
    rule: Rule = "stored",
    keys: str = "",
    seconds: float | None = None,
    seed: int = 0,
    ignore: Collection[str] = (),
    defines: Mapping[str, str] | None = None,
    game: RecordedGame | None = None,
) -> Entry:
    """Makes the entry for a packed program. Raises ProgramError if the program breaks a rule.

    The `given` facts, such as the title, override the source's ABOUT lines. `keys`, `seconds`, `seed` and `game`
    describe the run from which the pictures are taken.
    """
    if not document.program.lines:
        raise ProgramError([Fault(Place(document.file), "no entry is made: the program has no lines")])
    verdict = judge_for_its_machine(document, category, rule, ignore)
    findings = [problem_fault(document, problem) for problem in (*verdict.problems, *source_problems(document, ignore))]
    if not verdict.ok:
        errors = [finding for finding in findings if finding.severity == "error"]
        refusal = Fault(Place(document.file), f"no entry is made: the program breaks the rules of {category.name}")
        raise ProgramError([*errors, refusal])
    known = _known_facts(document, given)
    facts = {"title": document.default_title, **known, "category": category.name}
    stem = _file_stem(facts["title"])
    document = _as_the_jury_loads_it(document, stem)
    play = choose_play(document, ShownPlay(keys, game, seconds, seed))
    moment = run_to_moment(document, play)
    sources = SourceFiles(document, stem)
    warnings = [*findings, *sources.warnings()]
    warnings += _stricter_count_notes(document, category, rule)
    warnings += _delay_notes(document, seconds, play)
    warnings += _moment_warnings(document, moment)
    if not moment.error:
        warnings += _other_machine_warnings(document, play)
    warnings += _missing_fact_warnings(document, known)
    files = _files(document, facts, category, rule, moment, sources.described(defines or {}))
    return Entry(files, tuple(warnings))


def _known_facts(document: Document, given: Mapping[str, str | None]) -> dict[str, str]:
    """Returns the facts of the source's ABOUT lines and of the options, without those that are blank."""
    in_source = document.source.facts if document.source else {}
    return {name: text.strip() for name, text in (*in_source.items(), *given.items()) if text and text.strip()}


def _as_the_jury_loads_it(document: Document, stem: str) -> Document:
    """Returns the document as it starts from the entry's tape: named, and without any snapshot's memory."""
    program = replace(document.program, name=document.program.name or name_from_path(stem))
    return replace(document, program=program, unmended=None, start=Start(document.start.machine, as_loaded=True))


def _files(
    document: Document,
    facts: Mapping[str, str],
    category: Category,
    rule: Rule,
    moment: Moment,
    sources: Mapping[str, tuple[str, bytes]],
) -> dict[str, bytes]:
    """Returns the entry's files by name. `sources` has the description and the content of every source file."""
    title = facts["title"]
    stem = _file_stem(title)
    program = document.program
    described = {
        f"{stem}.tap": ("the program, as a tape", write_tap([*program_blocks(program), *document.other_blocks])),
        "index.html": ("a page that plays it in a browser", game_page(document, facts, rule, f"{stem}.tap").encode()),
        "cover.png": ("a cover picture", cover_picture(moment.picture, facts)),
        "screenshot.png": ("a screenshot", png(moment.picture)),
        "animation.gif": ("the program in action", moment.animation),
        "listing.txt": ("the listing, with each line's length", proof_text(program, title, category, rule).encode()),
        "listing.png": (
            "the same in the Spectrum's font, with the real graphics",
            proof_picture(program, title, category, rule, moment.graphics),
        ),
        "notes.txt": ("how the program works, down to each statement", notes_text(document, facts, rule).encode()),
        **sources,
    }
    contents = {name: description for name, (description, _) in described.items()}
    # Packing may hide the port's number, and the run may end before the program looks.
    forms = (document.unpacked or document).program, program
    has_joystick = moment.has_read_joystick or any(map(reads_the_joystick, forms))
    text = instructions(facts, program, document.start.machine.upper(), f"{stem}.tap", contents, has_joystick)
    return {"readme.txt": text.encode(), **{name: content for name, (_, content) in described.items()}}


def _file_stem(title: str) -> str:
    """Returns a file name for the title that every system and emulator takes."""
    plain = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain))[:_LONGEST_STEM].rstrip("-") or "program"


def _stricter_count_notes(document: Document, category: Category, rule: Rule) -> list[Fault]:
    """Returns a note if the program would not fit by the stricter `keys` count."""
    lengths = {line.number: line_length(line, "keys") for line in document.program.lines}
    longest = max(lengths, key=lengths.__getitem__)
    if rule != "stored" or lengths[longest] <= category.limit:
        return []
    message = (
        f"it fits {category.name} by the `stored` count but not by `keys`, "
        f"by which line {longest} has {lengths[longest]} characters"
    )
    hint = "recent entries were counted by `stored`; --count keys packs for the stricter rule"
    return [Fault(Place(document.file), message, hint, "note")]


def _delay_notes(document: Document, wanted: float | None, play: ShownPlay) -> list[Fault]:
    if wanted is None or play.seconds is None or play.seconds <= wanted:
        return []
    reason = "the last key has been pressed" if play.keys else "the game has begun"
    message = f"the pictures are taken after {play.seconds:.1f} seconds, when {reason}, and not after {wanted:g}"
    return [Fault(Place(document.file), message, "--seconds counts from the start of the program", "note")]


def _moment_warnings(document: Document, moment: Moment) -> list[Fault]:
    if moment.error:
        fault = report_fault(document, moment.error)
        return [replace(fault, message=f"the run for the pictures failed: {fault.message}", severity="warning")]
    if not moment.is_blank:
        return []
    message = f"the screen is blank after {moment.seconds:.1f} seconds"
    hint = "--keys and --seconds choose the moment"
    return [Fault(Place(document.file), message, hint, "warning")]


def _other_machine_warnings(document: Document, play: ShownPlay) -> list[Fault]:
    """Returns a warning if the program fails on the other model, since a juror's emulator may start as either."""
    (machine,) = set(MACHINES) - {document.start.machine}
    other = document.on(machine)
    run = replace(play, seconds=play.seconds and max(play.seconds, SECONDS_AFTER_LAST_KEY)).run(other)
    run.finish(ends_with_program=True)
    if run.report and run.failed:
        fault = report_fault(other, run.report)
        message = f"on a {machine.upper()} Spectrum it stops: {fault.message}"
    elif run.has_crashed():
        fault = Fault(Place(document.file), "")
        message = f"on a {machine.upper()} Spectrum it crashes"
    else:
        return []
    hint = f"the readme asks for a {document.start.machine.upper()}; `run --machine {machine}` shows what happens"
    return [replace(fault, message=message, hint=hint, severity="warning")]


def _missing_fact_warnings(document: Document, known: Mapping[str, str]) -> list[Fault]:
    missing = [name for name in _NEEDED_FACTS if name not in known]
    if not missing:
        return []
    hint = "give " + ", ".join(f"--{name}" for name in missing)
    if document.source:
        hint += f', or write ABOUT {missing[0]} "..." in the source'
    return [Fault(Place(document.file), f"missing from the entry: {', '.join(missing)}", hint, "warning")]
