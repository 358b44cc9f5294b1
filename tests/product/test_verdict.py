"""The verdict as a team reads it, and what follows it in the thread."""

import asyncio
import re
from datetime import UTC, datetime

import pytest

from tests import samples
from tests.harness import BRIEF, QUESTION, QUICK, QUIET, id_of, on_both, on_discord, roundtable
from tests.standins.script import mark
from tests.standins.server import until
from tests.standins.workspace import YES

REVIEW = "Review this design for faults"


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL) is not None


@on_both
async def test_the_first_screen_reads_by_itself_and_the_other_objections_follow(team):
    team.script.votes("review", Skeptic=("oppose", 9), Pragmatist="conditional")
    objections = [{"claim": f"{letter}1", "status": "stands"} for letter in "ABC"]
    team.script.on("ruling", "*", {"objections": objections})
    verdict = await team.decide(thread=team.thread())
    [rest] = team.workspace.posts("Other objections that still stand")
    today = datetime.now(UTC)

    assert in_order(
        verdict.text,
        "Move billing once a restore has been rehearsed.",
        "Condition (Pragmatist): Rehearse a restore first.",
        "Why:",
        f"Skeptic: The review reason of {mark('Skeptic')}.",
        "(see Lead)",
        "2 more objections in the thread.",
        f"Question: {QUESTION}",
        "Votes",
        "How sure: Medium. 3 of 4 seats agree. Those behind the advice are 8/10 sure.",
        "12 claims checked, none failed. One model played every seat",
        f"Asked by Lead · {today.day} {today:%b %Y}",
    )
    assert verdict.text.startswith("Move billing once")
    assert (rest.thread, rest.text.count("(objection): Claim 1 of")) == (verdict.thread, 2)
    row = (
        "Skeptic | against (at first: for) | 9/10"
        if team.workspace.name == "slack"
        else "Skeptic: against (at first: for) · 9/10 sure"
    )
    assert row in verdict.text
    assert not any(post.notified for post in team.workspace.posts())


async def test_advice_against_the_count_is_marked_wherever_the_count_is_shown(team):
    team.script.on("ruling", "*", {"outcome": "oppose", "ground": "Nobody read the forecast."})
    verdict = await team.decide(QUIET)

    assert "⚖️ Verdict · against, overruling the count · medium confidence" in verdict.text
    assert "Against the count (4 to 0 for): Nobody read the forecast." in verdict.text
    assert "against, overruling the count" in (await team.private("search", "billing")).text


async def test_a_seat_that_could_not_sit_is_named_and_so_are_the_judges(team):
    council = await team.decide(f"{QUIET} --muse=gemini")
    tribunal = await team.decide(f"{QUIET} --judges=haiku,opus")

    assert "⚖️ Verdict · 2 to 0 for · low confidence" in council.text
    assert "Muse did not sit, as gemini/gemini-4-hydrogen is not available here." in council.text
    assert "Judges: claude-haiku-5-5 and claude-opus-5-6" in tribunal.text


@pytest.mark.parametrize("in_thread", [True, False])
async def test_messages_that_arrive_while_the_table_sits_are_counted(team, in_thread):
    thread = team.thread() if in_thread else ""
    card = await team.card(QUICK, thread=thread)
    await asyncio.sleep(0.01)
    team.workspace.say("Analyst", "I have just moved it.", team.channel, thread)
    team.workspace.say("Lead", "Thanks.", team.channel, thread)

    assert "2 messages arrived after I read the thread" in (await team.confirm(card)).text
    assert "arrived after" not in (await team.decide(QUICK, thread=thread)).text


async def test_a_thread_that_can_no_longer_be_read_is_not_taken_for_quiet(team):
    card = await team.card(BRIEF, thread=team.thread())
    team.workspace.fail("read", "forbidden")

    assert "I could not check for messages sent while the table sat." in (await team.confirm(card)).text


async def test_a_sentence_that_crosses_a_page_is_quoted_whole(team):
    pages = samples.pdf(["It is old. Under no circumstances should we", "move billing this year."])
    quote = {"claim": "It says to move.", "quote": "move billing this year", "evidence": "E2"}
    team.script.on("statement", "*", {"arguments": [quote]})
    verdict = await team.decide(f"{QUICK} --last=0", files={"plan.pdf": pages})

    assert (
        "“It is old. Under no circumstances should we move billing this year.” plan.pdf, p. 2"
        in team.replies(verdict)[0].text
    )


@pytest.mark.parametrize(("readable", "confidence"), [(True, "high"), (False, "medium")])
async def test_the_seats_the_chair_and_the_verdict_say_what_was_not_read(team, readable, confidence):
    """A film is not taken for what the question is about, as a document is."""
    name, data = ("clip.mp4", b"\0\0\0\x18ftypmp42\0") if readable else ("plan.pdf", b"%PDF-1.7 broken")
    verdict = await team.decide(f"{QUIET} --no-search", thread=team.thread(files={name: data}))

    assert all(f"<part>{name} (" in asked.shared for asked in team.script.asked[1:])
    assert in_order(verdict.text, f"{confidence} confidence", f"Not read in full, or in doubt: {name} (")


async def test_a_verdict_on_under_half_of_a_document_is_not_high(team):
    await team.start("[limits]\npack_tokens = 1000")
    text = "\n\n".join(f"Clause {number} of the contract says something else." for number in range(400))
    verdict = await team.decide(f"{QUIET} --no-search", files={"contract.txt": text.encode()})

    assert in_order(verdict.text, "medium confidence", "Under half of a document", "contract.txt (")


