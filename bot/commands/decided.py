"""`decided`: logging a decision that the team made by itself, and correcting it. Nothing here calls a model."""

import re
from dataclasses import replace

from bot.access import AccessError, admit_question
from bot.commands.ask import NOTHING_PRIVATE_HERE, refuse_misplaced_private
from bot.commands.drafting_decisions import draft
from bot.commands.drafts import new_row
from bot.commands.invocation import Invocation
from bot.commands.lookup import bare_id, decision_here
from bot.decisions import reading, rights
from bot.decisions.decision import Decision, load_decision
from bot.decisions.logged import LONGEST_DECISION, LONGEST_TEXT, Wording
from bot.decisions.reading import LogReader
from bot.durable import private_answers
from bot.errors import RoundtableError, UsageError
from bot.evidence import origins
from bot.planning.grammar import Grammar
from bot.planning.plan import place_of
from bot.ports.actions import Command, Press, Submission
from bot.ports.cards import notice
from bot.ports.chat import TERMINAL, Place
from bot.text import clip
from bot.upkeep.reminders import send
from bot.views.logging_decisions import SUPERSEDES, decision_form
from bot.views.parts import refusal
from storage import decisions, outcomes, reminders, search, sessions
from storage.rows import (
    ADOPTED,
    ChainRow,
    DecisionRow,
    MadeBy,
    Occasion,
    OutcomeRow,
    ReminderRow,
    SessionRow,
    Status,
    now,
)
from storage.transaction import Transaction

FLAGS = Grammar(switches=("private",), valued=(SUPERSEDES,))
# "decided this" and "decided, please log it" are about the thread, and are not themselves the decision.
_POINTING_WORDS = {"this", "that", "it", "the", "above", "here", "thread", "decision", "please", "log", "see"}
_TEXT_FIELDS = ("team_decision", "reasons", "turned_down", "dissent")


async def decided(invocation: Invocation, command: Command) -> None:
    """Handle the command in chat, where text that is refused has to be handed back."""
    try:
        await log_or_draft(invocation, command)
    except RoundtableError as error:
        written = invocation.services.masker()(command.text).splitlines()
        await invocation.responder.tell(refusal(f"Nothing was logged. {error}", written))


async def log_or_draft(invocation: Invocation, command: Command) -> None:
    services, place = invocation.services, invocation.place
    admit_question(services.settings, place)
    text, flags = _words_and_flags(invocation, command.text)
    if place.platform != TERMINAL and ("private" in flags or place.direct):
        place = await services.chats[place.platform].direct_messages(place, invocation.actor.id)
    if set(re.findall(r"\w+", text.lower())) <= _POINTING_WORDS:
        await draft(invocation, command, place)
        return
    if command.attachments:
        raise UsageError(
            "A logged decision holds no files. Link to them, or use `import` for decision records."
        )

    def store(db: Transaction) -> Decision | None:
        # This session makes a repeated event harmless. It has no asker, as it is no card and costs nothing.
        session = new_row(replace(invocation, place=place), command.event)
        session.sqlmodel_update({"status": Status.NO_TABLE, "closed": True, "asker_id": "", "asker_name": ""})
        if sessions.create(db, session) is None:
            return None
        wording = Wording.typed(text)
        if SUPERSEDES not in flags:
            _refuse_to_repeat(db, place, wording)
        return _finish_saving(
            db, invocation, _add(db, invocation, session, wording), flags.get(SUPERSEDES, "")
        )

    earlier_here = await decision_here(invocation) if invocation.place.thread else ""
    if decision := await services.database.run(store):
        await _announce(invocation, decision, "is logged", earlier_here)


def _refuse_to_repeat(db: Transaction, place: Place, wording: Wording) -> None:
    same = {"team_decision": wording.team_decision, "reasons": wording.reasons}
    standing = {"outcome": ADOPTED, "superseded_by": ""}
    if earlier := decisions.newest_in_thread(
        db, place.scope, place.channel, place.thread, **same, **standing
    ):
        raise UsageError(f"#{earlier} says the same, and still stands.")


def _words_and_flags(invocation: Invocation, typed: str) -> tuple[str, dict[str, str]]:
    place = invocation.place
    if len(typed) > LONGEST_TEXT:
        raise UsageError(f"A decision holds at most {LONGEST_TEXT:,} characters. Shorten it.")
    text, found = FLAGS.split(invocation.services.masker()(typed))
    flags = {flag.name: flag.value or "" for flag in found}
    if SUPERSEDES in flags and not (flags[SUPERSEDES] and text):
        raise UsageError(
            "Give the earlier decision's id and the new words, as in `decided --supersedes=k3f9 We use Pulumi`."
        )
    if "private" in flags and place.platform == TERMINAL:
        raise UsageError(NOTHING_PRIVATE_HERE)
    if re.search(r"(?<!\S)--(owner|due)\b", text):
        raise UsageError("Log it without --owner and --due, and then give it those by changing its outcome.")
    if "private" not in flags:
        refuse_misplaced_private(
            text, place, "To keep it to yourself, put --private at the very start or end."
        )
    return text, flags


async def open_form(invocation: Invocation, press: Press) -> None:
    def load(db: Transaction) -> tuple[Wording, bool]:
        if decision := _correctable(db, invocation, press.value):
            return Wording.of(decision.row), not decision.before
        return _draft(db, invocation, press.value)[1], True

    wording, may_supersede = await invocation.services.database.run(load)
    await invocation.responder.ask(decision_form(press.value, wording, may_supersede=may_supersede))


