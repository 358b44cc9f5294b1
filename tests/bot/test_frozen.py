import pytest

from bot.engine.verdict import Point


def test_a_misspelt_field_is_refused():
    assert Point(text="a").but(label="b") == Point(text="a", label="b")
    with pytest.raises(TypeError, match="Point has no field lable"):
        Point().but(lable="b")
