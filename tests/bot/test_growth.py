"""Work on users' text grows in line with its size. To cover another parser, add a line to `PARSERS`."""

import gc
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import pytest

from adapters.documents import appearance, delimited, encoded, formats, marks, symbols
from adapters.documents.grid import Cell
from adapters.documents.html import styles
from adapters.documents.html.read import read_html
from adapters.documents.office import number_formats, rtf, slides, workbook
from adapters.documents.omissions import Omissions
from adapters.documents.pdf import lines as pdf_lines
from adapters.documents.pdf import words as pdf_words
from adapters.documents.text import read_decoded, read_text
from bot.commands.export import _as_text
from bot.commands.search import FILTERS
from bot.engine.evidence import Item, Origin
from bot.engine.fence import fence, quoted
from bot.engine.lists import split_list
from bot.engine.quotations import cite
from bot.engine.sentences import sentences
from bot.errors import RoundtableError
from bot.evidence import limits, sources
from bot.evidence.answers import TeamAnswer, answer_items
from bot.evidence.masking import Masker
from bot.evidence.pack import pack
from bot.evidence.page_secrets import without_secrets
from bot.evidence.passages import LONGEST, passages, without_addresses
from bot.evidence.proofreading import proofread
from bot.planning.flags import GRAMMAR, parse
from bot.planning.verbs import VERBS, split_verb
from bot.ports.chat import Message
from bot.ports.documents import Document, Part
from bot.text import clip
from bot.views.markdown import escape
from storage.search import terms, words

SMALL, LARGE = 1_500, 15_000  # characters
# Linear work takes 10 times as long on the larger text, and quadratic work 100 times.
MOST_GROWTH = 35
TOO_QUICK_TO_JUDGE = 0.005  # seconds

# Every parser gets these, each repeated to fill the text.
COMMON = [*"a1 \n,.?-_\"'“`([", "a ", "a, "]
FLAGS = [
    "--quick ",
    "--table ",
    "--table «a ",
    "--table ‘a ",
    '--who "a",',
    "?--table=",
    "?--table, ",
    "—a ",
    "```",
]
SECRETS = [
    "_eyJ",
    "eyJ.",
    "_eyJaaaaaaaa.",
    "_sk-",
    "_hf_",
    "_SG.",
    "_M",
    "://a:",
    "token=",
    "token_",
    "Bearer ",
]
KEY = "-----BEGIN PRIVATE KEY-----"
LINES = [
    "a\n",
    "\n ",
    "A. ",
    "A!\n\n",
    "- a\n",
    "  a:\n\n",
    " - a:\n",
    "# a\n",
    "|a|\n",
    "```\n",
    "!",
    "> ",
    "*",
    "。",
]
LINKS = ["[a](", "[a](/(", "[a]: ", "[a\n", "\n\n    a", "\t", "![", "``a", "```\n "]
NOON = datetime(2026, 11, 2, 12, tzinfo=UTC)


def as_pages(text):
    return Document(tuple(Part(text[at : at + 500]) for at in range(0, len(text), 500)))


def as_messages(text):
    return [Message("Lead", part.text, NOON) for part in as_pages(text).parts]


def items_of(text):
    return [Item(source="a", text=part.text) for part in as_pages(text).parts]


def each_of(*parsers):
    return lambda text: [parser(text) for parser in parsers]


def after_each_verb(text):
    return [split_verb(f"{verb.name.title()} {text}") for verb in VERBS]