async def save(invocation: Invocation, form: Submission) -> None:
    """Save a draft, or correct a decision. A draft becomes the decision with its id, so it is logged only once."""
    mask = invocation.services.masker()
    texts = {name: mask(form.fields.get(name, "")).strip() for name in _TEXT_FIELDS}
    texts["team_decision"] = clip(texts["team_decision"], 2 * LONGEST_DECISION)
    if not texts["team_decision"]:
        raise UsageError("Say what was decided.")

    def store(db: Transaction) -> tuple[Decision, str]:
        search.lock_log(db)
        if decision := _correctable(db, invocation, form.value):
            row, done = decision.row, "is saved"
            decisions.update_and_reindex(
                db, row, **Wording.of(row).corrected(**texts).model_dump(mode="json")
            )
        else:
            session, drafted = _draft(db, invocation, form.value)
            row, done = _add(db, invocation, session, drafted.corrected(**texts)), "is logged"
            private_answers.discard(db, session.id, origins.keys_in(row.quotations))
        return _finish_saving(db, invocation, row, form.fields.get(SUPERSEDES, "")), done

    await _announce(invocation, *await invocation.services.database.run(store))


def _draft(db: Transaction, invocation: Invocation, draft_id: str) -> tuple[SessionRow, Wording]:
    session, body = private_answers.load(db, draft_id, invocation.actor.id)
    return session, Wording.model_validate(body)


def _correctable(db: Transaction, invocation: Invocation, decision_id: str) -> Decision | None:
    """Return the logged decision with this id, or None if there is none here. Raise if it is not theirs to change."""
    decision = load_decision(db, decision_id)
    if decision is None or decision.row.made_by != MadeBy.TEAM:
        return None
    # A private draft is saved from the thread that it came from, and not from where the decision is kept.
    is_own = decision.place.direct and decision.row.asker_id == invocation.actor.id
    if not (is_own or invocation.log_reader.may_read(decision.row.scope)):
        return None
    _check_rights(invocation, decision, "correct")
    return decision


def _check_rights(invocation: Invocation, decision: Decision, verb: str) -> None:
    if not rights.may("record", decision, invocation.actor, invocation.services.settings.access):
        raise AccessError(f"Only {rights.WHO_MAY} can {verb} #{decision.id}.")


def _add(db: Transaction, invocation: Invocation, session: SessionRow, wording: Wording) -> DecisionRow:
    """Store a new decision. It is adopted by whoever logs it, so that it can have an owner, a date and a result."""
    actor, place, name = invocation.actor, place_of(session), clip(invocation.actor.name, 80)
    row = DecisionRow(
        id=session.id,
        made_by=MadeBy.TEAM,
        **vars(place),
        scope=place.scope,
        asker=name,
        asker_id=actor.id,
        **wording.model_dump(mode="json"),
    )
    decisions.add(db, row)
    outcomes.record(
        db, OutcomeRow(decision_id=row.id, outcome=ADOPTED, by_id=actor.id, by_name=name, zone=actor.zone)
    )
    return row


def _finish_saving(db: Transaction, invocation: Invocation, row: DecisionRow, supersedes: str) -> Decision:
    """Link a decision to the one that it supersedes, and queue its post.

    If `_announce` never posts it, the clock will.
    """
    if supersedes.strip():
        _supersede(db, invocation, row, bare_id(supersedes.strip()))
    if row.platform != TERMINAL:
        db.merge(_pending_post(row))
    decision = load_decision(db, row.id)
    assert decision
    return decision


def _pending_post(row: DecisionRow) -> ReminderRow:
    """A correction only redraws the post. Joining another chain is news, so it changes the key and is posted anew."""
    return ReminderRow(
        decision_id=row.id, occasion=Occasion.LOGGED, key=row.chain_id, due_at=now() + reminders.RETRY
    )


def _supersede(db: Transaction, invocation: Invocation, row: DecisionRow, earlier_id: str) -> None:
    earlier = reading.get(db, LogReader(frozenset([row.scope])), earlier_id)
    if earlier is None:
        raise UsageError(
            f"There is no decision #{earlier_id[:20]} here. One is superseded only where it was logged."
        )
    if earlier.row.superseded_by == row.id:  # The form was delivered twice.
        return
    _check_rights(invocation, earlier, "supersede")
    if later := earlier.row.superseded_by:
        raise UsageError(f"#{earlier.id} is already superseded by #{later}. Supersede that one.")
    if not decisions.append_to_chain(db, row.chain_id, earlier.row.chain_id):
        raise UsageError(f"#{row.id} can supersede only a decision that was logged before it.")
    chain = db.get_one(ChainRow, row.chain_id)
    if chain.recorder_id is None:
        chain.recorder_id = invocation.actor.id


async def _announce(invocation: Invocation, decision: Decision, done: str, earlier_here: str = "") -> None:
    """Post the decision, and tell its author. `earlier_here` is the id of one that was in the thread already."""
    services = invocation.services
    if decision.place.platform != TERMINAL:
        await send(services, _pending_post(decision.row))
    where = ", in our direct messages" if decision.place.direct else ""
    replaced = "".join(f" It supersedes #{each.id}." for each in decision.replaces)
    if earlier_here and not replaced:
        replaced = f" #{earlier_here} in this thread still stands. If this replaces it, press Correct and give that id."
    await invocation.responder.tell(
        notice(f"#{decision.id} {done} as the team's own decision{where}.{replaced}")
    )
