"""The commands, and telling one from a question that merely begins with its word."""

import re
from difflib import SequenceMatcher

from bot.planning.flags import FLAGS
from bot.planning.grammar import without_code
from bot.ports.actions import Parameter, Verb
from storage.sessions import ID_PATTERN

_ID = Parameter("id", "The table's id, such as k3f9. In its own thread it can be left out")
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
    "ask-team",
    "private",
    "quiet",
)

VERBS = (
    Verb(
        "ask",
        "Have model seats debate a question",
        Parameter("question", "What to decide. In a thread it can be left out"),
        tuple(Parameter(name, FLAGS[name].summary, switch=not FLAGS[name].example) for name in _COMMON),
        group="Everyday",
    ),
    Verb(
        "decided",
        "Log a decision that the team made by itself",
        Parameter("text", "What was decided, because why. In a thread, leave it out to have it drafted"),
        (
            Parameter("supersedes", "The id of the decision that it replaces"),
            Parameter("private", "Keep it in your direct messages", switch=True),
        ),
        group="Everyday",
    ),
    Verb(
        "search",
        "Find this channel's past decisions",
        Parameter("text", "Words, and filters such as --outcome=adopted"),
        (Parameter("everywhere", "Also look in the other channels that you can read", switch=True),),
        group="Everyday",
    ),
    Verb("list", "See the decisions that are still open", Parameter("whose", "Type mine for your own")),
    Verb("digest", "Have that list posted here each week", Parameter("when", "weekly, or off")),
    Verb("show", "Show a past decision in full", _ID),
    Verb(
        "followup",
        "Ask a finished table's chair, or one of its seats",
        _ID,
        details=Parameter("text", "What to ask"),
    ),
    Verb("again", "Reconvene a table on its thread as it stands now, or put a logged decision to one", _ID),
    Verb(
        "revisit",
        "Set yourself a reminder",
        Parameter("id", "The id and when: k3f9 in 3 months, or k3f9 cancel"),
        details=Parameter("when", "Such as: in 3 months, 2027-03-31, or cancel"),
    ),
    Verb(
        "export",
        "Export decisions",
        Parameter("id", "An id, then decision, record or json; or all, then folder or csv"),
        details=Parameter("shape", "For one table: decision, record or json. For all: folder or csv"),
    ),
    Verb(
        "import",
        "As an admin, add the team's decision records",
        Parameter("link", "Their folder on GitHub. Or attach Markdown files or a zip file"),
    ),
    Verb("forget", "Erase a table or a decision", _ID),
    Verb("usage", "See what has been spent, and how the advice has fared", group="For operators"),
    Verb(
        "config",
        "See the defaults here, or as an admin change them",
        Parameter("change", "Such as: format panel, table NAME, tier cheap, quiet on, ask-team 2h, or reset"),
        group="For operators",
    ),
    Verb("setup", "See what is set up, and what to do next", group="For operators"),
    Verb("help", "How to use Roundtable", Parameter("topic", "commands, formats or flags"), group="Everyday"),
)

# The patterns below are matched against what follows the verb, whatever its case.
_TABLE_ID = rf"#?{ID_PATTERN}"
_ID_OR_TYPO = r"#?(?=\w*\d)(?=\w*[a-z])\w{3,8}[,:.]?"
# Any lone word counts as an id, so that a mistyped one gets an error and not a card.
_ONE_WORD = r"[^\s?？]*"
_QUOTED_PHRASE = r"[\"“][^\"“”]*[\"”]"
_DEFAULT = "(format|table|tier|preset|budget|quiet|ask-team)"
_VALUE = rf"((=|:|\s+(?![-—–]))({_QUOTED_PHRASE}|[^\s?？]+))?"
_FLAG = rf"(--|[—–])[\w-]+{_VALUE}"
_WORDS_FOR_RECORDS = (
    r"(these|this|them|the|our|my|all|from|attached|following|here|please|into|to|log|architecture|\d+"
    r"|decisions?|records?|adrs?|files?|folder|zip)"
)
_ARGUMENTS = {
    "show": _ONE_WORD,
    "again": _ONE_WORD,
    "forget": _ONE_WORD,
    "revisit": rf"{_ONE_WORD}|{_TABLE_ID}\s(?!.*\b(or|should|shall)\b)[^?？]*",
    "export": rf"{_ONE_WORD}|{_TABLE_ID}\s+\w+|all\s+(folder|csv)",
    "import": rf"({_WORDS_FOR_RECORDS}\b[\s,:.!]*)*+(<?https?://\S+)?",
    "usage": "",
    "config": rf"|reset|ask[- ]team\s+(on|off|[\d.]+ ?[a-z]*)|({_DEFAULT}{_VALUE}|{_FLAG})(\s+{_FLAG}){{0,9}}",
    "list": rf"(mine\??|me|my|open|all|overdue)?\s*({_FLAG})?",
    "digest": r"|weekly|daily|monthly|on|off|stop|now",
    "setup": "",
    "help": r"\??|\w+",
}
_BEGINS_A_DATE = r"((in|on|at|next|this|today|tomorrow|cancel|\w{3,6}day)\b|\d|[a-z]{3,9} \d\d?\b)"
_WITHOUT_ID = {
    "followup": ".*",
    "export": "decision|record|json|",
    "revisit": rf"{_BEGINS_A_DATE}(?!.*\b(or|should|shall)\b)[^?？]*|",
}
_TAKE_AN_ID = ("show", "again", "forget", "revisit", "export")
_ID_OR_NEAR_MISS = r"#.*|(?=.*\d)\w{4,}\W?|all|me|last|latest|json|csv"

