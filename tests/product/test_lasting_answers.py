"""Answers in Slack's direct messages are ordinary messages, so erasure has to find them."""

from tests.harness import BRIEF, id_of, roundtable
from tests.standins.server import until


async def test_answers_that_repeat_a_decision_stay_until_it_is_erased(team):
    slack, direct = team.workspace, team.workspace.direct("Lead")
    verdict = await team.decide(BRIEF)
    others = [await team.private(*said, channel=direct) for said in (["help"], ["show", "zzzz"], ["usage"])]
    assert [each in slack.messages for each in others] == [True] * 3
    copies = [
        await team.private(verb, text, channel=direct)
        for verb, text in (("show", id_of(verdict)), ("search", "--everywhere billing"))
    ]
    assert all("billing" in copy.text and copy in slack.messages for copy in copies)

    await slack.press("Lead", await team.private("forget", id_of(verdict)), "Erase it")
    await until(lambda: not any(copy in slack.messages for copy in copies))
    assert all(each in slack.messages for each in others)


async def test_erasing_an_author_takes_the_answers_that_may_quote_them(team):
    slack = team.workspace
    thread = slack.start_thread("Analyst", "The lock lasted 25 minutes.", team.channel)
    verdict = await team.decide(BRIEF, thread=thread)
    copy = await team.private("show", id_of(verdict), channel=slack.direct("Lead"))
    assert copy in slack.messages

    await roundtable("forget", "--author", slack.user_id("Analyst"), "--yes")
    await until(lambda: copy not in slack.messages)
