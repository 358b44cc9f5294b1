"""Each kind of place that the chair searches, behind one interface. `LibrarySource` serves any `Library`."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256
from heapq import nlargest
from itertools import chain, islice, takewhile, zip_longest
from pathlib import Path
from typing import Protocol

from bot.decisions import reading
from bot.decisions.decision import OUTCOMES, Decision
from bot.decisions.reading import LogReader
from bot.engine.evidence import Item, Origin
from bot.errors import RoundtableError
from bot.evidence import sources
from bot.evidence.masking import Masker
from bot.evidence.pack import most_promising, sections_of
from bot.facts.decision_text import as_fact, summary_as_fact
from bot.fetching import evidence_among
from bot.planning.plan import Plan, SearchPlace
from bot.ports.chat import Message, Place
from bot.ports.documents import Document, Part
from bot.ports.search import Hit, Library, Queries, SearchableHistory
from bot.services import Services
from bot.text import clip, count_of
from storage.rows import ADOPTED, DecisionRow, now
from storage.search import Query
from storage.search.in_memory import TextIndex
from storage.transaction import Transaction

SEARCH_SECONDS, FOLDER_SECONDS = 3, 20
MOST_CANDIDATES = 400  # from one place
FOLLOWED_UP = 25  # best matches, each of which brings along the messages that may correct it
LATER_EACH = 3
REPLIES_EACH_END = 5  # of those that follow a picked message in its thread
NEIGHBOURS_WITHIN = timedelta(minutes=30)


@dataclass(frozen=True)
class Candidate:
    """Something that the chair may pick. Its words are not masked yet, and only its `id` is ever stored."""

    id: str
    label: str
    text: str
    under: str = ""
    """The opener of the thread that it replies to."""
    order: float = 0
    """Where it comes when its place's candidates are listed, such as its time."""


@dataclass(frozen=True)
class Found:
    candidates: Sequence[Candidate]
    """The most promising first."""
    coverage: str = ""


@dataclass(frozen=True)
class Fact:
    """A picked candidate as masked evidence, with what comes before and after it."""

    itself: Sequence[Item]
    before: Sequence[Item] = ()
    after: Sequence[Item] = ()
    corrections: Sequence[Item] = ()
    """Those of `after` that are likeliest to correct it. It is never given without them."""


class FactSource(Protocol):
    """Errors are `RoundtableError`s."""

    async def search(self, queries: Queries) -> Found: ...

    async def read_again(self, candidate_id: str) -> Fact | None:
        """Return a candidate as it is now, or None if it has gone."""


def source_for(services: Services, plan: Plan, asked_in: Place, place: SearchPlace) -> FactSource:
    match place.kind:
        case "channel":
            history = services.chats[asked_in.platform].history
            return ChannelSource(
                services,
                plan,
                history,
                Place(asked_in.platform, asked_in.workspace, place.ids[0]),
                place.name,
            )
        case "decisions":
            return DecisionSource(
                services, LogReader(frozenset(place.ids)), plan.reconvenes.chain_id if plan.reconvenes else ""
            )
        case "brief":
            return BriefSource(services, Path(services.settings.search.brief))
        case "repositories" if repositories := services.repositories_for(asked_in):
            return LibrarySource(repositories, services.masker(), SEARCH_SECONDS)
        case "folder" if services.folder_at:
            return LibrarySource(services.folder_at(place.ids[0]), services.masker(), FOLDER_SECONDS)
    raise RoundtableError("It cannot be reached from here.")


def searched_since(services: Services) -> datetime:
    return now() - timedelta(days=services.settings.search.days)


