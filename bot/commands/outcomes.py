"""What the team did about a verdict."""

from bot.access import admit
from bot.commands.invocation import Invocation
from bot.commands.lookup import find_decision, find_session
from bot.errors import UsageError
from bot.ports.actions import Press, Submission
from bot.ports.cards import Field, Form, notice
from bot.text import clip
from bot.upkeep.pins import refresh
from storage import archive
from storage.rows import OutcomeRow

LONGEST_NOTE = 500


async def ask_for_note(invocation: Invocation, press: Press) -> None:
    admit(invocation.services.settings, invocation.actor, invocation.place, members_only=True)
    row = await find_session(invocation, press.value)
    note = Field("note", "Note", hint="What was done, or why not", required=False, max_length=LONGEST_NOTE)
    await invocation.responder.ask(Form(f"Record as {press.action}", press.action, row.id, (note,)))


async def save(invocation: Invocation, form: Submission) -> None:
    await record(invocation, form.value, form.action, form.fields.get("note", ""))


async def record(invocation: Invocation, session_id: str, outcome: str, note: str) -> None:
    admit(invocation.services.settings, invocation.actor, invocation.place, members_only=True)
    decision = await find_decision(invocation, session_id)
    if len(note) > LONGEST_NOTE:
        raise UsageError(f"The note is over the limit of {LONGEST_NOTE} characters. Shorten it.")
    note, name = clip(invocation.services.masker()(note), 2 * LONGEST_NOTE), clip(invocation.actor.name, 80)
    row = OutcomeRow(
        session_id=decision.id, outcome=outcome, note=note, by_id=invocation.actor.id, by_name=name
    )
    await invocation.services.database.run(archive.record_outcome, row)
    await refresh(invocation.services, decision.id)
    await invocation.responder.tell(notice(f"#{decision.id} is recorded as {outcome}."))
