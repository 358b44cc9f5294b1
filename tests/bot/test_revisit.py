import re
from datetime import UTC, datetime

import pytest

from bot.commands.dates import future_day, future_moment
from bot.commands.verbs import split_verb
from bot.errors import UsageError


@pytest.fixture(autouse=True)
def _today(monkeypatch):
    monkeypatch.setattr("bot.commands.dates.now", lambda: datetime(2026, 6, 15, 12, tzinfo=UTC))


def due(words):
    return f"{future_moment(words, '', 'revisit k3f9'):%Y-%m-%d %H:%M %Z}".removesuffix(" UTC").removesuffix(
        " 09:00"
    )


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("01.03.2027", "2027-03-01"),
        ("1.3.27", "2027-03-01"),
        ("1. 3. 2027", "2027-03-01"),
        ("on 5.11.", "2026-11-05"),
        ("01.03.2027 14:30", "2027-03-01 14:30"),
        ("13/04/2027", "2027-04-13"),
        ("04/13/2027", "2027-04-13"),
        ("04/04/2027", "2027-04-04"),
        ("03/09/2026", "2026-09-03"),  # 9 March has passed.
        ("2027-03-04", "2027-03-04"),
        ("2027/03/04", "2027-03-04"),
        ("2027.03.04", "2027-03-04"),
        ("2027-03-04T10:00+02:00", "2027-03-04 08:00"),
        ("March 4", "2027-03-04"),
        ("4 March 2099", "2099-03-04"),
        ("in 3 months", "2026-09-15 12:00"),
        ("tomorrow at 8am", "2026-06-16 08:00"),
        ("friday", "2026-06-19"),
        ("tomorrow 9am EST", "2026-06-16 14:00"),
    ],
)
def test_a_date_with_one_meaning_is_taken(words, moment):
    assert due(words) == moment


@pytest.mark.parametrize(
    ("words", "time"),
    [
        ("03/04/2027", ""),
        ("4-3-27", ""),
        ("3/4", ""),
        ("03 04 2027", ""),
        ("on 3/4/2027 at 2:30pm", " 14:30"),
    ],
)
def test_a_date_that_could_be_either_is_asked_about_in_forms_that_work_as_typed(words, time):
    with pytest.raises(UsageError, match="either of two dates") as asked:
        due(words)

    offered = [split_verb(command) for command in re.findall("`(.*?)`", str(asked.value))]
    assert [(verb, due(rest.removeprefix("k3f9 "))) for verb, rest in offered] == [
        ("revisit", f"2027-03-04{time}"),
        ("revisit", f"2027-04-03{time}"),
    ]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("9999-12-31", "the year 9999, which is too far off"),
        ("03/04/9999", "too far off"),
        ("in 500 years", "too far off"),
        ("31 Dec 9999 23:59 -1200", "could not read"),
        ("in 9999 years", "could not read"),
        ("01.03.2026", "2026-03-01 09:00 UTC, which has passed"),
        ("31/02/2027", "could not read"),
        ("", "could not read"),
        ("tomorrow" + " " * 100 + "or never", "could not read"),
    ],
)
def test_a_date_that_cannot_be_kept_gets_the_reason(words, told):
    with pytest.raises(UsageError, match=told):
        due(words)


@pytest.mark.parametrize(
    ("words", "zone", "moment"),
    [
        ("tomorrow at 9am", "Pacific/Auckland", "2026-06-16 21:00"),  # It is 16 June there already.
        ("1 December", "Europe/Oslo", "2026-12-01 08:00"),
        ("1 August", "Europe/Oslo", "2026-08-01 07:00"),
        ("1 August 00:00", "Europe/Oslo", "2026-07-31 22:00"),
        ("1 August 10:00 UTC", "Europe/Oslo", "2026-08-01 10:00"),
        ("in 2 hours", "America/New_York", "2026-06-15 14:00"),
        ("1 August 10:00", "Mars/Olympus", "2026-08-01 10:00"),
    ],
)
def test_a_time_is_read_in_the_persons_zone(words, zone, moment):
    assert f"{future_moment(words, zone, 'revisit').astimezone(UTC):%Y-%m-%d %H:%M}" == moment


def test_a_due_date_may_be_today_where_the_person_is():
    days = [
        future_day(words, "Pacific/Auckland") for words in ("today", "2026-06-16", "in 6 weeks", "1.3.27")
    ]
    assert list(map(str, days)) == ["2026-06-16", "2026-06-16", "2026-07-28", "2027-03-01"]
    for words, why in (
        ("2026-06-15", "has passed"),
        ("03/04/2027", "4 March 2027 or 3 April"),
        ("soon", "not read"),
    ):
        with pytest.raises(UsageError, match=why):
            future_day(words, "Pacific/Auckland")


@pytest.mark.parametrize(
    ("present", "words", "moment"),
    [
        ("2027-03-14T06:00Z", "in 3 hours", "2027-03-14T09:00Z"),  # New York's clocks go forward at 07:00.
        ("2027-03-31T15:00Z", "7am", "2027-04-01T11:00Z"),
        ("2027-03-31T15:00Z", "at 17:30", "2027-03-31T21:30Z"),
    ],
)
def test_a_change_of_the_clocks_or_of_the_month_moves_no_reminder(monkeypatch, present, words, moment):
    monkeypatch.setattr("bot.commands.dates.now", lambda: datetime.fromisoformat(present))
    assert future_moment(words, "America/New_York", "revisit") == datetime.fromisoformat(moment)
