"""On Slack a question can be a message, which its author can edit. Its old words must never be decided."""

from tests.harness import id_of, sql, stored
from tests.standins.server import until
from tests.standins.workspace import BOT, YES

OLD, NEW = (f"Should we move billing by {day} May? --quick --quiet --no-search" for day in (3, 30))


async def mention(team, text, channel=None, toml=None):
    await team.start(toml)
    await team.workspace.mention("Lead", text, channel or team.channel)


def question(team):
    return next(post for post in team.workspace.messages if post.author == "Lead")


async def test_an_edit_replaces_the_card_until_the_table_starts(team):
    slack = team.workspace
    old = await team.next_card(mention(team, OLD))
    new = await team.next_card(slack.edit(question(team), f"@{BOT} {NEW}"))
    await until(lambda: "Cancelled" in old.text)
    await slack.react("Lead", old, YES)

    assert "30 May" in (await team.confirm(new)).text
    assert stored(old).status == "cancelled"

    await slack.edit(question(team), f"@{BOT} {OLD}")
    await slack.whisper("Lead", f"#{id_of(new)} had already gone ahead")
    assert sql("SELECT count(*) FROM sessions") == [(2,)]


async def test_an_edit_that_adds_private_takes_the_question_off_the_channels_card(team):
    old = await team.next_card(mention(team, OLD))
    await team.workspace.edit(question(team), f"@{BOT} {OLD} --private")
    await team.workspace.whisper("Lead", "Your card is in")
    new = await team.workspace.post("Seats:")

    await until(lambda: "Cancelled" in old.text)
    assert (new.channel, "3 May" in old.text) == (team.workspace.direct("Lead"), False)


async def test_an_edit_in_direct_messages_replaces_the_card_and_counts_as_one(team):
    direct = team.workspace.direct("Lead")
    await team.next_card(mention(team, OLD, direct, "[caps]\ncards_per_hour = 2"))
    new = await team.next_card(team.workspace.edit(question(team), NEW))
    assert "30 May" in new.text

    await team.workspace.edit(question(team), OLD)
    await team.workspace.whisper("Lead", "limit of 2 cards")
    assert stored(new).status == "cancelled"


async def test_an_edit_during_framing_leaves_only_the_new_words_to_start_by_themselves(team):
    framed = team.hold("framing")
    await mention(team, OLD, toml="[caps]\nauto_confirm = 1")
    await until(lambda: team.script.asked)
    await team.workspace.edit(question(team), f"@{BOT} {NEW}")
    await until(lambda: team.script.count("framing") == 2)
    assert sql("SELECT count(*) FROM plans") == [(0,)]
    framed.set()

    assert "30 May" in (await team.workspace.post("AI advice")).text
    assert (team.workspace.posts("3 May"), team.workspace.whispers["Lead"]) == ([], [])


async def test_a_card_does_not_start_after_an_edit_that_slack_did_not_report(team):
    card = await team.next_card(mention(team, OLD))
    await team.workspace.edit(question(team), "Never mind, the date is wrong.")
    await team.workspace.react("Lead", card, YES)

    await team.workspace.post("Its question was edited")
    assert stored(card).status == "planned"


async def test_an_edit_that_is_repeated_or_late_leaves_the_newest_card_alone(team):
    slack = team.workspace
    await team.next_card(mention(team, OLD))
    earlier = slack.wire(question(team)) | {
        "edited": {"user": slack.user_id("Lead"), "ts": question(team).id}
    }
    new = await team.next_card(slack.edit(question(team), f"@{BOT} {NEW}"))
    for message in (earlier, slack.wire(question(team))):
        event = message | {"type": "app_mention", "channel": team.channel}
        await slack.sockets.deliver("events_api", slack.envelope(event))

    assert "30 May" in (await team.confirm(new)).text
    assert sql("SELECT count(*) FROM sessions") == [(2,)]


async def test_a_private_table_starts_after_its_question_is_deleted(team):
    await mention(team, f"{OLD} --private")
    await team.workspace.whisper("Lead", "delete it if you need to")
    card = await team.workspace.post("Seats:")
    team.workspace.delete(question(team))
    assert "3 May" in (await team.confirm(card)).text
