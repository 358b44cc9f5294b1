"""A folder for each format, with its prompts. To add one, put its name in `NAMES`."""

from importlib import import_module

from bot.engine.agenda import Agenda
from bot.engine.fence import Fenced
from bot.engine.table import Format

NAMES = ("debate", "panel", "council", "assembly", "tribunal")
FORMATS: dict[str, Format] = {name: import_module(f"{__name__}.{name}").FORMAT for name in NAMES}


def format_for(name: str, *, small: bool) -> Format:
    """`small` says that every seat is on a small model, which some formats have a simpler version for."""
    return (small and FORMATS[name].for_small_models) or FORMATS[name]


def format_of(agenda: Agenda) -> Format:
    return format_for(agenda.format, small=all(seat.small for seat in agenda.seats))


def prefix_of(agenda: Agenda) -> Fenced:
    """What every call of a table begins with, so that a provider's cache can hold it."""
    return format_of(agenda).prefix(agenda)
