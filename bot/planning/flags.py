"""The table flags, the same in Slack, Discord and the terminal."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from bot.engine.flag import LONGEST_OPTION, Flag, amount, listing, minutes, number
from bot.engine.formats import FORMAT_NAMES, every_format
from bot.engine.order import Order
from bot.engine.turns import MOST_OPTIONS
from bot.errors import UsageError
from bot.planning.grammar import Found, Grammar, choose, without_code
from bot.text import printable

TIERS = ("cheap", "balanced", "premium", "diverse")
USUAL_WAIT = 60  # minutes, for the team's answers
BUDGETS = {"low": "cheap", "medium": "balanced", "high": "premium"}


COMMON = (
    Flag("format", "How the table works", "panel", choices=FORMAT_NAMES),
    Flag("quick", "Skip the review rounds"),
    Flag("depth", "Longer turns and a longer verdict"),
    Flag(
        "ask-team", "Ask the team first: for an hour, or as long as given", "30m", minutes, alone=USUAL_WAIT
    ),
    Flag("private", "Hold the table in your direct messages"),
    Flag("quiet", "Post the verdict alone"),
    Flag("last", "How many of the channel's messages to read", "50", number(0, 1000)),
    Flag(
        "options",
        "The choices, separated by commas",
        '"build,buy,wait"',
        listing(2, MOST_OPTIONS, LONGEST_OPTION),
    ),
    Flag("models", "Models for the seats, in order", "opus,sonnet,haiku", listing(1, 21, 200)),
    Flag("all", "One model in every seat", "opus", stored_as="all_model"),
    Flag("preset", "A model tier", "cheap", choices=TIERS, stored_as="tier"),
    Flag("budget", "The cheap, balanced or premium tier", "low", BUDGETS.__getitem__, tuple(BUDGETS)),
    Flag("max-cost", "Refuse a higher ceiling, in dollars", "0.50", amount),
    Flag("confirm", "Ask first, even under the auto-confirm threshold"),
    Flag("no-search", "Do not look for facts beyond the thread"),
    Flag("no-defaults", "Ignore this channel's own defaults"),
)
_EVERY = (*COMMON, *(flag for form in every_format() for flag in form.flags))


def _meanings(name: str) -> list[Flag]:
    """Return every flag with this name.

    There can be two: `--preset=cheap` is a tier, and `--preset=retro` a roster.
    """
    return [flag for flag in _EVERY if flag.name == name]


def _with_every_choice(name: str) -> Flag:
    choices = (choice for flag in _meanings(name) for choice in flag.choices)
    return replace(_meanings(name)[0], choices=tuple(dict.fromkeys(choices)))


FLAGS = {flag.name: _with_every_choice(flag.name) for flag in _EVERY}
_SWITCHES = {flag.name for flag in _EVERY if not flag.example or flag.alone}
GRAMMAR = Grammar(switches=_SWITCHES, valued=FLAGS.keys() - _SWITCHES)


def parse(text: str, default_format: str = "debate") -> Order:
    """Parse a text into an order. A mistake raises `UsageError`, which suggests the nearest valid form."""
    question, flags = GRAMMAR.split(text)
    given = [_read(found) for found in flags]
    values: dict[str, Any] = {}
    for flag, value in given:
        if values.setdefault(flag.field, value) != value:
            raise UsageError(f"--{flag.name} is given twice, with different values. Keep one.")
    for flag, other in permutations(dict.fromkeys(flag for flag, _ in given), 2):
        if other.field in flag.excludes:
            raise UsageError(f"--{flag.name} and --{other.name} both choose the seats. Keep one.")
    for field in ("who", "options"):
        if len({each.casefold() for each in values.get(field, ())}) < len(values.get(field, ())):
            raise UsageError(f"--{field} names the same thing twice. Make each entry different.")
    values |= {
        "format": _format(given, default_format),
        "question": question,
        "notices": _notices(question, flags),
    }
    format_given = any(flag.name == "format" or flag not in COMMON for flag, _ in given)
    return Order(**values, format_given=format_given)


def _notices(question: str, flags: list[Found]) -> tuple[str, ...]:
    """Return notices for the card that say how each ambiguous word was read: as a flag, or as part of the question."""
    as_words = (
        f"--{name} was read as part of the question. Flags go before or after it, with quotes around spaces."
        for name in dict.fromkeys(GRAMMAR.strays(question))
    )
    as_flags = (
        f"--{flag.name} was read as a flag. If it is part of the question, put it in backticks."
        for flag in flags
        if flag.may_be_prose
    )
    return (*as_words, *as_flags)


def _read(found: Found) -> tuple[Flag, object]:
    """The flag that was meant, and its value."""
    usual, value = FLAGS[found.name], found.value
    if value is None and found.name in _SWITCHES:
        flag = next(flag for flag in _meanings(found.name) if not flag.example or flag.alone)
        return flag, flag.alone or True
    if not usual.example:
        raise UsageError(f"--{usual.name} takes no value. Write it alone.")
    if not value:
        raise UsageError(f"--{usual.name} needs a value, as in --{usual.name}={usual.example}.")
    if usual.choices:
        value = choose(usual.name, value, usual.choices)
    flag = next(flag for flag in _meanings(found.name) if not flag.choices or value in flag.choices)
    try:
        return flag, flag.read(value)
    except ValueError as error:
        raise UsageError(f"--{flag.name} takes {error}, as in --{flag.name}={flag.example}.") from None


def _format(given: Sequence[tuple[Flag, object]], default: str) -> str:
    """Choose a format that every given flag allows, preferring the default."""
    allows: dict[str, list[str]] = {}
    for flag, value in given:
        if flag.name == "format":
            allows[f"--format {value}"] = [str(value)]
        elif flag not in COMMON:
            typed = f"--{flag.name} {value}" if flag.name == "preset" else f"--{flag.name}"
            allows[typed] = [form.name for form in every_format() if flag in form.flags]
    for name in (default, *FORMAT_NAMES):
        if all(name in formats for formats in allows.values()):
            return name
    clash = "; ".join(f"{typed} is for {' or '.join(formats)}" for typed, formats in allows.items())
    raise UsageError(f"These flags clash: {clash}. Keep those of one format.")


_PRIVATE = re.compile(
    r"""(?:--|(?<![^\W_])[-—–])[*_~|]{0,4}privat(?:e|ely)?(?![^\W_]|[-_]\w)  # whatever marks are round it
      | (?:--\ ?|[—–]\ ?)private\W{0,8}\Z                                   # a slip at the very end
      | \A[\W_]{0,4}private[*_]{0,4}:""",
    re.IGNORECASE | re.VERBOSE,
)


def mentions_private(text: str) -> bool:
    """Whether the text has `--private`, or a likely misspelling of it, anywhere outside backticks."""
    return bool(_PRIVATE.search(without_code(printable(text).replace("\\", "")).strip()))
