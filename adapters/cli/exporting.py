"""`roundtable export`: one decision or the whole log, as files or on standard output."""

import re
import sys
from pathlib import Path

from adapters.cli.browsing import reader_of
from adapters.cli.configuration import Configuration
from adapters.cli.wiring import open_invocation
from bot.commands.export import one, whole_log
from bot.errors import RoundtableError, UsageError
from bot.ports.cards import File
from bot.text import count_of


async def export(config: Configuration, target: str, shape: str, channel: str, out: Path | None) -> None:
    if out and out.is_file():  # noqa: ASYNC240
        raise UsageError(f"{out} exists already. Give a new file's name.")
    async with open_invocation(config) as invocation:
        if target.lower() != "all":
            _write(await one(invocation, target, shape), out)
            return
        files = await whole_log(invocation.services.database, await reader_of(invocation, channel), shape)
        if shape == "csv":
            _write(files[0], out)
        else:
            folder = out or Path("decisions")
            _refuse_to_replace_own_index(folder / files[0].name)
            for file in files:
                _write(file, folder / file.name)
            print(f"Wrote {count_of(len(files) - 1, 'decision')} and an index to {folder}.", file=sys.stderr)


def _refuse_to_replace_own_index(index: Path) -> None:
    """Exporting again replaces an earlier export's index, but never one that a person wrote."""
    if index.is_file() and not re.match(rb"# Decisions\s+- .*-decision\.md\)", index.read_bytes()):
        raise UsageError(
            f"{index} is not from an export, and would be replaced. Give another folder with --out."
        )


def _write(file: File, path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.write(file.data)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.data)
    except OSError as error:
        raise RoundtableError(f"{path} cannot be written: {error.strerror}.") from None
