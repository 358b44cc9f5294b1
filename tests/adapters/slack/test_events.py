import asyncio

import pytest

from bot.ports.actions import Command, Press, Reaction, Submission
from bot.ports.cards import Button, Card, Field, File, Form, Speaker, notice
from tests.standins.server import until
from tests.standins.slack_layout import escape
from tests.standins.workspace import BOT, YES


def link(channel, ts, query=""):
    return f"https://stand-in.slack.com/archives/{channel}/p{ts.replace('.', '')}{query}"


async def test_a_slash_command_has_its_mentions_and_links_resolved(slack, inbox):
    typed = (
        f"Is <@{slack.user_id('Analyst')}|analyst> right in <#C1|ops> about <https://example.com/?a&amp;b>?"
    )
    await slack.slash("Lead", typed, slack.channel())

    command = await inbox.next(Command)
    assert command.text == "Is @Analyst right in #ops about https://example.com/?a&b?"
    assert (command.verb, command.place) == ("", slack.place(slack.channel()))


@pytest.mark.parametrize(
    "before", ["", "ask ", "--quick ", 'ask --last=5 --seats="A, B" ', "—quick ", "—seats=“A, B” "]
)
@pytest.mark.parametrize("wrapping", ["<{}>", "<{}|this thread>", "{}"])
async def test_a_leading_link_puts_the_command_in_its_thread(slack, inbox, thread, before, wrapping):
    address = wrapping.format(link(thread.channel, thread.thread))
    await slack.slash("Lead", f"{before}{address} Ship it?", thread.channel)

    command = await inbox.next(Command)
    assert (command.place, command.text) == (thread, f"{before}Ship it?")


async def test_a_link_to_a_reply_means_its_thread_and_needs_no_question(slack, inbox, thread):
    address = link(thread.channel, "1700000000.000100", f"?thread_ts={thread.thread}&cid={thread.channel}")
    await slack.slash("Lead", f"<{escape(address)}>", thread.channel)

    command = await inbox.next(Command)
    assert (command.place, command.text) == (thread, "")


async def test_a_link_to_another_channel_is_refused_unless_it_is_inside_the_question(slack, inbox, thread):
    address, other = link(thread.channel, thread.thread), slack.channel("other")
    await slack.slash("Lead", f"<{address}> Ship it?", other)
    await slack.whisper("Lead", "another channel")
    assert inbox.unread == []

    await slack.slash("Lead", f"Is <{address}> right?", other)
    command = await inbox.next(Command)
    assert (command.place, command.text) == (slack.place(other), f"Is {address} right?")


async def test_a_repeated_mention_is_handed_over_as_the_same_event(slack, inbox, thread):
    await slack.command("Lead", "Ship it?", thread.channel, thread.thread, files={"a.txt": b"a"}, repeat=2)

    first, second = await inbox.next(Command), await inbox.next(Command)
    assert first == second
    assert (first.event, first.attachments) == (f"{thread.channel}:{slack.messages[-1].id}", ())


async def test_each_edit_by_its_author_is_a_later_event(slack, chat, inbox):
    await slack.mention("Lead", "Ship it?", slack.channel())
    commands = [await inbox.next(Command)]
    await slack.edit(slack.messages[0], f"@{BOT} Delete it?", editor="Admin")
    for words in ("Ship it today?", "Ship it?"):
        await slack.edit(slack.messages[0], f"@{BOT} {words}")
        commands.append(await inbox.next(Command))

    assert [each.text for each in commands] == ["Ship it?", "Ship it today?", "Ship it?"]
    assert commands[0].event < commands[1].event < commands[2].event
    assert [await chat.was_edited_after(each.event) for each in commands] == [True, True, False]


async def test_a_mention_in_a_channel_brings_its_files(slack, chat, inbox):
    await slack.command("Lead", "Ship it?", slack.channel(), files={"plan.txt": b"The plan"})

    command = await inbox.next(Command)
    assert (command.place, command.text) == (slack.place(slack.channel()), "Ship it?")
    assert await chat.download(command.attachments[0], 100) == b"The plan"


