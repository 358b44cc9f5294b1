"""A terminal's screen, for the chat contract."""

import io
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from rich.console import Console

from adapters.terminal.chat import PLACE, TerminalChat, attachment
from bot.ports.chat import Message
from tests.standins.workspace import BOT, Post

_LINK = re.compile(r"\x1b\]8;[^;]*;(.*?)\x1b\\")
_STYLE = re.compile(r"\x1b\[(?:[\d;]*m|\?25[hl]|1A|2K)")


class StandIn:
    name = "terminal"

    async def __aenter__(self):
        self.violations, self._messages = [], []
        self._screen, self._folder = io.StringIO(), tempfile.TemporaryDirectory()
        return self

    async def __aexit__(self, *_):
        self._folder.cleanup()

    def platform(self):
        async def nothing():
            pass

        console = Console(
            file=self._screen,
            force_terminal=True,
            force_interactive=False,
            color_system="truecolor",
            width=2000,
        )
        self._chat = TerminalChat(console, console, self._messages)
        return SimpleNamespace(chat=self._chat, open=nothing, close=nothing)

    def channel(self):
        return PLACE.channel

    def place(self, channel, thread=""):
        return PLACE

    def start_thread(self, person, text, channel):
        self.say(person, text, channel)

    def say(self, person, text, channel, thread="", files=None):
        paths = [Path(self._folder.name, name) for name in files or {}]
        for path in paths:
            path.write_bytes(files[path.name])
        self._messages.append(Message(person, text, None, attachments=tuple(map(attachment, paths))))

    def posts(self):
        """The whole screen as one post. An escape sequence that the renderer doesn't use counts as a ping."""
        self._chat.close()
        screen = self._screen.getvalue()
        text = _STYLE.sub("", _LINK.sub("", screen))
        if "─" in text:  # the rule under a table's header
            text = re.sub(r"(?<=\S) {3,}(?=\S)", " | ", text)
        links = [url for url in _LINK.findall(screen) if url]
        return [
            Post(
                "1",
                PLACE.channel,
                "",
                BOT,
                text,
                speaker=text.splitlines()[0],
                links=links,
                pings="\x1b" in text,
            )
        ]
