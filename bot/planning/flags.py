"""The table flags, the same in Slack, Discord and the terminal."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, get_args

from bot.engine.agenda import Aggregator
from bot.engine.formats import FORMATS
from bot.engine.order import Order
from bot.engine.rosters import PRESETS, templates
from bot.errors import UsageError
from bot.planning.grammar import Found, Grammar

TIERS = ("cheap", "balanced", "premium", "diverse")
BUDGETS = {"low": "cheap", "medium": "balanced", "high": "premium"}
LONGEST_NAME, LONGEST_OPTION = 40, 100


@dataclass(frozen=True)
class Flag:
    """`read` turns the typed value into the order's, or raises `ValueError` saying what it should be."""

    name: str
    summary: str
    example: str = ""
    read: Callable[[str], object] = str
    choices: Sequence[str] = ()
    formats: Collection[str] = tuple(FORMATS)
    field: str = ""


def _number(low: int, high: int) -> Callable[[str], int]:
    def read(value: str) -> int:
        if not (re.fullmatch(r"\d{1,6}", value) and low <= int(value) <= high):
            raise ValueError(f"a whole number from {low} to {high}")
        return int(value)

    return read


def _words(longest: int) -> Callable[[str], str]:
    def read(value: str) -> str:
        if len(value) > longest:
            raise ValueError(f"at most {longest} characters")
        return " ".join(value.split())

    return read


def listing(
    fewest: int, most: int, longest: int, separator: str = "[,，、]"
) -> Callable[[str], tuple[str, ...]]:
    def read(value: str) -> tuple[str, ...]:
        entries = tuple(" ".join(each.split()) for each in re.split(separator, value) if each.strip())
        if not fewest <= len(entries) <= most or any(len(each) > longest for each in entries):
            raise ValueError(f"{fewest} to {most} entries of up to {longest} characters each")
        return entries

    return read


def _amount(value: str) -> Decimal:
    if not re.fullmatch(r"\$?(\d{1,6}(\.\d*)?|\.\d+)", value):
        raise ValueError("an amount in dollars")
    return Decimal(value.lstrip("$"))


_COUNCIL, _ASSEMBLY = ("council",), ("assembly",)
FLAGS = {
    flag.name: flag
    for flag in (
        Flag("format", "How the table works", "panel", choices=tuple(FORMATS)),
        Flag("quick", "Skip the review rounds"),
        Flag("depth", "Longer turns and a longer verdict"),
        Flag("last", "How many of the channel's messages to read", "50", _number(0, 1000)),
        Flag(
            "options", "The choices, separated by commas", '"build,buy,wait"', listing(2, 4, LONGEST_OPTION)
        ),
        Flag(
            "who",
            "Seats by name",
            '"Skeptic,Maintainer,Planner"',
            listing(3, 7, LONGEST_NAME),
            formats=("debate", "assembly"),
        ),
        Flag(
            "table",
            "A saved table, or one to compose",
            '"security experts"',
            _words(200),
            formats=("debate",),
        ),
        Flag("models", "Models for the seats, in order", "opus,sonnet,haiku", listing(1, 21, 200)),
        Flag("all", "One model in every seat; alone, all twenty lenses", "opus", field="all_model"),
        Flag(
            "preset",
            "A model tier, or an assembly's roster",
            "cheap",
            choices=(*TIERS, *PRESETS),
            field="tier",
        ),
        Flag("budget", "The cheap, balanced or premium tier", "low", BUDGETS.__getitem__, tuple(BUDGETS)),
        Flag("max-cost", "Refuse a higher ceiling, in dollars", "0.50", _amount),
        Flag("confirm", "Ask first, even under the auto-confirm threshold"),
        Flag("scholar", "The Scholar's model", "sonnet", formats=_COUNCIL),
        Flag("engineer", "The Engineer's model", "opus", formats=_COUNCIL),
        Flag("muse", "The Muse's model", "haiku", formats=_COUNCIL),
        Flag(
            "template",
            "Sharpen the briefs for a field",
            "investment",
            choices=tuple(templates()),
            formats=_COUNCIL,
        ),
        Flag("no-web", "Skip the Scholar's web search", formats=_COUNCIL),
        Flag("seats", "How many lenses", "7", _number(3, 7), formats=_ASSEMBLY),
        Flag(
            "super",
            "Add a Supervisor",
            '"Editor"',
            _words(LONGEST_NAME),
            formats=_ASSEMBLY,
            field="supervisor",
        ),
        Flag("specialist", "Add a Specialist", '"Tax Specialist"', _words(LONGEST_NAME), formats=_ASSEMBLY),
        Flag("dna", "Name each lens's published methods", formats=_ASSEMBLY),
        Flag(
            "aggregator",
            "How the votes are counted",
            "majority",
            choices=get_args(Aggregator),
            formats=_ASSEMBLY,
        ),
    )
}
GRAMMAR = Grammar(
    switches=[name for name, flag in FLAGS.items() if not flag.example or name == "all"],
    valued=[name for name, flag in FLAGS.items() if flag.example and name != "all"],
)
_CLASHES = {
    ("who", "table"): "--who and --table",
    ("who", "roster"): "--who and a roster --preset",
    ("who", "seats"): "--who and --seats",
    ("who", "all_lenses"): "--who and --all",
    ("seats", "all_lenses"): "--seats and --all",
    ("roster", "all_lenses"): "A roster --preset and --all",
}


