"""How the seats and the team voted, and what those who lost said."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bot.decisions.debate import Debate, team_vote
from bot.engine.tally import backing
from bot.engine.verdict import Dissent, TeamVote, Verdict, Vote
from bot.ports.cards import Grid, Line, Section, Span, line
from bot.text import count_of, listed
from bot.views.parts import (
    dotted,
    labelled,
    section,
    see,
)
from storage.rows import AnswerRow

MOST_CONDITIONS = 7  # The full record has the rest.


def vote_table(debate: Debate) -> Section:
    verdict = debate.verdict
    voting = verdict.grouped or not debate.plan.agenda.open_ended
    rows = [
        (vote.seat, _vote(vote, verdict, changes=voting), f"{vote.confidence}/10" if vote.confidence else "")
        for vote in verdict.votes
    ]
    if verdict.team and verdict.team.votes:
        rows.append(("The team (not counted)", team_count(verdict.team), ""))
    lines = [labelled(seat, dotted(vote, sure and f"{sure} sure")) for seat, vote, sure in rows]
    title = (
        "Votes, as the chair grouped the answers" if verdict.grouped else "Votes" if voting else "Conclusions"
    )
    width = 3 if any(sure for *_, sure in rows) else 2
    grid = Grid(
        ("Seat", "Vote" if voting else "Conclusion", "How sure")[:width], tuple(row[:width] for row in rows)
    )
    return replace(section(lines, title), grid=grid)


def _vote(vote: Vote, verdict: Verdict, *, changes: bool) -> str:
    notes = [
        f"at first: {vote.first}" if changes and vote.first != vote.final else "",
        "left early" if vote.seat in verdict.absent else "",
    ]
    return f"{vote.final} ({'; '.join(filter(None, notes))})" if any(notes) else vote.final


def condition_lines(votes: Iterable[Vote], most: int | None = MOST_CONDITIONS) -> Iterator[Line]:
    """The votes' conditions, and what they would do instead of the options. Seats that agree share a line."""
    seats: dict[tuple[str, str], list[str]] = defaultdict(list)
    for vote in votes:
        for label, words in (("Condition", vote.condition), ("Instead", vote.instead)):
            if words:
                seats[label, words].append(vote.seat)
    for (label, words), names in list(seats.items())[:most]:
        yield labelled(
            f"{label} ({listed(names) if len(names) < 4 else count_of(len(names), 'seat')})", words
        )
    if most and len(seats) > most:
        yield line(Span(f"The full record has {len(seats) - most} more.", "italic"))


def dissent_lines(debate: Debate) -> Iterator[Line]:
    verdict = debate.verdict
    yield from map(objection_line, verdict.dissent)
    yield from team_dissent_lines(debate)
    yield from condition_lines(vote for vote in verdict.votes if is_outvoted(vote, verdict))
    if not verdict.dissent:
        yield line("No seat dissented.")
    if verdict.more_dissent:
        where = (
            where_replies_are(debate)
            if verdict.objections and not debate.plan.order.quiet
            else "in the full record"
        )
        yield line(Span(f"{count_of(verdict.more_dissent, 'more objection')} {where}.", "italic"))


def objection_line(objection: Dissent) -> Line:
    who = f"{objection.seat} ({objection.label})" if objection.label else objection.seat
    return labelled(who, objection.text, *see(objection.citation))


def team_lines(debate: Debate) -> Iterator[Line]:
    team, verdict = debate.verdict.team, debate.verdict
    if team is None:
        return
    if not team.answered:
        yield labelled("The team", "Nobody answered, so the table sat on the thread alone.")
        return
    summary = ". ".join(filter(None, [count_of(team.answered, "answer"), team_count(team)])) + "."
    yield labelled("⚠️ The team disagrees" if team_vote(verdict) == "disagreed" else "The team", summary)
    if team.trimmed:
        yield line(
            "The answers passed the room that was priced for them, so the longest were shortened evenly."
        )


def team_count(team: TeamVote) -> str:
    return ", ".join(f"{votes} {backing(side)}" for side, votes in Counter(team.votes).most_common())


def team_dissent_lines(debate: Debate) -> list[Line]:
    """A reason from the largest group of people whom the verdict goes against, or else from the team's minority."""
    team, verdict = debate.verdict.team, debate.verdict
    sides = [side for side, _ in Counter(team.votes if team else {}).most_common()]
    winner = verdict.decided if team_vote(verdict) else next(iter(sides), "")
    voiced = [each for each in debate.ballots if each.reason and each.side in sides and each.side != winner]
    return [ballot_line(each) for each in sorted(voiced, key=lambda each: sides.index(each.side))[:1]]


def ballot_line(ballot: AnswerRow) -> Line:
    who = ballot.author_name or "A teammate"
    return labelled(
        f"{who} (of the team, {backing(ballot.side)})" if ballot.side else f"{who} (of the team)",
        ballot.reason,
    )


def is_outvoted(vote: Vote, verdict: Verdict) -> bool:
    return bool(verdict.decided and vote.sides and vote.sides[1] != verdict.decided)


def where_replies_are(debate: Debate) -> str:
    return "below" if debate.decision.place.direct else "in the thread"
