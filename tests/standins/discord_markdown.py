"""Discord's markdown as its client reads it: left to right, the first rule that matches winning."""

import re
from dataclasses import dataclass, field

PREFIX = re.compile(
    r" *(?:(?P<quote>>{1,3} )|(?P<small>-# )|(?P<heading>#{1,3} )|(?P<list>(?:[-*+]|\d+\.) ))"
)
INLINE = re.compile(
    r"""
      \\(?P<escaped>[^0-9A-Za-z\s])
    | `(?P<code>[^`]+)`
    | \[(?P<label>(?:\\.|[^\\\]])*)\]\((?P<quiet><)?(?P<masked>https?://[^\s)>]+)>?\)
    | (?P<link>https?://[^\s<]+|discord\.gg/\w+)
    | \*\*(?P<bold>(?:\\.|[^\\])+?)\*\*(?!\*)
    | \*(?=\S)(?P<italic>(?:\\.|[^\\*])+?)\*(?!\*)
    | (?P<mark>__|_|~~|\|\|)(?P<styled>(?:\\.|[^\\])+?)(?P=mark)
    | (?P<mention><(?:@[!&]?|\#|t:|a?:\w+:|/[\w ]+:)\d+(?::\w)?>|@everyone|@here)
    | (?P<emoji>:[a-z0-9+-]+:)
    """,
    re.VERBOSE,
)


@dataclass
class Reading:
    """`effects` names each piece of markup that took effect."""

    text: str = ""
    links: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    unfurls: bool = False


def read(source):
    reading = Reading()
    lines = (_inline(_unprefixed(line, reading), reading) for line in source.split("\n"))
    reading.text = "\n".join(lines).replace("\u200b", "")
    return reading


def _unprefixed(line, reading):
    while prefix := PREFIX.match(line):
        reading.effects.append(prefix.lastgroup)
        line = line[prefix.end() :]
    return line


def _inline(source, reading):
    def shown(match):
        rule = match.lastgroup
        if rule != "escaped":
            reading.effects.append(rule)
        if rule in ("masked", "link"):
            reading.links.append(match[rule])
            reading.unfurls |= not match["quiet"]
        if rule == "masked":  # Escapes are off inside a link's label, so a backslash there is shown.
            return _inline(match["label"].replace("\\", "\\\\"), reading)
        if rule in ("bold", "italic", "styled"):
            return _inline(match[rule], reading)
        return f"({rule})" if rule in ("mention", "emoji") else match[rule]

    return INLINE.sub(shown, source)
