"""Both adapters' markup takes time in proportion to its text, however repetitive that is."""

import time

import pytest

from adapters.discord import markdown, messages
from adapters.slack import blocks, links, markup, mentions, mrkdwn
from bot.commands.suggestions import without_label
from bot.ports.cards import Line, Section, Span, line

URL = "https://example.com/"
PARSERS = {
    "slack tokens": lambda text: (markup.resolve(text, {}), markup.labels(text), markup.mentioned(text)),
    "slack blocks": lambda text: blocks.flatten({"text": text + "x", "blocks": [{"text": text}]}),
    "slack thread link": links.leading_link,
    "slack mention": lambda text: [
        mentions.request_in(each, "U1") for each in (f"{text}<@U1>", f"<@U1>{text}?")
    ],
    "slack line": lambda text: mrkdwn.render(line(text, Span(text, "code"), Span(text, url=URL))),
    "slack spans": lambda text: mrkdwn.render(
        Line(tuple(map(Span, text[::20], ["bold", "plain"] * len(text))))
    ),
    "discord text": lambda text: messages.readable(text, {}, None),
    "discord line": lambda text: markdown.section(Section((line(text, Span(text, url=URL)),))),
    "discord label": without_label,
}
UNITS = [
    *"a1 :<*\\.-",
    *(
        "<a|",
        "<@U1|",
        "<@U2>",
        "</a ",
        "<a:b",
        "<t:1",
        ":a",
        "a.",
        "--a ",
        "--a=“",
        "--a=b",
        "hi ",
        "ok ",
        "<!date^1",
    ),
]


def seconds(parse, size):
    """The best of three, since anything else on the machine can only add to it."""

    def once():
        began = time.thread_time()
        for unit in UNITS:
            parse(unit * (size // len(unit)))
        return time.thread_time() - began

    return min(once() for _ in range(3))


@pytest.mark.parametrize("parse", PARSERS.values(), ids=PARSERS)
def test_ten_times_the_text_takes_about_ten_times_as_long(parse):
    assert seconds(parse, 8000) < 25 * seconds(parse, 800) + 0.005