# By name: a function of one text, and further pieces to repeat, which almost match what it looks for.
PARSERS = {
    "flags": (parse, FLAGS),
    "a flag's value": (lambda text: parse(f"Which? --options={text}"), ['"a",', "1,000", "a'"]),
    "search filters": (FILTERS.split, ["--page ", "?--asker="]),
    "shell arguments": (
        lambda text: GRAMMAR.join(text.split(" ")),
        ["--who ", "“a ", "“a, ", "a” ", "--who=“a "],
    ),
    "lists": (split_list, ["1,", ",000", "1,000,", "(,", "(,)", " 'a", " «", "€1", "₹1,11"]),
    "verbs": (after_each_verb, ["is ", ", should ", "or "]),
    "a verb's id": (lambda text: split_verb(f"revisit k3{text}"), ["or"]),
    "masking": (Masker(["a-known-secret"]), [*SECRETS, KEY, f"{KEY}\nA", "/api/webhooks/1"]),
    "masking a key's body": (lambda text: Masker()(KEY + text), ["A", "\\n", ">", "Ab: \n"]),
    "sentences": (lambda text: list(sentences(text)), LINES),
    # A text that is short enough for one passage is not cut at all, so the small one is doubled and padded.
    "passages": (lambda text: list(passages(text * 2 + "a" * LONGEST, markdown=True)), LINES),
    "links": (without_addresses, LINKS),
    "a file's pages": (
        lambda text: sources.document("a", "", as_pages(text), str, Origin()),
        ["- a\n", "a\n"],
    ),
    "messages": (lambda text: sources.discussion(as_messages(text), str), ["- a\n"]),
    "the allowance": (limits.counted_length, [".)", "!"]),
    "the pack": (lambda text: pack([sources.Source("a", items_of(text))], text, 100), ["abc ", "日"]),
    "the team's answers": (lambda text: answer_items([], [TeamAnswer("", "", [text])], 500), ["A! "]),
    "a quotation": (
        lambda text: cite(items_of(text), "E1", text + "no such words"),
        ["a…", "a..", "&", "&a"],
    ),
    "a quoted item": (lambda text: cite([Item(source="a", text=text + "a" * 10)], "", "a" * 10), ["- a\n"]),
    "fences": (each_of(lambda text: fence("item", text, source=text), quoted), ["<", "</", "<item"]),
    "shown text": (each_of(lambda text: clip(text, 80), escape, _as_text), ["&", "&a", "#", "\u200b"]),
    "search words": (
        each_of(words.keywords, words.characters, terms._QUOTED.findall, terms._TICKET.findall),
        ["a'", "a+", "a#", "日", "の", "\u0301", "\u0316\u0301", "a-"],
    ),
    "a text file": (
        lambda text: read_decoded(text.encode(), partial(read_text, markdown=True)),
        ["![", "\x1b[1", "\r"],
    ),
    "a file's kind": (lambda text: formats.identify("a", text.encode(), ""), ["a:\n", "a:", "a:\n \n"]),
    "base64": (
        lambda text: encoded.without_base64(Document((Part(f";base64, {text}"),))),
        ["A", "A" * 60 + "\n", "A" * 250 + "+", KEY, ";base64,"],
    ),
    "cells": (
        each_of(
            delimited._EXCEL_DELIMITER_LINE.match,
            delimited._EXCEL_TEXT_FORMULA.fullmatch,
            delimited._NUMBER_WITH_COMMA.fullmatch,
            Cell,
            appearance._HEX.fullmatch,
            symbols._FONT.fullmatch,
            workbook._HEADER_CODE.findall,
        ),
        ["1,", "1.", "1 ", '&"', "&1"],
    ),
    "number formats": (
        each_of(number_formats.restated, number_formats.is_date, number_formats.shows_nothing),
        [";", "[;", "\\", "G/"],
    ),
    "marks": (each_of(marks.raised, marks.struck, marks.join_strikes, marks.fenced), ["~", ". "]),
    "styles": (
        each_of(
            styles._ZERO.fullmatch,
            lambda text: read_html(f'<p style="{text}">a</p>'),
            lambda text: read_html(f"<style>p {{ {text} }}</style><p>a</p>"),
        ),
        ["0", "text-decoration", "background ", "background:", "font-family: ", "color:var(", "content:"],
    ),
    "RTF": (
        lambda text: [re.findall(each, text.encode()) for each in (rtf._SUPER_OR_SUBSCRIPT, *rtf.NOTICED)],
        ["\\super ", "\\sub\\a", "\\fldinst"],
    ),
    "a grid": (
        lambda text: delimited.read_delimited(text, tabs=False),
        ["a,b\n1,2\n\n", "a,b,,a,b\n", "a,,\n", "a,1\n,\n", "a,"],
    ),
    "RTF colours": (
        lambda text: rtf.spell_out(text.encode(), Omissions()),
        ["{\\v a}", "\\intbl a\\cell", "\\cellx\\intbl a\\cell\\row", "{\\s1 }"],
    ),
    "slides": (slides.SLIDE_START.findall, ["\U000f00001"]),
    "secrets on a page": (
        lambda text: without_secrets(Document((Part(text, "p. 1"),)), Masker()),
        ["a1b2c3\n", "ghp_a1\n", "a \n", "12\n"],
    ),
    "a transcript": (lambda text: proofread(text, text[::-1]), ["| 1 ", "(12", "-1.", "word 12\n", "1,"]),
    "PDF words": (
        each_of(pdf_words._WORD.findall, pdf_lines._LIST_MARKER.fullmatch),
        ["1.", ".1", "1 "],
    ),
}


def seconds(parser, text):
    """CPU time, which other work on the machine does not add to."""
    gc.disable()
    try:
        began = time.process_time()
        with suppress(RoundtableError):
            parser(text)
        return time.process_time() - began
    finally:
        gc.enable()


def grows_too_fast(parser, piece, surround="{}"):
    """One slow reading may be noise, so it takes three."""
    small, large = (
        partial(seconds, parser, surround.format(piece * (size // len(piece)))) for size in (SMALL, LARGE)
    )
    return all((taken := large()) > TOO_QUICK_TO_JUDGE and taken > MOST_GROWTH * small() for _ in range(3))


@pytest.mark.timed
@pytest.mark.parametrize("name", PARSERS)
def test_ten_times_the_text_takes_about_ten_times_as_long(name):
    parser, pieces = PARSERS[name]
    # Words around the repeats make a match fail at the last moment, which is when patterns start over.
    cases = [(piece, surround) for piece in (*COMMON, *pieces) for surround in ("{}", "x {} y? z")]

    assert [case for case in cases if grows_too_fast(parser, *case)] == []


def test_a_token_is_still_masked_after_many_words_that_only_begin_like_one():
    noise, token = "_eyJ" * 30_000, ".".join(["eyJhbGciOiJI"] * 3)

    assert Masker()(f"{noise} id_{token}") == f"{noise} id_[secret]"


@pytest.mark.timed
def test_quadratic_work_is_noticed():
    assert grows_too_fast(lambda text: [text.count("b", at) for at in range(len(text))], "a")
