"""Cards on a terminal. Text is never read as markup, and holds no escape sequences."""

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from bot.ports.cards import Card, Grid, Line, Section
from bot.text import printable

_STYLES = {
    "plain": Style(),
    "bold": Style(bold=True),
    "italic": Style(italic=True),
    "code": Style(color="cyan"),
}
_MARKS = {"bullet": "• ", "quote": "  │ "}


def show(console: Console, card: Card) -> None:
    """Print a card and a blank line, without the padding that its layout leaves at the ends of lines."""
    for segments in [*console.render_lines(render(card), pad=False), []]:
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)
    if card.file:
        console.print(
            Text(printable(card.file.data.decode(errors="replace")).rstrip() + "\n"), soft_wrap=True
        )


def render(card: Card) -> RenderableType:
    parts: list[RenderableType] = []
    if card.speaker:
        parts.append(_text(card.speaker.name, Style(bold=True, color=f"#{card.speaker.colour:06x}")))
    if card.title:
        parts += [_text(card.title, Style(bold=True, underline=True))]
    for number, section in enumerate(card.sections):
        spaced = (number > 0 or bool(card.title)) and not card.speaker
        parts.append(Padding(_section(section), (int(spaced), 0, 0, 2 * bool(card.speaker)), expand=False))
    return Group(*parts)


def _section(section: Section) -> RenderableType:
    title = [_text(section.title, Style(bold=True))] if section.title else []
    if section.grid:
        return Group(*title, _table(section.grid))
    return Group(*title, *(_line(line, Style(dim=section.small or None)) for line in section.lines))


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in grid.header:
        table.add_column(_text(heading, Style()), overflow="fold")
    for row in grid.rows:
        table.add_row(*(_text(cell, Style()) for cell in row))
    return table


def _line(line: Line, base: Style) -> RenderableType:
    spans = (
        _text(span.text, _STYLES[span.style] + Style(link=printable(span.url) or None)) for span in line.spans
    )
    text = Text.assemble(*spans, style=base)
    if line.kind == "text":
        return text
    hanging = Table.grid()
    hanging.add_column(no_wrap=True)
    hanging.add_column(overflow="fold")
    hanging.add_row(_MARKS[line.kind], text)
    return hanging


def _text(text: str, style: Style) -> Text:
    return Text(" ".join(printable(f"|{text}|").split())[1:-1], style)