async def test_the_export_is_titled_with_the_decision_and_labels_its_conditions(team):
    team.script.on("review", "*", {"vote": "oppose"}).votes("review", Skeptic="conditional")
    team.script.on("ruling", "*", {"recommendation": "Do not move billing."})
    verdict = await team.decide(QUIET)
    await team.record(verdict, "adopted")
    await team.say(id_of(verdict), verb="export")
    record = await team.file()

    assert in_order(
        record, "status: accepted", "# Do not move billing.\n", "**Condition (Skeptic):** Rehearse"
    )
    assert "### Conditions That Would Change It\n\n**Revisit this if:** A load test that passes." in record
    assert "Confirmation" not in record


async def test_an_open_question_gets_a_council_that_answers_in_full_and_takes_no_vote(team):
    team.script.on("framing", "*", {"form": "open", "motion": "Is the design sound?"})
    card = await team.card(REVIEW)
    verdict = await team.confirm(card)
    whole, report = f"The whole answer of {mark(team.script.asked[-1].seat)}.", await team.report(verdict)

    assert in_order(card.text, "council", f"Question: {REVIEW}", "so a council sits")
    assert in_order(
        verdict.text, "⚖️ Answer · medium confidence", "The full answer follows", f"Question: {REVIEW}"
    )
    assert (whole in verdict.text, whole in team.workspace.posts()[-1].text) == (False, True)
    assert (report["verdict"]["answer"], report["motion"], report["verdict"]["count"]) == (whole, REVIEW, "")
    await team.say(id_of(verdict), verb="export")
    assert whole in await team.file()
    assert "--format=council gives one" in (await team.card(f"{REVIEW} --format=debate")).text


async def test_a_long_answer_comes_whole_as_a_file(team):
    paragraphs = [f"Fault {number} is <b>grave</b>. " + "It matters. " * 40 + "End." for number in range(12)]
    team.script.on("framing", "*", {"form": "open"}).on("synthesis", "*", {"full_answer": paragraphs})
    card = await team.card(f"{REVIEW} --format=panel")
    await team.confirm(card)
    [data] = team.workspace.posts()[-1].files.values()

    assert [data.decode().count(words) for words in (r"is \<b\>grave", "End.")] == [12, 12]


@pytest.mark.parametrize("name", ["panel", "tribunal"])
async def test_a_mere_look_up_is_pointed_out_and_the_question_keeps_its_words(team, name):
    team.script.on(
        "framing", "*", {"stakes": "lookup", "form": "options", "motion": "Which?", "options": ["a", "b"]}
    )
    card = await team.card(f"What port does PostgreSQL use? --format={name}")

    assert in_order(card.text, "Motion: What port does PostgreSQL use?", "looks like a look-up")
    assert "Which?" not in card.text


async def test_a_famous_name_is_seated_as_a_role(team):
    named = [{"name": "Ada Lovelace", "role": "Mathematician"}, {"name": "Vet", "role": "Vet"}]
    team.script.on("framing", "*", {"named": named})
    card = await team.card(f'{QUESTION} --who "Ada Lovelace,Vet,Skeptic"')
    verdict = await team.confirm(card)

    assert "Mathematician sits in place of “Ada Lovelace”" in card.text
    assert {reply.speaker for reply in team.replies(verdict)} == {"Mathematician", "Vet", "Skeptic"}
    assert not any("Lovelace" in asked.shared + asked.prompt for asked in team.script.asked[1:])


@on_discord
async def test_discords_channel_gets_the_result_on_the_card_and_keeps_it_in_step(team):
    card = await team.card(QUICK)
    verdict = await team.confirm(card)

    assert in_order(
        card.text,
        "Finished ·",
        "Move billing",
        "⚖️ Verdict · 4 to 0 for",
        "One model",
        "Read the verdict",
    )
    assert (card.pinned, card.thread, any(verdict.id in link for link in card.links)) == (True, "", True)
    assert "Lead" in team.workspace.thread_members[verdict.thread]
    assert all(reply.silent for reply in team.replies(verdict))

    await team.confirm(await team.next_card(team.workspace.press("Lead", verdict, "Reconvene")))
    await until(lambda: not card.pinned and "Superseded by" in card.text)


async def test_quiet_posts_the_verdict_alone_and_keeps_the_turns(team):
    team.script.votes("review", Skeptic="oppose", Planner="oppose")
    card = await team.card(f"{QUESTION} --quiet --who Skeptic,Planner,Architect,Pragmatist,Auditor")
    await team.workspace.react("Lead", card, YES)
    verdict = await team.ending(card)
    await team.workspace.press("Lead", verdict, "Full record")
    record = await team.file()

    assert (team.workspace.posts(), "1 more objection in the full record" in verdict.text) == (
        [card, verdict],
        True,
    )
    assert in_order(
        record, "Other objections that still stand", mark("Planner"), f"The rebuttal of {mark('Auditor')}"
    )
    assert any(
        verdict.id.replace(".", "") in link for link in (await team.private("show", id_of(verdict))).links
    )


async def test_the_terminal_prints_the_full_answer_with_the_result(models):
    models.answer.on("framing", "*", {"form": "open"})
    ran = await roundtable("ask", REVIEW, "--yes")

    assert in_order(ran.out, "⚖️ Answer", "Full answer", "The whole answer of")
