"""Opens and packs programs in the source language."""

from collections.abc import Mapping
from dataclasses import replace

from tenliner.basic.decoding import decode_text
from tenliner.packer.keeping import keep_names
from tenliner.packer.label_values import LabelValues
from tenliner.packer.packing import Options, Packed, pack_program, pack_source
from tenliner.packer.source.reading import Source, read_source
from tenliner.packer.unpacked import write_unpacked
from tenliner.workbench.files import read_file
from tenliner.workbench.opened import Opened


def read_text(path: str) -> str:
    return decode_text(read_file(path), path)


def read_source_file(path: str, defines: Mapping[str, str] | None = None) -> Source:
    return read_source(read_text(path), path, read_text, defines)


def open_source(text: str, file: str, defines: Mapping[str, str]) -> Opened:
    """The source as ordinary BASIC, of any number of lines."""
    included: dict[str, bytes] = {}

    def read_included(path: str) -> str:
        included[path] = read_file(path)
        return decode_text(included[path], path)

    source = read_source(text, file, read_included, defines)
    labels = LabelValues(source.code)
    written = write_unpacked(keep_names(labels.as_numbers(), ()))
    return Opened(
        file, written.program, written.origins, (*source.warnings, *labels.warnings()), source=source, texts=included
    )


def pack_opened(opened: Opened, options: Options) -> tuple[Opened, Packed]:
    """The packed program, whose statements still lead back to where they were written."""
    if opened.source:
        packed = pack_source(opened.source.code, options)
    else:
        packed = pack_program(opened.program, opened.place_of, options)
    program = replace(packed.program, name=opened.program.name)
    return replace(opened, program=program, origins=packed.origins or opened.origins, warnings=packed.warnings), packed
