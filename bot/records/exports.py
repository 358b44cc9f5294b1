"""Reading a record that Roundtable exported, as `bot.views.markdown.madr` writes it.

Its words are read from the text that people see and may edit. The front matter adds what the text does not say.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from bot.decisions.decision import OUTCOMES, RESULTS
from bot.engine.evidence import Citation
from bot.ports.documents import UnreadableError
from bot.records.days import days_in, midday
from bot.records.outline import Outline, Section, address_in, plain
from bot.records.record import Record
from bot.records.status import Reference, status_from
from bot.views.markdown import Facts
from storage.rows import ADOPTED, MadeBy
from storage.sessions import ID_PATTERN

_RESULT_OF = {words: result for result, words in RESULTS.items()}
_OUTCOME = re.compile(
    rf"(?P<day>[\d-]{{10}}): (?:(?P<outcome>{'|'.join(OUTCOMES)}), by|it (?P<result>{'|'.join(_RESULT_OF)}), said) "
    r"(?P<by_name>.{1,200}?)(?<!\b\w)\.(?: (?!· )(?P<note>.{0,2000}?))??(?: · Instead: (?P<instead>.{1,2000}?))?"
    r"(?: · Owner: (?P<owner_name>[^·]{1,200}?))?(?: · Due: (?P<due>[^·]{1,20}))?"
)
_ASKED = re.compile(r"(?P<asker>.{1,200}?) asked: (?P<question>.*?)(?: See the thread\.)?")
_AFTER_THE_REASONS = re.compile(
    r"Against the count \(|Chair's note: |Owner: |Due: |The team has recorded no outcome|.{0,35}#[a-z]\d"
)


def read_export(text: str, outline: Outline) -> Record | None:
    """Return None if Roundtable did not write the record."""
    page = _Page(outline)
    outcome = page.section("Decision Outcome").texts
    if "Every turn" in page.titles and "Evidence" in page.titles:
        raise UnreadableError("it is a table's full record, so export that table without `record`")
    if "roundtable" not in outline.values and not (outcome and outcome[0].startswith("AI advice: ")):
        return None
    facts, history = _facts(page), list(_history(outcome))
    status = status_from([str(outline.values.get("status", ""))], [])
    # A verdict's votes, drivers and full answer have no columns, so its text is kept too.
    below_front_matter = text[text.find("\n# ") + 1 :]
    columns = facts.model_dump(
        exclude={"id", "reconvened_as", "written_successor"}, exclude_defaults=True
    ) | {
        "written_date": _day(str(outline.values.get("date", ""))),
        # People change the status of a record that they keep in a repository.
        "outcome": status.meaning if status.meaning in OUTCOMES else facts.outcome,
        "body": page.section("Original Record").code.removesuffix("\n")
        or (below_front_matter if facts.made_by == MadeBy.TABLE else ""),
        "would_change": page.labelled("Conditions That Would Change It", "Revisit this if"),
        "reasons": "\n".join(
            page.section("Why").texts
            or page.section("Why It Was Advised").texts
            or _unlabelled_reasons(outcome)
        ),
        "turned_down": "\n".join(page.section("Options Turned Down").texts),
        "dissent": "\n".join(page.section("Dissent").texts),
        "quotations": list(_quotations(page.section("From the Thread"))),
        **(_advice(page) if facts.made_by == MadeBy.TABLE else {"team_decision": page.title}),
    }
    successor = [Reference("", facts.written_successor)] if facts.written_successor else []
    return Record(columns, successor, exported_id=facts.id, next_id=facts.reconvened_as, outcomes=history)


class _Page:
    def __init__(self, outline: Outline) -> None:
        self.values = outline.values
        self._sections = {each.title: each for each in reversed(outline.sections) if each.level > 1}
        self.titles = self._sections.keys()
        self.title = next((plain(each.title) for each in outline.sections if each.level == 1), "")

    def section(self, title: str) -> Section:
        return self._sections.get(title) or Section(2, title, {})

    def labelled(self, title: str, label: str) -> list[str]:
        """Return what follows a label, in each of a section's paragraphs that has it."""
        return [each[len(label) + 2 :] for each in self.section(title).texts if each.startswith(f"{label}: ")]


