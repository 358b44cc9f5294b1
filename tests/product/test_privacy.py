"""A verdict is reachable only from the channel where it was made."""

from dataclasses import replace

import pytest

from storage import decisions, search, sessions
from tests.harness import BRIEF, QUESTION, QUICK, id_of, on_both, on_discord


async def assert_unreachable(team, verdict, buttons, channel, *, may_read=False):
    """Try every route from a channel. `buttons` are posts whose buttons are pressed as if they were there.

    If Lead `may_read` the verdict, they can open it privately from anywhere, but can do nothing else with it.
    """
    name, before = id_of(verdict), (len(team.models.calls), len(team.workspace.posts()))
    never = (await team.private("show", "z9zz", channel=channel)).text.replace("z9zz", name)

    def is_refusal(answer):
        return answer.text == never or (may_read and answer.text.startswith(f"#{name} belongs to"))

    reading = [] if may_read else [("show", ""), ("export", ""), ("export", " json")]
    for verb, rest in [*reading, ("again", ""), ("forget", ""), ("revisit", " tomorrow")]:
        assert is_refusal(await team.private(verb, name + rest, channel=channel))
    for post in buttons:
        for label in [each for each in post.buttons if not (may_read and each == "Full record")]:
            await team.workspace.press("Lead", replace(post, thread=""), label, channel)
            assert is_refusal(await team.workspace.whisper("Lead"))
    for verb, text in [
        ("search", ""),
        ("search", "postgresql"),
        ("search", name),
        ("export", "all"),
        ("export", "all csv"),
    ]:
        assert (await team.private(verb, text, channel=channel)).text.startswith("Nothing")
    if team.workspace.name == "discord":
        for typed in ("", name, "billing"):
            assert await team.workspace.complete("Lead", "roundtable-show", "id", typed, channel) == []
    assert (len(team.models.calls), len(team.workspace.posts())) == before
    assert "Decided here before" not in (await team.card(channel=channel)).text


async def decide(team, **where):
    card = await team.card(BRIEF, **where)
    verdict = await team.confirm(card)
    asked = {"thread": where["thread"]} if where else {}
    private = [await team.private(verb, id_of(verdict), **asked) for verb in ("search", "forget")]
    assert QUESTION in private[0].text
    return verdict, [card, verdict, *private]


async def test_not_from_another_channel(team):
    await assert_unreachable(team, *await decide(team), team.workspace.channel("other"), may_read=True)


@on_both
async def test_not_from_another_workspace_even_with_the_same_channel_id(team, database):
    def move_elsewhere(db):
        decision = decisions.get(db, id_of(verdict))
        search.remove(db, decision)
        decision.scope = f"{team.workspace.name}:elsewhere:{team.channel}"
        search.index(db, decision)
        sessions.change(db, decision.id, workspace="elsewhere")

    verdict, buttons = await decide(team)
    await database.run(move_elsewhere)

    await assert_unreachable(team, verdict, buttons, team.channel)


@on_discord
async def test_not_from_a_private_threads_parent(team):
    await assert_unreachable(
        team, *await decide(team, thread=team.thread(private=True)), team.channel, may_read=True
    )


@on_discord
@pytest.mark.parametrize("private", [True, False])
async def test_only_a_public_threads_verdict_falls_back_to_the_channel(team, private):
    card = await team.card(QUICK, thread=team.thread(private=private))
    team.workspace.fail("post", "locked", times=9)

    assert (await team.confirm(card) is None) == private
