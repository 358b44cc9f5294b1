"""`Chat.read_link` reads only what everyone in the place can see."""

import pytest

from bot.ports.chat import RefusedError

on_discord = pytest.mark.parametrize("platform_name", ["discord"])


def link_to(workspace, post):
    """As the platform's Copy Link writes it."""
    if workspace.name == "discord":
        place = workspace.place(post.channel)
        server = "@me" if place.direct else place.workspace
        return f"https://discord.com/channels/{server}/{post.thread or post.channel}/{post.id}"
    query = f"?thread_ts={post.thread}&cid={post.channel}" if post.thread else ""
    return f"https://stand-in.slack.com/archives/{post.channel}/p{post.id.replace('.', '')}{query}"


@pytest.fixture
def read(workspace, chat, channel):
    async def read(post, place=channel):
        return [each.text for each in (await chat.read_link(place, link_to(workspace, post), 10)).messages]

    return read


async def test_a_message_is_read_alone(workspace, channel, read):
    posts = [workspace.say("Lead", text, channel.channel) for text in ("Before", "The one", "After")]

    assert await read(posts[1]) == ["The one"]


async def test_an_opener_or_a_reply_leads_to_the_whole_thread(workspace, thread, read):
    [opener] = workspace.messages
    reply = workspace.say("Analyst", "A reply", thread.channel, thread.thread)

    assert await read(opener) == await read(reply) == ["The opener", "A reply"]


async def test_another_channel_its_threads_and_direct_messages_are_refused(workspace, read):
    other = workspace.channel("other")
    thread = workspace.start_thread("Lead", "Elsewhere", other)

    for where in ((other,), (other, thread), (workspace.direct("Lead"),)):
        with pytest.raises(RefusedError, match="another channel"):
            await read(workspace.say("Lead", "Not for here", *where))


@on_discord
async def test_a_private_thread_is_read_only_from_inside(workspace, channel, read):
    thread = workspace.start_thread("Lead", "Between us", channel.channel, private=True)
    [post] = workspace.messages

    assert await read(post, workspace.place(channel.channel, thread)) == ["Between us"]
    with pytest.raises(RefusedError, match="private thread"):
        await read(post)


async def test_a_deleted_message_is_refused(workspace, channel, read):
    workspace.messages.remove(post := workspace.say("Lead", "Gone", channel.channel))

    with pytest.raises(RefusedError, match=r"^its message has been deleted$"):
        await read(post)


@pytest.mark.parametrize("url", ["https://example.com/archives/C1/p1700000000000000", "https://discord.com/"])
async def test_any_other_address_is_not_the_platforms_to_read(chat, channel, url):
    assert await chat.read_link(channel, url, 10) is None
