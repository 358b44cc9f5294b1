"""What every chat adapter must do, through its real SDK. A new platform adds its name to conftest.py."""

from datetime import UTC, datetime, timedelta
from unittest.mock import AsyncMock

import pytest

from bot.ports.actions import Command, Connected, Parameter, Press, Reaction, Submission, Verb
from bot.ports.cards import Button, Card, Field, File, Form, Grid, Keep, Section, Span, Speaker, line, notice
from bot.ports.chat import ChatError, GoneError, PlatformUnavailableError, RefusedError
from tests.adapters.recorder import Recorder
from tests.standins.server import until
from tests.standins.workspace import BOT, NO, YES

HOSTILE = "<!channel> <@U1> @everyone @here <@&1> *a* _b_ `c` ~d~ [e](https://evil.example/x) &amp; \\ # >"
VOTES = Section(
    (line("Skeptic votes against"), line("Builder votes for")),
    "Votes",
    grid=Grid(("Seat", "Vote"), (("Skeptic", "against"), ("Builder", "for"))),
)
ANSWER = Card("In full", file=File("answer.md", "# Réponse\n\n[red]Wait.".encode()))
BALLOT = Form(
    "Answer",
    "ballot",
    "k3f9",
    (
        Field("fact", "Who signs the contract? " * 12, required=False),
        Field("vote", "Your vote", required=False, choices=(("a", "Move " * 20), ("b", "Stay"))),
        Field("name", "Your name", "shown", choices=(("shown", "Show it"), ("hidden", "Leave it off"))),
    ),
    intro=(line(Span("Private.", "bold"), " ", HOSTILE),),
)

everywhere = pytest.mark.parametrize("platform_name", ["slack", "discord", "terminal"])


class Answering(Recorder):
    verbs = (
        Verb("ask", "Ask", Parameter("question", "What")),
        Verb("search", "Find", Parameter("text", "What")),
    )

    async def handle(self, action, responder):
        self.actions.append(action)
        match action:
            case Command():
                await responder.tell(Card("Only you", buttons=(Button("More", "more", "k3f9"),)))
            case Press(action="edit"):
                await responder.ask(Form("Edit", "motion", action.value, (Field("motion", "Motion", "Old"),)))
            case Press(action="answer"):
                await responder.ask(BALLOT)
            case Press():
                await responder.tell(notice("Your file"), File("record.md", b"# Record"))
            case Reaction():
                await responder.tell(notice("Noted"))


@pytest.fixture
def recorder():
    return Answering()


def a_minute_ago():
    return datetime.now(UTC) - timedelta(minutes=1)


@everywhere
async def test_a_card_shows_every_part_under_its_speaker(workspace, chat, thread):
    lines = (line(Span("Bold", "bold"), " plain"), line("A point", kind="bullet"), line("Said", kind="quote"))
    cited = line(Span("E12", url="https://example.com/a?b=1&c=2"))
    sections = (Section(lines, "Heading"), Section((cited,), small=True))
    await chat.post(thread, Card("Title", sections, speaker=Speaker("Skeptic", 0xAA0000)), "key")

    [post] = workspace.posts()
    assert (post.speaker, post.thread) == ("Skeptic", thread.thread)
    assert all(words in post.text for words in ("Title", "Heading", "Bold plain", "A point", "Said", "E12"))
    assert post.links == ["https://example.com/a?b=1&c=2"]


@everywhere
async def test_text_stays_text_when_posted_and_when_edited(workspace, chat, thread):
    card = Card(HOSTILE, (Section((line(HOSTILE),), HOSTILE),))
    posted = await chat.post(thread, card, "key")
    for _ in ("posted", "edited"):
        post = workspace.posts()[-1]
        assert (post.text.count(HOSTILE) >= 3, post.pings, post.links) == (True, False, [])
        await chat.edit(thread, posted.id, card)


@everywhere
async def test_a_huge_card_is_one_message_that_keeps_its_dissent(workspace, chat, thread):
    dissent = Section((line("The lock comes from one job. " * 20 + "END"),), keep=Keep.ALWAYS)
    filler = Section(tuple(line("<&>😀 " * 200) for _ in range(30)), keep=Keep.IF_ROOM)
    await chat.post(thread, Card("Verdict", (dissent, filler, filler)), "key")

    [post] = workspace.posts()
    assert dissent.lines[0].text in " ".join(post.text.split())


