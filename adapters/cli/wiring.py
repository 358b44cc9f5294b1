"""Builds the bot's services from the adapters.

An SDK is imported only when its provider or platform is in use.
"""

import asyncio
import getpass
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial

from pydantic import SecretStr
from rich.console import Console

from adapters.cli.configuration import Configuration
from adapters.documents.reader import DocumentReader
from adapters.models.spread import spread
from adapters.terminal.chat import PLACE, TerminalResponder
from adapters.terminal.files import is_secret
from adapters.terminal.folder import Folder
from bot.commands.invocation import Invocation
from bot.engine.order import Order
from bot.errors import RoundtableError, UsageError
from bot.planning.seating import models_named
from bot.ports.actions import Platform
from bot.ports.chat import TERMINAL, Actor, Chat, PlatformUnavailableError
from bot.ports.models import Provider
from bot.services import Services
from bot.session.runner import LocalRunner
from bot.settings import Settings
from storage.database import Database, is_missing

LOCAL = "local"
SIGN_IN_SECONDS = 30


@asynccontextmanager
async def open_services(
    config: Configuration,
    chats: Mapping[str, Chat],
    *,
    models: bool = True,
    download: bool = True,
    dry_run: bool = False,
) -> AsyncIterator[Services]:
    """Open the database, the providers and the readers that the bot needs, and close them afterwards.

    Without `models`, no provider is set up. Without `download`, the local model is named but not fetched. A
    `dry_run` calls no model, so it does not wait for the SDKs to load.
    """
    settings, limits, providers = config.settings, config.settings.limits, dict[str, Provider]()
    async with AsyncExitStack() as stack:
        database = Database(config.database_url)
        stack.callback(database.close)
        if models:
            settings, providers = await open_providers(config, stack, download=download, dry_run=dry_run)
        reader = DocumentReader(limits.file_pages, limits.convert_seconds, limits.convert_mb)
        services = Services(settings, database, reader, providers, chats, config.secrets)
        if TERMINAL in chats:  # Nobody in a chat may name a folder on this machine.
            services = replace(
                services, folder_at=partial(Folder, reader=reader, most_bytes=limits.file_bytes)
            )
        yield _with_links(services, config, stack)


def _with_links(services: Services, config: Configuration, stack: AsyncExitStack) -> Services:
    """Add the link reader and the search of repositories, if the settings list anything that may be read."""
    listed = config.settings.links
    if not (listed.repositories or listed.hosts or listed.channels):
        return services
    from adapters.links.reader import LinkReader

    links = LinkReader(listed, config.link_values)
    stack.push_async_callback(links.close)
    return replace(
        services, links=links, repositories_for=partial(links.repositories_for, is_secret=is_secret)
    )


async def open_providers(
    config: Configuration, stack: AsyncExitStack, *, download: bool, dry_run: bool = False
) -> tuple[Settings, dict[str, Provider]]:
    """Open the providers, which close with the stack.

    Also return the settings with the local model filled in.
    """
    from adapters.models.local import LocalProvider
    from adapters.models.providers import DeferredProvider, provider_for

    settings, providers = config.settings, dict[str, Provider]()
    for name, key in config.keys.items():
        make = partial(
            provider_for, settings.providers[name], key.get_secret_value(), config.secret_headers(name)
        )
        if settings.providers[name].api == "local":
            provider = make()
        else:
            provider = (
                DeferredProvider(make) if dry_run else spread(make, settings.providers[name].calls_at_once)
            )
        providers[name] = provider
        stack.push_async_callback(provider.close)
        if isinstance(provider, LocalProvider):
            found = await provider.prepare() if download else provider.describe()
            named = settings.providers[name].model_copy(
                update={"balanced": found.name, "context": found.context}
            )
            settings = settings.model_copy(update={"providers": settings.providers | {name: named}})
    return settings, providers


def with_local_model(config: Configuration) -> Configuration:
    return replace(config, keys={**config.keys, LOCAL: SecretStr("")})


def for_order(config: Configuration, order: Order) -> Configuration:
    """Return the configuration with the local model added, if the order names it or no provider has a key."""
    named = LOCAL in (name.lower().partition("/")[0] for name in models_named(order))
    if order.fail_on and not (config.keys or named):
        raise UsageError(
            "No model has a key, and --fail-on does not fall back on the small local model. "
            "Set ANTHROPIC_API_KEY or OPENAI_API_KEY."
        )
    return with_local_model(config) if named or not config.keys else config


def platforms_for(config: Configuration) -> list[Platform]:
    """Every platform that has a token, not yet opened."""
    return [platform.build(config.platform_values) for platform in config.platforms]


async def open_chats(platforms: list[Platform], stack: AsyncExitStack) -> dict[str, Chat]:
    """Sign in to each platform, until the stack closes."""
    for platform in platforms:
        stack.push_async_callback(platform.close)
        async with sign_in_deadline(platform.name):
            await platform.open()
    return {platform.name: platform.chat for platform in platforms}


@asynccontextmanager
async def sign_in_deadline(platform: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(SIGN_IN_SECONDS):
            yield
    except TimeoutError:
        raise PlatformUnavailableError(
            f"{platform.title()} did not answer within {SIGN_IN_SECONDS} s: check the network."
        ) from None


def operator(services: Services, runner: LocalRunner | None = None) -> Invocation:
    """Return an invocation on behalf of the person at the terminal."""
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        name = "operator"
    return Invocation(
        services,
        runner or LocalRunner(services),
        Actor(name, name, operator=True),
        PLACE,
        TerminalResponder(Console()),
    )


@asynccontextmanager
async def open_invocation(
    config: Configuration,
    *,
    online: bool = False,
    models: bool = False,
    otherwise: str = "The bot's posts will be left as they are.",
) -> AsyncIterator[Invocation]:
    """Open the services for one command by the operator.

    With `online`, also sign in to the platforms. If that fails, print `otherwise` and go on without them.
    """
    async with AsyncExitStack() as stack:
        try:
            chats = await open_chats(platforms_for(config), stack) if online else {}
        except RoundtableError as error:
            print(f"{otherwise} {error}", file=sys.stderr)
            chats = {}
        yield operator(await stack.enter_async_context(open_services(config, chats, models=models)))


def require_database(config: Configuration) -> None:
    """Raise if the database does not exist.

    Opening it would create an empty one, and hide a mistyped address.
    """
    if is_missing(config.database_url):
        raise UsageError("There is no Roundtable database at ROUNDTABLE_DATABASE_URL. Check it for a typo.")
