from collections import Counter
from pathlib import Path

import pytest

from adapters.cli import configuration
from adapters.cli.evaluate import evaluate
from bot.errors import UsageError
from bot.evaluation.cases import read_cases, shipped_cases
from bot.planning.planner import SMALL_PACK
from bot.spending import tokens

GOOD = """
[[cases]]
name = "locks"
question = "What should we do about the locks?"
options = ["Batch the job", "Migrate"]
answer = "Batch the job"
why = "The job holds the lock."
evidence = [{ role = "Lead", text = "It locks at 02:00." }]
"""


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ('answer = "Batch the job"', 'answer = "Batch"', "the answer must repeat one of the options exactly"),
        ('"Migrate"', '"batch the job"', "two options are the same"),
        (', "Migrate"', "", "options: List should have at least 2 items"),
        ('"Migrate"', '"B", "C", "D", "E", "F", "G", "H", "I"', "options: List should have at most 8 items"),
        ("Migrate", "x" * 101, "options 2: .* at most 100"),
        ('why = "The job holds the lock."', "", "why: Field required"),
        ("why =", "hint = 1\nwhy =", "hint: Extra inputs are not permitted"),
        ("It locks at 02:00.", " ", "evidence 1 text: String should have at least 1 character"),
        ("why =", 'unsaid = [{ role = "Analyst" }]\nwhy =', "unsaid 1 text: Field required"),
        ("why =", 'unsaid = ["It is the job."]\nwhy =', "unsaid 1: Input should be"),
        ("why =", "unsaid = [" + '{ role = "A", text = "B" },' * 21 + "]\nwhy =", "unsaid: .* at most 20"),
    ],
)
def test_a_bad_case_is_named_with_its_cause(good, bad, cause):
    second = GOOD.replace('"locks"', '"second"').replace(good, bad)
    with pytest.raises(UsageError, match=rf"^mine.toml: case 2 \(second\): {cause}"):
        read_cases(GOOD + second, "mine.toml")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[[cases]", "is not valid TOML"),
        (b"", "cases: Field required"),
        (b"cases = [1]", "case 1: Input should be"),
        (GOOD.encode() * 2, "2 cases are named “locks”"),
        (bytes(range(256)), "cannot be read: it is binary"),
        (None, "cannot be read: No such file"),
    ],
)
async def test_a_bad_file_is_refused(data, cause):
    if data is not None:
        Path("mine.toml").write_bytes(data)
    with pytest.raises(UsageError, match=f"^mine.toml.*{cause}"):
        await evaluate(configuration.load(), ["mine.toml"], None, fresh=False, yes=True, as_json=False)


def test_the_shipped_cases_fit_a_small_model_and_give_nothing_away():
    casebook = shipped_cases()
    cases = casebook.cases
    assert "model-labelled" in casebook.labels
    places = Counter((len(case.options), case.options.index(case.answer)) for case in cases)
    assert places == {(3, place): 4 for place in range(3)} | {(4, place): 3 for place in range(4)}
    for extreme in (min, max):
        assert sum(extreme(case.options, key=len) == case.answer for case in cases) <= 7
    assert all(tokens.likely(case.model_dump_json()) < SMALL_PACK for case in cases)


def test_the_shipped_halves_cannot_be_told_apart_by_size():
    cases = shipped_cases().cases
    said, unsaid = [case for case in cases if not case.unsaid], [case for case in cases if case.unsaid]
    assert len(said) == len(unsaid) == 12
    for size in (
        lambda case: len(case.options),
        lambda case: len(case.evidence),
        lambda case: sum(len(remark.text.split()) for remark in case.evidence),
    ):
        assert sum(map(size, unsaid)) == pytest.approx(sum(map(size, said)), rel=0.05)
