"""A private table sits in its asker's direct messages, and nobody else in chat can reach it."""

import pytest

from tests.harness import BRIEF, OPENER, QUESTION, QUICK, id_of, on_both, on_discord, stored
from tests.product.test_asking_the_team import let_the_card_come_due
from tests.product.test_privacy import assert_unreachable
from tests.standins.models_calls import Failure
from tests.standins.server import until
from tests.standins.workspace import BOT, NO, YES

PRIVATELY = f"{QUESTION} --quick --private"


def direct(team, person="Lead"):
    return team.workspace.direct(person)


def elsewhere(team):
    """The bot's posts outside Lead's direct messages."""
    return [post for post in team.workspace.posts() if post.channel != direct(team)]


async def moved_card(team, asking):
    """The card that an action outside direct messages brings, and the answer that points to it."""
    await asking
    pointer = await team.workspace.whisper("Lead")
    assert pointer.text.startswith("Your card is in our direct messages"), pointer.text
    return team.workspace.posts("Seats:")[-1], pointer


async def private_card(team, text=PRIVATELY, **where):
    return (await moved_card(team, team.say(text, **where)))[0]


async def follow_up_card(team, verdict):
    await team.workspace.press("Lead", verdict, "Ask about this")
    await team.workspace.submit("Lead", text="Skeptic, what about the cost?")
    card = await team.workspace.post("follow-up")
    await until(lambda: BOT in card.reactions[YES])
    return card


def last_read(team):
    return team.script.asked[-1].shared


# Asking


@on_both
@pytest.mark.parametrize("in_thread", [False, True])
async def test_the_place_is_read_and_nothing_is_posted_there(team, in_thread):
    thread = team.thread()
    card, pointer = await moved_card(team, team.say(PRIVATELY, thread=thread if in_thread else ""))
    verdict = await team.confirm(card)

    assert (verdict.pinned, OPENER in last_read(team), elsewhere(team)) == (True, True, [])
    assert team.replies(verdict)
    assert {post.thread for post in team.workspace.posts()} == {""}
    assert ("private quick debate" in card.text, "approver" in card.text) == (True, False)
    assert ("delete it" in pointer.text) == (in_thread and team.workspace.name == "slack")
    if team.workspace.name == "discord":
        assert [each.id for each in team.workspace.channels.values() if each.parent] == [thread]
        assert pointer.links == [f"https://discord.com/channels/@me/{direct(team)}/{card.id}"]


@on_discord
@pytest.mark.parametrize("has_thread", [False, True])
async def test_from_a_messages_menu_that_message_is_read_and_no_thread_is_opened(team, has_thread):
    discord = team.workspace
    message = discord.say("Analyst", OPENER, team.channel)
    if has_thread:
        discord.say("Analyst", "A reply.", team.channel, discord.add_thread(message, "Locks", "Analyst").id)
    discord.say("Analyst", "Who wants lunch?", team.channel)
    await team.start()
    await discord.menu("Lead", message)
    card, _ = await moved_card(team, discord.submit("Lead", question=PRIVATELY))
    await team.confirm(card)

    assert [words in last_read(team) for words in (OPENER, "A reply.", "lunch")] == [True, has_thread, False]
    assert (message.id in discord.channels, elsewhere(team)) == (has_thread, [])


async def test_in_direct_messages_the_command_needs_no_flag_and_reads_only_its_own_file(team):
    team.workspace.say("Lead", "An earlier matter.", direct(team))
    card = await team.card(QUICK, channel=direct(team), files={"notes.txt": b"The restore took four hours."})
    team.workspace.say("Lead", "Another matter.", direct(team))
    verdict = await team.confirm(card)

    assert ("four hours" in last_read(team), "matter." in last_read(team)) == (True, False)
    assert (verdict.pinned, "arrived after" in verdict.text, elsewhere(team)) == (True, False, [])


