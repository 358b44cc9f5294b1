"""A date that is typed in another language, put into English for `date_words` to read.

dateparser is used only to translate. Its own reading picks one meaning of an ambiguous date, and makes up
whatever is missing.
"""

import re
import unicodedata

# dateparser knows 200 languages, and takes seconds to try them all.
_LANGUAGES = "ar cs da de es fi fr hr id it ja ko nb nl pl pt ru sv tr uk zh"
_MONTH = "(?:january|february|march|april|may|june|july|august|september|october|november|december)"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
# Unclear English must stay unread, though most short words mean something somewhere: "to April" is 2 April in
# Norwegian, and "3 ago" is 3 August in Spanish. So one of these must show that the date is not in English.
_NOT_ENGLISH = re.compile(
    rf"""
    [^\W\d_a-z]  # a letter that English lacks
    | \b (?!{_MONTH}\b) [a-z]{{4}}  # a longer word
    | \d (?:er)? \ (?:de\ )? (?!ago|out|set) [a-z]{{3}} \b  # "1er mai"
    | \d \. \ ? [a-z]  # "1. April"
    | ^ (?:am|bis) \ | ^ [a-z]+ [.,]* \  \d\d? (?: \.\d\d?\. | /\d )  # "am 15.", "le 31/03"
    """,
    re.VERBOSE,
)
# dateparser makes a day of the year in "27年3月", and adds "pm" to "1 at night" and "11 at midday" in Chinese.
# It drops the French for "after" and for "a week on", and the Arabic for "in the evening".
_MISTRANSLATED = re.compile(
    r"(?<!\d)\d{1,3} ?[年년] ?\d+ ?[月월]|晚上? ?0?[0-5](?!\d)|中午 ?1[01]"
    r"|apr[eè]s(?!.demain| \d+ (?:j|sem|mois))| en (?:huit|8|15)$|مساء"
)

# Common spellings that dateparser lacks.
_BEFORE_TRANSLATING = {
    r"(?:(?<=\D)|(?<=\d{4}))[.!。]$": "",  # The last dot of "5.11." is part of the date.
    # The words for "on", "by" and "the". Told to skip the words that it lacks, dateparser also skips "not".
    r"^(?:(?:am|bis|zum|spätestens|pour|para|hasta|el|до|к) )+|\bde[mnr] (?=\d)|(?:まで)?に?$|까지$|에$|-го": "",
    "ae": "ä",
    "s demain": "s-demain",
    r"(?<=[日号天])(?=[\d上下中晚早])": " ",
    r"(?<![\d:.])(\d\d?) uhr": r"\1:00",
    **{
        f"^[{han}](?=[天周週个]|年[后後])": str(n)
        for n, han in enumerate(["一", "二两", *"三四五六七八九十"], 1)
    },
    "号": "日",
    r"[点點](\d\d)分?$": r":\1",
    r"[点點]$": ":00",
    r"[点點時]半$": ":30",
    "[ヶカ]月": "か月",
    r"^(\d\d?)[月월] ?(\d\d?)[日일]": r"\2.\1. ",  # It would become "3-4", which could be either way round.
}
_AFTER_TRANSLATING = {
    r"^0 day ago": "today",
    r"(?<=[a-z])\.": "",
    r"(?<=\d\.)(?=[a-z])": " ",
    r"^(\d\d?)\.$": r"\1th",
    rf"^in 1 week (?!sun)({_WEEKDAY})": r"\1 next week",  # Sunday begins the week for some, and ends it for others.
    r"(?<=\d{4}) year\.?": "",
    rf"({_MONTH} \d\d?) day": r"\1",
    r"\b([ap]m) ([\d:]+)$": r"\2 \1",
    r"^(?!in )(.+ \d\d?)(?: hour|:00) (\d\d)$": r"\1:\2",
    r"^(?!in )(.+) (\d\d?) hour$": r"\1 \2:00",
    r"(?<=:\d\d) hour$": "",
}

# Other translations may have lost their meaning: "the 15th of next month" becomes "in 1 month 15 day".
_DATE = rf"\d\d?\.? {_MONTH}(?: \d{{4}})?|\d{{4}} {_MONTH} \d\d?|\d+[./-]\d\d?[./-]\d*|\d+/\d+"
_DAY = (
    rf"(?:{_WEEKDAY} )?(?:{_DATE})(?: {_WEEKDAY})?|{_WEEKDAY}(?: next week)?|\d+th|today|tomorrow|in \d+ day"
)
_TIME = r"\d\d?(?:[:.]\d\d)?|(?!12)\d\d?:\d\d [ap]m"
_TRUSTED = re.compile(rf"(?:{_DAY})(?: (?:{_TIME}))?|in \d+ (?:year|month|week|hour|minute)")


def in_english(words: str) -> set[str]:
    """Return a translation from each language that knows every one of the words."""
    text = unicodedata.normalize("NFKC", words).lower().strip()
    if not _NOT_ENGLISH.search(text) or _MISTRANSLATED.search(text):
        return set()
    from dateparser.conf import settings  # It is slow to load, and an English date does not need it.
    from dateparser.languages.loader import default_loader

    text = _replace(_BEFORE_TRANSLATING, text)
    translations = set()
    for language in default_loader.get_locales(languages=_LANGUAGES.split()):
        if language.is_applicable(text, settings=settings):
            english = " ".join(language.translate(text, settings=settings).split())
            # "Tomorrow at 9h" would look like a length of time: "in 1 day 9 hour".
            if language.translate(text.partition(" ")[0], settings=settings) == "in 1 day":
                english = english.replace("in 1 day", "tomorrow", 1)
            translations.add(_replace(_AFTER_TRANSLATING, english))
    return set(filter(_TRUSTED.fullmatch, translations))


def _replace(replacements: dict[str, str], text: str) -> str:
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    return text
