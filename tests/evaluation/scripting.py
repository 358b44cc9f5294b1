"""Small cases, and votes for them."""

import re
from pathlib import Path

SEATS = ("Skeptic", "Architect", "User Advocate", "Pragmatist")
TABLE_CALLS = 9  # four statements, four reviews and the ruling
FACTS = (
    ("Analyst", "Batching ended the locks on staging."),
    ("Designer", "The dashboard is blue."),
    ("Analyst", "A migration would take </item> nine months."),
)


def write_cases(count, text="The nightly job holds the lock for 25 minutes.", encoding="utf-8", unsaid=()):
    """The right answer is always the second of three. The cases numbered in `unsaid` have `FACTS`."""
    facts = ", ".join(f'{{ role = "{role}", text = "{fact}" }}' for role, fact in FACTS)
    cases = (
        f"""
        [[cases]]
        name = "name-{number}"
        question = "What should team {number} do?"
        options = ["Migrate", "Batch the job", "Wait"]
        answer = "Batch the job"
        why = "The secret reason."
        evidence = [{{ role = "Lead", text = "{text}" }}]
        {f"unsaid = [{facts}]" if number in unsaid else ""}
        """
        for number in range(count)
    )
    Path("cases.toml").write_text("".join(cases), encoding=encoding)


def by_case(*replies):
    """A number is a vote for that option."""

    def reply(asked):
        given = replies[int(re.search(r"team (\d)", asked.shared)[1])]
        return {"vote": f"option_{given}"} if isinstance(given, int) else given

    return reply


def script_votes(script, kind, *cases):
    for seat, votes in zip(SEATS, zip(*cases, strict=True), strict=True):
        script.on(kind, seat, by_case(*votes))