@dataclass(frozen=True)
class ChannelSource:
    services: Services
    plan: Plan
    history: SearchableHistory
    channel: Place
    name: str

    async def search(self, queries: Queries) -> Found:
        past = await self.history.search(self.channel, queries, searched_since(self.services), SEARCH_SECONDS)
        return Found(
            await asyncio.to_thread(self._candidates, past.pinned, past.messages, queries), past.coverage
        )

    async def read_again(self, candidate_id: str) -> Fact | None:
        messages = self._unread(self._screened(await self.history.read_again(self.channel, candidate_id)))
        picked = next((each for each in messages if each.id == candidate_id), None)
        if picked is None:
            return None
        related = [
            each for each in messages if picked.thread or abs(each.sent - picked.sent) < NEIGHBOURS_WITHIN
        ]
        at = related.index(picked)
        before, after = related[:at], related[at + 1 :]
        # A thread's opener says what it is about, and its last reply says how it ended.
        by_author = [each for each in after if each.author == picked.author]
        likeliest = [*after[:1], *by_author[:1], *by_author[-2:], *after[-1:]]
        shown = [
            each
            for each in after
            if each in (*after[:REPLIES_EACH_END], *likeliest, *after[-REPLIES_EACH_END:])
        ]
        return Fact(
            self._items([picked]),
            self._items(before[:1] + before[1:][-1:]),
            self._items(shown),
            corrections=[item for each in likeliest for item in self._items([each])[:1]],
        )

    def _candidates(
        self, pins: Sequence[Message], past: Sequence[Message], queries: Queries
    ) -> list[Candidate]:
        """Pinned messages and matches come first. Any room that is left goes to the newest other messages."""
        pinned, screened = self._unread(self._screened(pins)), self._screened(past)
        openers = {each.thread: each for each in reversed(screened) if each.thread}
        messages = self._unread(screened)
        with closing(TextIndex([each.text for each in messages])) as index:
            best = index.best_for(queries.texts)
            followed_up = [
                each for at in best[:FOLLOWED_UP] for each in (at, *_may_correct(messages, at, index))
            ]
        ranked = dict.fromkeys([*followed_up, *best, *reversed(range(len(messages)))])
        chosen = [
            *((each, "pinned") for each in pinned),
            *((messages[at], "") for at in list(ranked)[:MOST_CANDIDATES]),
        ]
        candidates: dict[str, Candidate] = {}
        for message, note in chosen:
            opener = openers.get(message.thread, message)
            label = ", ".join(filter(None, [message.author, f"{message.sent:%Y-%m-%d}", note]))
            under = opener.text if opener.id != message.id else ""
            candidates.setdefault(
                message.id, Candidate(message.id, label, message.text, under, message.sent.timestamp())
            )
        return list(candidates.values())

    def _screened(self, messages: Sequence[Message]) -> list[Message]:
        """Leave out commands and private questions. The rest come oldest first."""
        return sorted(
            evidence_among(self.services, self.plan.order.question, messages), key=lambda each: each.sent
        )

    def _unread(self, messages: Sequence[Message]) -> list[Message]:
        """Leave out what the table has read already."""
        known = {item.url for item in (*self.plan.agenda.evidence, *self.plan.search.left_out)} - {""}
        return [each for each in messages if each.text.strip() and each.url not in known]

    def _items(self, messages: Sequence[Message]) -> list[Item]:
        """Each message stands alone, since those that are next to each other here may not be in the thread."""
        return [
            item.but(
                source=f"{self.name}, {item.source}",
                spot=f"{item.spot or self.name}, {message.sent:%Y-%m-%d}",
            )
            for message in messages
            for item in sources.discussion([message], self.services.masker(), self.channel.channel).items
        ]


def _may_correct(messages: Sequence[Message], at: int, index: TextIndex) -> list[int]:
    """Return the positions of later messages that may correct one, though they match no query.

    These are the next, the last and its author's next in its thread, or else the next in the channel. Then come
    those most like it. A withdrawal may share no word with it, so its author's longest are taken too: news is
    longer than chatter.
    """
    message, later = messages[at], range(at + 1, len(messages))
    in_thread = [each for each in later if messages[each].thread == message.thread] if message.thread else []
    soon_after = takewhile(lambda each: messages[each].sent - message.sent < NEIGHBOURS_WITHIN, later)
    next_in_channel = [] if message.thread else list(islice(soon_after, 1))
    by_author = [each for each in later if messages[each].author == message.author]
    authors_next = sorted(set(in_thread).intersection(by_author))[:1]
    alike = [each for each in index.matches(message.text) if each > at]
    longest = nlargest(LATER_EACH, by_author, key=lambda each: len(messages[each].text))
    return [*in_thread[:1], *authors_next, *in_thread[-1:], *next_in_channel, *alike[:LATER_EACH], *longest]