@everywhere
async def test_a_download_stops_at_the_limit(workspace, chat, thread):
    workspace.say("Lead", "See this", thread.channel, thread.thread, files={"plan.txt": b"x" * 100})
    [attachment] = (await chat.read_thread(thread, 10)).messages[-1].attachments

    assert (attachment.name, attachment.size) == ("plan.txt", 100)
    assert await chat.download(attachment, 100) == b"x" * 100
    with pytest.raises(ChatError, match="larger"):
        await chat.download(attachment, 99)


async def test_a_thread_is_read_whole_without_the_bots_own_posts(workspace, chat, thread):
    for number in range(450):
        workspace.say("Analyst", f"Message {number}", thread.channel, thread.thread)
    await chat.post(thread, notice("Ours"), "key")

    read = await chat.read_thread(thread, 1000)
    assert [m.text for m in read.messages] == ["The opener", *(f"Message {n}" for n in range(450))]
    assert [m.author for m in read.messages[:2]] == ["Lead", "Analyst"]
    assert len({m.url for m in read.messages}) == 451
    assert not read.cut


async def test_a_long_thread_keeps_its_opener_and_its_newest(workspace, chat, thread):
    for number in range(10):
        workspace.say("Analyst", str(number), thread.channel, thread.thread)

    read = await chat.read_thread(thread, 3)
    assert ([m.text for m in read.messages], read.cut) == (["The opener", "8", "9"], True)


async def test_a_channel_gives_its_recent_messages(workspace, chat):
    channel = workspace.channel()
    workspace.say("Lead", "Stale", channel, sent=datetime.now(UTC) - timedelta(hours=7))
    for text in ("One", "Two", "Three"):
        workspace.say("Lead", text, channel)
    await chat.post(workspace.place(channel), notice("Ours"), "key")

    for limit, expected in ((2, ["Two", "Three"]), (20, ["One", "Two", "Three"])):
        read = await chat.read_channel(workspace.place(channel), limit, a_minute_ago())
        assert [m.text for m in read.messages] == expected


@pytest.mark.parametrize("fault", ["forbidden", "not_member"])
async def test_a_refused_read_is_not_an_empty_thread(workspace, chat, thread, fault):
    workspace.fail("read", fault, times=5)
    with pytest.raises(ChatError, match=r"(?i)scope|permission|invite|add "):
        await chat.read_thread(thread, 10)


async def test_a_post_whose_reply_was_lost_can_be_found(workspace, chat, thread):
    await chat.post(thread, notice("Another"), "k3f9/other")
    assert await chat.find_marked(thread, chat.mark(notice("Once"), "k3f9/once"), a_minute_ago()) is None
    workspace.fail("post", "lost_reply")
    with pytest.raises(PlatformUnavailableError):
        await chat.post(thread, notice("Once"), "k3f9/once")

    [post] = workspace.posts("Once")
    assert (
        await chat.find_marked(thread, chat.mark(notice("Once"), "k3f9/once"), a_minute_ago())
    ).id == post.id


@pytest.mark.parametrize("fault", ["rate_limit", "layout_refused"])
async def test_a_post_gets_past(workspace, chat, thread, fault):
    workspace.fail("post", fault)
    await chat.post(thread, notice(HOSTILE), "key")

    [post] = workspace.posts(HOSTILE)
    assert not post.pings


async def test_a_thread_opens_once_under_a_channels_message(workspace, chat):
    channel = workspace.place(workspace.channel())
    card = await chat.post(channel, notice("Card"), "card")
    thread = await chat.open_thread(channel, card.id, "A long title " * 20)
    await chat.post(thread, notice("Reply"), "reply")

    assert await chat.open_thread(channel, card.id, "Again") == thread
    assert (workspace.posts("Reply")[0].thread, thread.scope) == (card.id, channel.scope)


async def test_pins_and_reactions_can_be_repeated(workspace, chat, thread):
    posted = await chat.post(thread, notice("Verdict"), "key")
    [post] = workspace.posts()
    for _ in range(2):
        await chat.offer(thread, posted.id)
        await chat.pin(thread, posted.id)
    assert (post.pinned, dict(post.reactions)) == (True, {YES: {BOT}, NO: {BOT}})

    await workspace.react("Lead", post, YES)
    await workspace.react("Analyst", post, NO)
    assert {(who.name, yes) for who, yes in await chat.answers(thread, posted.id)} == {
        ("Lead", True),
        ("Analyst", False),
    }
    for _ in range(2):
        await chat.unpin(thread, posted.id)
    assert not post.pinned


