"""A decision that people made by themselves, in the words in which one of them logs it."""

import re
from collections.abc import Sequence
from typing import Self

from bot.engine.evidence import Citation, Item
from bot.engine.log_calls import Record, with_quotations
from bot.evidence import origins
from bot.frozen import Frozen
from bot.text import clip
from storage import decisions
from storage.rows import DecisionRow
from storage.transaction import Transaction

LONGEST_DECISION, LONGEST_TEXT = 500, 3000  # characters. Slack's forms take no more than the second.

_BECAUSE = re.compile(r"[,;:—–-]?\sbecause\s", re.IGNORECASE)


class Wording(Frozen):
    """The fields are the columns of a `DecisionRow`. `dissent` has a line for each objection: "Name: why"."""

    team_decision: str = ""
    reasons: str = ""
    turned_down: str = ""
    dissent: str = ""
    quotations: tuple[Citation, ...] = ()

    @classmethod
    def of(cls, row: DecisionRow) -> Self:
        return cls.model_validate(row.model_dump(include=set(cls.model_fields)))

    @classmethod
    def typed(cls, text: str) -> Self:
        """The decision is the first line, up to any "because". The rest gives its reasons."""
        first_line = text.partition("\n")[0]
        because = _BECAUSE.search(first_line)
        decision, reasons = (
            (text[: because.start()], text[because.end() :])
            if because
            else (first_line, text[len(first_line) :])
        )
        if len(decision) > LONGEST_DECISION:
            reasons = text
        return cls(team_decision=clip(decision, LONGEST_DECISION), reasons=reasons.strip())

    @classmethod
    def drafted(cls, record: Record, thread: Sequence[Item]) -> Self:
        """Keep what the model could quote. An objector's name comes from the quoted message, not from the model."""
        decision, reasons, turned_down, objections = (
            with_quotations(claims, thread)
            for claims in (record.decision, record.reasons, record.turned_down, record.objections)
        )
        if not decision:
            return cls()
        return cls(
            team_decision=clip(decision[0].text, LONGEST_DECISION),
            reasons="\n".join(clip(each.text, 500) for each in reasons),
            turned_down="\n".join(clip(each.text, 500) for each in turned_down),
            dissent="\n".join(f"{each.citation.spot}: {clip(each.text, 500)}" for each in objections),
            quotations=tuple(dict.fromkeys(each.citation for each in (*decision, *reasons, *objections))),
        )

    def corrected(self, **texts: str) -> Self:
        """Someone who is no longer named as objecting is no longer quoted."""
        new = self.but(**texts)
        struck = {
            each.spot
            for each in self.quotations
            if f"{each.spot}:" in self.dissent and each.spot not in new.dissent
        }
        return new.but(quotations=tuple(each for each in self.quotations if each.spot not in struck))


def remove_words(db: Transaction, decision_id: str, origin_key: str) -> bool:
    """Take an origin's quotations out of a decision, with their authors' objections. Say whether there were any."""
    row = decisions.get(db, decision_id)
    if row is None or (rest := origins.without(origin_key, row.quotations)) == row.quotations:
        return False
    names = [
        re.compile(rf"(?<!\w){re.escape(each['spot'])}(?!\w)") for each in row.quotations if each not in rest
    ]
    objections = (each for each in row.dissent.splitlines() if not any(name.search(each) for name in names))
    decisions.update_and_reindex(db, row, quotations=rest, dissent="\n".join(objections))
    return True
