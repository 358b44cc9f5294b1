import random
import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.commands.dates import future_day, future_moment
from bot.errors import UsageError
from bot.planning.verbs import split_verb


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
        ("in 3 months", "2026-09-15"),
        ("tomorrow at 8am", "2026-06-16 08:00"),
        ("friday", "2026-06-19"),
        ("tomorrow 9am EDT", "2026-06-16 13:00"),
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


OSLO, LOS_ANGELES, NEW_YORK = "Europe/Oslo", "America/Los_Angeles", "America/New_York"
TUESDAY = "2026-12-29 12:36"


@pytest.fixture
def meant(monkeypatch):
    """The moment that is taken or, where the person is asked, what each command offered gives. All are local."""

    def read(words, present=TUESDAY, zone=OSLO, form="%Y-%m-%d %H:%M"):
        moment = datetime.fromisoformat(present).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
        monkeypatch.setattr("bot.commands.dates.now", lambda: moment)
        try:
            return future_moment(words, zone, "revisit").astimezone(ZoneInfo(zone)).strftime(form)
        except UsageError as error:
            if "Which do you mean" not in str(error):
                raise
            return [read(each, present, zone, form) for each in re.findall("`revisit (.*?)`", str(error))]

    return read


@pytest.mark.parametrize(
    ("moment", "ways"),
    {
        "2027-01-01 10:00": "Friday at 10; fri 10; on Friday, 10 o'clock; at 10 on Friday; this Friday @ 10 a.m.",
        "2027-01-01 09:00": "Friday; Friday morning; Friday 1 January; Jan 1st; the 1st; in three days; 3d",
        "2027-01-01 12:00": "Friday noon; Friday at 12 noon; Friday at 12; midday on Friday; Friday 12pm",
        "2027-01-01 14:00": "Friday afternoon; Friday at 2 in the afternoon; Friday 14h",
        "2027-01-01 20:00": "Friday evening at 8; Friday night; Friday at eight pm",
        "2027-01-04 09:00": "Monday; next Monday; Monday next week",
        "2027-01-05 09:00": "Tuesday; next Tuesday; next week; in a week; a week from now",
        "2027-01-08 10:00": "Friday next week at 10; next week on Friday at 10; in 1 week and 3 days at 10",
        "2027-03-31 10:00": "31 March at 10; 31 March 10; March 31 10; 31st of March, 10am; 31.3. 10; 31/3 at 10",
        "2027-03-31 09:00": "31 March; 31. March 2027; Mar 31, 2027; 31-Mar-27; 31/03/27; 20270331; by 31 March.",
        "2027-03-10 12:00": "10 March 12; March 10 12; 2027-03-10 12; 2027-03-10T11:00:00Z",
        "2026-12-30 09:00": "tomorrow; tomorrow 9; Tomorrow morning; tomorrow at nine; in 1 day; 9am; 09:00",
        "2026-12-30 17:00": "tomorrow at 17; tomorrow 17; tomorrow 5pm; tomorrow at 1700",
        "2026-12-30 10:05": "tomorrow at 10.05; tomorrow at 10.05.; tomorrow 10.05; tomorrow 10h05",
        "2026-12-30 05:00": "tomorrow at 05; tomorrow 05:00; tomorrow at 5 in the morning",
        "2026-12-30 12:00": "noon; at 12",
        "2026-12-30 00:00": "midnight; tonight at midnight; tomorrow 12am",
        "2026-12-29 17:00": "at 17; 17 o’clock; today at 5; this afternoon at 5; 5 PM",
        "2026-12-29 14:06": "in 90 minutes; in 1.5 hours; in 1h 30min; in an hour and 30 minutes",
        "2026-12-29 13:06": "in half an hour",
        "2026-12-31 09:00": "the day after tomorrow; Thurs",
        "2028-02-29 09:00": "29 February; in 1 year, 2 months",
    }.items(),
)
def test_the_day_and_hour_that_were_meant_are_taken(meant, moment, ways):
    assert {words: meant(words) for words in ways.split("; ")} == dict.fromkeys(ways.split("; "), moment)


