"""Dispatch: every command, button, form and reaction comes through here, where access to it is checked."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic
from typing import Generic, TypeVar

from bot.access import AccessError, admit
from bot.commands import (
    answers,
    config,
    consent,
    decided,
    edits,
    export,
    follow_ups,
    forget,
    importing,
    open_list,
    outcomes,
    revision,
    revisit,
    search,
    why,
)
from bot.commands.ask import again, ask, convene_anyway
from bot.commands.catching_up import catch_up
from bot.commands.drafts import typed_in
from bot.commands.help import help_, setup
from bot.commands.invocation import Invocation
from bot.commands.lookup import decision_here
from bot.commands.suggestions import suggestions, without_label
from bot.commands.usage import usage
from bot.decisions.debate import load_debate
from bot.decisions.decision import RESULTS
from bot.durable.lasting_answers import TrackingResponder
from bot.errors import RoundtableError, UsageError
from bot.planning.verbs import VERBS, mistyped_command, split_verb, split_verb_in_thread, with_id
from bot.ports.actions import Action, Command, Connected, Home, Press, Reaction, Responder, Submission, Verb
from bot.ports.cards import notice
from bot.ports.chat import Actor, Place
from bot.services import Runner, Services
from bot.views.outcomes import CHOICE, DUE, OWNER
from bot.views.parts import refusal
from bot.views.questions import NAME, VOTE
from storage import sessions
from storage.errors import RunReplacedError, StorageError
from storage.rows import MadeBy

log = logging.getLogger(__name__)

UNEXPECTED = (
    "Something went wrong on my side. Try again, and if it persists, whoever runs me can check the log."
)
RETRY_SECONDS = 0.5
EXPIRED = "This button has expired. `show` with the table's id brings up the current ones."
A = TypeVar("A")


@dataclass(frozen=True)
class Route(Generic[A]):
    """The handler of an action, and who may take it."""

    handle: Callable[[Invocation, A], Awaitable[object]]
    guests: bool = False
    """Whether guests may take the action. This is only for reading what their own channel already shows them."""


async def _ask(invocation: Invocation, command: Command) -> None:
    """Start a new table, or treat a mention in a verdict's thread as being about that verdict."""
    here = await decision_here(invocation, made_by=MadeBy.TABLE) if command.message else ""
    if here and (debate := await invocation.services.database.run(load_debate, here)):
        await follow_ups.mentioned(invocation, command, debate)
    else:
        await ask(invocation, command)


def _with_text(
    handle: Callable[[Invocation, str], Awaitable[None]], *, guests: bool = False
) -> Route[Command]:
    return Route(lambda invocation, command: handle(invocation, command.text), guests)


def _with_value(
    handle: Callable[[Invocation, str], Awaitable[None]], *, guests: bool = False
) -> Route[Press]:
    return Route(lambda invocation, press: handle(invocation, press.value), guests)


COMMANDS: dict[str, Route[Command]] = {
    "ask": Route(_ask),
    "decided": Route(decided.decided),
    "followup": Route(follow_ups.typed),
    "again": Route(lambda invocation, command: again(invocation, command.event, command.text)),
    "search": _with_text(search.search, guests=True),
    "show": _with_text(search.show, guests=True),
    "list": _with_text(open_list.list_open, guests=True),
    "digest": _with_text(open_list.digest),
    "revisit": _with_text(revisit.revisit),
    "export": _with_text(export.export, guests=True),
    "import": Route(importing.import_records),
    "forget": _with_text(forget.ask_to_forget),
    "usage": _with_text(usage, guests=True),
    "config": _with_text(config.config, guests=True),
    "setup": _with_text(setup),
    "help": _with_text(help_, guests=True),
}
BUTTONS: dict[str, Route[Press]] = {
    "evidence": Route(revision.view_evidence),
    "edit": Route(revision.edit_motion),
    "askteam": Route(revision.ask_team_first),
    "answer": Route(answers.open_form),
    "close": Route(answers.close_now),
    "again": Route(lambda invocation, press: again(invocation, press.event, press.value)),
    "followup": Route(follow_ups.open_form),
    "dismiss": _with_value(follow_ups.dismiss_challenge),
    "outcome": Route(outcomes.open_form),
    **dict.fromkeys(("result", *RESULTS), Route(outcomes.open_result_form)),
    "correct": Route(decided.open_form),
    "share": Route(search.share),
    "shareanswer": Route(why.share),
    "convene": Route(convene_anyway),
    "show": _with_value(search.show, guests=True),
    "forget": Route(forget.forget),
    "record": Route(
        lambda invocation, press: export.export(invocation, f"{press.value} record"), guests=True
    ),
    "more": _with_value(search.search, guests=True),
    "list": _with_value(open_list.list_open, guests=True),
}
FORMS: dict[str, Route[Submission]] = {
    "answer": Route(answers.save),
    "followup": Route(follow_ups.save),
    "decided": Route(decided.save),
    "motion": Route(revision.save_motion),
    "outcome": Route(outcomes.save),
}
HOME: Route[Home] = Route(lambda invocation, _: open_list.draw_home(invocation))

