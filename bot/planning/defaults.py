"""From what someone typed to an order, with their channel's defaults added.

A channel's defaults are flags that anyone could type, so no cap or rule can depend on them.
"""

from collections.abc import Mapping

from bot.engine.formats import format_named
from bot.engine.order import Order
from bot.errors import UsageError
from bot.evidence.masking import Masker
from bot.planning.flags import FLAGS, GRAMMAR, parse
from bot.planning.seating import models_named
from bot.settings import Settings

FLAG_ROOM = 2000  # characters allowed beside the question

ChannelDefaults = Mapping[str, str]
"""A channel's default flags, as values by name. A flag that takes no value has an empty string."""


def as_typed(defaults: ChannelDefaults) -> str:
    flags = (f"--{name}={value}" if value else f"--{name}" for name, value in defaults.items())
    return " ".join(flag if _needs_no_quotes(flag) else GRAMMAR.join([flag]) for flag in flags)


def read_order(
    text: str, settings: Settings, mask: Masker, *, in_thread: bool, defaults: ChannelDefaults | None = None
) -> Order:
    """Parse what someone typed into an order, with secrets masked. Raise `UsageError` if it is not valid."""
    limit = settings.limits.question_characters
    fits = len(text) <= limit + FLAG_ROOM
    order = parse_with_defaults(mask(text), settings.defaults.format, defaults or {}) if fits else None
    if order is None or len(order.question) > limit:
        raise UsageError(
            f"The question is over the limit of {limit:,} characters. Attach the detail as a file."
        )
    if not (order.question or in_thread):
        raise UsageError("There is no question. Ask one, such as: Should we move billing to PostgreSQL?")
    return order


def parse_with_defaults(text: str, default_format: str, defaults: ChannelDefaults) -> Order:
    """Parse an order and add the channel's defaults, except any that the asker's own flags set or clash with."""
    order = parse(text, default_format)
    if order.no_defaults or not defaults:
        return order
    usual = parse(as_typed(defaults), default_format)
    order = parse(text, usual.format)
    takes_a_table = any(flag.name == "table" for flag in format_named(order.format).flags)
    applies = {
        "format": not order.format_given,
        "table": takes_a_table and not (order.table or order.who),
        "preset": not (order.tier or order.budget or models_named(order)),
        "quiet": not order.quiet,
        "ask-team": not (order.ask_team or order.private),
    }
    added = {name: value for name, value in defaults.items() if applies[name]}
    fields = (FLAGS[name].field for name in added)
    return order.but(**{field: getattr(usual, field) for field in fields}, channel_defaults=as_typed(added))


def _needs_no_quotes(flag: str) -> bool:
    return flag.replace("-", "").replace("=", "", 1).isalnum()