@pytest.mark.parametrize(
    ("words", "moments"),
    [
        ("at 5", ["2026-12-29 17:00", "2026-12-30 05:00"]),
        ("10 o'clock", ["2026-12-29 22:00", "2026-12-30 10:00"]),
        ("Friday at 5", ["2027-01-01 05:00", "2027-01-01 17:00"]),
        ("tomorrow 2:30", ["2026-12-30 02:30", "2026-12-30 14:30"]),
        ("next Friday", ["2027-01-01 09:00", "2027-01-08 09:00"]),
        ("Tuesday at 15", ["2026-12-29 15:00", "2027-01-05 15:00"]),
        ("Friday 15", ["2027-01-01 15:00", "2027-01-15 09:00"]),
        ("Friday at midnight", ["2027-01-01 00:00", "2027-01-02 00:00"]),
        ("27-03-31", ["2027-03-31 09:00", "2031-03-27 09:00"]),
        ("1 July 9am EST", ["2027-07-01 15:00", "2027-07-01 16:00"]),  # New York is on EDT by then.
        ("5 Jan 9am CST", ["2027-01-05 02:00", "2027-01-05 16:00"]),  # China, or Chicago
    ],
)
def test_a_day_or_hour_in_doubt_is_asked_about(meant, words, moments):
    assert meant(words) == moments


@pytest.mark.parametrize(
    "words",
    [
        *(
            "10",
            "2027",
            "March",
            "March 2027",
            "at 5 March",
            "5.11",
            "31 March 45",
            "31 March 10 11",
            "30 February",
        ),
        *("Friday at 25", "tomorrow 10:75", "tomorrow 13am", "tomorrow morning at 17", "tomorrow night at 1"),
        *(
            "in 2-3 weeks",
            "in 1,5 weeks",
            "in 1.5 months",
            "in 10 12 days",
            "in 3",
            "in 3m",
            "in 2 hours at 10",
        ),
        *("Monday 31 March", "Friday or Monday", "tomorrow 9am 10am", "tomorrow 9-10", "tomorrow 9:00-10:00"),
        *(
            "March 27-28",
            "Friday 9-10",
            "Friday 2-3",
            "3 days ago",
            "last Friday",
            "not tomorrow",
            "tomorrow 9am XYZ",
            "9am Mars/Olympus",
            "9am UTC+99",
            "CET",
        ),
    ],
)
def test_no_word_or_number_is_guessed_at_or_ignored(meant, words):
    with pytest.raises(UsageError, match="could not read"):
        meant(words)


@pytest.mark.parametrize(
    ("zone", "words", "moment"),
    [
        (LOS_ANGELES, "5 Jan 9am CET", "2027-01-05 00:00"),
        (LOS_ANGELES, "5 Jan 10am CET", "2027-01-05 01:00"),
        (LOS_ANGELES, "5 Jan at 10 europe/oslo", "2027-01-05 01:00"),
        (LOS_ANGELES, "1 July 9am ET", "2027-07-01 06:00"),
        (LOS_ANGELES, "5 Jan 15:00 UTC+5:30", "2027-01-05 01:30"),
        (LOS_ANGELES, "2027-01-05T09:00-05:00", "2027-01-05 06:00"),
        (LOS_ANGELES, "9am JST", "2026-12-29 16:00"),
        (LOS_ANGELES, "tomorrow 9am JST", ["2026-12-29 16:00", "2026-12-30 16:00"]),  # It is Wednesday there.
        ("America/Chicago", "5 Jan 9am CST", "2027-01-05 09:00"),
        ("Asia/Kolkata", "5 Jan 9am IST", "2027-01-05 09:00"),
    ],
)
def test_a_named_time_zone_is_kept(meant, zone, words, moment):
    assert meant(words, zone=zone) == moment


