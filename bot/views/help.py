"""The help cards."""

from collections import defaultdict
from collections.abc import Sequence

from bot.engine.flag import Flag
from bot.engine.formats import FORMAT_NAMES, every_format, format_named
from bot.errors import UsageError
from bot.planning.flags import COMMON
from bot.ports.actions import Verb
from bot.ports.cards import Card, Keep, Line, Span, line
from bot.ports.chat import Traits
from bot.views.parts import filled, labelled, section

TOPICS = ("commands", "formats", "flags", "why", *FORMAT_NAMES)


def help_card(topic: str, traits: Traits, verbs: Sequence[Verb], privacy_url: str = "") -> Card:
    ask, prefix = traits.ask_command, traits.command_prefix
    topic = topic.lower().strip("?")
    if topic == "commands" or topic in (verb.name for verb in verbs):
        return _commands(topic, verbs, traits)
    if topic and topic not in TOPICS:
        raise UsageError(f"There is help on: {', '.join(TOPICS)}.")
    if topic == "formats":
        return _formats(prefix)
    if topic == "why":
        return _why(ask)
    if topic:
        return _topic(topic, ask)
    more = line(
        Span(f"{prefix}help commands", "code"),
        ", ",
        Span("formats", "code"),
        " or ",
        Span("flags", "code"),
        " tells more.",
    )
    sections = (
        section(
            [
                line(Span(f"{ask} <question>", "code")),
                line(traits.hint),
                line("Model seats then debate it, and you get a verdict that keeps their dissent."),
            ]
        ),
        section(
            [
                line(Span(f"{prefix}decided <what, because why>", "code"), " logs your own decision."),
                line(
                    Span(f"{prefix}search <words>", "code"),
                    " finds past ones, or ask why we chose something.",
                ),
            ]
        ),
        section([more, *([line(Span("Privacy notice", url=privacy_url))] if privacy_url else [])]),
    )
    return Card("Roundtable", sections)


def _formats(prefix: str) -> Card:
    suits = (labelled(form.name, form.help.suits) for form in every_format())
    hint = line(Span(f"{prefix}help <format>", "code"), " gives examples, and its own flags.")
    return Card("Which --format suits it?", (section(suits, keep=Keep.ALWAYS), section([hint])))


def _why(ask: str) -> Card:
    example = line(Span(f"{ask} Why did we choose Terraform?", "code"))
    how = line(
        "A question about what was decided, or why, is answered privately from the log. No table sits."
    )
    return Card("Ask the log", (section([example, how]),))


def _commands(topic: str, verbs: Sequence[Verb], traits: Traits) -> Card:
    """Show the help for the command named `topic`, or else list every command under its heading."""
    if named := next((verb for verb in verbs if verb.name == topic), None):
        takes = (labelled(each.name, each.summary) for each in (named.argument, named.details) if each)
        flags = (line(Span(f"--{flag.name}", "code"), f" {flag.summary}") for flag in named.flags)
        command = traits.ask_command if topic == "ask" else traits.command_prefix + topic
        return Card(command, (section([line(named.summary), *takes, *flags], keep=Keep.ALWAYS),))
    groups = defaultdict(list)
    for verb in verbs:
        groups[verb.group].append(line(Span(verb.name, "code"), f" {verb.summary}"))
    listed = (section(lines, heading, Keep.ALWAYS) for heading, lines in groups.items())
    hint = line(Span(f"{traits.command_prefix}help <command>", "code"), " says what one takes.")
    return Card("Commands", (*listed, section([hint])))


def _topic(topic: str, ask: str) -> Card:
    if topic == "flags":
        return Card(
            "Flags go before or after the question",
            (
                section(map(_flag, COMMON), keep=Keep.ALWAYS),
                section([line("Each format's help lists its own flags.")]),
            ),
        )
    form = format_named(topic)
    examples = (line(Span(f"{ask} {example}", "code")) for example in form.help.examples)
    sections = filled(
        section([line(f"For {form.help.suits}. {form.help.how}")]),
        section(examples, "For example"),
        section(map(_flag, form.flags), "Its flags"),
    )
    return Card(f"--format={topic}", sections)


def _flag(flag: Flag) -> Line:
    choices = f": {', '.join(flag.choices)}" if flag.choices else ""
    return line(
        Span(f"--{flag.name}" + (f"={flag.example}" if flag.example else ""), "code"),
        f" {flag.summary}{choices}",
    )