_NOT_TAKEN = {
    "answer": "Your answer was not taken. ",
    "outcome": "Nothing was recorded. ",
    "decided": "Nothing was saved. ",
}
_PICKED_FIELDS = {VOTE, NAME, CHOICE, OWNER, DUE, follow_ups.SEAT}


class Roundtable:
    def __init__(self, services: Services, runner: Runner) -> None:
        self._services = services
        self._runner = runner

    @property
    def verbs(self) -> Sequence[Verb]:
        return VERBS

    async def handle(self, action: Action, responder: Responder) -> None:
        try:
            await self._handle(action, responder)
            return
        except RoundtableError as error:
            why = (_NOT_TAKEN.get(action.action, "") if isinstance(action, Submission) else "") + str(error)
        except StorageError as error:
            why = str(error)
        except RunReplacedError:
            why = "That table was stopped, changed or erased meanwhile."
        except Exception:
            log.exception("a %s failed", type(action).__name__)
            why = UNEXPECTED
        fields = action.fields if isinstance(action, Submission) else {}
        written = [
            self._services.masker()(text) for name, text in fields.items() if name not in _PICKED_FIELDS
        ]
        await responder.tell(refusal(why, written))

    async def suggest(
        self, actor: Actor, place: Place, parameter: str, typed: str
    ) -> Sequence[tuple[str, str]]:
        try:
            admit(self._services.settings, actor, place, members_only=False)
            return await suggestions(self._services, place, parameter, typed)
        except (AccessError, StorageError):
            return []

    async def _handle(self, action: Action, responder: Responder) -> None:
        services, runner = self._services, self._runner
        if isinstance(action, Connected | Reaction):
            await self._react_with_retries(action, responder)
            return
        admit(services.settings, action.actor, action.place, members_only=False)
        if action.place.direct:
            responder = TrackingResponder(responder, services.database, action.place)
        invocation = Invocation(services, runner, action.actor, action.place, responder, typed_in(action))
        match action:
            case Command():
                if not await edits.withdraw_earlier_wordings(invocation, action):
                    return
                command = await _with_verb_and_id(invocation, action)
                await _admit_and_handle(COMMANDS[command.verb], invocation, command)
            case Press():
                await _admit_and_handle(BUTTONS.get(action.action), invocation, action)
            case Submission():
                await _admit_and_handle(FORMS.get(action.action), invocation, action)
            case Home():
                await _admit_and_handle(HOME, invocation, action)

    async def _react_with_retries(self, action: Connected | Reaction, responder: Responder) -> None:
        """Handle a reaction, and retry for as long as a card lasts if the database is down.

        A reaction is sent only once.
        """
        ends, told = monotonic() + self._services.settings.limits.card_minutes * 60, False
        while True:
            try:
                return await self._react(action)
            except StorageError as error:
                if monotonic() > ends:
                    raise
                if not told:
                    await responder.tell(
                        notice(f"Your reaction will count as soon as it can be saved. {error}")
                    )
                told = True
            await asyncio.sleep(RETRY_SECONDS)

    async def _react(self, action: Connected | Reaction) -> None:
        services, runner = self._services, self._runner
        if isinstance(action, Connected):
            await catch_up(services, runner, action.platform)
        elif row := await services.database.run(
            sessions.with_card, action.platform, action.where, action.message
        ):
            if action.approves:
                await services.pacer.wait()
            await consent.answer(services, runner, row, action.actor, action.approves)


async def _admit_and_handle(route: Route[A] | None, invocation: Invocation, action: A) -> None:
    if route is None:
        raise RoundtableError(EXPIRED)
    admit(invocation.services.settings, invocation.actor, invocation.place, members_only=not route.guests)
    await route.handle(invocation, action)


async def _with_verb_and_id(invocation: Invocation, command: Command) -> Command:
    """The command with its verb taken out of its text, and with the table's id if that was left out."""
    here = await decision_here(invocation)
    verb, text = command.verb, command.text.strip()
    if verb in ("", "ask"):
        verb, text = (split_verb_in_thread if here else split_verb)(text)
    if verb == "ask" and (meant := mistyped_command(text)):
        raise UsageError(
            f"Did you mean `{meant}`? If it is a question for a table, end it with a question mark."
        )
    argument = next(each.argument for each in VERBS if each.name == verb)
    if argument and argument.name == "id":
        text = _table_and_details(verb, without_label(text), command.details, here)
    return replace(command, verb=verb, text=text)


def _table_and_details(verb: str, text: str, details: str, here: str) -> str:
    """Join a command's id and its details. `here` is the id of the decision whose thread this is, if any."""
    text = with_id(verb, text, here) if here else text
    if not text:
        raise UsageError(
            f"Say which table, as in `{verb} k3f9`. Its id is in its verdict's footer, and in `search`."
        )
    return f"{text} {details}".strip()