async def test_a_plain_message_to_the_bot_is_a_command(team):
    await team.start()
    card = await team.next_card(team.workspace.write_to_bot("Lead", f"{QUESTION} --quick", repeat=2))
    await team.confirm(card)
    await team.workspace.write_to_bot("Lead", "search billing")

    assert QUESTION in (await team.workspace.whisper("Lead")).text
    assert (len(team.workspace.posts("Seats:")), "--quick" in last_read(team)) == (1, False)


@pytest.mark.parametrize("text", [PRIVATELY, QUESTION])
async def test_asked_in_direct_messages_with_a_colleague_it_sits_in_those_with_the_bot(team, text):
    card = await private_card(team, text, channel=team.workspace.between("Lead", "Analyst"))

    assert card.channel == direct(team)


async def test_a_flag_in_the_wrong_place_does_not_make_the_question_public(team):
    for text in (f"{PRIVATELY}\nHere is more.", "Should we —private move?", f"{QUESTION} -private"):
        assert "at the very start or end" in await team.refusal(text)

    assert (team.models.calls, team.workspace.posts()) == ([], [])
    assert (await team.card("Should `--private` become --private-key in our tool?")).channel == team.channel


async def test_it_cannot_ask_the_team(team):
    for text, channel in ((PRIVATELY, team.channel), (QUESTION, direct(team))):
        assert "cannot ask the team" in await team.refusal(f"{text} --ask-team", channel=channel)

    assert (team.models.calls, team.workspace.posts()) == ([], [])
    assert "Ask the team first" not in (await private_card(team)).buttons


@on_both
async def test_someone_who_takes_no_direct_messages_is_told_what_to_change(team):
    team.workspace.unreachable.add("Lead")
    remedy = {"slack": "Messages Tab", "discord": "Privacy Settings"}[team.workspace.name]

    assert (remedy in await team.refusal(PRIVATELY), team.workspace.posts()) == (True, [])
    if team.workspace.name == "discord":
        team.workspace.rest.unreachable_code = 50278
        assert remedy in await team.refusal(PRIVATELY)


# Afterwards


@on_both
async def test_all_that_follows_a_verdict_stays_in_direct_messages(team):
    workspace, here = team.workspace, {"channel": direct(team)}
    verdict = await team.confirm(await private_card(team, thread=team.thread()))

    assert "recorded as adopted" in await team.record(verdict, "adopted", note="We start on Monday.")
    assert "We start on Monday." in verdict.text
    assert QUESTION in (await team.private("search", "billing", **here)).text
    await team.say(f"{id_of(verdict)} record", verb="export", **here)
    assert QUESTION in await team.file()

    await workspace.react("Lead", await follow_up_card(team, verdict), YES)
    await workspace.post("The follow-up answer")
    second = await team.confirm(await team.next_card(workspace.press("Lead", verdict, "Reconvene")))
    await team.record(second, "adopted")
    assert (OPENER in last_read(team), second.pinned, verdict.pinned) == (True, True, False)
    assert elsewhere(team) == []
    assert not any("in the thread" in post.text for post in workspace.signs_of_life["Lead"])

    await workspace.press("Lead", await team.private("forget", id_of(second), **here), "Erase it")
    await workspace.whisper("Lead", "Erased 1 table")
    assert second not in workspace.posts()


async def test_reconvening_reads_neither_the_channel_again_nor_the_direct_messages(team):
    team.thread()
    verdict = await team.confirm(await private_card(team, f"{PRIVATELY} --last=5"))
    for channel in (team.channel, direct(team)):
        team.workspace.say("Lead", "Another matter.", channel)
    await team.confirm(await team.next_card(team.workspace.press("Lead", verdict, "Reconvene")))

    assert (OPENER in last_read(team), "Another matter." in last_read(team)) == (True, False)


async def test_a_restart_in_mid_table_loses_and_repeats_nothing(team):
    team.script.on("ruling", "*", Failure.HANG, {})
    card = await private_card(team)
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("ruling") and team.replies(card))
    await team.start()
    verdict = await team.ending(card)

    texts = [(post.speaker, post.text) for post in team.workspace.posts()]
    assert (verdict.pinned, len(set(texts)), elsewhere(team)) == (True, len(texts), [])


