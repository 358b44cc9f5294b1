"""One module for each format. Its prompts are the file of the same name in `prompts/`."""

from bot.engine.agenda import Agenda
from bot.engine.formats import assembly, council, debate, panel, tribunal
from bot.engine.formats.debate import sketch
from bot.engine.table import Format

FORMATS = {module.FORMAT.name: module.FORMAT for module in (debate, panel, council, assembly, tribunal)}


def format_for(name: str, *, small: bool) -> Format:
    """A small model cannot fill in a debate's turns, so it gets the plain version."""
    return sketch.FORMAT if small and name == "debate" else FORMATS[name]


def format_of(agenda: Agenda) -> Format:
    return format_for(agenda.format, small=all(seat.small for seat in agenda.seats))
