"""How a channel's defaults meet an asker's own flags."""

import pytest

from bot.planning.defaults import parse_with_defaults

DEFAULTS = {"table": 'the "old" guard --depth', "preset": "cheap", "quiet": "", "ask-team": "2h"}
USUAL = {
    "format": "debate",
    "table": "the “old” guard --depth",
    "tier": "cheap",
    "quiet": True,
    "ask_team": 120,
}


@pytest.mark.parametrize(
    ("flags", "instead"),
    [
        ("", {}),
        ("--format=panel", {"format": "panel", "table": ""}),
        ('--who="Skeptic,Maintainer,Planner"', {"table": ""}),
        ("--table=lawyers --ask-team=5m", {"table": "lawyers", "ask_team": 5}),
        ("--all=opus", {"tier": ""}),
        ("--budget=high", {"tier": ""}),
        ("--preset=premium", {"tier": "premium"}),
        ("--private", {"ask_team": 0}),
        ("--no-defaults", {"format": "panel", "table": "", "tier": "", "quiet": False, "ask_team": 0}),
    ],
)
def test_the_askers_own_flags_win(flags, instead):
    order = parse_with_defaults(f"Should we? {flags}", "panel", DEFAULTS)

    assert {field: getattr(order, field) for field in USUAL} == USUAL | instead
    assert (order.question, order.depth) == ("Should we?", False)
