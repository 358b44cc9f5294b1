import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from adapters.discord import markdown, render
from bot.ports.cards import Card, Keep, Line, Section, Span, Speaker, line
from tests.standins.discord_markdown import read
from tests.standins.discord_rules import message_problems

MARKUP = [
    *"\\*_~`|[]()<>@#-+:./ \n\r\u2028😀a",
    *("**", "||", "```", "-# ", "# ", "> ", ">>> ", "1. ", "- ", "https:", "//evil.example", "discord.gg/x"),
    *(
        "@everyone",
        "@here",
        "<@1>",
        "<@&1>",
        "<#1>",
        "<t:1:R>",
        "<:a:1>",
        ":smile:",
        "](https://evil.example)",
    ),
]
LINK = "https://example.com/1"

texts = st.lists(
    st.sampled_from(MARKUP) | st.characters(codec="utf-8", exclude_characters="\u200b"), max_size=12
).map("".join)
styles = st.sampled_from(["plain", "bold", "italic", "code"])
spans = st.builds(Span, texts, styles, st.sampled_from(["", "", LINK]))

long_texts = st.builds(
    str.__mul__, st.sampled_from(["a ", "😀", "*", "\\", "\ud800"]), st.sampled_from([0, 9, 130, 2100])
)
long_lines = st.builds(
    line, st.builds(Span, long_texts, styles), kind=st.sampled_from(["text", "bullet", "quote"])
)
repeated = st.builds(lambda each, count: (each,) * count, long_lines, st.sampled_from([0, 1, 4]))
sections = st.builds(Section, repeated, long_texts, st.booleans(), st.sampled_from(Keep))
speakers = st.none() | st.builds(Speaker, long_texts, st.just(0xAA0000))
cards = st.builds(Card, long_texts, st.lists(sections, max_size=12).map(tuple), speaker=speakers)


def words(text):
    return " ".join(text.split())


@settings(max_examples=300)
@given(st.lists(texts, max_size=3))
@example(["https:", "//evil.example"])
@example(["1", ". first"])
def test_plain_text_is_read_back_as_written_with_no_effect(parts):
    reading = read(markdown.section(Section((line(*parts),))))
    assert (reading.text, reading.effects) == (words("".join(parts)), [])


@settings(max_examples=300)
@given(st.lists(spans, max_size=4), st.booleans())
@example([Span("a:b"), Span("::c:~", url=LINK)], False)
@example([Span("a", "bold"), Span("b", "italic")], False)
@example([Span("a](https://evil.example)", "code", LINK)], False)
@example([Span("https:"), Span("", "bold"), Span("//evil.example")], False)
@example([Span("https:", "plain"), Span("//evil.example/`", "code")], False)
def test_styled_text_takes_only_its_own_styles_and_links(parts, small):
    reading = read(markdown.section(Section((Line(tuple(parts)),), small=small)))

    assert reading.text == words("".join(span.text for span in parts))
    assert set(reading.effects) <= {span.style for span in parts} | {"masked"} | (
        {"small"} if small else set()
    )
    # A label of nothing but markup cannot be a link, since nothing in a label can be escaped.
    assert {span.url for span in parts if span.url and any(map(str.isalnum, span.text))} <= set(reading.links)
    assert set(reading.links) <= {span.url for span in parts}
    assert not reading.unfurls


@settings(max_examples=60)
@given(cards)
def test_any_card_fits_as_an_embed_and_as_plain_content(card):
    assert message_problems({"embeds": [render.embed(card).to_dict()]}) == []
    assert message_problems({"content": render.content(card)}) == []


def test_a_vote_table_is_one_line_a_seat_and_ordinary_prose_needs_no_escapes():
    votes = (line(Span("Skeptic", "bold"), ": against · 7"), line(Span("Architect", "bold"), ": for (8.5)"))
    rest = (line("A well-known point.", kind="bullet"), line("Said so", kind="quote"))
    card = Card(
        sections=(Section(votes, "Votes"), Section(rest), Section((line("AI advice · #k3f9"),), small=True))
    )

    assert render.embed(card).description == (
        "**Votes**\n**Skeptic**: against · 7\n**Architect**: for (8.5)\n\n• A well-known point.\n> Said so"
    )


def test_a_links_address_cannot_end_the_link_and_must_be_a_web_address():
    links = line(Span("a", url="https://example.com/a b)>[c"), " ", Span("b", url="javascript:alert(1)"))
    reading = read(markdown.section(Section((links,))))
    assert (reading.text, reading.links) == ("a b", ["https://example.com/a%20b%29%3E%5Bc"])


@pytest.mark.parametrize(
    ("label", "source"),
    [
        ("#k3f9", "[#k3f9](<{}>)"),
        ("1. Move", "[1. Move](<{}>)"),
        ("v2_plan.pdf", "\u200bv2\\_[plan.pdf](<{}>)"),
    ],
)
def test_a_links_label_holds_no_backslash(label, source):
    shown = markdown.section(Section((line(Span(label, url=LINK)),)))
    assert (shown, read(shown).text) == (source.format(LINK), label)


def test_closing_small_print_is_the_footer_and_a_quotation_ends_at_its_line():
    said = Section((line("Source", kind="quote"), line("The seat's own words")))
    shown = render.embed(Card(sections=(said, Section((line("AI advice · *#k3f9*"),), small=True))))

    assert (shown.description, shown.footer.text) == (
        "> Source\n\nThe seat's own words",
        "AI advice · *#k3f9*",
    )