_AUXILIARY = r"(should|shall|is|are|was|were|do|does|did|can|could|would|will|must|has|have)(n['’]t)?"
_QUESTION_WORD = r"(what|why|when|who|which|where|how)"
_DIRECT_QUESTION = rf"{_AUXILIARY}\s+(we|i|you|they|it|there|this|that|our|the)\b"
_STATES_SOMETHING = r"(is|was|does|should)(n['’]t)?|(can|won)['’]t|needs|takes|feels|seems|keeps|looks|fails"
_CLAUSE_BREAK = r"[-—–,;:.]\s"
_OTHER_WORDS_FOR_DECIDED = r"(decided\s*:|(record|log)\s+((a|the|this|our)\s+)?decision\s*(:|$))"
_FLAGS_OF_DECIDED = r"((--|[—–])(private|supersedes[= ]#?\w+)\s+){0,2}"
_FILTER = r"(--|[—–])(asker|since|until|outcome|page|everywhere)\b"


def split_verb(text: str) -> tuple[str, str]:
    """The command in a text, and its argument. A question is the command `ask`, with every word kept."""
    word, argument = _first_word(text)
    verb = word.lower()
    # Commands are mostly typed in lower case and sentences with a capital, which settles the doubtful cases.
    if _is_command(verb, argument, capitalised=word.istitle()):
        return verb, argument
    return "ask", text.strip()


def mistyped_command(text: str) -> str:
    """Return the command that a few words would be but for a slip in the first, or "" if there is none."""
    word, argument = _first_word(text)
    typed = word.lower()
    if (
        len(argument.split()) > 4
        or typed == "decide"
        or len(word) > 20
        or _asks_something(text)
        or _has(r"\s(or|vs\.?|versus)\s", text)
    ):
        return ""
    for verb in (each.name for each in VERBS if each.name not in (typed, "ask")):
        one_slip = abs(len(typed) - len(verb)) <= 1 and SequenceMatcher(None, typed, verb).ratio() >= 0.8
        if (one_slip or sorted(typed) == sorted(verb)) and _is_command(
            verb, argument, capitalised=word.istitle()
        ):
            return f"{verb} {argument}".strip()
    return ""


def with_id(verb: str, argument: str, session_id: str) -> str:
    """Put `session_id` before a command's argument, if the id was left out.

    That is allowed in a verdict's thread.
    """
    left_out = _matches(_WITHOUT_ID.get(verb, ""), argument) and not _begins(
        rf"{_TABLE_ID}[,:]?(\s|$)", argument
    )
    return f"{session_id} {argument}".strip() if left_out else argument


def split_verb_in_thread(text: str) -> tuple[str, str]:
    """Like `split_verb`, for a verdict's own thread, where `revisit in 3 months` is a command too."""
    word, argument = _first_word(text)
    verb = word.lower()
    return (
        (verb, argument)
        if verb in _WITHOUT_ID and _matches(_WITHOUT_ID[verb], argument)
        else split_verb(text)
    )


def looks_like_id(word: str) -> bool:
    """Whether a word is a table's id, or a mistyped one."""
    return _matches(_ID_OR_TYPO, word)


def wants_to_cancel(text: str) -> bool:
    return _matches(rf"(cancel|stop)(\s+{_TABLE_ID})?", text)


def terminal_command(text: str) -> str:
    """Return "outcome" or "answer" if the text is that command of the terminal's. In chat, each is a button."""
    found = re.match(rf"(?i)(outcome|answer)\s+{_TABLE_ID}(\s|$)", text)
    return found[1].lower() if found and not _has("[?？]", text) else ""


def _first_word(text: str) -> tuple[str, str]:
    spelled = re.sub(rf"(?i)^\s*follow[- ]up(?=\s+{_TABLE_ID}\b)", "followup", text)
    if logs := re.match(
        rf"(?i)\s*(?P<flags>{_FLAGS_OF_DECIDED})({_OTHER_WORDS_FOR_DECIDED}|decided(?!\S))", text
    ):
        return "decided", f"{logs['flags']}{text[logs.end() :].strip()}".strip()
    word, *rest = spelled.split(maxsplit=1) or [""]
    return word, "".join(rest).strip()


