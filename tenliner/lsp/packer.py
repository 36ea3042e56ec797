"""Keeps the process that packs, and gives it one job at a time."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from tenliner.basic.errors import TenlinerError
from tenliner.lsp.packing_worker import Job, decoded, encoded
from tenliner.workbench.costs.budget import Reckoning

# -P keeps the folder that the editor has opened out of Python's path.
_COMMAND = (sys.executable, "-P", "-c", "from tenliner.lsp.packing_worker import main; main()")
_LONGEST_REPLY = 64 << 20
# The packer's caches grow with all that it sees, so after this much work a new process takes over.
_SECONDS_OF_WORK = 10


class Packer:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn, self._numbers, self._worked = asyncio.Lock(), count(), 0.0

    async def start(self) -> asyncio.subprocess.Process:
        """Loading takes a while, so it is best done before there is a job."""
        if not self._process or self._process.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                *_COMMAND, stdin=pipe, stdout=pipe, limit=_LONGEST_REPLY
            )
            self._worked = 0
        return self._process

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def prepare(self) -> None:
        async with self._turn:
            if self._worked > _SECONDS_OF_WORK:
                await self.stop()
            await self.start()

    async def reckon(self, job: Job, tell: Callable[[Reckoning], None]) -> None:
        """To cancel this stops the packing, and nothing more is told. Raises TenlinerError if the process fails."""
        async with self._turn:
            process, number, start = await self.start(), next(self._numbers), time.monotonic()
            assert process.stdin and process.stdout
            process.stdin.write(encoded(number, job))
            try:
                while (line := await process.stdout.readline()).endswith(b"\n"):
                    answered, reply = decoded(line)
                    if answered == number and reply is None:
                        return
                    if answered == number:
                        tell(reply)
            except asyncio.CancelledError:
                process.stdin.write(encoded(number, None))
                raise
            finally:
                self._worked += time.monotonic() - start
            await self.stop()
            raise TenlinerError("the packer has stopped; `tenliner pack` may tell why")
