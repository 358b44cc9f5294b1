"""The help cards."""

from bot.engine.flag import Flag
from bot.engine.formats import FORMATS
from bot.errors import UsageError
from bot.planning.flags import COMMON
from bot.ports.cards import Card, Keep, Line, Span, line
from bot.ports.chat import TERMINAL, Traits
from bot.views.parts import filled, labelled, section

TOPICS = (*FORMATS, "flags")


def help_card(topic: str, traits: Traits, platform: str, privacy_url: str = "") -> Card:
    ask, prefix, how = traits.ask_command, traits.command_prefix, traits.hint
    topic = topic.lower().strip("?")
    if topic and topic not in TOPICS:
        raise UsageError(f"There is help on: {', '.join(TOPICS)}.")
    if topic:
        return _topic(topic, ask)
    others = [
        line(Span(f"{prefix}search <words>", "code"), " finds past verdicts."),
        line(Span(f"{prefix}followup <id> <question>", "code"), " asks a table about its verdict."),
        line(
            "Likewise ",
            Span(
                "show, again, export, forget, usage, config" + (", revisit" if platform != TERMINAL else ""),
                "code",
            ),
            ".",
        ),
        line(Span(f"{prefix}help <format>", "code"), " or ", Span("flags", "code"), " tells more."),
    ]
    if privacy_url:
        others.append(line(Span("Privacy notice", url=privacy_url)))
    private = () if platform == TERMINAL else (", or ", Span("--private", "code"), " to ask unseen")
    sections = (
        section(
            [
                line(Span(f"{ask} <question>", "code")),
                line(how),
                line("Add ", Span("--ask-team", "code"), " to hear people first", *private, "."),
            ]
        ),
        section(
            (labelled(name, form.help.suits) for name, form in FORMATS.items()), "Which --format suits it?"
        ),
        section(others),
    )
    return Card("Roundtable", sections)


def _topic(topic: str, ask: str) -> Card:
    if topic == "flags":
        return Card(
            "Flags go before or after the question",
            (
                section(map(_flag, COMMON), keep=Keep.ALWAYS),
                section([line("Each format's help lists its own flags.")]),
            ),
        )
    form = FORMATS[topic]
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
