"""Emphasis in an RTF file."""

import re

from adapters.documents.colours import BLACK, UNKNOWN, WHITE, hue, is_white, on_white
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Span
from adapters.documents.office.rtf_scan import Control, Text, scan

RECTANGLE, PICTURE = b"1", b"75"  # Kinds of shape.

_COLOUR_TABLE = re.compile(rb"\\colortbl([^}]*)")
_CHANNEL = re.compile(rb"\\(?:red|green|blue)(\d{1,3})")
_STYLE = re.compile(
    rb"\{\\s(\d{1,9}+)[^;{}]{0,1000}? (heading \d|(?:sub)?title|caption|toc \d);", re.IGNORECASE
)
_BACKGROUND = re.compile(rb"\\background|\\shpfblwtxt1")
_SHAPE_SETTING = re.compile(rb"\\sn (\w{1,40})\}\s?\{\\sv (\d{1,9})")
_AWAY_FROM_TEXT = re.compile(rb"\\shp(?:fblwtxt1|fhdr1|bypage|bymargin)")
_ARROW = re.compile(rb"Arrowhead\}\s?\{\\sv [1-9]|\\dpa(?:start|end)")


def see_rtf(data: bytes, emphasis: Emphasis) -> None:
    colours = _colours(data)
    roles = {int(number): name.decode() for number, name in _STYLE.findall(data)}
    body: list[Span] = []
    rows: list[list[Cell]] = []
    cells: list[list[Span]] = [[]]
    shades = [""]  # A row lists its cells' shades, each ended by \cellx, apart from their text.
    for piece in scan(data):
        match piece:
            case Text(_, settings) if b"intbl" in settings:
                cells[-1].append(_span(piece, colours, roles))
            case Text():
                body.append(_span(piece, colours, roles))
                if rows:
                    _see_table(rows, emphasis)
                    rows = []
            case Control(b"trowd"):
                shades = [""]
            case Control(b"clcbpat", number):
                shades[-1] = colours.get(number, "")
            case Control(b"cellx"):
                shades.append("")
            case Control(b"cell"):
                cells.append([])
            case Control(b"row"):
                rows.append([Cell(*each) for each in zip(shades[:-1], cells, strict=False)])
                cells = [[]]
    _see_table(rows, emphasis)
    emphasis.see_text(body)
    emphasis.see_visibility(body, UNKNOWN if _BACKGROUND.search(data) else WHITE)
    emphasis.notice(clauses.INVISIBLE_TEXT, any(map(_floats_over_text, data.split(rb"\shpinst")[1:])))
    emphasis.notice(clauses.ARRANGEMENT, _ARROW.search(data))


def _see_table(rows: list[list[Cell]], emphasis: Emphasis) -> None:
    emphasis.see_table(rows)
    for cell in (cell for row in rows for cell in row):
        emphasis.see_visibility(cell.spans, cell.shade or WHITE)


def _floats_over_text(shape: bytes) -> bool:
    """A picture or a filled box that is placed by its paragraph, and that the text runs under."""
    source = shape.partition(rb"\shprslt")[0]
    settings = dict(_SHAPE_SETTING.findall(source))
    kind = settings.get(b"shapeType")
    is_opaque = kind == PICTURE or (kind == RECTANGLE and settings.get(b"fFilled") != b"0")
    return is_opaque and rb"\shpwr3" in source and not _AWAY_FROM_TEXT.search(source)


def _colours(data: bytes) -> dict[int, str]:
    table = _COLOUR_TABLE.search(data)
    entries = ([*map(int, _CHANNEL.findall(entry))] for entry in (table[1] if table else b"").split(b";"))
    return {number: on_white(*entry) for number, entry in enumerate(entries) if len(entry) == 3}


def _span(piece: Text, colours: dict[int, str], roles: dict[int, str]) -> Span:
    text, settings = piece

    def colour(word: bytes) -> str:
        return colours.get(settings.get(word, -1), "")

    level = settings.get(b"outlinelevel", 9)  # 9 is body text.
    role = roles.get(settings.get(b"s", 0)) or (f"level {level}" if level < 9 else BODY)
    shaded = any(hue(colour(word)) for word in (b"cb", b"chcbpat", b"cbpat"))
    return Span(
        text,
        colour(b"cf") or (BLACK if colour(b"highlight") else ""),  # On a dark shade it would turn white.
        underlined=bool(settings.get(b"ul")),
        highlighted=(bool(settings.get(b"highlight")) and not is_white(colour(b"highlight")))
        or (shaded and role == BODY),
        bold=bool(settings.get(b"b")),
        role=EXEMPT if b"fldrslt" in settings else role,
        size=settings.get(b"fs", 0) / 2,
        backdrop=colour(b"highlight") or colour(b"chcbpat") or colour(b"cb") or colour(b"cbpat"),
    )
