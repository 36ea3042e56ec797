"""Each link from an edit to the end of the packing that it outdates. From outside only the time would tell."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

import pytest
from pygls.workspace import PositionCodec

from tenliner.lsp.packing_client import PackingClient, _run_job
from tenliner.lsp.packing_worker import PackingJob, PackingReply, _Outdated, _reports
from tenliner.lsp.session import EditorSession
from tenliner.lsp.settings import EditorSettings
from tenliner.lsp.text_file import TextFile

LANDER = Path(__file__).with_name("lander.ten").read_bytes()
JOB = PackingJob("a.ten", {"a.ten": LANDER + b"# in no cache"}, "stored", frozenset())


async def test_an_edit_cancels_the_job(monkeypatch, tmp_path):
    jobs = asyncio.Queue()

    async def pack(packer, job, tell):
        jobs.put_nowait(asyncio.current_task())
        await asyncio.Event().wait()

    monkeypatch.setattr(PackingClient, "pack", pack)
    monkeypatch.setattr(PackingClient, "start", lambda packer: None)
    session = EditorSession(EditorSettings(), PositionCodec(), [], lambda: None)
    session.open(file := TextFile("file:///a.ten", str(tmp_path / "a.ten"), "CLS", PositionCodec(), 1), True)
    first = await asyncio.wait_for(jobs.get(), 60)
    session.change(file.edited("CLS: CLS", 2))
    second = await asyncio.wait_for(jobs.get(), 60)
    assert (first.cancelled(), second.done()) == (True, False)
    await session.end()


async def test_the_worker_is_told_and_its_late_replies_are_dropped():
    sent, told, replies = [], asyncio.Queue(), asyncio.Queue()
    worker = SimpleNamespace(send=sent.append, replies=replies)
    for reply in (PackingReply(6, "late"), PackingReply(6, None), PackingReply(7, "in time")):
        replies.put_nowait(reply)
    task = asyncio.create_task(_run_job(worker, 7, JOB, told.put_nowait))
    assert await asyncio.wait_for(told.get(), 60) == "in time"
    task.cancel()
    await asyncio.wait([task])
    assert sent == [(7, JOB), (7, None)]


def test_the_worker_stops_half_way():
    looks = iter(range(10**6))
    with pytest.raises(_Outdated):
        next(_reports(JOB, SimpleNamespace(empty=lambda: next(looks) < 10)))