async def test_a_deleted_message_is_gone(workspace, chat, thread):
    posted = await chat.post(thread, notice("Card"), "key")
    await chat.delete(thread, posted.id)

    assert workspace.posts() == []
    with pytest.raises(GoneError):
        await chat.edit(thread, posted.id, notice("Changed"))


async def test_a_command_arrives_as_typed_and_is_answered_privately(workspace, heard, thread):
    question = "Isn't a < b && c > d? --quick"
    for place in (thread, workspace.place(thread.channel)):
        await workspace.command("Lead", question, place.channel, place.thread)
        command = await heard.next(Command)
        assert (command.text, command.place) == (question, place)
        assert (command.actor.id, command.actor.name) == (workspace.user_id("Lead"), "Lead")
        await workspace.whisper("Lead", "Only you")
    assert workspace.posts() == []


async def test_only_peoples_ticks_and_crosses_arrive(workspace, chat, heard, thread):
    posted = await chat.post(thread, notice("Card"), "key")
    await chat.offer(thread, posted.id)
    for emoji in ("🎉", YES, NO):
        await workspace.react("Lead", workspace.posts()[0], emoji)

    reactions = [await heard.next(Reaction), await heard.next(Reaction)]
    assert {(r.actor.name, r.message, r.approves) for r in reactions} == {
        ("Lead", posted.id, True),
        ("Lead", posted.id, False),
    }
    assert reactions[0].where in (thread.channel, thread.thread)
    assert heard.actions == []


async def test_a_button_opens_a_form_that_comes_back(workspace, chat, heard, thread):
    await chat.post(thread, Card("Card", buttons=(Button("Edit", "edit", "k3f9", opens_form=True),)), "key")
    await workspace.press("Lead", workspace.posts()[0], "Edit")
    assert await until(lambda: workspace.forms.get("Lead")) == {"motion": "Old"}
    await workspace.submit("Lead", motion="New")

    sent = await heard.next(Submission)
    assert (sent.action, sent.value, sent.fields, sent.place) == ("motion", "k3f9", {"motion": "New"}, thread)


async def test_a_private_answers_button_can_bring_a_private_file(workspace, heard):
    await workspace.command("Lead", "postgres", workspace.channel(), verb="search")
    await workspace.press("Lead", await workspace.whisper("Lead", "Only you"), "More")

    press = await heard.next(Press)
    assert (press.action, press.value, press.place.channel) == ("more", "k3f9", workspace.channel())
    await until(lambda: any(post.files == {"record.md": b"# Record"} for post in workspace.whispers["Lead"]))


async def test_a_dropped_socket_is_reopened_and_announced(workspace, heard, monkeypatch):
    monkeypatch.setattr("discord.Client.before_identify_hook", AsyncMock())  # It would wait for 5 s.
    await workspace.drop_socket()

    assert (await heard.next(Connected)).platform == workspace.name
    await workspace.command("Lead", "Still there?", workspace.channel())
    assert (await heard.next(Command)).text == "Still there?"


@everywhere
async def test_a_grid_or_its_lines_are_shown_and_never_both(workspace, chat, thread):
    await chat.post(thread, Card("Verdict", (VOTES,)), "key")

    [post] = workspace.posts()
    tabled = workspace.name != "discord"
    assert ("Skeptic | against" in post.text, "Skeptic votes against" in post.text) == (tabled, not tabled)
    assert "Votes" in post.text


@everywhere
async def test_any_grids_make_one_message_whose_text_stays_text(workspace, chat, thread):
    grids = (Grid(("A",), (("x",),) * 150), Grid((HOSTILE, ""), (("", "a\nb"),)), VOTES.grid)
    await chat.post(
        thread, Card(sections=tuple(Section((line(HOSTILE),), grid=each) for each in grids)), "key"
    )

    [post] = workspace.posts()
    assert (HOSTILE in post.text, post.pings, post.links) == (True, False, [])


async def test_a_refused_grid_gives_way_to_its_lines(workspace, chat, thread):
    workspace.fail("post", "layout_refused")
    await chat.post(thread, Card("Verdict", (VOTES,), (Button("More", "more", "k3f9"),)), "key")

    [post] = workspace.posts("Skeptic votes against")
    assert "More" in post.buttons