@pytest.mark.parametrize(("on_reply", "question"), [(False, ""), (True, "search or not?")])
async def test_the_shortcut_asks_about_its_messages_thread(slack, inbox, thread, on_reply, question):
    if on_reply:
        slack.say("Analyst", "A reply", thread.channel, thread.thread)
    await slack.shortcut("Lead", slack.messages[-1])
    await until(lambda: "Lead" in slack.forms)
    await slack.submit("Lead", question=question)

    command, responder = await inbox.take(Command)
    assert (command.verb, command.text, command.place) == ("ask", question, thread)
    await responder.tell(notice("Seen"))
    assert (await slack.whisper("Lead", "Seen")).thread == (thread.thread if on_reply else "")


async def test_a_reaction_is_answered_in_its_thread(slack, chat, inbox, thread):
    await chat.post(thread, Card("Card", speaker=Speaker("Chair", 0)), "key")
    await slack.react("Lead", slack.messages[0], YES)
    await slack.react("Analyst", slack.posts()[0], "white_check_mark::skin-tone-2")

    reaction, responder = await inbox.take(Reaction)
    assert (reaction.actor.name, reaction.approves, inbox.unread) == ("Analyst", True, [])
    await responder.tell(notice("Not yours"))
    assert (await slack.whisper("Analyst", "Not yours")).thread == thread.thread


async def test_the_bots_own_reaction_is_not_an_answer(slack, chat, inbox, thread):
    await chat.post(thread, notice("Card"), "key")
    for person in (BOT, "Lead"):
        await slack.react(person, slack.posts()[0], YES)
    assert (await inbox.next(Reaction)).actor.name == "Lead"


async def test_buttons_may_share_an_action(slack, chat, inbox, thread):
    await chat.post(thread, Card("Card", buttons=(Button("A", "show", "a"), Button("B", "show", ""))), "key")
    await slack.press("Lead", slack.posts()[0], "B")

    press = await inbox.next(Press)
    assert (press.action, press.value, press.place) == ("show", "", thread)


@pytest.mark.parametrize(
    ("profile", "outsider"),
    [
        ({}, False),
        ({"is_restricted": True}, True),
        ({"is_ultra_restricted": True}, True),
        ({"is_bot": True}, True),
        ({"team_id": "T0PARTNER"}, True),
        ({"team_id": "T0PARTNER", "enterprise_user": {"enterprise_id": "E0PARTNER"}}, True),
    ],
)
async def test_who_is_an_outsider(slack, inbox, profile, outsider):
    slack.profiles["Visitor"] = profile
    await slack.command("Visitor", "Ship it?", slack.channel())
    assert (await inbox.next(Command)).actor.outsider is outsider


async def test_someone_who_cannot_be_looked_up_is_an_outsider_until_they_can(slack, inbox):
    slack.refusals["users.info"] = "internal_error"
    for outsider in (True, False):
        await slack.command("Lead", "Ship it?", slack.channel())
        assert (await inbox.next(Command)).actor.outsider is outsider
        slack.refusals.clear()


async def test_if_the_scope_for_lookups_is_taken_away_nobody_passes_for_a_member(slack, inbox):
    slack.scopes.remove("users:read")
    await slack.command("Lead", "Ship it?", slack.channel())

    actor = (await inbox.next(Command)).actor
    assert (actor.outsider, actor.unverified) == (True, True)


@pytest.fixture
async def responder(slack, inbox):
    await slack.command("Lead", "Ship it?", slack.channel())
    return (await inbox.take(Command))[1]


async def test_a_private_answer_reaches_a_channel_that_the_bot_is_not_in(slack, responder):
    slack.uninvited.add(slack.channel())
    await responder.tell(notice("Invite me"))
    assert [post.text for post in slack.whispers["Lead"]] == ["Invite me"]


async def test_private_answers_outlast_the_response_url(slack, responder):
    for number in range(7):
        await responder.tell(notice(str(number)))
    assert [post.text for post in slack.whispers["Lead"]] == list("0123456")


async def test_an_answer_with_no_way_back_is_logged_without_its_text(slack, responder, caplog):
    slack.uninvited.add(slack.channel())
    for _ in range(6):
        await responder.tell(notice("Confidential"))
    assert "Could not answer privately" in caplog.text
    assert "Confidential" not in caplog.text


