"""What the card says of emphasis that was not read."""

RED_NUMBERS = "colour was not read, and numbers shown in red may be negative"
STATUS_COLOURS = "colour was not read, and cells shaded red, amber or green may show a status"
INVISIBLE_TEXT = (
    "text that may be invisible (tiny, covered, or coloured like its background) was read as if shown"
)
TAB_COLOURS = "the colours of sheet tabs were not read, and red, amber or green may show a status"
HIGHLIGHTING = "highlighting was not read, and may mark a choice"
UNDERLINING = "underlining was not read, and may mark a choice or an insertion"
BOLD_CELLS = "bold type was not read, and may set some cells apart"
TEXT_COLOURS = "the colour of text was not read, and may set some of it apart"
SHADING = "the shading of cells or shapes was not read, and may set some of them apart"
INDENTS = "indents were not read, and may show that some rows are part of others"
DRAWN_MARKS = "drawn marks, such as rings, crosses, bars or icons, were not read"
ARRANGEMENT = "arrows and the positions of shapes were not read, so a diagram may lose its order or grouping"

IN_ORDER = (
    RED_NUMBERS,
    STATUS_COLOURS,
    TAB_COLOURS,
    INVISIBLE_TEXT,
    HIGHLIGHTING,
    UNDERLINING,
    BOLD_CELLS,
    TEXT_COLOURS,
    SHADING,
    INDENTS,
    DRAWN_MARKS,
    ARRANGEMENT,
)
