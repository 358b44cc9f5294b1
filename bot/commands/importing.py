"""`import` in chat: an admin attaches decision records, or links their folder in a listed repository."""

import io
from functools import partial
from urllib.parse import unquote

from bot.access import AccessError, is_admin
from bot.commands.invocation import Invocation
from bot.errors import RoundtableError, UsageError
from bot.evidence.links import SWITCHED_OFF, links_in, shown
from bot.ports.actions import Command
from bot.ports.chat import Attachment, ChatError
from bot.ports.documents import UnreadableError
from bot.ports.links import Links, UnreadLinkError
from bot.records.files import LARGEST_BYTES, RecordFile, files_in_zip
from bot.records.report import report_card
from bot.settings import MEGABYTE

MOST_FILES, MOST_NAMED = 1000, 10
"""The bot's other work waits while an import is stored, so a larger one is for the terminal."""
HOW = (
    "Attach the decision records to `import`, as Markdown files or one zip file, "
    "or give it a link to their folder on GitHub."
)


async def import_records(invocation: Invocation, command: Command) -> None:
    from bot.records.importing import import_files  # Its parsers are loaded only when they are needed.

    services = invocation.services
    if not is_admin(services.settings.access, invocation.actor):
        raise AccessError("Only an admin can import decision records.")
    attached = dict.fromkeys(
        [*command.attachments, *(command.message.attachments if command.message else ())]
    )
    links = links_in(command.text)
    if len(links) + bool(attached) != 1:
        raise UsageError(HOW)
    files = await _linked(invocation, links[0]) if links else []
    for attachment in attached:
        files += await _attached(invocation, attachment, f"attached to {command.event}")
    most_mb = services.settings.limits.file_mb
    to_read = [each.size for each in files if not each.why_skipped and each.size <= LARGEST_BYTES]
    if len(files) > MOST_FILES or sum(to_read) > most_mb * MEGABYTE:
        raise UsageError(
            f"An import here takes up to {MOST_FILES:,} files and {most_mb:g} MB. "
            "Whoever runs me can import more, with `roundtable import`."
        )
    report = await import_files(services, files, invocation.place, invocation.actor)
    await invocation.responder.tell(report_card(report, MOST_NAMED))


async def _attached(invocation: Invocation, attachment: Attachment, location: str) -> list[RecordFile]:
    services = invocation.services

    async def download() -> bytes:
        is_zip = attachment.name.lower().endswith(".zip")
        most = services.settings.limits.file_bytes if is_zip else LARGEST_BYTES
        if attachment.problem:
            raise UnreadableError(attachment.problem)
        try:
            return await services.chats[invocation.place.platform].download(attachment, most)
        except ChatError as error:
            raise UnreadableError(str(error)) from None

    if not attachment.name.lower().endswith(".zip"):
        return [RecordFile(attachment.name, location, attachment.size, download, attachment.url)]
    try:
        return list(files_in_zip(io.BytesIO(await download()), location))
    except UnreadableError as error:
        raise _nothing_imported(invocation, attachment.name, error) from None


async def _linked(invocation: Invocation, link: str) -> list[RecordFile]:
    links = invocation.services.links
    if links is None:
        raise _nothing_imported(invocation, link, SWITCHED_OFF)
    try:
        listed = await links.list_files(link, invocation.place, MOST_FILES)
    except UnreadLinkError as error:
        raise _nothing_imported(invocation, link, error) from None
    return [
        RecordFile(
            each.name,
            unquote(each.url).removesuffix(each.name),
            each.size,
            partial(_fetch, invocation, links, each.url),
            each.url,
        )
        for each in listed
    ]


async def _fetch(invocation: Invocation, links: Links, url: str) -> bytes:
    try:
        return (await links.fetch(url, invocation.place, LARGEST_BYTES)).data
    except UnreadLinkError as error:  # After a rate limit or an outage, the other files would fail too.
        raise _nothing_imported(invocation, url, error) from None


def _nothing_imported(invocation: Invocation, what: str, why: object) -> RoundtableError:
    return RoundtableError(f"Nothing was imported. {shown(invocation.services.masker()(what))}: {why}.")