async def test_a_file_goes_to_direct_messages_with_a_pointer(slack, responder):
    await responder.tell(notice("The record"), File("record.md", b"# Record"))

    direct, pointer = slack.whispers["Lead"]
    assert (direct.files, direct.channel[0]) == ({"record.md": b"# Record"}, "D")
    assert pointer.text == "The record\nrecord.md is in your direct messages."


async def test_a_file_that_cannot_be_sent_names_the_scope(slack, responder):
    slack.scopes.remove("files:write")
    await responder.tell(notice("The record"), File("record.md", b"# Record"))
    assert "files:write" in (await slack.whisper("Lead", "could not be sent")).text


async def test_a_form_fits_slacks_limits_and_says_when_it_came_too_late(slack, responder):
    form = Form("A title " * 5, "motion", "k3f9", (Field("motion", "Motion", "x" * 4000, max_length=4000),))
    await responder.ask(form)
    assert len(slack.forms["Lead"]["motion"]) == 3000

    await responder.ask(form)
    assert await slack.whisper("Lead", "did not open the form")


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("Should we ship, @Roundtable?", "Should we ship?"),
        ("should we ship @Roundtable", "should we ship"),
        ("Thanks @Roundtable, do we need a replica?", "Thanks do we need a replica?"),
        ("Hey @Roundtable: review this design", "review this design"),
        ("@Roundtable", ""),
        ("@Roundtable great plan or bad plan", "great plan or bad plan"),
        ("@Roundtable again", "again"),
        ("@Roundtable thanks again!", None),
        ("Thanks @Roundtable", None),
        ("I asked @Roundtable yesterday.", None),
        ("@Roundtable thank you so much! :tada:", None),
    ],
)
async def test_only_a_mention_that_asks_is_a_command(slack, inbox, thread, typed, asked):
    await slack.mention("Lead", typed, thread.channel, thread.thread)
    if asked is None:
        await slack.whisper("Lead", "begin your message with @Roundtable")
        assert inbox.unread == []
    else:
        assert (await inbox.next(Command)).text == asked


@pytest.mark.parametrize("way", ["slash", "mention", "mention in a thread", "shortcut", "button"])
async def test_slow_work_shows_a_progress_notice(slack, chat, inbox, thread, way, monkeypatch):
    monkeypatch.setattr("adapters.slack.responder.SILENT_SECONDS", 0.01)
    inbox.handle = lambda *_: asyncio.Event().wait()
    if way == "slash":
        await slack.slash("Lead", "Ship it?", thread.channel)
    elif way == "shortcut":
        await slack.shortcut("Lead", slack.messages[0])
        await until(lambda: "Lead" in slack.forms)
        await slack.submit("Lead")
    elif way == "button":
        await chat.post(thread, Card("Verdict", buttons=(Button("Again", "again", "k3f9"),)), "key")
        await slack.press("Lead", slack.posts()[0], "Again")
    else:
        slack.fail("react", "forbidden")  # Otherwise a reaction shows the progress.
        await slack.mention("Lead", "Ship it?", thread.channel, thread.thread * ("thread" in way))

    [sign] = await until(lambda: slack.signs_of_life["Lead"], 5)
    assert (bool(sign.thread), slack.whispers["Lead"]) == (way in ("mention in a thread", "button"), [])


@pytest.mark.parametrize("where", ["thread", "direct messages"])
async def test_a_slow_mention_leaves_no_sign_of_progress_behind(
    slack, chat, inbox, thread, where, monkeypatch
):
    monkeypatch.setattr("adapters.slack.responder.SILENT_SECONDS", 0.01)
    done = asyncio.Event()
    inbox.handle = lambda *_: done.wait()
    place = (thread.channel, thread.thread) if where == "thread" else (slack.direct("Lead"),)
    await slack.mention("Lead", "Ship it?", *place)
    marks, notices = slack.messages[-1].reactions["⏳"], slack.signs_of_life["Lead"]
    await until(lambda: marks or notices)
    assert not any(each.reactions for each in (await chat.read_thread(thread, 10)).messages)

    done.set()
    await until(lambda: not marks)
    assert [each.text for each in notices] == []


