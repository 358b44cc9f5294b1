"""Who may say what the team did, so that no decision is overturned in passing."""

from bot.access import AccessError, is_admin, is_approver
from bot.commands.invocation import Invocation
from bot.decision import RESULTS, Decision
from bot.errors import UsageError
from storage.rows import ADOPTED


def check_entitled(invocation: Invocation, decision: Decision, choice: str) -> None:
    """Anyone may record the first outcome, unless that would overturn another decision of its line.

    `choice` is an outcome or a result, or empty while it has yet to be made.
    """
    access, actor = invocation.services.settings.access, invocation.actor
    adopted = decision.row.outcome == ADOPTED
    if choice in RESULTS and not adopted:
        raise UsageError(f"#{decision.id} is not recorded as adopted, so it has no result.")
    at_stake = None if adopted else decision.decided_before
    if is_admin(access, actor, invocation.place) or is_approver(access, actor):
        return
    if at_stake and actor.id in at_stake.keepers:
        return
    if (recorded := decision.recorded) and actor.id not in decision.keepers:
        raise AccessError(
            f"{recorded.by_name or 'Someone'} recorded #{decision.id} as {recorded.outcome}. "
            "Only whoever recorded it, first asked it or owns it, an approver or an admin can change that."
        )
    if decision.decided_later and actor.id not in decision.keepers:
        raise AccessError(
            f"#{decision.id} was reconvened, and the team has decided on a later verdict. "
            "Only its asker, an approver or an admin can go back to this one."
        )
    if at_stake and choice == ADOPTED:
        recorder = at_stake.recorded.by_name if at_stake.recorded else ""
        raise AccessError(
            f"Adopting #{decision.id} would overturn #{at_stake.id}, which the team {at_stake.row.outcome}. "
            f"Ask {recorder or 'whoever recorded that'}, whoever first asked it or owns it, an approver or an admin."
        )
