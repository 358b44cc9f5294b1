"""What a reconvened table takes over from the one before. Its seats are never shown the earlier verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.decision import Decision, load_decision
from bot.engine.evidence import Item
from bot.evidence.answers import TEAMMATE, answer_items, team_answer
from bot.evidence.gathered import Gathered
from bot.evidence.pack import Skip
from bot.evidence.sources import Source
from bot.planning.plan import Plan
from bot.planning.planner import Planner
from bot.text import count_of
from bot.upkeep.borrowed import asked_for
from storage import archive, follow_ups, polls, sessions
from storage.rows import Timing
from storage.transaction import Transaction


@dataclass(frozen=True)
class Answers:
    """What the team has answered to a table and to those before it. `seen` is for `Plan.answers_seen`."""

    people: int
    items: Sequence[Item]
    trimmed: bool
    seen: int
    points: Sequence[Item]
    """The objections and facts that people brought in follow-ups, in their own words."""
    last_sitting: Decision


def answers_to(db: Transaction, earlier: Decision) -> Answers:
    """They are read afresh each time, so one that came too late for a table reaches the next."""
    line = archive.line(db, earlier.id)
    session_id = newest = line[-1].session_id if line else earlier.id
    people, items, trimmed, points = 0, list[Item](), False, list[Item]()
    while session_id:
        for timing in (Timing.AFTER, Timing.BEFORE):
            if poll := polls.get(db, session_id, timing):
                answers = [team_answer(row) for row in polls.answers(db, session_id, timing) if row.facts]
                fitted, cut = answer_items(poll.questions, answers, earlier.plan.room_for_answers)
                fitted = [item.but(source=item.source + asked_for(session_id)) for item in fitted]
                people, items, trimmed = people + len(answers), [*fitted, *items], trimmed or cut
        points[:0] = _points_put_to(db, session_id)
        session_id = sessions.load(db, session_id)[1].get("follows", "")
    latest = polls.get(db, newest, Timing.AFTER)
    last_sitting = load_decision(db, newest, with_earlier=False) or earlier
    return Answers(people, items, trimmed, latest.changes if latest else 0, points, last_sitting)


def _points_put_to(db: Transaction, session_id: str) -> list[Item]:
    return [
        Item(
            source=f"{TEAMMATE}{row.asker_name}){asked_for(row.id)}",
            spot=row.asker_name,
            text=each.asked["text"],
            author=row.asker_id,
        )
        for each, row in follow_ups.of_table(db, session_id)
        if each.answered.get("point", "none") != "none"
    ]


def _carry_over(gathered: Gathered, earlier: Decision, answers: Answers) -> None:
    """Add what the thread does not hold: the files and messages that were given with the command, and the answers."""
    if carried := [item for item in earlier.plan.agenda.evidence if item.id in earlier.plan.given]:
        source = Source("the earlier table's evidence", carried)
        gathered.sources.insert(0, source)
        gathered.given.append(source)
    in_thread = "".join(item.text for source in gathered.sources for item in source.items)
    if points := [item for item in answers.points if item.text not in in_thread]:
        gathered.sources.append(Source(count_of(len(points), "point") + " from follow-ups", points))
    if answers.items:
        name = f"{count_of(answers.people, 'answer')} from the team"
        gathered.sources.append(Source(name, answers.items))
        gathered.skipped += (
            [Skip(source=name, reason="the longest were shortened evenly")] if answers.trimmed else []
        )


def as_before(planner: Planner, earlier: Decision, answers: Answers) -> Plan:
    """The motion and the seats are kept, so that the two verdicts can be compared. The team is not asked again."""
    _carry_over(planner.gathered, earlier, answers)
    order, agenda = earlier.plan.order.but(options=(), ask_team=0, channel_defaults=""), earlier.plan.agenda
    plan = planner.plan(
        order, agenda.motion, agenda.options, earlier.plan.composed, open_ended=agenda.open_ended
    )
    gone = earlier.plan.given and not agenda.evidence
    notices = [f"The files and channel messages behind #{earlier.id} are no longer kept."] if gone else []
    if nothing_new := _nothing_new(plan, answers.last_sitting):
        notices.append(
            f"Nothing is new since #{answers.last_sitting.id} sat, so the seats would read the same evidence."
        )
    # A table without a quorum is in no line, so its successor follows whatever it followed.
    skipped_over = earlier.plan.follows if earlier.verdict.status == "no_quorum" else ""
    return plan.but(
        origin=earlier.plan.origin,
        follows=skipped_over or earlier.id,
        nothing_new=nothing_new,
        answers_seen=answers.seen,
        notices=(*plan.notices, *notices),
    )


def _nothing_new(plan: Plan, last: Decision) -> bool:
    """A table that lost seats, or whose evidence is no longer kept, may well be worth another sitting."""
    same_evidence = not (last.evidence_expired or plan.new_since(last.plan) or plan.searcher)
    transcribed = {item.url for item in last.plan.agenda.evidence if item.by_model}
    new_pictures = {scan.url for scan in plan.scans} - transcribed
    return same_evidence and not (new_pictures or last.verdict.absent)
