"""A Markdown file as its front matter and its sections, with each line as a reader sees it.

A line is plain text, except that a link stays in it as one word, which `LINK` matches and `plain` takes out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.records.words import label_of

LINK = re.compile("\x02([^\x02\x03 ]*)\x1a([^\x02\x03 ]*)\x03")
"""Its groups are the link's text and its address, both percent-encoded."""

# Most of the time goes on the markup within lines, so that is parsed only for the lines that are read.
_BLOCKS = MarkdownIt().enable("table").disable("inline")
_INLINE = MarkdownIt().enable("strikethrough")
_HEADING_WITHOUT_SPACE = re.compile(r"(?m)^(#{1,6})(?=[A-Z\xa0\u3000])")
_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n(.{0,20000}?)^(?:\1|\.\.\.)[ \t]*+$", re.S | re.M)


@dataclass
class Section:
    """A heading and what follows it, up to the next heading. The text before the first heading has level 0."""

    level: int
    title: str
    definitions: dict[str, Any]
    """The file's link definitions, such as `[1]: 0001-use-rust.md`."""
    tokens: list[Token] = field(default_factory=list)

    @cached_property
    def paragraphs(self) -> list[list[str]]:
        """The lines of each paragraph, list item and table entry. Code is left out."""
        return [lines for source in _sources(self.tokens) if (lines := _lines(source, self.definitions))]

    @property
    def texts(self) -> list[str]:
        """The plain text of each paragraph."""
        return [plain(" ".join(lines)) for lines in self.paragraphs]

    @property
    def code(self) -> str:
        return "".join(token.content for token in self.tokens if token.type == "fence")


@dataclass(frozen=True)
class Outline:
    values: dict[str, Any]
    """The front matter."""
    front_matter: list[str]
    """Each of its entries as a line, such as "status: accepted"."""
    sections: list[Section]


def outline_of(text: str) -> Outline:
    front = _FRONT_MATTER.match(text)
    values, text = (_values(front[2]), text[front.end() :]) if front else ({}, text)
    # An export's headings are sound, and the text that it quotes must not change.
    if "roundtable" not in values:
        text = _HEADING_WITHOUT_SPACE.sub(r"\1 ", text)
    definitions: dict[str, Any] = {}
    tokens = iter(_BLOCKS.parse(text, definitions))
    sections = [Section(0, "", definitions)]
    for token in tokens:
        if token.type == "heading_open":
            title = " ".join(_lines(next(tokens).content, definitions))
            sections.append(Section(int(token.tag[1]), title, definitions))
        else:
            sections[-1].tokens.append(token)
    return Outline(
        values, [line for entry in _entries(values) for line in _lines(entry, definitions)], sections
    )


def plain(line: str) -> str:
    return LINK.sub(lambda link: unquote(link[1]), line)


def address_in(line: str) -> str:
    """Return the web address of a line's last link, or "" if it has none."""
    addresses = [unquote(address) for _, address in LINK.findall(line)]
    return next((each for each in reversed(addresses) if each.startswith(("https://", "http://"))), "")


def _values(front_matter: str) -> dict[str, Any]:
    try:
        # This loader leaves every value as text, so that YAML does not decide what a date is.
        values = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        values = None
    if isinstance(values, dict):
        return values
    # This is TOML, or has an entry such as `status: [ADR-2](0002.md)`, which YAML refuses.
    found = re.findall(r"""(?m)^[-* ]{0,2}(\w[\w -]{0,30})[:=] *+["']?(.*)""", front_matter)
    return {name.strip(): value.rstrip("\"' ") for name, value in found}


def _entries(values: dict[str, Any]) -> list[str]:
    return [
        f"{name}: {' '.join(each.split())}"
        for name, value in values.items()
        for each in (value if isinstance(value, list) else [value])
        if isinstance(each, str)
    ]


def _sources(tokens: Sequence[Token]) -> Iterator[str]:
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from _table_entries(rows)
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(token.content)
        elif token.type == "inline":
            yield token.content


def _table_entries(rows: list[list[str]]) -> Iterator[str]:
    """Give a table's cells as "name: value". The names are down its side or along its top."""
    if len(rows[0]) == 2 and not all(map(label_of, rows[0])):
        return (": ".join(row) for row in rows)
    return (": ".join(pair) for row in rows[1:] for pair in zip(rows[0], row, strict=True))


def _lines(source: str, definitions: dict[str, Any]) -> list[str]:
    """Turn a paragraph's Markdown into its lines, without pictures, comments or words that are struck out."""
    parts, struck, link_at, address = list[str](), False, 0, ""
    for token in _INLINE.parseInline(source, definitions)[0].children or []:
        if token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif struck:
            continue
        elif token.type in ("text", "code_inline"):
            parts.append(token.content)
        elif token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br"):
            parts.append("\n")
        elif token.type == "link_open":
            link_at, address = len(parts), unquote(str(token.attrs["href"]))
        elif token.type == "link_close":
            parts[link_at:] = [f"\x02{quote(''.join(parts[link_at:]))}\x1a{quote(address)}\x03"]
    return [" ".join(words) for line in "".join(parts).split("\n") if (words := line.split())]
