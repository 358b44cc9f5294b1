"""Checks the settings for searching. Nothing here needs the network."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from adapters.cli.configuration import Configuration
from adapters.cli.platforms import channel_hints, is_channel_id
from adapters.documents.reader import DocumentReader
from bot.ports.actions import Check
from bot.ports.documents import UnreadableError
from bot.settings import Limits, SearchSettings


async def check_search(config: Configuration) -> list[Check]:
    search = config.settings.search
    brief = [await _check_brief(Path(search.brief), config.settings.limits)] if search.brief else []
    return [*brief, *_check_channels(search)]


async def _check_brief(path: Path, limits: Limits) -> Check:
    reader = DocumentReader(limits.file_pages, limits.convert_seconds, limits.convert_mb)
    try:
        document = await reader.read(path.name, await asyncio.to_thread(_bytes_of, path, limits))
        if not document.parts:
            raise UnreadableError("it has no text")
    except OSError as error:
        return Check("failed", "search.brief", f"{path} cannot be read: {error.strerror}.")
    except UnreadableError as error:
        return Check("failed", "search.brief", f"{path} cannot be read: {error}.")
    if document.omissions:
        return Check("warning", "search.brief", f"{path}: {'; '.join(document.omissions)}.")
    return Check("ok", "search.brief", str(path))


def _bytes_of(path: Path, limits: Limits) -> bytes:
    if path.stat().st_size > limits.file_bytes:
        raise UnreadableError(f"it is larger than the limit of {limits.file_mb:g} MB")
    return path.read_bytes()


def _check_channels(search: SearchSettings) -> Iterator[Check]:
    for channel in dict.fromkeys(each for key, others in search.channels.items() for each in (key, *others)):
        if not is_channel_id(channel):
            yield Check(
                "failed", "search.channels", f"“{channel}” is not a channel's id, which is {channel_hints()}."
            )