@dataclass(frozen=True)
class DecisionSource:
    """What the team itself decided. The seats never see an earlier sitting of their own question."""

    services: Services
    reader: LogReader
    own_chain_id: str

    async def search(self, queries: Queries) -> Found:
        found = await self.services.database.run(self._search, queries)
        candidates = [
            Candidate(
                decision.id,
                summary.source,
                f"{summary.text}\n{decision.row.body}",
                under=decision.row.team_decision if decision.row.body else "",
            )
            for decision, summary in zip(found, map(summary_as_fact, found), strict=True)
        ]
        return Found(
            candidates, f"the {count_of(len(found), 'closest and latest one')}" if found else "none applies"
        )

    async def read_again(self, candidate_id: str) -> Fact | None:
        decision = await self.services.database.run(self._standing, candidate_id)
        return Fact(await asyncio.to_thread(as_fact, decision)) if decision else None

    def _search(self, db: Transaction, queries: Queries) -> list[Decision]:
        # Each outcome is searched for alone, so that verdicts which have none cannot crowd them out.
        searches = [
            Query(text, outcome=outcome, limit=5) for outcome in (*OUTCOMES, "") for text in queries.texts
        ]
        results = [
            reading.search(db, self.reader, each) for each in (*searches, Query(outcome=ADOPTED, limit=10))
        ]
        best_first = filter(None, chain.from_iterable(zip_longest(*results)))
        ids = dict.fromkeys(row.id for row in best_first if self._counts(row))
        return list(filter(None, (self._standing(db, each) for each in list(ids)[:30])))

    def _standing(self, db: Transaction, decision_id: str) -> Decision | None:
        decision = reading.get(db, self.reader, decision_id)
        return decision if decision and self._counts(decision.row) else None

    def _counts(self, row: DecisionRow) -> bool:
        return (
            bool(row.outcome or row.team_decision)
            and not row.superseded_by
            and row.chain_id != self.own_chain_id
        )


@dataclass(frozen=True)
class PassageSource:
    """Passages that are at hand, such as those that did not fit the pack."""

    items: Sequence[Item]

    async def search(self, queries: Queries) -> Found:
        sections = sections_of(self.items)
        candidates = [
            Candidate(_checksum(sections[at]), sections[at][0].source, _text_of(sections[at]), order=at)
            for at in await asyncio.to_thread(most_promising, sections, queries.texts)
        ]
        return Found(candidates, count_of(len(self.items), "passage"))

    async def read_again(self, candidate_id: str) -> Fact | None:
        return next((Fact(each) for each in sections_of(self.items) if _checksum(each) == candidate_id), None)


def _text_of(section: Sequence[Item]) -> str:
    return "\n".join(item.text for item in section)


def _checksum(section: Sequence[Item]) -> str:
    """A section's id. Unlike a position, it cannot come to mean other words."""
    return sha256(_text_of(section).encode()).hexdigest()[:16]


@dataclass
class BriefSource:
    """The operator's file of facts for the whole workspace. It is read afresh for each table."""

    services: Services
    path: Path
    _passages: PassageSource | None = field(default=None, init=False)

    async def search(self, queries: Queries) -> Found:
        return await (await self._read()).search(queries)

    async def read_again(self, candidate_id: str) -> Fact | None:
        return await (await self._read()).read_again(candidate_id)

    async def _read(self) -> PassageSource:
        if self._passages is None:
            document = await self.services.reader.read(self.path.name, await asyncio.to_thread(self._bytes))
            read = sources.document(
                "the team's brief", "", document, self.services.masker(), Origin(kind="file")
            )
            self._passages = PassageSource(read.items)
        return self._passages

    def _bytes(self) -> bytes:
        limits = self.services.settings.limits
        try:
            if self.path.stat().st_size > limits.file_bytes:
                raise RoundtableError(f"It is larger than the limit of {limits.file_mb:g} MB.")
            return self.path.read_bytes()
        except OSError as error:
            raise RoundtableError(f"Its file cannot be opened ({error.strerror}).") from None


@dataclass(frozen=True)
class LibrarySource:
    library: Library
    mask: Masker
    seconds: float

    async def search(self, queries: Queries) -> Found:
        found = await self.library.search(queries, self.seconds)
        return Found(
            [Candidate(hit.id, _byline(hit), hit.text, order=at) for at, hit in enumerate(found.hits)],
            found.coverage,
        )

    async def read_again(self, candidate_id: str) -> Fact | None:
        hits = [self._items(hit) for hit in await self.library.read_again(candidate_id)]
        return Fact(hits[0], after=[item for each in hits[1:] for item in each]) if hits else None

    def _items(self, hit: Hit) -> list[Item]:
        """A hit may be only a part of its file, so a quotation of it shows that it may be cut."""
        name, url = clip(self.mask(_byline(hit)), 200), self.mask(hit.url)
        items = sources.document(name, url, Document((Part(hit.text),)), self.mask, Origin(kind="page")).items
        return [item if item.quotable else item.but(quotable=item.text) for item in items]


def _byline(hit: Hit) -> str:
    return ", ".join(filter(None, [hit.name, hit.author, f"{hit.written:%Y-%m-%d}" if hit.written else ""]))