async def test_a_tick_given_while_the_bot_was_down_counts(team):
    card = await private_card(team)
    await team.stop()
    await team.workspace.react("Lead", card, YES)
    await team.start()

    assert (await team.ending(card)).pinned


async def test_a_provisional_verdict_notifies_nobody_else(team):
    team.script.on("statement", "*", {"settled": 3}).on("ruling", "*", {"questions": ["Who signs?"]})
    team.workspace.say("Analyst", "I know who signs.", team.channel, thread := team.thread())
    verdict = await team.confirm(await private_card(team, thread=thread))
    await team.workspace.press("Lead", verdict, "Answer")
    await team.workspace.submit("Lead", more="Counsel signs.")
    await team.workspace.whisper("Lead", "Your answer is in")
    await team.next_card(let_the_card_come_due(team))

    assert {person for post in team.workspace.posts() for person in post.notified} == {"Lead"}
    assert elsewhere(team) == []


# Who can see it


async def test_nobody_reaches_it_from_anywhere_else_not_even_an_admin(team):
    """Lead is an admin and an approver, and Analyst asks."""
    lead = team.workspace.user_id("Lead")
    await team.start(f'[access]\nadmins = ["{lead}"]\napprovers = ["{lead}"]')
    theirs = {"person": "Analyst", "channel": direct(team, "Analyst")}
    card = await team.card(BRIEF, **theirs)
    verdict = await team.confirm(card, "Analyst")
    answers = [await team.private(verb, id_of(verdict), **theirs) for verb in ("search", "forget")]

    for channel in (team.channel, direct(team)):
        told = await team.private("followup", f"{id_of(verdict)} Why?", channel=channel)
        assert told.text.startswith(f"There is no table #{id_of(verdict)} here")
        await assert_unreachable(team, verdict, [card, verdict, *answers], channel)


async def test_its_own_asker_cannot_bring_it_into_the_channel_that_it_was_asked_from(team):
    card = await private_card(team, f"{BRIEF} --private")
    verdict = await team.confirm(card)

    await assert_unreachable(team, verdict, [card, verdict], team.channel, may_read=True)


async def test_it_takes_precedent_only_from_its_askers_private_tables(team):
    await team.decide(BRIEF)
    card = await private_card(team)
    assert "Decided here before" not in card.text
    await team.confirm(card)

    assert "Decided here before" in (await private_card(team)).text


async def test_usage_has_one_line_for_all_private_tables(team):
    await team.start(f'[access]\nadmins = ["{team.workspace.user_id("Admin")}"]')
    cards = [await team.card(person=each, channel=direct(team, each)) for each in ("Lead", "Analyst")]
    await team.card()
    shown = (await team.private("usage", person="Admin")).text

    private, public = shown.partition("By channel")[2].partition("By model")[0].strip().splitlines()
    assert private.startswith("private tables: ")
    assert (private.endswith("2 calls"), public.endswith("1 call")) == (True, True)
    assert not any(words in shown for card in cards for words in (card.channel, "billing"))


async def test_a_cancelled_public_card_shows_neither_question_nor_motion(team):
    card = await team.card()
    await team.workspace.press("Lead", card, "Edit motion")
    edited = await team.next_card(team.workspace.submit("Lead", motion="Move billing in March?"))
    await team.workspace.react("Lead", edited, NO)
    await team.ending(edited)
    await until(lambda: "changed table" in card.text)

    assert (edited.buttons, "Cancelled" in edited.text) == ({}, True)
    assert not any("billing" in f"{post.text} {post.payload}" for post in team.workspace.posts())


# Rules


@pytest.mark.parametrize(
    ("settings", "from_channel", "from_direct"),
    [
        ('[access]\nallow_people = ["someone else"]', "You are not allowed", "You are not allowed"),
        ('[access]\nallow_channels = ["another"]', "not switched on in this channel", "with --private"),
        ('[access.providers]\n"*" = ["openai"]', "No model is available", "No model is available"),
        ("[caps]\nperson_day = 0.01", "could cost up to", "could cost up to"),
    ],
)
async def test_the_rules_and_caps_refuse_before_any_call(team, settings, from_channel, from_direct):
    await team.start(settings)

    assert from_channel in await team.refusal(PRIVATELY)
    assert from_direct in await team.refusal(QUESTION, channel=direct(team))
    assert (team.models.calls, team.workspace.posts()) == ([], [])


