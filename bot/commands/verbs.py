"""The commands, and telling one from a question that merely begins with its word."""

import re

from bot.planning.flags import FLAGS
from bot.ports.actions import Parameter, Verb
from storage.sessions import ID_PATTERN

_ID = Parameter("id", "The table's id, such as k3f9", required=True)
_COMMON = (
    "format",
    "quick",
    "depth",
    "options",
    "who",
    "table",
    "models",
    "preset",
    "budget",
    "max-cost",
    "last",
)

VERBS = (
    Verb(
        "ask",
        "Have model seats debate a question",
        Parameter("question", "What to decide. In a thread it can be left out"),
        tuple(Parameter(name, FLAGS[name].summary, switch=not FLAGS[name].example) for name in _COMMON),
    ),
    Verb(
        "search",
        "Find this channel's past verdicts",
        Parameter("text", "Words, and filters such as --outcome=adopted"),
    ),
    Verb("show", "Show a past verdict in full", _ID),
    Verb("again", "Reconvene a table on its thread as it stands now", _ID),
    Verb(
        "revisit",
        "Set a reminder",
        Parameter("id", "The id and when: k3f9 in 3 months, or k3f9 cancel", required=True),
    ),
    Verb(
        "export",
        "Export decisions",
        Parameter("id", "An id, then decision, record or json; or all, then folder or csv", required=True),
    ),
    Verb("forget", "Erase a table", _ID),
    Verb("usage", "See what has been spent"),
    Verb("config", "See the defaults here"),
    Verb("setup", "See what is set up, and what to do next"),
    Verb("help", "How to use Roundtable", Parameter("topic", "A format, or flags")),
)

# What may follow each verb. A lone word counts, so that a mistyped id gets an error and not a card.
_ONE = r"[^\s?]*"
_FOLLOWS = {
    "ask": ".*",
    "search": r"[^?？]*|(wh(at|y|en|o|ich|ere)|how|did)\b.*|(\S+\s+){0,2}\S*",
    "show": _ONE,
    "again": _ONE,
    "forget": _ONE,
    "revisit": rf"{_ONE}|#?{ID_PATTERN}\s[^?]*",
    "export": rf"{_ONE}|#?{ID_PATTERN}\s+\w+|all\s+(folder|csv)",
    "usage": "",
    "config": "",
    "setup": "",
    "help": r"\??|\w+",
}


def split_verb(text: str) -> tuple[str, str]:
    word, *rest = text.split(maxsplit=1) or [""]
    verb, argument = word.lower(), "".join(rest).strip()
    if verb in _FOLLOWS and re.fullmatch(_FOLLOWS[verb], argument, re.IGNORECASE | re.DOTALL):
        return verb, argument
    return "ask", text.strip()