@pytest.mark.parametrize(
    ("present", "words", "moment"),
    [
        ("2027-01-31 12:00", "in 1 month", "2027-02-28 09:00 EST"),
        ("2027-01-31 23:30", "tomorrow at 10", "2027-02-01 10:00 EST"),
        ("2027-04-01 12:00", "the 31st", "2027-05-31 09:00 EDT"),
        ("2028-02-29 12:00", "next year", "2029-02-28 09:00 EST"),
        ("2026-12-31 18:00", "at 17", "2027-01-01 17:00 EST"),
        ("2027-01-03 12:00", "next Monday", ["2027-01-04 09:00 EST", "2027-01-11 09:00 EST"]),  # On a Sunday
        ("2027-03-13 12:00", "tomorrow", "2027-03-14 09:00 EDT"),
        ("2027-03-13 12:00", "in 24 hours", "2027-03-14 13:00 EDT"),
        ("2027-03-13 12:00", "tomorrow 2:30am", ["2027-03-14 01:30 EST", "2027-03-14 03:30 EDT"]),
        ("2027-11-06 12:00", "tomorrow 1:30am", ["2027-11-07 01:30 EDT", "2027-11-07 01:30 EST"]),
    ],
)
def test_the_ends_of_months_and_the_changes_of_the_clocks(meant, present, words, moment):
    assert meant(words, present, NEW_YORK, "%Y-%m-%d %H:%M %Z") == moment


def test_a_time_that_has_passed_today_is_not_moved_to_next_year(meant):
    with pytest.raises(UsageError, match="2026-12-29 10:00 CET, which has passed"):
        meant("29 December at 10")


def test_a_due_date_is_not_moved_by_an_hour():
    assert {str(future_day(words, OSLO)) for words in ("Friday at 10", "Friday at 5", "19 June 17")} == {
        "2026-06-19"
    }


def test_any_day_and_hour_is_taken_as_written_or_is_among_those_offered(meant):
    chance = random.Random(10)
    for _ in range(1500):
        present = datetime.fromisoformat("2026-01-01 04:00") + timedelta(
            days=chance.randrange(1100), minutes=chance.randrange(1200)
        )
        ahead = chance.choice([1, chance.randint(1, 6), chance.randint(1, 360)])
        day, hour = present.date() + timedelta(days=ahead), chance.randrange(24)
        days = [f"{day}", f"{day.day} {day:%B}", f"{day:%b} {day.day}", f"{day:%d.%m.%Y}", f"in {ahead} days"]
        days += [f"{day:%A}"] * 3 * (ahead < 7) + ["tomorrow"] * 3 * (ahead == 1)
        twelve = f"{hour % 12 or 12}{'ap'[hour // 12]}m"
        clock = chance.choice(["", f"at {hour}", f"{hour}", f"{hour} o'clock", f"{hour:02}:00", twelve])
        words = f"{chance.choice(days)} {clock}"
        zone = chance.choice([OSLO, LOS_ANGELES, "Pacific/Auckland", "Asia/Kolkata", "UTC"])
        right = datetime.combine(day, time(hour if clock else 9), ZoneInfo(zone)).astimezone(UTC)
        expected = f"{right.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"

        read = meant(words, str(present), zone)

        if isinstance(read, list):
            assert expected in read, (present, words)
            assert 1 <= hour <= 7 or words == f"{day:%A} {hour}", (present, words)
        else:
            assert read == expected, (present, words)