async def test_a_date_that_is_set_can_be_emptied(slack, inbox):
    await slack.slash("Lead", "outcome", slack.channel())
    dates = {"old": "2027-03-31", "new": ""}
    fields = (Field(name, "Due", value, required=False, kind="date") for name, value in dates.items())
    await (await inbox.take(Command))[1].ask(Form("Outcome", "outcome", "k3f9", tuple(fields)))
    assert slack.forms["Lead"] == dates

    await slack.submit("Lead", old="", new="2027-04-01")
    assert (await inbox.next(Submission)).fields == {"old": "", "new": "2027-04-01"}


async def test_an_answer_at_slacks_usual_pace_needs_no_progress_notice(slack, inbox):
    slack.latency = 0.35
    inbox.handle = lambda _, responder: responder.tell(notice("Help"))
    await slack.slash("Lead", "help", slack.channel())

    await slack.whisper("Lead", "Help")
    assert slack.signs_of_life["Lead"] == []


@pytest.mark.parametrize(("opens_form", "notices"), [(True, 0), (False, 1)])
async def test_a_slow_button_is_announced_once_unless_it_opens_a_form(
    slack, chat, inbox, thread, monkeypatch, opens_form, notices
):
    monkeypatch.setattr("adapters.slack.responder.SILENT_SECONDS", 0.001)
    card = Card("Verdict", buttons=(Button("Go", "followup", "k3f9", opens_form),))
    await chat.post(thread, card, "key", broadcast=True)
    slack.latency = 0.05
    await slack.press("Lead", slack.posts()[0], "Go")

    press, responder = await inbox.take(Press)
    await responder.ask(Form("Ask", "followup", "k3f9", (Field("text", "Text"),)))
    assert (press.action, slack.calls["chat.postEphemeral"]) == ("followup", notices)


WORKFLOW = {"subtype": "bot_message", "user": None, "bot_id": "B0FLOW", "username": "Weekly review"}


@pytest.mark.parametrize("sender", [WORKFLOW, {"bot_id": "B0FLOW"}])
async def test_an_apps_mention_is_answered_under_its_message(slack, inbox, sender):
    slack.profiles["App"] = {"is_bot": True}
    await slack.mention("App", "Ship it?", slack.channel(), payload=sender)
    await (await inbox.take(Command))[1].tell(notice("Bots cannot do this."))

    assert [(post.thread, post.text) for post in slack.posts()] == [
        (slack.messages[0].id, "Bots cannot do this.")
    ]
    assert slack.calls["chat.postEphemeral"] == 0


@pytest.mark.parametrize("is_edit", [False, True])
async def test_an_apps_reply_or_edit_is_only_logged(slack, inbox, thread, caplog, is_edit):
    sender = WORKFLOW | ({"edited": {"user": "B0FLOW", "ts": "1.2"}} if is_edit else {})
    await slack.mention("App", "Ship it?", thread.channel, "" if is_edit else thread.thread, payload=sender)
    await (await inbox.take(Command))[1].tell(notice("Bots cannot do this."))

    assert (slack.posts(), slack.calls["chat.postEphemeral"]) == ([], 0)
    assert "An app or a workflow" in caplog.text


async def test_a_person_who_posts_through_an_app_is_answered_privately(slack, inbox):
    await slack.mention("Lead", "usage", slack.channel(), payload={"bot_id": "B0FLOW"})
    await (await inbox.take(Command))[1].tell(notice("Yours"))
    assert ([post.text for post in slack.whispers["Lead"]], slack.posts()) == (["Yours"], [])


@pytest.mark.parametrize("broadcast", [False, True])
async def test_a_broadcast_replys_button_is_answered_in_the_channel_too(
    slack, chat, inbox, thread, broadcast
):
    await chat.post(
        thread, Card("Verdict", buttons=(Button("More", "more", "a"),)), "key", broadcast=broadcast
    )
    await slack.press("Lead", slack.posts()[0], "More")
    await (await inbox.take(Press))[1].tell(notice("Here"))

    assert [(post.thread, post.broadcast) for post in slack.whispers["Lead"]] == [(thread.thread, broadcast)]


async def test_a_frame_that_is_not_json_is_passed_over(slack, inbox, caplog):
    await next(iter(slack.sockets.open)).send_str("ping")
    await slack.command("Lead", "Ship it?", slack.channel())
    assert ((await inbox.next(Command)).text, caplog.messages) == ("Ship it?", [])