@pytest.mark.parametrize("fault", [None, "layout_refused"])
async def test_only_those_named_are_notified_however_full_the_card(workspace, chat, thread, fault):
    people = {f"Member {number}" for number in range(50)}
    bystander = line(f"<@{workspace.user_id('Analyst')}> @everyone " * 20)
    card = Card(
        "Asking", (Section((bystander,) * 30),), notify=("!here", *map(workspace.user_id, people))[::-1]
    )
    if fault:
        workspace.fail("post", fault)
    posted = await chat.post(thread, card, "key")

    [post] = workspace.posts()
    assert (post.notified, post.pings, post.silent) == (people, False, False)
    assert await chat.find_marked(thread, chat.mark(card, "key"), a_minute_ago()) == posted


async def test_a_seat_notifies_nobody(workspace, chat, thread):
    await chat.post(
        thread, Card("No", speaker=Speaker("Skeptic", 0), notify=(workspace.user_id("Lead"),)), "key"
    )

    [post] = workspace.posts()
    assert (post.notified, post.silent) == (set(), workspace.name == "discord")


async def test_a_post_with_a_file_is_one_message_that_is_found_edited_and_deleted(workspace, chat, thread):
    workspace.fail("post", "lost_reply")
    with pytest.raises(PlatformUnavailableError):
        await chat.post(thread, ANSWER, "key")
    found = await chat.find_marked(thread, chat.mark(ANSWER, "key"), a_minute_ago())
    await chat.edit(thread, found.id, notice("Changed"))

    [post] = workspace.posts()
    assert (post.text, post.files) == ("Changed", {"answer.md": ANSWER.file.data})
    await chat.delete(thread, found.id)
    assert workspace.posts() == []
    assert workspace.name != "slack" or workspace.files == {}


async def test_a_refused_file_leaves_nothing_posted(workspace, chat, thread):
    if workspace.name == "slack":
        workspace.scopes.remove("files:write")
    else:
        workspace.permissions.remove("attach_files")
    with pytest.raises(RefusedError, match=r"files:write|Attach Files"):
        await chat.post(thread, ANSWER, "key")
    assert workspace.posts() == []


@pytest.mark.parametrize("platform_name", ["terminal"])
async def test_a_terminal_prints_a_file_after_its_card(workspace, chat, thread):
    await chat.post(thread, ANSWER, "key")
    assert workspace.posts()[0].text.strip() == "In full\n\n" + ANSWER.file.data.decode()


@pytest.mark.parametrize("vote", ["b", ""])
async def test_a_form_has_an_intro_and_choices(workspace, chat, heard, thread, vote):
    await chat.post(thread, Card("Card", buttons=(Button("Answer", "answer", "", opens_form=True),)), "key")
    await workspace.press("Lead", workspace.posts()[0], "Answer")
    assert await until(lambda: workspace.forms.get("Lead")) == {"fact": "", "vote": "", "name": "shown"}
    shown = (f"Private. {HOSTILE}", "Who signs the contract?", "Move Move", "Leave it off")
    assert all(words in workspace.form_text["Lead"] for words in shown)
    await workspace.submit("Lead", vote=vote, repeat=2)

    sent = await heard.next(Submission)
    assert sent.fields == {"fact": "", "vote": vote, "name": "shown"}
    assert sent.event
    if workspace.name == "slack":  # Discord refuses the repeat's acknowledgement, so it never arrives.
        assert (await heard.next(Submission)).event == sent.event


async def test_someone_joins_a_thread_where_threads_have_members(workspace, chat, thread):
    for place in (thread, thread, workspace.place(thread.channel)):
        await chat.add_to_thread(place, workspace.user_id("Analyst"))
    assert workspace.thread_members[thread.thread] == ({"Analyst"} if workspace.name == "discord" else set())


async def test_a_message_has_its_authors_id_unless_an_app_wrote_it(workspace, chat, thread):
    app = {"bot_id": "B0ALERTS"} if workspace.name == "slack" else {"webhook_id": "1"}
    workspace.say("Alerts", "Disk full", thread.channel, thread.thread, payload=app)
    read = await chat.read_thread(thread, 10)
    assert [message.author_id for message in read.messages] == [workspace.user_id("Lead"), ""]


@everywhere
async def test_the_traits_say_whether_a_broadcast_reaches_the_channel(workspace, chat, thread):
    await chat.post(thread, notice("Verdict"), "key", broadcast=True)
    assert chat.traits.title.lower() == workspace.name
    assert chat.traits.broadcasts == (workspace.name == "terminal" or workspace.posts()[0].broadcast)
