from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.verbs import split_verb
from bot.engine.order import Order
from bot.errors import UsageError
from bot.planning.flags import FLAGS, GRAMMAR, parse

Q = "Isn't it “time” to move?"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (f"—quick {Q}", {"quick": True}),
        (f"{Q} –Depth --LAST 5", {"depth": True, "last": 5}),
        (f"--Format Panel {Q} --max-cost=$0.50", {"format": "panel", "max_cost": Decimal("0.50")}),
        (f"{Q} —options “build it, buy it”", {"options": ("build it", "buy it")}),
        (f"{Q}\n--options=build, buy, wait --quick", {"options": ("build", "buy", "wait"), "quick": True}),
        (f"--table ‘security experts’ {Q}", {"table": "security experts"}),
        (f"--all {Q}", {"all_lenses": True, "format": "assembly"}),
        (f"--all=opus {Q}", {"all_model": "opus"}),
        (f"--preset cheap --preset retro {Q}", {"tier": "cheap", "roster": "retro", "format": "assembly"}),
        (f"{Q} --no-web", {"no_web": True, "format": "council"}),
        (f"{Q} --budget:low --max_cost=0.1", {"budget": "cheap", "max_cost": Decimal("0.1")}),
        (f"{Q}--quick.", {"quick": True}),
        (f"--options build,buy, {Q}", {"options": ("build", "buy")}),
        (f"{Q} --quick --quick", {"quick": True}),
    ],
)
def test_flags_as_people_type_them(text, fields):
    assert parse(text) == Order(question=Q, **fields)


@pytest.mark.parametrize(
    "question",
    [
        "Should we use --force in CI?",
        "Should we drop --table entirely?",
        "Ship now — or wait —maybe",
        "Is `git push --force` safe, or `--quick`",
        "Run this?\n```\nmake --depth\n```",
        "--- is -5 < 3? It's 5\" long -- really",
    ],
)
def test_a_questions_own_dashes_quotes_and_code_survive(question):
    assert parse(question).question == parse(f"--quick {question} --depth").question == question


@pytest.mark.parametrize(
    ("flags", "hint"),
    [
        ("--quik", "Did you mean --quick?"),
        ("—formt panel", "Did you mean --format?"),
        ("--format=pannel", "Did you mean --format=panel?"),
        ("--budget=zzz", "one of: low, medium, high"),
        ("--zzz=3", "backticks"),
        ("--seats 9", "from 3 to 7"),
        ("--max-cost=NaN", "amount in dollars"),
        ("--options one", "2 to 4 entries"),
        ("--options a,A", "same thing twice"),
        ("--last", "needs a value"),
        ("--quick=no", "takes no value"),
        ("--last=1 --last=2", "given twice"),
        ("--dna --template=research", "--dna is for assembly; --template is for council"),
        ("--format=panel --who a,b,c", "--who is for debate or assembly"),
        ("--who a,b,c --seats 3", "both choose the seats"),
    ],
)
def test_a_mistake_gets_the_nearest_right_form(flags, hint):
    with pytest.raises(UsageError, match=hint.replace("?", r"\?")):
        parse(f"{Q} {flags}")


def test_an_empty_value_does_not_take_the_questions_first_word():
    with pytest.raises(UsageError, match="needs a value"):
        parse(f"--table= {Q}")


def test_a_flag_stranded_inside_the_question_is_pointed_out():
    assert "--table was read as part of the question" in parse(f"{Q} --table security experts").notices[0]


def test_a_shells_arguments_read_like_chat():
    arguments = ["--specialist", "Tax Specialist", Q, "--options=a b,c", "--dna"]

    assert parse(GRAMMAR.join(arguments)) == parse(
        f'--specialist "Tax Specialist" {Q} --options "a b,c" --dna'
    )
    with pytest.raises(UsageError, match="--zzz is not a flag"):
        parse(GRAMMAR.join([Q, "--zzz", "3"]))


scraps = st.sampled_from(
    [*(f"--{name}" for name in FLAGS), *"=\"'“”—–,`\n ", " ", " ", "3", "²", "panel", "a,b,c"]
)


@given(st.lists(scraps | st.text(max_size=4), max_size=12).map("".join))
def test_any_text_is_an_order_or_a_hint(text):
    with suppress(UsageError):
        assert parse(text).question in text
    assert split_verb(text)[1] in text


@given(
    st.lists(st.sampled_from([*"'\"“”‘’`—–- \n=", "--", "word", "--x"]) | st.text(max_size=3)).map("".join)
)
def test_any_question_comes_through_unchanged(middle):
    question = f"Should {middle} go?"

    assert parse(f"--quick {question} --last=3").question == question


@pytest.mark.parametrize(
    ("text", "verb"),
    [
        ("Help me choose between these", "ask"),
        ("Export to S3 or keep it?", "ask"),
        ("Search or browse for the new interface?", "ask"),
        ("Search with Elastic or Postgres? --quick", "ask"),
        ("Show prices before or after tax", "ask"),
        ("Forget about the rewrite?", "ask"),
        ("Revisit pricing in March", "ask"),
        ("Usage limits for free plans", "ask"),
        ("Help", "help"),
        ("help tribunal", "help"),
        ("search", "search"),
        ("Search why postgres?", "search"),
        ("search what did we decide about postgres?", "search"),
        ("show #K3F9", "show"),
        ("export k3f9 json", "export"),
        ("export all csv", "export"),
        ("revisit k3f9 in 3 months", "revisit"),
    ],
)
def test_a_question_may_begin_with_a_commands_word(text, verb):
    assert split_verb(text)[0] == verb


def test_ask_forces_a_question():
    assert split_verb("ask search postgres") == ("ask", "search postgres")
