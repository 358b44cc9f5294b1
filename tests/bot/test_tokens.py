import pytest

from bot.spending import tokens


@pytest.mark.parametrize(
    ("text", "bound"),
    [("the cat sat on", 7), ("database", 4), ("0xF3;", 5), ("数据", 6), ("🎉", 4), (" a", 2)],
)
def test_a_token_a_byte_or_one_for_two_small_letters(text, bound):
    assert tokens.most(text) == bound


@pytest.mark.parametrize(
    ("text", "bound"), [("the cat  sat\non", 4), ("-" * 80, 1), ("数据库迁移风险高", 3), ("", 0)]
)
def test_at_least_a_token_a_word_or_for_eight_bytes_of_another_script(text, bound):
    assert tokens.least(text) == bound
