"""Runs each conversion in a process of its own, since a parser stuck in native code can only be killed."""

import asyncio
import logging
import os
import shutil
import signal
import sys
from asyncio.subprocess import PIPE
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from adapters.documents import wire
from adapters.documents.options import Options
from adapters.documents.text import read_decoded, read_text
from bot.ports.documents import TEXT_ONLY, Document, Drawing, UnreadableError

logger = logging.getLogger(__name__)

# The worker starts in this folder, so that it imports this code and nothing from the user's current folder.
IMPORT_ROOT = Path(__file__).parents[2]
# The worker gets only the variables that programs may need to start, because the others hold tokens and keys.
INHERITED = ("APPDATA", "HOME", "LD_LIBRARY_PATH", "PATH", "PYTHONHOME", "PYTHONPATH", "SYSTEMROOT")
# What Python, Rust, C++ and the dynamic loader print when memory runs out.
OUT_OF_MEMORY = (b"MemoryError", b"memory allocation of", b"bad_alloc", b"failed to map segment")
CRASHED = "it made the file converter crash"


class DocumentReader:
    def __init__(self, max_pages: int = 300, seconds: float = 20, memory_mb: int = 1024) -> None:
        self._max_pages, self._seconds, self._memory_mb = max_pages, seconds, memory_mb
        self._cores = asyncio.Semaphore(_core_count())

    def read_plain(self, data: bytes) -> Document:
        return read_decoded(data, partial(read_text, markdown=False))

    async def read(
        self, name: str, data: bytes, media_type: str = "", drawing: Drawing = TEXT_ONLY
    ) -> Document:
        async with self._cores:
            options = Options(self._max_pages, self._seconds, drawing, find_libreoffice())
            request = wire.dump_conversion(wire.Conversion(name, media_type, data, options, self._memory_mb))
            try:
                # The folder is made here, so that a worker that is killed leaves no copy of the file behind.
                with TemporaryDirectory(prefix="roundtable-", ignore_cleanup_errors=True) as scratch:
                    async with asyncio.timeout(self._seconds):
                        reply = await self._run_worker(request, scratch)
            except TimeoutError:
                raise UnreadableError(f"it takes more than {self._seconds:g} s to read") from None
        try:
            return wire.load_reply(reply)
        except wire.WorkerCrashError as error:
            logger.warning("A file converter crashed: %s", error)
            raise UnreadableError(CRASHED) from None

    async def _run_worker(self, request: Iterable[bytes], scratch: str) -> bytes:
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "adapters.documents.worker"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=IMPORT_ROOT,
            env={name: os.environ[name] for name in INHERITED if name in os.environ} | {"TMPDIR": scratch},
            start_new_session=True,
        )
        try:
            await _send(worker, request)
            reply, errors = await worker.communicate()
        except asyncio.CancelledError:
            _kill(worker)
            await worker.communicate()  # wait() would hang on a pipe that is still full.
            raise
        _kill(worker)
        if status := await worker.wait():
            # The worker's error output is never logged, because a parser's message may quote the file.
            logger.warning("A file converter exited with status %d", status)
            raise UnreadableError(self._explain_exit(status, errors))
        return reply

    def _explain_exit(self, status: int, errors: bytes) -> str:
        memory = f"more than {self._memory_mb:,} MB of memory"
        if any(words in errors for words in OUT_OF_MEMORY):
            return f"it takes {memory} to read"
        # When memory runs out, PDFium aborts, or the kernel kills the process, with no message.
        if status < 0:
            return f"it stopped the file converter, most likely by taking {memory}"
        return CRASHED


def find_libreoffice() -> str:
    return shutil.which("soffice") or ""


def _kill(worker: asyncio.subprocess.Process) -> None:
    """End the worker, and the LibreOffice that it may have started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            worker.kill()
        else:
            os.killpg(worker.pid, signal.SIGKILL)


async def _send(worker: asyncio.subprocess.Process, request: Iterable[bytes]) -> None:
    assert worker.stdin
    with suppress(ConnectionError):  # The worker has died, and its exit status says why.
        for piece in request:
            worker.stdin.write(piece)
            await worker.stdin.drain()
    worker.stdin.close()


def _core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
