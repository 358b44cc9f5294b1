"""What lets a script drive `ask`: evidence from a pipe or a link, and an exit status for the result."""

import sys
from collections.abc import Collection, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast

from adapters.cli.console import GateError
from adapters.terminal.chat import STANDARD_INPUT, attachment
from bot.commands.invocation import Invocation
from bot.engine.formats import format_named
from bot.engine.order import Order
from bot.engine.tally import FOR
from bot.engine.verdict import Verdict
from bot.errors import UsageError
from bot.evidence.links import why_not_fetched
from bot.ports.chat import Attachment

RESULTS = {
    "against": "the table did not vote in favour",
    "split": "the table reached no decision",
    "provisional": "the verdict is provisional",
}


def has_no_terminal() -> bool:
    """A person who pipes evidence in, or the result out, still has a terminal on another stream."""
    return not any(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def evidence_from(given: str | Path) -> Attachment | str:
    """Return the evidence that `--file` names: an attachment for a file or standard input, or else the link."""
    if given == STANDARD_INPUT:
        # Standard input is empty when the command before the pipe has failed.
        if not cast(BufferedReader, sys.stdin.buffer).peek(1):
            raise UsageError("Standard input is empty, so there is nothing to judge.")
        return Attachment("standard input", 0, handle=STANDARD_INPUT)
    if str(given).lower().startswith(("https://", "http://")):
        return str(given)
    if not Path(given).exists() or Path(given).is_dir():
        raise UsageError(f"File '{given}' {'is a directory' if Path(given).is_dir() else 'does not exist'}.")
    return attachment(Path(given).absolute())


def refuse_unread_links(invocation: Invocation, evidence: Sequence[Attachment | str]) -> None:
    """Raise if a link given with `--file` may not be fetched, so that no script pays for a verdict without
    it.
    """
    for url in (each for each in evidence if isinstance(each, str)):
        if refusal := why_not_fetched(url, invocation.services.links, invocation.place):
            raise UsageError(f"{invocation.services.masker()(url)} cannot be read: {refusal}.")


def results_named(given: Sequence[str]) -> frozenset[str]:
    """Parse the values of every `--fail-on` into one set of result names."""
    lists = [text.lower().replace(",", " ").split() for text in given]
    takes = f"takes {', '.join(RESULTS)}, with commas between them"
    if not all(lists):  # A value is empty when a script's variable is not set.
        raise UsageError(f"--fail-on is empty. It {takes}.")
    names = frozenset(name for names in lists for name in names)
    if unknown := names.difference(RESULTS):
        raise UsageError(f"--fail-on {takes}, not {min(unknown)}.")
    return names


def refuse_gate_that_cannot_fail(order: Order, *, dry_run: bool) -> None:
    if order.fail_on and dry_run:
        raise UsageError("A dry run has no result for --fail-on to judge. Leave out one of the two.")
    if "against" not in order.fail_on:
        return
    if not format_named(order.format).framed:
        raise UsageError(
            f"--fail-on=against needs a vote for or against, and a {order.format} takes no such vote. "
            "Use --format=debate."
        )
    if order.options:
        raise UsageError(
            "--fail-on=against needs a vote for or against, and cannot tell which option should fail. "
            "Leave out --options, and ask a yes-or-no question."
        )


def check_gate(verdict: Verdict, fail_on: Collection[str]) -> None:
    """Raise unless the verdict is clear of every result in `fail_on`."""
    reached = {
        "against": verdict.decided != FOR
        or bool(verdict.ground),  # A verdict has a `ground` when it overrules the vote count.
        "split": verdict.status != "verdict",
        "provisional": verdict.provisional,
    }
    if met := [name for name in RESULTS if name in fail_on and reached[name]]:
        raise GateError(" ".join(f"--fail-on={name}: {RESULTS[name]}." for name in met))