def _is_follow_up(argument: str, *, capitalised: bool) -> bool:
    """Whether the words after "followup" make it a command.

    A mistyped command counts too. It may be about a private table, so it must get a private error and not a
    public card.
    """
    if not argument or looks_like_id(argument.split(maxsplit=1)[0]):
        return True
    names_a_seat = re.match(r"[A-Z]\w+( [A-Z]\w+)?[,:]", argument)
    return not capitalised and bool(names_a_seat or _begins(rf"({_QUESTION_WORD}|{_AUXILIARY})\b", argument))


def _is_command(verb: str, argument: str, *, capitalised: bool) -> bool:
    if verb == "followup":
        return _is_follow_up(argument, capitalised=capitalised)
    if verb == "decided":
        return _is_a_decision(argument)
    if verb == "ask":
        return _stands_alone(argument, capitalised=capitalised)
    if verb == "search":
        return _is_search(re.sub(_QUOTED_PHRASE, "_", argument), capitalised=capitalised)
    if capitalised and verb in _TAKE_AN_ID and len(argument.split()) == 1:
        return _matches(_ID_OR_NEAR_MISS, argument)  # "Forget Kubernetes" is a motion.
    return verb in _ARGUMENTS and _matches(_ARGUMENTS[verb], argument)


def _is_a_decision(words: str) -> bool:
    """Whether the words after "decided" only state something.

    A question asks nothing if the writer answers it ("Why? Because it is typed") or gives it as the reason
    ("because who still uses it?").
    """
    wants_help = _has(
        r"\b(help (us|me)|not sure|unsure|whether|any (advice|ideas|thoughts)|(ask|asking|wondering) because)\b"
        r"|thoughts\?",
        words,
    )
    before, *reasons = re.split(r"(?i)\bbecause\b", words, maxsplit=1)
    if reasons:
        answered = re.sub(rf"(?i)(^|[.!?])\s*{_QUESTION_WORD}\b[^.!?]*\?", r"\1", before)
        words = answered + re.sub(r"^([^.!?]*)\?", r"\1.", reasons[0])
    return not (wants_help or _asks_something(words))


def _asks_something(text: str) -> bool:
    """Whether a text has a question in it, outside quotation marks, code and links."""
    words = re.sub(_QUOTED_PHRASE, "_", without_code(text))
    return _has(rf"\?(?![\w=&])|？|\b(should|shall)\s+(we|i)\b|{_CLAUSE_BREAK}{_DIRECT_QUESTION}", words)


def _stands_alone(question: str, *, capitalised: bool) -> bool:
    """Whether the text after "ask" is a whole question.

    In doubt, "ask" stays in the question, which loses nothing.
    """
    if not question or _begins(rf"--|[—–]|{_DIRECT_QUESTION}|should\b", question):
        return True
    opens_a_question = _begins(rf"({_QUESTION_WORD}|{_AUXILIARY})\b", question)
    if capitalised:  # "Ask What is next?", but not "Ask what they want, or guess?" or "Ask Will or Ann?"
        return opens_a_question and question[0].isupper() and not _begins(r"will\b", question)
    is_verb = question.split(maxsplit=1)[0] in (verb.name for verb in VERBS)
    return opens_a_question or is_verb or not question[0].islower()


def _is_search(words: str, *, capitalised: bool) -> bool:
    """Whether these are words to look for, and not the rest of a sentence about search."""
    if _begins(rf"{_QUESTION_WORD}\b|did\b", words):
        return True
    if _has("[?？]", words) and (len(words.split()) > 3 or (capitalised and _has(r"\sor\s", words))):
        return False
    if _has(_FILTER, words):
        return True
    return not _continues_a_sentence(words, capitalised=capitalised)


def _continues_a_sentence(words: str, *, capitalised: bool) -> bool:
    if _has(rf"{_CLAUSE_BREAK}({_DIRECT_QUESTION}|{_QUESTION_WORD}\b)", words):
        return True  # "Search costs doubled, is it worth keeping"
    if _begins(_DIRECT_QUESTION, words):
        # People look for a verdict by the question that it answered: "search should we move billing".
        return capitalised and _begins(r"is\s+(the|our)\b", words)
    if _begins(rf"({_STATES_SOMETHING}|or|vs\.?|versus|[-—–])\s", words):
        return True  # "search is slow", "Search or browse"
    if _has(rf"\b{_AUXILIARY}\s+(we|i)\b", words):
        return True  # "Search latency doubled so do we add a replica"
    offers_a_choice = _has(_CLAUSE_BREAK, words) and _has(r"\sor\s", words)
    return capitalised and (offers_a_choice or _has(rf"(^|\s)({_STATES_SOMETHING}|{_AUXILIARY})\s", words))


def _matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL))


def _begins(pattern: str, text: str) -> bool:
    return bool(re.match(pattern, text, re.IGNORECASE))


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))
