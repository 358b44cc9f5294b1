"""Council: a Scholar, an Engineer and a Muse analyse apart, then cross-examine each other."""

from dataclasses import replace

from bot.engine.data import prompts_of
from bot.engine.format import Format, Help, two_round_stages
from bot.engine.formats.council.answering import Scrutiny, Study, Summation, answer
from bot.engine.formats.council.seats import FLAGS, cast
from bot.engine.formats.council.voting import Analysis, Examination, vote
from bot.engine.ruling import Ruling

_VOTING = Format(
    name="council",
    help=Help(
        suits="a question that needs facts gathered and figures checked",
        how="A Scholar, an Engineer and a Muse analyse apart, and then cross-examine each other.",
        examples=(
            "--template=investment Should we buy the warehouse?",
            "--format=council Review the attached design",
        ),
    ),
    prompts=prompts_of(__name__),
    cast=cast,
    run=vote,
    stages=lambda agenda: two_round_stages(agenda, Analysis, Examination, Ruling),
    flags=FLAGS,
    shared=(Analysis, Examination, Ruling),
    quorum=2,
)
_ANSWERING = replace(
    _VOTING,
    run=answer,
    stages=lambda agenda: two_round_stages(agenda, Study, Scrutiny, Summation),
    shared=(Study, Scrutiny, Summation),
    framed=False,
)
FORMAT = replace(_VOTING, for_open_questions=_ANSWERING)
