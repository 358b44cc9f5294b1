"""What lets a script drive `ask`: evidence from a pipe or a link, and an exit status for the result."""

import sys
from collections.abc import Collection, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast

from adapters.cli.console import GateError
from adapters.terminal.chat import STANDARD_INPUT, attachment
from bot.commands.invocation import Invocation
from bot.engine.tally import AGAINST, NONE
from bot.engine.verdict import Verdict
from bot.errors import UsageError
from bot.evidence.linked import why_not_fetched
from bot.ports.chat import Attachment

RESULTS = ("against", "split", "provisional")


def evidence_from(given: str | Path) -> Attachment | str:
    """What `--file` names. A link stays as it is."""
    if given == STANDARD_INPUT:
        # It is empty when the command before the pipe has failed.
        if not cast(BufferedReader, sys.stdin.buffer).peek(1):
            raise UsageError("Standard input is empty, so there is nothing to judge.")
        return Attachment("standard input", 0, handle=STANDARD_INPUT)
    if str(given).lower().startswith(("https://", "http://")):
        return str(given)
    if not Path(given).exists() or Path(given).is_dir():
        raise UsageError(f"File '{given}' {'is a directory' if Path(given).is_dir() else 'does not exist'}.")
    return attachment(Path(given).absolute())


def refuse_unread_links(invocation: Invocation, evidence: Sequence[Attachment | str]) -> None:
    """A script must not buy a verdict on evidence that it named and that was never going to be read."""
    for url in (each for each in evidence if isinstance(each, str)):
        if refusal := why_not_fetched(url, invocation.services.links, invocation.place):
            raise UsageError(f"{invocation.services.masker()(url)} cannot be read: {refusal}.")


def results_named(text: str) -> frozenset[str]:
    names = frozenset(text.lower().replace(",", " ").split())
    if unknown := names.difference(RESULTS):
        raise UsageError(
            f"--fail-on takes {', '.join(RESULTS)}, with commas between them, not {min(unknown)}."
        )
    return names


def check_gate(verdict: Verdict, fail_on: Collection[str]) -> None:
    voted = not (verdict.grouped or verdict.answer)
    if "against" in fail_on and not voted:
        print("The seats took no vote for or against, so --fail-on=against does not apply.", file=sys.stderr)
    reached = {
        "against": voted and verdict.decided in (AGAINST, NONE),
        "split": verdict.status != "verdict",
        "provisional": verdict.provisional,
    }
    if met := [name for name in RESULTS if name in fail_on and reached[name]]:
        raise GateError(f"The result is {' and '.join(met)}, which --fail-on names.")
