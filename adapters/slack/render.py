"""Cards and forms as Block Kit, within Slack's limits."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from math import dist

from adapters.slack import mrkdwn
from adapters.slack.api import Payload
from bot.ports.cards import (
    Button,
    Card,
    Field,
    Form,
    Grid,
    Keep,
    Line,
    Section,
    Span,
    Speaker,
    clipped,
    line,
    shrink,
    units,
    without_grids,
    without_links,
)

BLOCKS_LIMIT = 50
SECTION_LIMIT = 3000
LAYOUT_LIMIT = 12_000  # Undocumented: Slack refuses a message's blocks at about 13,200 characters in all.
TEXT_LIMIT = 4000
FILE_LINK_ROOM = 400
TABLE_ROWS = 100
TABLE_COLUMNS = 20
TABLE_LIMIT = 10_000
CHOICE_LIMIT = 75
NAME_LIMIT = 80
OPENS_FORM = ":form"  # How the action id of a button that opens a form ends.
BUTTON_LIMIT = 75
FORM_TITLE_LIMIT = 24
LABEL_LIMIT = 2000
INPUT_LIMIT = 3000

_ICONS = {
    ":red_circle:": 0xDD2E44,
    ":large_orange_circle:": 0xF4900C,
    ":large_yellow_circle:": 0xFDCB58,
    ":large_green_circle:": 0x3BB165,
    ":large_blue_circle:": 0x3B88E0,
    ":large_purple_circle:": 0x9B59C6,
    ":white_circle:": 0xC0C0C0,
}


def layouts(card: Card) -> Iterator[Payload]:
    """The card's message, and then plainer ones to send if Slack refuses it."""
    yield message(card)
    if any(section.grid for section in card.sections):
        yield message(without_grids(card))
    yield plain_message(card)


def message(card: Card) -> Payload:
    """Render a card as blocks and as text. Screen readers and notifications get only the text."""
    spoken = _text(shrink(without_links(signed(card)), _text_fits))
    return {"text": spoken or "Roundtable", "blocks": _blocks(shrink(card, _blocks_fit))}


def plain_message(card: Card) -> Payload:
    """Render a card as text alone. The empty `blocks` clears the blocks of a message that is being edited."""
    return {"text": _text(shrink(card, _text_fits)) or "Roundtable", "blocks": []}


def persona(speaker: Speaker) -> Payload:
    icon = min(_ICONS, key=lambda name: dist(_ICONS[name].to_bytes(3), speaker.colour.to_bytes(3)))
    return {"username": clipped(mrkdwn.one_line(speaker.name), NAME_LIMIT), "icon_emoji": icon}


def signed(card: Card) -> Card:
    """The card with its speaker's name in its title, for where Slack shows only the app's name."""
    if not card.speaker:
        return card
    return replace(
        card, title=" · ".join(filter(None, [card.speaker.name, card.title])), speaker=None, notify=()
    )


def modal(form: Form, callback: str, metadata: Payload) -> Payload:
    return {
        "type": "modal",
        "callback_id": callback,
        "private_metadata": json.dumps(metadata),
        "title": _label(form.title, FORM_TITLE_LIMIT),
        "submit": _label("Submit", FORM_TITLE_LIMIT),
        "blocks": [
            *(_block(text, small=False) for text in _passages(Section(form.intro))),
            *map(_input, form.fields),
        ],
    }


def home(card: Card) -> Payload:
    return {"type": "home", "blocks": _blocks(shrink(card, _blocks_fit))}


def _mentions(card: Card) -> str:
    return " ".join(f"<@{person}>" for person in card.mentions if re.fullmatch(r"[UW][A-Z0-9]+", person))


def _text(card: Card) -> str:
    sections = ("\n".join(_rows(section)) for section in _sections(card))
    return "\n\n".join(filter(None, [*sections, _mentions(card)]))


def _overflows(card: Card, limit: int) -> bool:
    """Return whether the card's rows exceed the limit, rendering only as many as it takes to know."""
    lengths = (units(row) for section in _sections(card) for row in _rows(section))
    return any(total > limit for total in accumulate(lengths))


def _text_fits(card: Card) -> bool:
    limit = TEXT_LIMIT - (FILE_LINK_ROOM if card.file else 0)
    return not _overflows(card, limit) and units(_text(card)) <= limit


def _blocks_fit(card: Card) -> bool:
    if _overflows(card, LAYOUT_LIMIT):
        return False
    blocks = _blocks(card)
    return len(blocks) <= BLOCKS_LIMIT and units(json.dumps(blocks, ensure_ascii=False)) <= LAYOUT_LIMIT


