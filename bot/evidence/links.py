"""Finding the links in what people type, and sorting them: other messages, pages to fetch, and what is not read."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.engine.evidence import Origin
from bot.evidence.sources import Skip
from bot.ports.chat import Attachment, Chat, ChatError, Conversation, Place, RefusedError
from bot.ports.links import Links
from bot.settings import Limits
from bot.text import clip, count_of

# The letters and the punctuation of Chinese, Japanese and Korean, which put no space after an address. The
# libraries that find links, linkify-it and turbohtml, take both for part of it.
_CJK = r"\u3005-\u3007\u3041-\u30ff\u3131-\u318e\u3400-\u9fff\uac00-\ud7a3\uff66-\uff9f"
_CJK_PUNCTUATION = r"\u3001-\u3004\u3008-\u301f\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"

# A bracket belongs to an address only as one of a pair, as in /wiki/Python_(language). The search for its
# partner stops at the next bracket of its kind, which keeps the whole linear.
_CODE_BLOCK_OR_ADDRESS = re.compile(
    rf"""
      ```.*?```
    | (?P<italic>_)?(?P<address>https?://(?:
          (?![,;{_CJK}]https?://)
          (?!(?<=[!-~])を)  # This particle begins no word, so it ends an address even after a slash.
          [^\s\x00-\x1f\u200b-\u200f\u2060<>()\[\]"`|“”‘’«»…—{_CJK_PUNCTUATION}]
        | \([^\s<>()]*+\)
        | \[[^\s<>\[\]]*+\]
      )++)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# The sentence goes on where such a letter follows a Latin one or a digit, unless a slash or a file's extension
# comes later, as in /Q3报告.pdf.
_WORDS_AFTER = re.compile(rf"(?<=[A-Za-z0-9)])[{_CJK}](?!.{{0,100}}(?:/|\.[A-Za-z]))")
# Such letters at the end of a path may be either, unless they name a file. A Japanese name is mostly written
# without hiragana, so there the sentence is taken to go on at the first of those.
_HIRAGANA = r"\u3041-\u309f"
_WORDS_IN_DOUBT = re.compile(
    rf"(\w+://[^?#]*/(?:[^/?#{_HIRAGANA}]*(?=[{_HIRAGANA}])|[^/?#{_CJK}]*))[{_CJK}](?![^/]*\.[A-Za-z])[^/]*"
)
_PUNCTUATION = ".,;:!?'*~"

SWITCHED_OFF = "reading links is not switched on (an admin can, in roundtable setup)"
LONGEST_ADDRESS = 200  # characters, as it is shown
MOST_NAMED = 20  # The most unread links that are named. Any more are only counted.


def links_in(text: str) -> list[str]:
    """The http and https addresses outside code blocks, in order and without repeats."""
    addresses = (
        # An id may end in an underscore, so that is taken for the end of italics only after their start.
        _without_words_after(found["address"]).rstrip(_PUNCTUATION + (found["italic"] or ""))
        for found in _CODE_BLOCK_OR_ADDRESS.finditer(text)
        if found["address"]
    )
    return list(dict.fromkeys(address for address in addresses if not address.endswith("://")))


def _without_words_after(address: str) -> str:
    folder, _, name = address.rpartition("/")
    if folder.endswith("/wiki") and "%" not in name:  # Titles mix scripts: /wiki/2020年 is not /wiki/2020.
        return address
    return _WORDS_AFTER.split(address, maxsplit=1)[0]


def without_doubtful_words(address: str) -> str:
    """The address without the end that may be the sentence's next words, or "" if it has no such end."""
    found = _WORDS_IN_DOUBT.fullmatch(address)
    return found[1] if found else ""


class Page(Attachment):
    """A web link that may be fetched. It is treated like an attached file whose name is its address."""


@dataclass
class SortedLinks:
    """Links, sorted into the messages that were read, the pages to fetch, and the reasons for reading neither."""

    conversations: dict[str, Conversation] = field(default_factory=dict)
    pages: list[Page] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)

    def skips(self, origins: Mapping[str, Origin], asked_about: Sequence[str]) -> list[Skip]:
        """Describe the unread links for the card. `origins` holds each link's origin, by its URL."""
        unread = list(self.unread.items())
        others = Counter(reason for _, reason in unread[MOST_NAMED:])
        return [
            *(
                Skip(source=shown(url), reason=reason, origin=origins[url], mostly_unread=url in asked_about)
                for url, reason in unread[:MOST_NAMED]
            ),
            *(Skip(source=count_of(count, "more link"), reason=reason) for reason, count in others.items()),
        ]


async def sort_links(
    urls: Sequence[str], chat: Chat, links: Links | None, place: Place, limits: Limits
) -> SortedLinks:
    """Sort links by what they lead to.

    Links to chat messages are read at once, because only the platform can tell them from links to web pages.
    """
    linked, tried = SortedLinks(), 0
    for url in urls:
        if tried + len(linked.pages) >= limits.files:
            linked.unread[url] = f"the limit is {limits.files} files and links"
            continue
        try:
            conversation = await chat.read_link(place, url, limits.thread_messages)
        except ChatError as error:
            tried += 1
            linked.unread[url] = (
                str(error) if isinstance(error, RefusedError) else "its message could not be fetched"
            )
            continue
        if conversation is not None:
            tried += 1
            linked.conversations[url] = conversation
        elif refusal := why_not_fetched(url, links, place):
            linked.unread[url] = refusal
        else:
            linked.pages.append(Page(shown(url), 0, handle=url, url=url))
    return linked


def why_not_fetched(url: str, links: Links | None, place: Place) -> str:
    return links.refusal(url, place) if links else SWITCHED_OFF


def shown(url: str) -> str:
    return clip(url, LONGEST_ADDRESS)
