"""Work on users' text grows in line with its size. To cover another parser, add a line to `PARSERS`."""

import gc
import time
from contextlib import suppress
from functools import partial

import pytest

from bot.commands.search import FILTERS
from bot.commands.verbs import VERBS, split_verb
from bot.engine.lists import split_list
from bot.errors import RoundtableError
from bot.evidence.masking import Masker
from bot.planning.flags import GRAMMAR, parse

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


@pytest.mark.parametrize("name", PARSERS)
def test_ten_times_the_text_takes_about_ten_times_as_long(name):
    parser, pieces = PARSERS[name]
    # Words around the repeats make a match fail at the last moment, which is when patterns start over.
    cases = [(piece, surround) for piece in (*COMMON, *pieces) for surround in ("{}", "x {} y? z")]

    assert [case for case in cases if grows_too_fast(parser, *case)] == []


def test_a_token_is_still_masked_after_many_words_that_only_begin_like_one():
    noise, token = "_eyJ" * 30_000, ".".join(["eyJhbGciOiJI"] * 3)

    assert Masker()(f"{noise} id_{token}") == f"{noise} id_[secret]"


def test_quadratic_work_is_noticed():
    assert grows_too_fast(lambda text: [text.count("b", at) for at in range(len(text))], "a")
