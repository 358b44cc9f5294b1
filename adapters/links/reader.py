"""Fetching the links that the admin allows for a place. Every redirect is checked against the same list."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace

from pydantic import SecretStr
from yarl import URL

from adapters.links import addresses
from adapters.links.github.api import Api, MovedError
from adapters.links.github.discussions import read_discussion
from adapters.links.github.files import list_files, read_file
from adapters.links.github.search import Repositories
from adapters.links.github.targets import Discussion, Target, folder_of, is_listed, path_on_github, target_of
from adapters.links.logins import is_login_address, is_login_page
from adapters.links.refresh import refresh_target
from adapters.links.web import Answer, Web
from bot.ports.chat import TERMINAL, Place
from bot.ports.links import Fetched, ListedFile, MissingPageError, UnreadLinkError
from bot.settings import AllowedLinks, LinkSettings

FETCH_SECONDS = 30
LISTING_SECONDS, LISTING_BYTES = 120, 5_000_000
MAX_REDIRECTS = 5

OFF = "links are not read until an admin allows them"
REPOSITORY_NOT_LISTED = "its repository is not on the admin's list for this channel"

LOGIN = "it asks for a login"
_HTML = ("text/html", "application/xhtml+xml")
_STATUSES = {
    401: LOGIN,
    403: "its host refused the bot, which may need a login",
    410: "it has been deleted",
    429: "its host is turning requests away for now",
}


class LinkReader:
    """Fetches the links that the settings allow, and opens no connection until the first fetch.

    `variables` holds the values of the `settings.secret_variables` that are set.
    """

    def __init__(self, settings: LinkSettings, variables: Mapping[str, SecretStr]) -> None:
        self._settings, self._variables = settings, variables
        self._web = Web()
        self._github = Api(self._web, settings, variables)

    def refusal(self, url: str, place: Place) -> str:
        try:
            self._admit(url, self._allowed(place))
        except UnreadLinkError as error:
            return str(error)
        return ""

    async def fetch(self, url: str, place: Place, max_bytes: int) -> Fetched:
        allowed = self._allowed(place)
        admitted = self._admit(url, allowed)
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                if isinstance(admitted, URL):
                    return await self._from_host(admitted, allowed, max_bytes)
                return await self._from_github(admitted, allowed, max_bytes)
        except TimeoutError:
            raise UnreadLinkError(f"it took longer than {FETCH_SECONDS:g} seconds") from None

    async def list_files(self, url: str, place: Place, most: int) -> list[ListedFile]:
        folder = folder_of(path_on_github(addresses.parse(url), self._settings.github_url))
        if folder is None:
            raise UnreadLinkError("it is not a folder or a file on GitHub")
        if not is_listed(folder.repository, self._allowed(place).repositories):
            raise UnreadLinkError(REPOSITORY_NOT_LISTED)
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                return await list_files(self._github, folder, most, LISTING_BYTES)
        except TimeoutError:
            raise UnreadLinkError(f"it took longer than {LISTING_SECONDS:g} seconds") from None

    def repositories_for(self, place: Place, is_secret: Callable[[str], bool]) -> Repositories | None:
        names = self._allowed(place).repositories
        return Repositories(self._github, names, is_secret) if names else None

    async def close(self) -> None:
        await self._web.aclose()

    def _allowed(self, place: Place) -> AllowedLinks:
        if place.platform == TERMINAL:
            return self._settings.anywhere
        return self._settings.allowed([place.channel, place.thread])

    def _admit(self, text: str, allowed: AllowedLinks) -> Target | URL:
        """Return what to fetch: a target for GitHub's API, or a page.

        Raise `UnreadLinkError` if it is not allowed.
        """
        if not (self._settings.anywhere.repositories or self._settings.anywhere.hosts):
            raise UnreadLinkError(OFF)
        url = addresses.parse(text)
        path = path_on_github(url, self._settings.github_url)
        target = target_of(path, url.fragment) if path else None
        if target and is_listed(target.repository, allowed.repositories):
            return target
        if listed := addresses.among(url, allowed.hosts):
            return listed
        if target:
            raise UnreadLinkError(REPOSITORY_NOT_LISTED)
        if path:
            raise UnreadLinkError("on GitHub, only an issue, a pull request or a file is read")
        raise UnreadLinkError("its host is not on the admin's list for this channel")

    async def _from_host(self, link: URL, allowed: AllowedLinks, max_bytes: int) -> Fetched:
        url = link
        for _ in range(MAX_REDIRECTS + 1):
            answer = await self._web.get(url, self._headers(url), max_bytes)
            location = answer.redirect
            if answer.status == 200 and answer.media_type in _HTML:
                location = await asyncio.to_thread(refresh_target, url, answer)
            if not location:
                return await asyncio.to_thread(_fetched_page, link, url, answer)
            admitted = self._admit_redirect(location, url, allowed)
            if not isinstance(admitted, URL):
                return await self._from_github(admitted, allowed, max_bytes)
            url = admitted
        raise UnreadLinkError(LOGIN if is_login_address(url) else "it redirects too many times")

    def _admit_redirect(self, location: str, source: URL, allowed: AllowedLinks) -> Target | URL:
        url = None
        try:
            url = addresses.parse(location, source)
            return self._admit(str(url), allowed)
        except UnreadLinkError:
            if url and is_login_address(url):
                raise UnreadLinkError(LOGIN) from None
            raise UnreadLinkError(
                "it redirects to an address that is not on the admin's list for this channel"
            ) from None

    def _headers(self, url: URL) -> dict[str, str]:
        named = self._settings.headers_env.get(addresses.site_of(url), {})
        return {header: self._variables[variable].get_secret_value() for header, variable in named.items()}

    async def _from_github(self, target: Target, allowed: AllowedLinks, max_bytes: int) -> Fetched:
        for _ in range(MAX_REDIRECTS + 1):
            try:
                if isinstance(target, Discussion):
                    return await read_discussion(self._github, target, max_bytes)
                return await read_file(self._github, target, max_bytes)
            except MovedError as moved:
                # The new repository is not named, since even its name may be private.
                if not is_listed(moved.repository, allowed.repositories):
                    raise UnreadLinkError(
                        "it has moved to a repository that is not on the admin's list for this channel"
                    ) from None
                target = replace(target, repository=moved.repository)
                if isinstance(target, Discussion) and moved.number:
                    target = replace(target, number=moved.number)
        raise UnreadLinkError("it has moved too many times")


def _fetched_page(link: URL, reached: URL, answer: Answer) -> Fetched:
    """Convert a server's answer into a file to read, or raise `UnreadLinkError` with the reason.

    The file is cited by the original `link`, because the address `reached` by redirects may contain a secret.
    """
    if answer.status == 404:
        raise MissingPageError("it was not found")
    if answer.status != 200:
        raise UnreadLinkError(_STATUSES.get(answer.status, f"its host answered with status {answer.status}"))
    file_name = answer.file_name or reached.name
    if answer.media_type in _HTML:
        sent_to_log_in = is_login_address(reached) and not is_login_address(link)
        if is_login_page(answer.body, sent_to_log_in=sent_to_log_in):
            raise UnreadLinkError(LOGIN)
        file_name = "page.html"  # A wiki's page about a file often ends in that file's name.
    name = link.with_fragment(None).human_repr().partition("://")[2].removesuffix("/")
    return Fetched(name, str(link), data=answer.body, file_name=file_name, media_type=answer.media_type)
