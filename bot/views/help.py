"""The help cards."""

from bot.engine.formats import FORMATS
from bot.errors import UsageError
from bot.planning.flags import FLAGS, Flag
from bot.ports.cards import Card, Keep, Line, Span, line
from bot.ports.chat import TERMINAL, Traits
from bot.views.parts import filled, labelled, section

EXAMPLES = {
    "debate": (
        "Should we move billing to PostgreSQL this quarter?",
        'Should we open the API to partners? --table "security experts"',
    ),
    "panel": ("--format=panel How should we version the public API?",),
    "council": ("--template=investment Should we buy the warehouse?",),
    "assembly": ('--preset design --options "build,buy,wait" How do we get a search feature?',),
    "tribunal": ("--format=tribunal Can this migration lose writes?",),
}
HOW = {
    "debate": "Four opposed seats argue blind, review each other anonymously and vote. A chair weighs the arguments.",
    "panel": "Three or four models answer with no personas, and critique each other if they differ.",
    "council": "A Scholar, an Engineer and a Muse analyse apart, and then cross-examine each other.",
    "assembly": "Up to twenty lenses speak in up to four rounds. The count decides, or hands the question back.",
    "tribunal": "Five models answer blind. Disputed points get one more round, then two judges, then the chair.",
}
TOPICS = (*FORMATS, "flags")


def help_card(topic: str, traits: Traits, platform: str) -> Card:
    ask, prefix, how = traits.ask_command, traits.command_prefix, traits.hint
    topic = topic.lower().strip("?")
    if topic and topic not in TOPICS:
        raise UsageError(f"There is help on: {', '.join(TOPICS)}.")
    if topic:
        return _topic(topic, ask)
    others = [
        line(Span(f"{prefix}search <words>", "code"), " finds past verdicts."),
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
    sections = (
        section([line(Span(f"{ask} <question>", "code")), line(how)]),
        section((labelled(name, form.suits) for name, form in FORMATS.items()), "Which --format suits it?"),
        section(others),
    )
    return Card("Roundtable", sections)


def _topic(topic: str, ask: str) -> Card:
    if topic == "flags":
        common = (flag for flag in FLAGS.values() if len(flag.formats) == len(FORMATS))
        return Card(
            "Flags go before or after the question",
            (
                section(map(_flag, common), keep=Keep.ALWAYS),
                section([line("Each format's help lists its own flags.")]),
            ),
        )
    own = (flag for flag in FLAGS.values() if topic in flag.formats and len(flag.formats) < len(FORMATS))
    examples = (line(Span(f"{ask} {example}", "code")) for example in EXAMPLES[topic])
    sections = filled(
        section([line(f"For {FORMATS[topic].suits}. {HOW[topic]}")]),
        section(examples, "For example"),
        section(map(_flag, own), "Its flags"),
    )
    return Card(f"--format={topic}", sections)


def _flag(flag: Flag) -> Line:
    choices = f": {', '.join(flag.choices)}" if flag.choices else ""
    return line(
        Span(f"--{flag.name}" + (f"={flag.example}" if flag.example else ""), "code"),
        f" {flag.summary}{choices}",
    )
