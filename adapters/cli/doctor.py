"""`roundtable doctor`. Only `--live` spends or posts anything."""

import asyncio
import logging
import platform as host
from collections.abc import Sequence
from contextlib import AsyncExitStack, closing, suppress
from decimal import Decimal
from importlib.metadata import version

from adapters.cli import configuration
from adapters.cli.checks import calls, models, settings
from adapters.cli.checks.channel import try_channel
from adapters.cli.checks.log import CheckLog
from adapters.cli.configuration import Configuration
from adapters.cli.console import agreed
from adapters.cli.logs import start_logging
from adapters.cli.wiring import open_chats, open_providers, open_services, platforms_for
from bot.errors import RoundtableError, UsageError
from bot.ports.actions import Check, Platform
from bot.spending.catalog import Catalog, Model
from bot.spending.prices import dollars
from storage import sessions
from storage.database import Database
from storage.errors import StorageError

LOOK_UP_SECONDS = 15


def settings_load() -> bool:
    """To every other command, settings that do not load are wrong usage. Here they are the first finding."""
    try:
        configuration.load()
    except UsageError as error:
        CheckLog().add(Check("failed", "Settings", str(error)))
        return False
    return True


async def doctor(config: Configuration, channel: str = "", yes: bool = False) -> bool:
    start_logging(config.secrets, logging.CRITICAL)
    print(f"Roundtable {version('roundtable-bot')}, Python {host.python_version()}, {host.system()}\n")
    report, lack = CheckLog(config.secrets), settings.lacking(config)
    report.add(Check("failed" if lack else "ok", "Settings", lack))
    report.extend(settings.written(config))
    report.add(await _database(config))
    async with AsyncExitStack() as stack:
        platforms = await _platforms(config, stack, report)
        offered = await _models(config, stack, report) if config.keys else []
        if channel and not report.passed:
            print("\nThe live checks wait until these failures are fixed.")
        elif channel and not await _live(config, _owner(platforms, channel), channel, offered, yes, report):
            return False
    print(f"\n{report.summary}")
    return report.passed


async def _database(config: Configuration) -> Check:
    try:
        with closing(Database(config.database_url)) as database:
            # It matches no row, but needs the right to write.
            await database.run(lambda db: sessions.change(db, "", stalls=0))
    except StorageError as error:
        return Check("failed", "Database", str(error))
    return Check("ok", "Database", f"{database.engine.name}, writable, with every migration applied")


async def _platforms(config: Configuration, stack: AsyncExitStack, report: CheckLog) -> list[Platform]:
    try:
        platforms = platforms_for(config)
    except UsageError as error:
        report.add(Check("failed", "Platforms", str(error)))
        return []
    for platform in platforms:
        try:
            await open_chats([platform], stack)
            report.extend(await platform.examine(config.settings.workspaces.get(platform.name, ())))
        except RoundtableError as error:
            report.add(Check("failed", platform.name.title(), str(error)))
    return platforms


async def _models(config: Configuration, stack: AsyncExitStack, report: CheckLog) -> list[Model]:
    """Returns the models that a live call could reach."""
    named, providers = await open_providers(config, stack, download=False)
    catalog = Catalog(named, tuple(providers))
    report.extend(settings.resolved(config, catalog))
    needed = models.in_use(catalog, settings.chosen_models(config).values())
    aliased = filter(catalog.has, named.aliases.values())
    keys = dict.fromkeys([*catalog.lineup("balanced"), *aliased, *sorted(needed)])
    checks = await models.examine(catalog, providers, keys, needed, seconds=LOOK_UP_SECONDS, strict=True)
    report.extend(checks)
    doubted, offered = {check.subject for check in checks if check.state != "ok"} - needed, []
    for key in keys:
        with suppress(UsageError):
            if key not in doubted and not catalog.provider(key).small:
                offered.append(catalog.model(key))
    return offered


def _owner(platforms: Sequence[Platform], channel: str) -> Platform:
    name = "discord" if channel.isdecimal() else "slack"
    if channel.isalnum() and (found := [platform for platform in platforms if platform.name == name]):
        return found[0]
    raise UsageError(
        "--live takes the id of a channel on a platform that has a token: "
        "like C0123ABCD on Slack, or all digits on Discord. `setup` in that channel shows it."
    )


async def _live(
    config: Configuration,
    platform: Platform,
    channel: str,
    offered: Sequence[Model],
    yes: bool,
    report: CheckLog,
) -> bool:
    """Returns whether the admin agreed."""
    print(
        f"\nThe live checks post in {channel} on {platform.name.title()}, and make two calls to each model:"
    )
    for model in offered:
        print(f"  {model.key}, up to {dollars(calls.ceiling(model))}")
    print(f"Never more than {dollars(sum(map(calls.ceiling, offered), Decimal(0)))} in all.\n", flush=True)
    if not (yes or agreed("Go on?")):
        return False
    await try_channel(platform, channel, report.add)
    async with open_services(config, {}, download=False) as services:
        for checks in await asyncio.gather(*(calls.try_model(services, model) for model in offered)):
            report.extend(checks)
    return True
