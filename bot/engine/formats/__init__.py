"""A folder for each format, with its prompts. To add one, put its name in `FORMAT_NAMES`."""

from importlib import import_module

from bot.engine.agenda import Agenda
from bot.engine.fence import Fenced, stack
from bot.engine.format import Format
from bot.engine.host import Host
from bot.engine.table import Hook, Table
from bot.engine.verdict import Verdict

FORMAT_NAMES = ("debate", "panel", "council", "assembly", "tribunal")


def format_named(name: str) -> Format:
    """A format is loaded when it is first needed, so that a command which holds no table starts sooner."""
    form: Format = import_module(f"{__name__}.{name}").FORMAT
    return form


def every_format() -> list[Format]:
    return list(map(format_named, FORMAT_NAMES))


def format_of(agenda: Agenda) -> Format:
    """The version of its format that suits a table's models and its question."""
    form = format_named(agenda.format)
    if form.for_small_models and all(seat.small for seat in agenda.seats):
        return form.for_small_models
    return (agenda.open_ended and form.for_open_questions) or form


def prefix_of(agenda: Agenda) -> Fenced:
    """What every call of a table begins with, so that a provider's cache can hold it."""
    form = format_of(agenda)
    return stack([form.prefix(agenda), agenda.how_to_vote() if form.framed else ""])


async def sit(agenda: Agenda, host: Host, after_blind_round: Hook | None = None) -> Verdict:
    """Seat a table, and run its format to a verdict."""
    form = format_of(agenda)
    quorum = form.quorum_of(len(agenda.seats) + len(agenda.left_out))
    return await Table(agenda, host, quorum, after_blind_round).sit(form.run)
