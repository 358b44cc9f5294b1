"""Finding the flags at either end of a text, and leaving everything between them exactly as it was typed."""

import re
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from bot.errors import UsageError

# Phones turn two hyphens into a long dash, and curl the quotes.
_NAME = re.compile(
    r"\s*(?<![^\s?])(?P<dash>--|[—–]-?|-[—–])(?P<name>[A-Za-z][A-Za-z\d_-]*)(?:[.,](?=\s|$)|(?=[=:\s]|$))"
)
_NO_FLAG_NEXT = r"(?!--|-?[—–])"
_QUOTED = (
    r"""(?:"[^"]*+"|“[^“”]*+”"""  # A matched pair may hold quotes of another kind.
    r"""|["“”„«][^"“”„«»]*+["“”»]"""
    r"""|['‘’](?:[^'‘’]|(?<=\w)['’](?=\w))*+['‘’])"""
)
# Without quotes round all of it, a list may still quote each entry, and have a space after every comma.
_ENTRY = rf"(?>{_QUOTED}(?=[,\s]|$)|(?:[^\s,]|(?<=\d),(?=\d{{3}}\b))++)"
_BARE = rf"(?:{_ENTRY},[ \t](?=\S){_NO_FLAG_NEXT})*+(?:{_ENTRY}|,)++"
_VALUE = re.compile(rf"(?:[=:]|\s++){_NO_FLAG_NEXT}(?:(?P<quoted>{_QUOTED})(?=\s|$)|(?P<bare>{_BARE}))")
_OPENS_CURLY_QUOTE = re.compile(r"(?:[-—–][\w—–-]*=)?[“„«‘]")
_CLOSING_CURLY_QUOTES = ("”", "“", "»", "’")
_SENTENCE_END = re.compile(r"[?？؟!！.。…][\"”’')\]*_]*$")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


@dataclass(frozen=True)
class Found:
    """A flag as it was typed."""

    name: str
    value: str | None
    may_be_prose: bool = False
    """Whether the flag follows an unfinished sentence, as in "Should backups run with --all"."""


