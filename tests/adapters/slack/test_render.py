import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from adapters.slack import mrkdwn, render
from bot.ports.cards import Button, Card, Keep, Line, Section, Span, Speaker, line, notice
from tests.standins.slack_layout import message_faults, read

PIECES = [
    *"*_~`<>&|:@.# \n/ab1é漢😀",
    *("<!channel>", "<@U1>", "@here", "&amp;", "&gt;", ":smile:", "https://", "www.", "example.com/x", "```"),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
styles = st.sampled_from(["plain", "bold", "italic", "code"])
kinds = st.sampled_from(["text", "bullet", "quote"])

bulky = st.builds(str.__mul__, hostile | st.text(max_size=5), st.sampled_from([1, 1, 20, 300]))
urls = st.just("") | bulky.map("https://example.com/{}".format)
lines = st.builds(Line, st.lists(st.builds(Span, bulky, styles, urls), max_size=3).map(tuple), kinds)
many_lines = st.builds(tuple.__mul__, st.lists(lines, max_size=2).map(tuple), st.sampled_from([1, 6]))
sections = st.builds(Section, many_lines, bulky, st.booleans(), st.sampled_from(Keep))
buttons = st.builds(Button, bulky, st.just("show"), st.text(max_size=60))
cards = st.builds(
    Card, bulky, st.lists(sections, max_size=12).map(tuple), st.lists(buttons, max_size=15).map(tuple)
)


def squeezed(text):
    return "".join(text.split())


@settings(max_examples=25)
@given(cards)
def test_any_card_fits_slacks_limits_and_pings_nobody(card):
    for message in (render.message(card), render.plain_message(card)):
        assert list(message_faults(message)) == []
        assert not read(message).pings


@settings(max_examples=400)
@given(st.lists(st.builds(Span, hostile, styles), min_size=1, max_size=3))
@example([Span(":smile:"), Span(":smile:", "italic")])
def test_any_text_is_shown_as_written(spans):
    shown = read({"text": mrkdwn.render(line(*spans))})
    assert (squeezed(shown.text), shown.pings, shown.links) == (squeezed(line(*spans).text), False, [])


@given(hostile, hostile)
def test_a_link_cannot_be_broken_out_of(label, path):
    shown = read({"text": mrkdwn.render(line(Span(f"E{label}", url=f"https://example.com/{path}")))})
    assert (len(shown.links), squeezed(shown.text), shown.pings) == (1, squeezed(f"E{label}"), False)


def test_the_reader_that_these_tests_rely_on_acts_on_unguarded_text():
    assert read({"text": "*a* _b_ ~c~ `d` :smile:"}).text == "a b c d 🙂"
    assert all(read({"text": text}).pings for text in ("<!channel>", "https://example.com"))


@pytest.mark.parametrize("text", ["snake_case_name", "At 10:30:00, 2*3 was 6.", "Cost: $0.17, e.g. today"])
def test_ordinary_text_gains_nothing_invisible(text):
    assert mrkdwn.render(line(text)) == text


@pytest.mark.parametrize(
    ("given_line", "expected"),
    [
        (line(Span("Skeptic: ", "bold"), "no\nmore", kind="quote"), "> *Skeptic:* no more"),
        (line("un", Span("likely", "italic"), "."), "un\u200b_likely_."),
        (line(Span("/roundtable show a_ <b>", "code"), kind="bullet"), "• `/roundtable show a_ &lt;b&gt;`"),
        (
            line("(", Span("E1", url="https://example.com/?a=1&b=|"), ")"),
            "(<https://example.com/?a=1&amp;b=%7C|E1>)",
        ),
        (line(Span("E1", url="!channel")), "E1"),
    ],
)
def test_styles_and_links(given_line, expected):
    assert mrkdwn.render(given_line) == expected


def test_a_card_is_a_bold_title_and_a_block_for_each_section():
    card = Card("Verdict", (Section((line("Move."),), "Why"), Section((line("$0.15"),), small=True)))
    message = render.message(card)
    title, why, footer = message["blocks"]

    assert (message["text"], title["text"]["text"]) == ("*Verdict*\n\n*Why*\nMove.\n\n$0.15", "*Verdict*")
    assert why["text"] == {"type": "mrkdwn", "text": "*Why*\nMove.", "verbatim": True}
    assert footer == {"type": "context", "elements": [{"type": "mrkdwn", "text": "$0.15", "verbatim": True}]}


def test_a_line_longer_than_a_block_is_split_between_words_and_kept_whole():
    question = "Should R&D move? " * 235
    message = render.message(notice(question))

    assert len(message["blocks"]) == 2
    assert read(message).text.split() == question.split()


def test_sections_are_set_apart():
    sections = (
        Section((line("One"),)),
        Section(()),
        Section((line("Two"),)),
        Section((line("$1"),), small=True),
    )
    blocks = render.message(Card("Verdict", sections))["blocks"]
    assert [block["type"] for block in blocks] == ["section", "section", "divider", "section", "context"]


def test_a_screen_reader_gets_the_speaker_and_every_word_but_no_link():
    cited = line("It locks. ", Span("E1", url="https://team.slack.com/archives/C1/p1"))
    message = render.message(Card(sections=(Section((cited,)),), speaker=Speaker("Skeptic", 0)))
    assert message["text"] == "*Skeptic*\n\nIt locks. E1"


def test_only_a_persons_id_makes_a_mention():
    assert (
        render.message(Card("Hello", notify=("!here", "U1", "U1><!channel", "U1")))["text"]
        == "*Hello*\n\n<@U1>"
    )


def test_a_speakers_icon_is_the_nearest_colour():
    assert render.persona(Speaker("Skeptic", 0xAA0000)) == {
        "username": "Skeptic",
        "icon_emoji": ":red_circle:",
    }