def parse(text: str, default_format: str = "debate") -> Order:
    """The order in a text. Anything wrong with it raises `UsageError`, with the nearest right form."""
    question, flags = GRAMMAR.split(text)
    values: dict[str, Any] = {}
    needs: dict[str, Collection[str]] = {}
    for found in flags:
        field, value, formats = _read(found)
        if values.setdefault(field, value) != value:
            raise UsageError(f"--{found.name} is given twice, with different values. Keep one.")
        needs[f"--{found.name}" + (f" {value}" if field in ("roster", "format") else "")] = formats
    for fields, names in _CLASHES.items():
        if all(field in values for field in fields):
            raise UsageError(f"{names} both choose the seats. Keep one.")
    for field in ("who", "options"):
        if len({each.casefold() for each in values.get(field, ())}) < len(values.get(field, ())):
            raise UsageError(f"--{field} names the same thing twice. Make each entry different.")
    strays = (
        f"--{name} was read as part of the question. Flags go before or after it, with quotes around spaces."
        for name in dict.fromkeys(GRAMMAR.strays(question))
    )
    values |= {"format": _format(needs, default_format), "question": question, "notices": tuple(strays)}
    return Order(**values)


def _read(found: Found) -> tuple[str, object, Collection[str]]:
    """A flag's field in the order, its value, and the formats that it makes sense in."""
    flag, value = FLAGS[found.name], found.value
    field = flag.field or flag.name.replace("-", "_")
    if flag.name == "all" and value is None:
        return "all_lenses", True, _ASSEMBLY
    if not flag.example:
        if value is not None:
            raise UsageError(f"--{flag.name} takes no value. Write it alone.")
        return field, True, flag.formats
    if not value:
        raise UsageError(f"--{flag.name} needs a value, as in --{flag.name}={flag.example}.")
    if flag.choices:
        value = choose(flag.name, value, flag.choices)
    if flag.name == "preset" and value in PRESETS:
        return "roster", value, _ASSEMBLY
    try:
        return field, flag.read(value), (value,) if flag.name == "format" else flag.formats
    except ValueError as error:
        raise UsageError(f"--{flag.name} takes {error}, as in --{flag.name}={flag.example}.") from None


def choose(name: str, value: str, choices: Sequence[str]) -> str:
    if value.lower() in choices:
        return value.lower()
    nearest = get_close_matches(value.lower(), choices, 1)
    hint = f"Did you mean --{name}={nearest[0]}?" if nearest else f"It is one of: {', '.join(choices)}."
    raise UsageError(f"--{name} cannot be “{value[:40]}”. {hint}")


def _format(needs: dict[str, Collection[str]], default: str) -> str:
    """The format that every flag allows: the default if it is among them."""
    allowed = [name for name in (default, *FORMATS) if all(name in formats for formats in needs.values())]
    if allowed:
        return allowed[0]
    narrow = [
        f"{flag} is for {' or '.join(formats)}"
        for flag, formats in needs.items()
        if len(formats) < len(FORMATS)
    ]
    raise UsageError(f"These flags clash: {'; '.join(narrow)}. Keep those of one format.")
