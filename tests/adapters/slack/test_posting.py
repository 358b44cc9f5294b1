from datetime import UTC, datetime

import pytest
from aiohttp import web

from adapters.slack.errors import error_for
from bot.ports.cards import Card, File, Section, Span, Speaker, line, notice
from bot.ports.chat import ChatError, GoneError, PlatformUnavailableError, RefusedError

STATEMENT = Card("Against", speaker=Speaker("Skeptic", 0xAA0000))


async def test_only_a_broadcast_shows_in_the_channel_and_no_link_unfurls(slack, chat, thread):
    card = Card(sections=(Section((line(Span("E1", url="https://example.com/")),)),))
    await chat.post(thread, card, "reply")
    await chat.post(thread, card, "verdict", broadcast=True)
    assert [(post.broadcast, post.pings) for post in slack.posts()] == [(False, False), (True, False)]


async def test_model_prose_cannot_ping_everyone_from_a_block_or_the_notification(slack, chat, thread):
    await chat.post(thread, notice("<!channel> <!everyone> <@U1> @here"), "key")
    [post] = slack.posts()
    assert not post.pings
    assert "<" not in post.payload["text"]


async def test_an_answer_too_large_for_its_layout_still_arrives(slack, chat, thread):
    rows = tuple(line(f"Row {number}: " + "cell | " * 40) for number in range(100))
    slack.fail("post", "layout_refused")
    await chat.post(thread, Card("Totals", (Section(rows),)), "key")

    [post] = slack.posts()
    assert post.text.startswith("Totals\n\nRow 0: cell")
    assert (await chat.find_marked(thread, chat.mark(Card(), "key"), post.sent)).id == post.id


async def test_an_edit_that_falls_back_to_text_clears_the_old_blocks(slack, chat, thread):
    posted = await chat.post(thread, notice("Old"), "key")
    slack.fail("edit", "layout_refused")
    await chat.edit(thread, posted.id, notice("New"))
    assert slack.posts()[0].text == "New"


async def test_a_post_is_found_in_a_channel_but_someone_elses_mark_is_not(slack, chat):
    channel, began = slack.place(slack.channel()), datetime.now(UTC)
    posted = await chat.post(channel, STATEMENT, "key")
    slack.say("Another app", "", channel.channel, payload={"metadata": slack.posts()[0].payload["metadata"]})
    assert await chat.find_marked(channel, chat.mark(STATEMENT, "key"), began) == posted


@pytest.mark.parametrize(("fault", "posts"), [("outage", 0), ("lost_reply", 1)])
async def test_a_post_in_doubt_is_never_sent_again(slack, chat, thread, fault, posts):
    slack.fail("post", fault)
    with pytest.raises(PlatformUnavailableError):
        await chat.post(thread, notice("Once"), "key")
    assert (slack.calls["chat.postMessage"], len(slack.posts())) == (1, posts)


@pytest.mark.parametrize(("retry_after", "calls"), [(0, 10), (3600, 1)])
async def test_a_rate_limit_is_not_waited_out_for_ever(slack, chat, thread, retry_after, calls):
    slack.retry_after = retry_after
    slack.fail("post", "rate_limit", times=100)
    with pytest.raises(PlatformUnavailableError, match="limiting"):
        await chat.post(thread, notice("Later"), "key")
    assert slack.calls["chat.postMessage"] == calls


async def test_a_reply_to_a_deleted_thread_does_not_stay_in_the_channel(slack, chat, thread):
    slack.messages.clear()
    with pytest.raises(GoneError):
        await chat.post(thread, STATEMENT, "key")
    assert slack.posts() == []


@pytest.mark.parametrize(
    ("operation", "fault", "advice"),
    [
        ("post", "not_member", "/invite @Roundtable"),
        ("post", "locked", "locked.*ask in the channel"),
        ("post", "forbidden", "chat:write.*reinstall"),
        ("pin", "pins_full", "unpin something"),
        ("pin", "forbidden", "pins:write"),
        ("pin", "locked", "archived"),
    ],
)
async def test_a_refusal_gives_its_cause_and_remedy(slack, chat, thread, operation, fault, advice):
    slack.fail(operation, fault)
    with pytest.raises(ChatError, match=advice) as refusal:
        await chat.pin(thread, (await chat.post(thread, notice("Verdict"), "key")).id)
    assert not isinstance(refusal.value, PlatformUnavailableError | GoneError)


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        ("fatal_error", PlatformUnavailableError, "passing fault"),
        ("update_failed", PlatformUnavailableError, "passing fault"),
        ("org_login_required", PlatformUnavailableError, "migrating"),
        ("thread_locked", ChatError, "thread is locked"),
        ("is_inactive", ChatError, "archived"),
        ("novel", ChatError, "“novel”"),
    ],
)
async def test_other_codes(slack, chat, thread, code, kind, words):
    slack.refusals["chat.postMessage"] = code
    with pytest.raises(kind, match=words):
        await chat.post(thread, notice("Verdict"), "key")


async def test_a_file_that_its_link_does_not_attach_is_attached_by_an_edit(slack, chat, thread):
    slack.links_share_files = False
    await chat.post(thread, Card("In full", file=File("answer.md", b"Wait.")), "key")
    assert [post.files for post in slack.posts()] == [{"answer.md": b"Wait."}]


@pytest.mark.parametrize("method", ["chat.postMessage", "chat.update"])
async def test_a_file_that_cannot_be_shared_is_taken_back_with_its_message(slack, chat, thread, method):
    slack.links_share_files, slack.refusals[method] = False, "slack_connect_file_upload_sharing_blocked"
    with pytest.raises(RefusedError, match="Slack Connect"):
        await chat.post(thread, Card("In full", file=File("answer.md", b"Wait.")), "key")
    assert (slack.posts(), slack.files) == ([], {})


async def test_a_post_whose_links_are_blocked_goes_without_them(slack, chat, thread):
    slack.file_links_blocked = True
    card = Card(sections=(Section((line("See ", Span("E1", url="https://stand-in.slack.com/files/F1")),)),))
    await chat.edit(thread, (await chat.post(thread, card, "key")).id, card)
    assert [(post.text, post.links) for post in slack.posts()] == [("See E1", [])]


@pytest.mark.parametrize(
    "code",
    [
        *("edit_window_closed", "message_limit_exceeded", "file_uploads_disabled", "file_type_not_allowed"),
        *("storage_limit_reached", "app_access_restricted", "cant_delete_message"),
    ],
)
def test_a_refusal_is_explained_in_words(code):
    assert code not in str(error_for(code))
    assert "admin" in str(error_for(code))


async def test_a_proxys_plain_text_is_no_answer(slack, chat, thread, monkeypatch):
    monkeypatch.setattr("tests.standins.slack_api.json_response", lambda **_: web.Response(text="Blocked"))
    with pytest.raises(PlatformUnavailableError, match="did not answer"):
        await chat.post(thread, notice("Card"), "key")