@dataclass(frozen=True)
class Grammar:
    """The flags that a command accepts.

    `valued` flags take a value. `switches` take none, or one only after `=`.
    """

    switches: Collection[str]
    valued: Collection[str]

    def split(self, text: str) -> tuple[str, list[Found]]:
        """Return the text between the flags, and the flags. An unknown flag raises `UsageError`."""
        flags, start, _ = self._read_flags(text, 0)
        trailing, end = self._trailing(text, start)
        between = text[start:end]
        if trailing and _is_unfinished(between):
            trailing[0] = replace(trailing[0], may_be_prose=True)
        flags += trailing
        for flag in flags:
            if flag.name not in self._names:
                nearest = self._nearest(flag.name, 0.6)
                hint = (
                    f"Did you mean --{nearest}?"
                    if nearest
                    else "If it is part of the text, put it in backticks."
                )
                raise UsageError(f"--{flag.name[:40]} is not a flag. {hint}")
        return between.strip(), flags

    def strays(self, text: str) -> list[str]:
        """The known flags in the middle of a text, where they are only words."""
        found = (_NAME.match(text, at) for at in self._candidates(text, 0))
        return [name for match in found if match and (name := match["name"].lower()) in self._names]

    def join(self, arguments: Sequence[str]) -> str:
        """A shell's arguments as the text that would be typed in chat."""
        flags: list[str] = []
        words: list[str] = []
        flags_before_last_word = 0
        rest = deque(_regrouped(arguments))
        while rest:
            argument = rest.popleft()
            name, equals, value = argument.partition("=")
            if not (match := _NAME.fullmatch(name)):
                words.append(argument)
                flags_before_last_word = len(flags)
                continue
            if not equals and match["name"].lower().replace("_", "-") in self.valued:
                equals, value = "=", rest.popleft() if rest and not rest[0].startswith("--") else ""
            flags.append(f"{name}={_in_quotes(value)}" if equals else name)
        # A flag straight after a question without quotes may be its last word, so `split` must see it there.
        if len(words) > 1 and len(flags) > flags_before_last_word:
            words.append(flags.pop(flags_before_last_word))
        return " ".join([*flags, *words])

    @property
    def _names(self) -> set[str]:
        return {*self.switches, *self.valued}

    def _nearest(self, name: str, cutoff: float) -> str | None:
        return next(iter(get_close_matches(name, self._names, 1, cutoff)), None)

    def _candidates(self, text: str, start: int) -> list[int]:
        return [
            match.start()
            for match in re.finditer(r"(?<![^\s?])[-—–]", without_code(text))
            if match.start() >= start
        ]

    def _trailing(self, text: str, start: int) -> tuple[list[Found], int]:
        """The flags that end a text, and where they begin."""
        end, read_to = len(text.rstrip()), start
        for at in self._candidates(text, start):
            # Starting again inside what has been read would take quadratic time.
            if at >= read_to:
                flags, stop, read_to = self._read_flags(text, at)
                if flags and stop >= end:
                    return flags, at
        return [], len(text)

    def _read_flags(self, text: str, at: int) -> tuple[list[Found], int, int]:
        """The flags that follow one another from a position, where they end, and how far the text was read."""
        flags: list[Found] = []
        while match := _NAME.match(text, at):
            name = match["name"].lower().replace("_", "-")
            meant = name if name in self._names else self._nearest(name, 0.8)
            if match["dash"] != "--" and not meant:
                break  # A long dash before an ordinary word is punctuation.
            assigned = text.startswith(("=", ":"), match.end())
            value = _VALUE.match(text, match.end()) if assigned or meant in self.valued else None
            if value is None:
                flags.append(Found(name, "" if assigned else None))
                at = match.end() + assigned
            elif not assigned and value[0].endswith("?"):
                return flags, at, value.end()  # "Should we drop --table entirely?"
            else:
                flags.append(Found(name, (value["bare"] or value["quoted"][1:-1]).strip()))
                at = value.end()
        return flags, at, at


def without_code(text: str) -> str:
    """The text, at the same length, with whatever is in backticks blanked out."""
    return _CODE.sub(lambda code: "`" * len(code[0]), text)


def _is_unfinished(text: str) -> bool:
    """Whether the text's last line has words, but no mark that ends a sentence."""
    line = text.rpartition("\n")[2].strip()
    return bool(line) and not _SENTENCE_END.search(line) and not line.endswith("```")


def _regrouped(arguments: Sequence[str]) -> list[str]:
    """Rejoin the words between curly quotes. A shell knows only straight quotes, so it passes them separately."""
    grouped: list[str] = []
    opened_at = None
    for argument in arguments:
        continues_a_list = opened_at is not None and grouped[-1].endswith(",")
        if _OPENS_CURLY_QUOTE.match(argument) and not continues_a_list and " " not in argument:
            opened_at = len(grouped)
        grouped.append(argument)
        if opened_at is not None and argument.endswith(_CLOSING_CURLY_QUOTES):
            grouped[opened_at:] = [" ".join(grouped[opened_at:])]
            opened_at = None
    return grouped


def _in_quotes(value: str) -> str:
    """Put a value in straight double quotes, in place of any that it had. Quotes inside the value become curly."""
    if re.fullmatch(_QUOTED, value):
        value = value[1:-1]
    curled = re.sub(r'"([^"]*)"', r"“\1”", value).replace('"', "”")
    return f'"{curled}"'


def choose(name: str, value: str, choices: Sequence[str]) -> str:
    """Return the choice that a flag's value names, or raise `UsageError` with the nearest."""
    if value.lower() in choices:
        return value.lower()
    nearest = get_close_matches(value.lower(), choices, 1)
    hint = f"Did you mean --{name}={nearest[0]}?" if nearest else f"It is one of: {', '.join(choices)}."
    raise UsageError(f"--{name} cannot be “{value[:40]}”. {hint}")
