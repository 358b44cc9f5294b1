import pytest

from bot.ports.actions import Command
from tests.standins.workspace import BOT


@pytest.mark.parametrize("typed", ["Should we ship?", f"@{BOT} Should we ship?"])
async def test_a_message_to_the_bot_is_a_command_with_or_without_a_mention(slack, inbox, typed):
    if BOT in typed:
        await slack.mention("Lead", typed, slack.direct("Lead"))
    else:
        await slack.write_to_bot("Lead", typed)

    command = await inbox.next(Command)
    assert (command.text, command.message.text) == ("Should we ship?", "")
    assert command.place == slack.place(slack.direct("Lead"))


async def test_a_file_comes_with_its_message(slack, inbox):
    await slack.write_to_bot("Lead", "Should we sign?", files={"offer.txt": b"Two years."})

    assert [file.name for file in (await inbox.next(Command)).attachments] == ["offer.txt"]


async def test_edits_notices_and_the_bots_own_posts_are_not_commands(slack, inbox):
    direct = slack.direct("Lead")
    asked = slack.wire(slack.say("Lead", "Should we ship?", direct))
    for message in (
        {"subtype": "message_changed", "hidden": True, "ts": asked["ts"], "message": asked},
        {"subtype": "message_deleted", "hidden": True, "ts": asked["ts"], "deleted_ts": asked["ts"]},
        asked | {"subtype": "pinned_item"},
        slack.wire(slack.say(BOT, "Should we ship?", direct)),
        slack.wire(slack.say(BOT, "Should we ship?", direct, speaker="Skeptic")),
    ):
        await slack.message_im(message, direct)
    await slack.write_to_bot("Lead", "help")

    assert ((await inbox.next(Command)).text, inbox.unread, slack.whispers["Lead"]) == ("help", [], [])


@pytest.mark.parametrize("typed", ["Hello!", "thanks a lot :tada:"])
async def test_small_talk_gets_a_hint(slack, inbox, typed):
    await slack.write_to_bot("Lead", typed)

    assert await slack.whisper("Lead", "Send me a question")
    assert inbox.unread == []


async def test_each_way_into_a_thread_gets_a_hint(slack, inbox):
    post = slack.say(BOT, "A verdict", slack.direct("Lead"))
    link = f"https://stand-in.slack.com/archives/{post.channel}/p{post.id.replace('.', '')}"
    for action in (
        slack.write_to_bot("Lead", "Skeptic, why?", post.id),
        slack.shortcut("Lead", post),
        slack.slash("Lead", f"<{link}> Why?", post.channel),
    ):
        await action
        assert await slack.whisper("Lead", "do not read threads in direct messages")

    assert (inbox.unread, slack.forms) == ([], {})
