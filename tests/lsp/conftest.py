import pytest_asyncio
import pytest_lsp

from tests.support.editor import SERVER, Editor


@pytest_lsp.fixture(config=SERVER, scope="session")
async def shared_editor(client: Editor):
    await client.begin()
    yield
    await client.shutdown_session()


@pytest_asyncio.fixture
async def editor(shared_editor):
    """VS Code, with no file open. The server must not have complained by the end."""
    yield shared_editor
    shared_editor.close(*shared_editor.texts)
    failures = [each for told in shared_editor.published for each in told.diagnostics if "has failed" in each.message]
    messages, shared_editor.messages = shared_editor.messages, []
    shared_editor.published.clear()
    assert (messages, failures) == ([], [])


@pytest_asyncio.fixture
async def new_editor():
    """With a server of its own, before `begin`."""
    client = await SERVER.start()
    yield client
    await client.shutdown_session()
    await client.stop()