def _facts(page: _Page) -> Facts:
    try:
        return Facts.model_validate(page.values.get("roundtable") or _facts_in_the_text(page))
    except ValidationError:
        raise UnreadableError("the entry `roundtable` in its front matter is damaged") from None


def _facts_in_the_text(page: _Page) -> dict[str, str]:
    """Version 0.1.0 wrote no facts in the front matter, but its headline and footer give most of them."""
    more = page.section("More Information").texts or [""]
    heading, *rest = more[0].split(" · ")
    statuses = {"split": "split", "escalated": "escalated", "no verdict": "no_quorum"}
    status = next((name for word, name in statuses.items() if word in heading.lower()), "verdict")
    band = rest.pop().removesuffix(" confidence") if rest and rest[-1].endswith(" confidence") else ""
    provisional = "provisional" if "Provisional" in heading else ""
    bands = {"verdict": provisional or band, "no_quorum": ""}
    own_id = re.match(rf"AI advice · #({ID_PATTERN})", more[-1])
    outcome = "\n".join(page.section("Decision Outcome").texts)
    next_id = re.search(rf"(?m)^(?:\*\*Superseded by \*\*|Reconvened as )#({ID_PATTERN})", outcome)
    return {
        "id": own_id[1] if own_id else "",
        "made_by": MadeBy.TABLE,
        "status": status,
        "count": ", ".join(filter(None, [" · ".join(rest), provisional])),
        "band": bands.get(status, "undecided"),
        "reconvened_as": next_id[1] if next_id else "",
    }


def _advice(page: _Page) -> dict[str, str]:
    context = page.section("Context and Problem Statement")
    asked = _ASKED.fullmatch(context.texts[0]) if context.texts else None
    question = asked["question"] if asked else page.title
    advice = [
        each for label in ("AI advice", "Chair's note") for each in page.labelled("Decision Outcome", label)
    ]
    return {
        "asker": asked["asker"] if asked and asked["asker"] != "Someone" else "",
        **({"url": url} if asked and (url := address_in(context.paragraphs[0][-1])) else {}),
        "question": question,
        "motion": " ".join(page.labelled(context.title, "Put to the table as")) or question,
        "recommendation": " Chair's note: ".join(advice),
    }


def _unlabelled_reasons(outcome: Sequence[str]) -> list[str]:
    """Version 0.1.0 began a record's outcome with the advice, and gave the reasons next, under no heading."""
    second = outcome[1:2] if outcome and outcome[0].startswith("AI advice: ") else []
    return [each for each in second if not (_AFTER_THE_REASONS.match(each) or _OUTCOME.fullmatch(each))]


def _history(outcome: Sequence[str]) -> Iterator[dict[str, Any]]:
    owner: dict[str, str] = {}
    for found in filter(None, map(_OUTCOME.fullmatch, outcome)):
        said = found.groupdict("")
        if not (day := _day(said["day"])):
            continue
        if not said["result"]:  # A result repeats the adoption before it.
            owner = {"owner_name": said["owner_name"], "due_on": _day(said["due"])}
        yield owner | {
            "outcome": said["outcome"] or ADOPTED,
            "result": _RESULT_OF.get(said["result"], ""),
            "by_name": "" if said["by_name"] == "someone" else said["by_name"],
            "note": said["note"],
            "instead": said["instead"],
            "recorded_at": midday(day),
        }


def _quotations(section: Section) -> Iterator[dict[str, Any]]:
    for line in (" ".join(lines) for lines in section.paragraphs):
        words, _, spot = plain(line).removeprefix("“").rpartition("” ")
        yield Citation(id="", source=spot, spot=spot, url=address_in(line), words=words).model_dump(
            mode="json"
        )


def _day(text: str) -> str:
    return str(days.pop()) if len(days := days_in(text)) == 1 else ""
