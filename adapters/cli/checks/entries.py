"""One value that `setup` was given, checked as soon as it is known."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from adapters.cli.checks import models
from adapters.cli.configuration import Configuration
from adapters.cli.wiring import open_chats, open_providers
from adapters.discord.platform import DiscordPlatform
from adapters.slack.platform import SlackPlatform
from bot.errors import UsageError
from bot.ports.actions import Check
from bot.ports.chat import ChatError
from bot.spending.catalog import Catalog, provider_of

LOOK_UP_SECONDS = 10


async def check_entry(config: Configuration, name: str) -> Sequence[Check]:
    """Raises `UsageError` for a value that is refused. One that nobody could be asked about gets a warning."""
    try:
        async with AsyncExitStack() as stack:
            if name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"):
                return await _slack(config, name, stack)
            if name in ("DISCORD_BOT_TOKEN", "ROUNDTABLE_DISCORD_GUILDS"):
                return await _discord(config, name, stack)
            return await _model(config, name, stack) or [Check("ok", name)]
    except ChatError as error:
        return [Check("warning", name, f"It could not be checked. {error}")]


async def _slack(config: Configuration, name: str, stack: AsyncExitStack) -> Sequence[Check]:
    env = config.env
    if not env.slack_bot_token:
        raise UsageError("Slack needs both of its tokens. Set SLACK_BOT_TOKEN.")
    app_token = env.slack_app_token.get_secret_value() if env.slack_app_token else ""
    slack = SlackPlatform(env.slack_bot_token.get_secret_value(), app_token, env.slack_api_url)
    if name == "SLACK_APP_TOKEN":
        await open_chats([slack], stack)
        return await slack.examine(())
    stack.push_async_callback(slack.close)
    await slack.sign_in()
    return [Check("ok", name)]


async def _discord(config: Configuration, name: str, stack: AsyncExitStack) -> Sequence[Check]:
    env, guilds = config.env, config.settings.workspaces["discord"]
    if name == "ROUNDTABLE_DISCORD_GUILDS" and not all(map(str.isdecimal, guilds)):
        raise UsageError(f"{name} takes servers' ids, which are all digits, with commas between them.")
    if not env.discord_bot_token:
        raise UsageError(f"{name} is of no use without DISCORD_BOT_TOKEN. Set that too.")
    token = env.discord_bot_token.get_secret_value()
    discord = DiscordPlatform(token, env.discord_api_url, env.discord_gateway_url)
    await open_chats([discord], stack)
    if name == "DISCORD_BOT_TOKEN":
        return [Check("ok", name, f"Add the bot to your server at {discord.invitation}")]
    # The bot can still be added to the server afterwards.
    return [
        replace(check, state="warning") if check.state == "failed" else check
        for check in await discord.examine(guilds)
    ]


async def _model(config: Configuration, name: str, stack: AsyncExitStack) -> Sequence[Check]:
    """A provider's key or the default model. For any other setting there is nothing to ask."""
    settings, providers = await open_providers(config, stack, download=False)
    catalog = Catalog(settings, tuple(providers))
    needed = [catalog.key(settings.defaults.model)] if name == "defaults.model" else []
    if needed and not catalog.has(needed[0]):
        raise UsageError(f"{provider_of(needed[0])} is off: set its key first, or write provider/model-id.")
    keyed = catalog.only([each for each in providers if settings.providers[each].key_env == name])
    keys = needed or keyed.lineup("balanced")[:1]
    checks = await models.examine(catalog, providers, keys, needed, seconds=LOOK_UP_SECONDS, strict=False)
    if failed := [check for check in checks if check.state == "failed"]:
        raise UsageError(failed[0].detail)
    return [check for check in checks if check.state != "ok"]