@pytest.mark.parametrize(
    ("moment", "ways"),
    {
        "2027-03-31 09:00": "31. März 2027; am 31. März; bis zum 31. März; Mittwoch, 31. März 2027; le 31 mars;"
        " 31 de marzo de 2027; el 31 de marzo; 31 марта 2027 г.; 31 марта 2027 года; 31 de março; 31 maart;"
        " 2027年3月31日; ２０２７年３月３１日（水）; 3月31日; 3月31号; 2027년 3월 31일; 3월 31일; ٣١ مارس ٢٠٢٧",
        "2027-03-04 09:00": "2027年3月4日; 3月4日; 3월 4일; 4 mars 2027; 4 de marzo",
        "2027-03-31 15:00": "31. März um 15 Uhr; 31.03.2027 um 15:00 Uhr; 31 mars 2027 à 15h; 31 mars à 15 heures;"
        " 2027年3月31日 15時; 3月31日 午後3時; 2027年3月31日下午3点; 2027년 3월 31일 오후 3시; 31 марта в 15:00;"
        " 31. März 13:00 UTC; 31 mars 22:00 Asia/Tokyo",
        "2027-03-29 09:00": "in drei Monaten; dans trois mois; en 3 meses; через три месяца; 3个月后; 3か月後;"
        " 3ヶ月後; In drei Monaten.; 3개월 후",
        "2027-05-01 09:00": "1er mai; 1 mei; am 1. Mai",
        "2027-04-01 10:00": "am 1. April um 10; 1. April, 10 Uhr; 1 de abr a las 10",
        "2026-12-30 09:00": "morgen; demain; mañana; завтра; 明天; 明日; 내일; 내일 오전 9시",
        "2026-12-29 17:00": "heute um 17 Uhr; aujourd'hui à 17h",
        "2026-12-29 14:36": "in 2 Stunden; через 2 часа",
        "2027-10-13 09:00": "13.Oktober 2027; 13. Okt. 2027; am 13.10.2027; bis 13.10.; Mi., 13.10.2027;"
        " Mittwoch, den 13. Oktober; bis spätestens 13. Oktober; le 13/10/2027; mer. 13 oct. 2027;"
        " pour le 13 octobre; para el 13 de octubre; до 13 октября; 13-го окт. 2027; 10月13日までに;"
        " 10/13(水); 2027. 10. 13.; 10월 13일까지",
        "2027-03-15 14:30": "am 15.03.2027 um 14:30; 15. Maerz 14 Uhr 30; le 15 mars à 14 h 30;"
        " 15 de marzo a las 14:30 h; 3月15日午後2時半; 3月15日下午2点半",
        "2026-12-30 14:00": "demain 14 heures; demain 14h; mañana a las 14h; завтра в 14 часов",
        "2026-12-31 09:00": "übermorgen; après-demain; après demain; 两天后; am 31.",
        "2027-01-08 09:00": "nächste Woche Freitag; 来週の金曜日; 다음 주 금요일; 十天后",
        "2027-01-01 09:00": "Freitag; vendredi; в пятницу; 금요일; 1er janvier",
    }.items(),
)
def test_a_date_in_another_language_is_taken(meant, moment, ways):
    assert {words: meant(words) for words in ways.split("; ")} == dict.fromkeys(ways.split("; "), moment)


@pytest.mark.parametrize(
    ("words", "moments"),
    [
        ("Freitag um 5 Uhr", ["2027-01-01 05:00", "2027-01-01 17:00"]),
        ("明日3時", ["2026-12-30 03:00", "2026-12-30 15:00"]),
        ("le 3/4/2027 à 10h", ["2027-03-04 10:00", "2027-04-03 10:00"]),
        ("5 listopada", ["2027-10-05 09:00", "2027-11-05 09:00"]),  # Croatian, or Polish
    ],
)
def test_a_date_in_another_language_that_is_in_doubt_is_asked_about(meant, words, moments):
    assert meant(words) == moments


def test_no_word_of_another_language_is_guessed_at_or_ignored(meant):
    unclear = (
        "März 2027; 2027年3月; 3日; 27年; 27年3月31日; 27년 3월 10일; 来月15日; 다음 달 15일; 30. Februar 2027;"
        " Montag, 31. März 2027; vor 3 Monaten; 3天前; nicht morgen; heute morgen; 3 y 4 de marzo; marzo a las 10;"
        " 明天晚上12点; 明天晚上1点; 明天下午; in 3 m; 3 ago; 5 out; 10 set; 2 a;"
        " après vendredi; après le 31 mars; vendredi en huit; nach dem 31. März; vor dem 31. März; 来週の日曜日;"
        " dans un jour et 9h; dans 14h30; 十二天后; 十一月; der 3. Montag; غدا الساعة 8 مساءً; on 5.11;"
        " to April; min; per 12; CET 5"
    )
    for words in unclear.split("; "):
        with pytest.raises(UsageError, match="could not read"):
            pytest.fail(f"{words} was read as {meant(words)}")
