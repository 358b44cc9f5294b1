"""Finding the flags at either end of a text, and leaving everything between them exactly as it was typed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from bot.errors import UsageError

# Phones turn two hyphens into a long dash, and curl the quotes.
_NAME = re.compile(
    r"\s*(?<![^\s?])(?P<dash>--|[—–]-?|-[—–])(?P<name>[A-Za-z][A-Za-z\d_-]*)(?:[.,](?=\s|$)|(?=[=:\s]|$))"
)
_QUOTED = r"""["“”„«](?P<double>[^"“”»]*)["“”»]|['‘’](?P<single>[^'‘’]*)['‘’]"""
_BARE = r"(?P<bare>(?:[^\s,]+,[ \t](?!--|[—–]))*\S+)"  # A list may have a space after every comma.
_VALUE = re.compile(rf"(?:[=:]|\s+)(?!--|[—–])(?:{_QUOTED}|{_BARE})(?=\s|$)")
_DOUBLE_QUOTE = re.compile(r"[\"“”»]")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


@dataclass(frozen=True)
class Found:
    name: str
    value: str | None


@dataclass(frozen=True)
class Grammar:
    """`valued` flags take a value. `switches` take none, or one only after `=`."""

    switches: Collection[str]
    valued: Collection[str]

    def split(self, text: str) -> tuple[str, list[Found]]:
        """The text between the flags, and the flags. An unknown one raises `UsageError`."""
        flags, start = self._run(text, 0)
        end = len(text)
        for at in self._candidates(text, start):
            trailing, stop = self._run(text, at)
            if trailing and not text[stop:].strip():
                flags, end = [*flags, *trailing], at
                break
        for flag in flags:
            if flag.name not in self._names:
                nearest = self._nearest(flag.name, 0.6)
                hint = (
                    f"Did you mean --{nearest}?"
                    if nearest
                    else "If it is part of the text, put it in backticks."
                )
                raise UsageError(f"--{flag.name} is not a flag. {hint}")
        return text[start:end].strip(), flags

    def strays(self, text: str) -> list[str]:
        """The known flags in the middle of a text, where they are only words."""
        found = (_NAME.match(text, at) for at in self._candidates(text, 0))
        return [name for match in found if match and (name := match["name"].lower()) in self._names]

    def join(self, arguments: Sequence[str]) -> str:
        """A shell's arguments as the text that would be typed in chat, with the flags first."""
        flags, words, rest = [], [], list(arguments)
        while rest:
            argument = rest.pop(0)
            name, equals, value = argument.partition("=")
            if not (match := _NAME.fullmatch(name)):
                words.append(argument)
                continue
            if not equals and match["name"].lower() in self.valued:
                equals, value = "=", rest.pop(0) if rest and not rest[0].startswith("--") else ""
            flags.append(f'{name}="{_DOUBLE_QUOTE.sub("", value)}"' if equals else name)
        return " ".join([*flags, *words])

    @property
    def _names(self) -> set[str]:
        return {*self.switches, *self.valued}

    def _nearest(self, name: str, cutoff: float) -> str | None:
        return next(iter(get_close_matches(name, self._names, 1, cutoff)), None)

    def _candidates(self, text: str, start: int) -> list[int]:
        prose = _CODE.sub(lambda code: "`" * len(code[0]), text)
        return [match.start() for match in re.finditer(r"(?<![^\s?])[-—–]", prose) if match.start() >= start]

    def _run(self, text: str, at: int) -> tuple[list[Found], int]:
        """The flags that follow one another from a position, and where they end."""
        flags = []
        while match := _NAME.match(text, at):
            name = match["name"].lower().replace("_", "-")
            meant = name if name in self._names else self._nearest(name, 0.8)
            if match["dash"] != "--" and not meant:
                break  # A long dash before an ordinary word is punctuation.
            assigned = text.startswith(("=", ":"), match.end())
            value = _VALUE.match(text, match.end()) if assigned or meant in self.valued else None
            if value and not assigned and value[0].endswith("?"):
                break  # "Should we drop --table entirely?"
            flags.append(
                Found(name, value[value.lastgroup or 0].strip() if value else "" if assigned else None)
            )
            at = value.end() if value else match.end() + assigned
        return flags, at