async def test_a_guest_cannot_have_one(team):
    team.workspace.outsiders.add("Guest")

    for channel in (team.channel, direct(team, "Guest")):
        assert "Guests, bots" in await team.refusal(PRIVATELY, "Guest", channel=channel)


@on_discord
async def test_in_direct_messages_a_person_is_who_they_are_in_the_served_server(team):
    team.workspace.departed.add("Stranger")
    team.workspace.roles["Analyst"] = {"22"}
    await team.start("[access]\ndeny_roles = [22]")

    for person, told in (("Stranger", "only for members of a server"), ("Analyst", "not allowed")):
        assert told in await team.refusal(QUESTION, person, channel=direct(team, person))
        assert await team.workspace.complete(person, "roundtable", "format", "", direct(team, person)) == []


async def test_with_an_allow_list_and_approvers_its_asker_alone_starts_it(team):
    approver = team.workspace.user_id("Manager")
    await team.start(f'[access]\nallow_channels = ["{team.channel}"]\napprovers = ["{approver}"]')

    assert (await team.confirm(await private_card(team))).pinned


async def test_the_channels_providers_hold_through_an_edit_a_follow_up_and_a_reconvening(team, both_vendors):
    await team.start(f'[access.providers]\n"{team.channel}" = ["openai"]')
    await team.workspace.press("Lead", await private_card(team), "Edit motion")
    verdict = await team.confirm(await team.next_card(team.workspace.submit("Lead", motion="Move in March?")))
    await team.workspace.react("Lead", await follow_up_card(team, verdict), YES)
    await team.workspace.post("The follow-up answer")
    await team.confirm(await team.next_card(team.workspace.press("Lead", verdict, "Reconvene")))

    assert {call.vendor for call in team.models.calls} == {"openai"}


@pytest.mark.parametrize(
    ("rule", "at_the_tick", "at_reconvene"),
    [
        ('deny_channels = ["{channel}"]', "not switched on", "not switched on"),
        ('allow_channels = ["another"]', "not switched on", "not switched on"),
        ('providers = {{ "{channel}" = ["openai"] }}', "may no longer go to", "No model is available"),
    ],
)
async def test_its_channels_rules_are_checked_again(team, rule, at_the_tick, at_reconvene):
    verdict = await team.confirm(await private_card(team, f"{BRIEF} --private"))
    await team.workspace.press("Lead", await private_card(team), "Edit motion")
    card = await team.next_card(team.workspace.submit("Lead", motion="Move in March?"))
    await team.start("[access]\n" + rule.format(channel=team.channel))

    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.workspace.posts("has not started") or stored(card).status != "planned")
    assert (stored(card).status, at_the_tick in team.workspace.posts()[-1].text) == ("planned", True)
    await team.workspace.press("Lead", verdict, "Reconvene")
    assert at_reconvene in (await team.workspace.whisper("Lead")).text
    assert elsewhere(team) == []


async def test_a_mention_that_asked_in_private_is_no_evidence_for_a_public_table(team):
    thread = team.thread()
    await private_card(team, "Should we let the zebra go? --private", thread=thread)
    await team.decide(f"{QUICK} --quiet", person="Analyst", thread=thread)

    assert (OPENER in last_read(team), "zebra" in last_read(team)) == (True, False)


async def test_in_direct_messages_a_follow_up_is_to_the_newest_verdict(team):
    verdict = await team.confirm(await private_card(team))
    await team.say("Skeptic, why?", verb="followup", channel=direct(team))

    assert f"on #{id_of(verdict)}" in (await team.workspace.post("Lead asks Skeptic")).text
    assert elsewhere(team) == []
