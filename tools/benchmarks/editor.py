"""How soon `tenliner lsp` answers while a full EXTREME-256 source is typed in, and what it holds afterwards."""

import asyncio
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tools.benchmarks.measuring import NO_CACHE, SOURCES, TENLINER

_SAMPLES, _EDITS = 20, 1000
# A burst of keys, and then a pause in which the packing ends.
_KEYS_A_BURST, _BETWEEN_KEYS = 10, 0.12


class _Typist:
    def __init__(self, path: Path) -> None:
        self.client, self._uri, self._text, self._version = (
            LanguageClient("benchmark", "1"),
            path.as_uri(),
            path.read_text("utf-8"),
            0,
        )
        self._told: list[Any] = []
        self._news = asyncio.Event()
        for method in (types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, "tenliner/budget"):
            self.client.feature(method)(lambda params: self._hear(params))

    def _hear(self, params: Any) -> None:
        if (params.uri, params.version) == (self._uri, self._version):
            self._told.append(params)
            self._news.set()

    async def start(self) -> None:
        await self.client.start_io(TENLINER, "lsp", env={**os.environ, **NO_CACHE})
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        item = types.TextDocumentItem(self._uri, "tenliner", 0, self._text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, is_broken: bool = False) -> None:
        """Each gives a program that has not been packed before, with its rows in new places."""
        self._version += 1
        self._told.clear()
        text = "\n" * (self._version % 50) + self._text.replace(
            "\nDO\n", f"\nPAUSE {self._version}{'+' * is_broken}\nDO\n", 1
        )
        change = types.TextDocumentContentChangeWholeDocument(text)
        document = types.VersionedTextDocumentIdentifier(self._version, self._uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def until(self, is_wanted: Callable[[Any], bool]) -> float:
        start = time.perf_counter()
        while not any(map(is_wanted, self._told)):
            self._news.clear()
            await self._news.wait()
        return time.perf_counter() - start

    async def ask(self) -> float:
        """The slowest of three requests, of which the first has the text to read."""
        document, position, times = types.TextDocumentIdentifier(self._uri), types.Position(90, 4), []
        for ask in (
            lambda: self.client.text_document_completion_async(types.CompletionParams(document, position)),
            lambda: self.client.text_document_hover_async(types.HoverParams(document, position)),
            lambda: self.client.text_document_code_lens_async(types.CodeLensParams(document)),
        ):
            start = time.perf_counter()
            await ask()
            times.append(time.perf_counter() - start)
        return max(times)


def _are_diagnostics(told: Any) -> bool:
    return hasattr(told, "diagnostics")


def _is_a_budget(told: Any) -> bool:
    return getattr(told, "state", "") in ("fits", "over")


def _descendants(process: int) -> Iterator[int]:
    for children in Path(f"/proc/{process}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield from (child, *_descendants(child))


def _megabytes() -> float:
    """Of the server and its packer."""
    pages = sum(int(Path(f"/proc/{each}/statm").read_text().split()[1]) for each in _descendants(os.getpid()))
    return pages * os.sysconf("SC_PAGE_SIZE") / (1 << 20)


async def _measure(path: Path, edits: int) -> None:
    typist, start = _Typist(path), time.perf_counter()
    await typist.start()
    await typist.until(_is_a_budget)
    print(f"{path.name}: from the start to the first budget {time.perf_counter() - start:.2f} s")
    times: dict[str, list[float]] = {"an error": [], "no error": [], "the budget": [], "a request while it packs": []}
    for _ in range(_SAMPLES):
        typist.edit(is_broken=True)
        times["an error"].append(await typist.until(_are_diagnostics))
        typist.edit()
        start = time.perf_counter()
        times["no error"].append(await typist.until(_are_diagnostics))
        await asyncio.sleep(0.4)
        times["a request while it packs"].append(await typist.ask())
        await typist.until(_is_a_budget)
        times["the budget"].append(time.perf_counter() - start)
    for name, samples in times.items():
        print(f"  {name:26}{1000 * statistics.median(samples):6.0f} ms, at worst {1000 * max(samples):.0f}")
    most = 0.0
    for count in range(1, edits + 1):
        typist.edit(is_broken=count % 3 == 1 and count % _KEYS_A_BURST > 0)
        await (asyncio.sleep(_BETWEEN_KEYS) if count % _KEYS_A_BURST else typist.until(_is_a_budget))
        most = max(most, _megabytes())
    if edits:
        print(f"  after {edits} more edits {_megabytes():.0f} MB, and at most {most:.0f} MB on the way")
    await typist.client.shutdown_async(None)
    typist.client.exit(None)
    await typist.client.stop()  # type: ignore[no-untyped-call]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = shutil.copytree(SOURCES, Path(folder, "sources"))
        for name, edits in (("minefield", 0), ("3d", 0), ("minesweeper", _EDITS)):
            asyncio.run(_measure(sources / f"{name}.ten", edits))


if __name__ == "__main__":
    main()
