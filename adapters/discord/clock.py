"""Discord's clock, which stamps the messages, as against this host's."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import aiohttp


class Clock:
    """It is set by the Date header of each reply to a session that has its `trace`."""

    def __init__(self) -> None:
        self._ahead = timedelta()
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_end.append(self._set)

    def at(self, moment: datetime) -> datetime:
        """What Discord's clock showed at a moment on this host's. It errs early, by a second or so."""
        return moment + self._ahead

    async def _set(self, session: object, context: object, ended: aiohttp.TraceRequestEndParams) -> None:
        if date := ended.response.headers.get("Date"):
            with suppress(ValueError):
                self._ahead = parsedate_to_datetime(date).replace(tzinfo=UTC) - datetime.now(UTC)
