"""Searches the issues, pull requests and code of the repositories that are listed for a place."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from adapters.links.github.api import Api, MovedError, NotFoundError
from adapters.links.github.hits import MAX_BYTES, Location, hits_in, read_hit
from adapters.links.github.shapes import Results
from adapters.links.github.targets import is_listed
from bot.errors import RoundtableError
from bot.ports.links import UnreadLinkError
from bot.ports.search import Hit, Hits, Queries
from bot.text import count_of, listed

MOST_HITS = 60
RESULTS_PER_REQUEST = 30
WORDS_PER_REQUEST = 6  # GitHub allows five operators.
LONGEST_WORD = 37  # Six of these, with their quotes and operators, fit in GitHub's 256 characters.
REQUESTS_PER_KIND = 2
SHARE_FOR_REQUESTS = 0.9  # of the time. The rest is for ranking.
READ_SECONDS = 15
REPOSITORIES_NAMED = 3

_SYNTAX = re.compile(r'["\\:()*\s]')


@dataclass
class _Kind:
    """One kind of thing that is searched, and how far its search has got."""

    name: str
    endpoint: str
    qualifier: str
    hits: list[Hit] = field(default_factory=list)
    answers: int = 0
    problem: str = ""


class Repositories:
    """`names` are as the settings have them. Files whose paths `is_secret` accepts are never hits."""

    def __init__(self, api: Api, names: Collection[str], is_secret: Callable[[str], bool]) -> None:
        self._api, self._is_secret = api, is_secret
        owners = {name for name in names if name.endswith("/*")}
        self._names = sorted(name for name in names if name in owners or not is_listed(name, owners))

    @property
    def name(self) -> str:
        shown, others = self._names[:REPOSITORIES_NAMED], len(self._names) - REPOSITORIES_NAMED
        return f"{listed([*shown, count_of(others, 'other')] if others > 0 else shown)} on GitHub"

    async def search(self, queries: Queries, seconds: float) -> Hits:
        # GitHub requires every word of a query unless they are joined by OR, and a model's queries are long.
        words = [word for word in queries.keywords if len(word) <= LONGEST_WORD and not _SYNTAX.search(word)]
        words = words[: WORDS_PER_REQUEST * REQUESTS_PER_KIND]
        groups = [words[at : at + WORDS_PER_REQUEST] for at in range(0, len(words), WORDS_PER_REQUEST)]
        if not groups:
            return Hits([], "nothing, because there were no words to look for")
        kinds = [
            _Kind("issues", "issues", "is:issue"),
            _Kind("pull requests", "issues", "is:pull-request"),
            _Kind("code", "code", ""),
        ]
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds * SHARE_FOR_REQUESTS):
                await asyncio.gather(*(self._search(kind, groups) for kind in kinds))
        in_turn = filter(None, chain.from_iterable(zip_longest(*(kind.hits for kind in kinds))))
        # Two requests may find the same post, each with another fragment. The first stands for it.
        unique: dict[str, Hit] = {}
        for hit in in_turn:
            unique.setdefault(hit.id if "/blob/HEAD/" in hit.id else hit.url, hit)
        hits = list(unique.values())
        best = await asyncio.to_thread(queries.rank, [hit.text for hit in hits])
        order = list(dict.fromkeys([*best, *range(len(hits))]))[:MOST_HITS]
        return Hits([hits[at] for at in order], self._coverage(kinds, len(groups), len(words), queries))

    async def read_again(self, hit_id: str) -> Sequence[Hit]:
        if not (location := self._allowed(hit_id)):
            return []
        try:
            async with asyncio.timeout(READ_SECONDS):
                return await read_hit(self._api, location)
        except (NotFoundError, MovedError):  # Where it has moved to may not be listed.
            return []
        except (UnreadLinkError, TimeoutError) as error:
            cause = str(error) or f"it took longer than {READ_SECONDS} seconds"
            raise RoundtableError(f"What was found on GitHub could not be read, because {cause}.") from None

    def _allowed(self, hit_id: str) -> Location | None:
        location = Location.parse(hit_id)
        if not location or not is_listed(location.target.repository, self._names):
            return None
        return None if self._is_secret(location.file) else location

    async def _search(self, kind: _Kind, groups: Sequence[Sequence[str]]) -> None:
        scopes = [f"org:{name[:-2]}" if name.endswith("/*") else f"repo:{name}" for name in self._names]
        for words in groups:
            query = " ".join([" OR ".join(f'"{word}"' for word in words), *scopes, kind.qualifier]).strip()
            try:
                results = await self._api.search(
                    Results, kind.endpoint, query, RESULTS_PER_REQUEST, MAX_BYTES
                )
            except UnreadLinkError as error:
                kind.problem = str(error)
                return
            if not all(is_listed(item.repository_name, self._names) for item in results.items):
                kind.problem = "GitHub gave results from other repositories"
            found = (hit for item in results.items for hit in hits_in(self._api.site, item))
            kind.hits += [hit for hit in found if self._allowed(hit.id)]
            kind.answers += 1
            if results.incomplete_results:
                kind.problem = "GitHub stopped early"

    def _coverage(self, kinds: Sequence[_Kind], requests: int, words: int, queries: Queries) -> str:
        searched = listed([kind.name for kind in kinds if kind.answers])
        some = (
            f" for {words} of {len(queries.keywords)} search words" if words < len(queries.keywords) else ""
        )
        coverage = f"the best matches{some} in {searched}" if searched else "nothing"
        # Asked about several repositories, GitHub passes over those that the bot may not see without a word.
        if searched and (len(self._names) > 1 or self._names[0].endswith("/*")):
            coverage += " that the bot may see"
        gaps = defaultdict[tuple[bool, str], list[str]](list)
        for kind in kinds:
            if kind.problem or kind.answers < requests:
                gaps[bool(kind.answers), kind.problem or "time ran out"].append(kind.name)
        for (in_part, cause), names in gaps.items():
            what = f"{listed(names)} only in part" if in_part else f"no {' or '.join(names)}"
            coverage += (
                f", because {cause}"
                if not in_part and len(names) == len(kinds)
                else f"; {what}, because {cause}"
            )
        return coverage