def _blocks(card: Card) -> list[Payload]:
    blocks = _section_blocks(_sections(card)[0])
    # Slack allows one table in a message.
    tabled = next((section for section in card.sections if section.grid and _table_fits(section.grid)), None)
    first = True
    for section in card.sections:
        if shown := _section_blocks(section, section.grid if section is tabled else None):
            # Phones draw no gap between blocks, so add a divider. Small print is distinct enough without one.
            blocks += shown if first or section.small else [{"type": "divider"}, *shown]
            first, tabled = False, None if section is tabled else tabled
    if mentions := _mentions(card):
        blocks.append(_block(mentions, small=False))
    if card.buttons:
        blocks.append({"type": "actions", "elements": [_button(*each) for each in enumerate(card.buttons)]})
    return blocks


def _sections(card: Card) -> tuple[Section, ...]:
    return Section((), card.title, keep=Keep.ALWAYS), *card.sections


def _section_blocks(section: Section, grid: Grid | None = None) -> list[Payload]:
    if grid:
        return [*_section_blocks(replace(section, lines=())), _table(grid)]
    return [_block(text, section.small) for text in _passages(section)]


def _table_fits(grid: Grid) -> bool:
    rows = (grid.header, *grid.rows)
    size = sum(units(cell) for row in rows for cell in row)
    return len(rows) <= TABLE_ROWS and 0 < len(grid.header) <= TABLE_COLUMNS and size <= TABLE_LIMIT


def _table(grid: Grid) -> Payload:
    def cells(row: Sequence[str]) -> list[Payload]:
        # Slack refuses an empty cell.
        return [{"type": "raw_text", "text": mrkdwn.one_line(cell).strip() or "-"} for cell in row]

    return {
        "type": "table",
        "column_settings": [{"is_wrapped": True} for _ in grid.header],
        "rows": [cells(row) for row in (grid.header, *grid.rows)],
    }


def _block(text: str, small: bool) -> Payload:
    content = {"type": "mrkdwn", "text": text, "verbatim": True}
    if small:
        return {"type": "context", "elements": [content]}
    return {"type": "section", "text": content, "expand": True}


def _passages(section: Section) -> list[str]:
    passages: list[str] = []
    for row in _rows(section):
        if passages and units(f"{passages[-1]}\n{row}") <= SECTION_LIMIT:
            passages[-1] += f"\n{row}"
        else:
            passages.append(row)
    return passages


def _rows(section: Section) -> Iterator[str]:
    for each in (line(Span(section.title, "bold")), *section.lines):
        yield from filter(None, _wrapped(each))


def _wrapped(whole: Line) -> list[str]:
    """Render a line as rows that each fit a section block.

    The line is cut before it is marked up, so that no cut falls inside an escape, a style or a link.
    """
    if units(row := mrkdwn.render(whole)) <= SECTION_LIMIT:
        return [row]
    middle = len(whole.text) // 2
    cut = whole.text.rfind(" ", middle // 2, middle) + 1 or middle
    before, after = [], []
    for span in whole.spans:
        before.append(replace(span, text=span.text[:cut]))
        after.append(replace(span, text=span.text[cut:]))
        cut = max(cut - len(span.text), 0)
    return _wrapped(line(*before, kind=whole.kind)) + _wrapped(line(*after, kind=whole.kind))


def _button(position: int, button: Button) -> Payload:
    # Slack wants each action id to be unique in its block, and refuses an empty value.
    element = {"type": "button", "action_id": f"{button.action}:{position}{OPENS_FORM * button.opens_form}"}
    value = {"value": button.value} if button.value else {}
    return {**element, **value, "text": _label(button.label, BUTTON_LIMIT)}


def _input(field: Field) -> Payload:
    return {
        "type": "input",
        "block_id": field.name,
        "label": _label(field.label, LABEL_LIMIT),
        "optional": not field.required,
        "element": {"action_id": "text", **_element(field)},
        **({"hint": _label(field.hint, LABEL_LIMIT)} if field.hint else {}),
    }


def _element(field: Field) -> Payload:
    if field.kind == "person":
        return {"type": "users_select"} | ({"initial_user": field.value} if field.value else {})
    # A picker cannot be emptied, so a date that is set gets a box.
    if field.kind == "date" and not field.value:
        return {"type": "datepicker"}
    return _choice(field) if field.choices else _box(field)


def _box(field: Field) -> Payload:
    limit = min(field.max_length, INPUT_LIMIT)
    initial = {"initial_value": clipped(field.value, limit)} if field.value else {}
    return {"type": "plain_text_input", "multiline": field.kind == "text", "max_length": limit, **initial}


def _choice(field: Field) -> Payload:
    options = {value: {"value": value, "text": _label(label, CHOICE_LIMIT)} for value, label in field.choices}
    initial = {"initial_option": options[field.value]} if field.value in options else {}
    return {"type": "radio_buttons", "options": list(options.values()), **initial}


def _label(text: str, limit: int) -> Payload:
    return {"type": "plain_text", "text": clipped(mrkdwn.one_line(text), limit) or "…", "emoji": False}
