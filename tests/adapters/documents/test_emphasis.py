"""Highlighting, underlining, colour and arrows are named, and house style is not."""

import io

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import RGBColor
from fpdf import FPDF
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Color, Font, PatternFill
from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE

from adapters.documents.colours import STATUS_COLOURS
from adapters.documents.emphasis.judge import ARRANGEMENT, HIGHLIGHTING, SHADING, TEXT_COLOURS, UNDERLINING
from tests import samples
from tests.adapters.documents.test_opendocument import span, style
from tests.adapters.documents.test_slides import PLACE
from tests.adapters.documents.test_word import run, word

BLUE, PALE, YELLOW = "0070C0", "DDEBF7", "FFFF00"
LINK_LOOK = f'<w:color w:val="{BLUE}"/><w:u w:val="single"/>'


@pytest.fixture
def named(seen):
    return lambda name, data: list(seen(name, data)[1])


@pytest.mark.parametrize(
    ("look", "clauses"),
    [
        ('<w:highlight w:val="yellow"/>', [HIGHLIGHTING]),
        (f'<w:shd w:fill="{YELLOW}"/>', [HIGHLIGHTING]),
        ('<w:u w:val="double"/>', [UNDERLINING]),
        (f'<w:color w:val="{BLUE}" w:themeColor="accent1"/>', [TEXT_COLOURS]),
        ('<w:color w:val="A6A6A6"/>', [TEXT_COLOURS]),
        (
            '<w:color w:val="222222"/><w:u w:val="none"/><w:highlight w:val="none"/><w:shd w:fill="FFFFFF"/>',
            [],
        ),
        ('<w:vanish/><w:highlight w:val="yellow"/>', ["2 hidden passages were not read"]),
    ],
)
def test_word_names_each_once(named, look, clauses):
    paragraph = f"<w:p>{run('Acme or ')}{run('Globex', look)}</w:p>"
    assert named("a.docx", word(paragraph * 2)) == clauses


@pytest.mark.parametrize(
    "content",
    [
        f"<w:hyperlink>{run('terms', LINK_LOOK)}</w:hyperlink>",
        f"<w:r><w:instrText>HYPERLINK x</w:instrText></w:r>{run('terms', LINK_LOOK)}",
        run("www.example.com", LINK_LOOK),
        run("  __  ", LINK_LOOK),
    ],
)
def test_words_links_and_blanks_are_not_named(named, content):
    assert named("a.docx", word(f"<w:p>{run('See ')}{content}</w:p>")) == []


def test_words_own_styles_are_not_named_and_an_authors_is(named):
    document = docx.Document()
    document.add_heading().add_run("Plan").underline = True
    document.add_paragraph("A motto", "Intense Quote").add_run("!", "Intense Reference")
    document.add_table(3, 2, "Light Shading Accent 1").cell(1, 1).text = "5"
    assert named("a.docx", samples.saved(document)) == []
    document.styles.add_style("Committed", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor(0, 0, 255)
    document.add_paragraph().add_run("Billing", "Committed")
    assert named("a.docx", samples.saved(document)) == [TEXT_COLOURS]


def test_a_bold_underlined_line_is_a_heading(named):
    marked = run("Costs", '<w:b/><w:u w:val="single"/>')
    assert named("a.docx", word(f"<w:p>{marked}</w:p>")) == []
    assert named("a.docx", word(f"<w:p>{run('See ')}{marked}</w:p>")) == [UNDERLINING]


def test_a_colour_that_all_the_text_has_is_not_named(named):
    assert named("a.html", "<body style='color: navy'><p>Acme<p>Globex") == []


def test_an_arrow_in_word_and_a_highlight_in_rtf_are_named(named):
    arrow = '<w:r><w:pict><line xmlns="urn:schemas-microsoft-com:vml"><stroke endarrow="block"/></line></w:pict></w:r>'
    assert named("a.docx", word(f"<w:p>{run('Flow')}{arrow}</w:p>")) == [ARRANGEMENT]
    assert named("a.rtf", rb"{\rtf1 Acme {\highlight7 Globex}}") == [HIGHLIGHTING]


def table_of(kind, shades):
    """A file with one table, whose cells have these shades."""

    def markup(row, cell):
        return "".join(row.format("".join(map(cell, each))) for each in shades)

    if kind == "html":
        return "<table>" + markup("<tr>{}", lambda shade: f"<td style='background: #{shade}'>x")
    if kind == "docx":
        cell = f'<w:tc><w:tcPr><w:shd w:fill="{{}}"/></w:tcPr><w:p>{run("x")}</w:p></w:tc>'
        return word(f"<w:tbl>{markup('<w:tr>{}</w:tr>', cell.format)}</w:tbl>")
    if kind == "ods":
        cell = '<table:table-cell table:style-name="c{}"><text:p>x</text:p></table:table-cell>'
        rows = markup("<table:table-row>{}</table:table-row>", cell.format)
        used = {shade for row in shades for shade in row}
        styles = "".join(
            style(f"c{each}", "table-cell", f'style:background-color="#{each}"') for each in used
        )
        return samples.opendocument("spreadsheet", f"<table:table>{rows}</table:table>", styles)
    book = openpyxl.Workbook()
    for row, row_shades in enumerate(shades, start=1):
        for column, shade in enumerate(row_shades, start=1):
            book.active.cell(row, column, "x").fill = PatternFill("solid", shade)
    return samples.saved(book)


SHADES = {".": "FFFFFF", "b": BLUE, "p": PALE, "y": YELLOW, "g": "00B050"}
TABLES = {
    "bbb ... ...": [],
    "bbb ppp ... ppp ...": [],
    "bbb p.. p.. p..": [],
    "bbb ... ppp ...": [SHADING],
    "... yyy ... yyy": [SHADING],
    "... ... y.. ...": [SHADING],
    "... ..p ..p": [SHADING],
    "... ..y ..g": [STATUS_COLOURS],
}


@pytest.mark.parametrize("kind", ["docx", "xlsx", "ods", "html"])
@pytest.mark.parametrize("layout", TABLES)
def test_shading_is_named_unless_it_is_a_header_bands_or_labels(named, kind, layout):
    shades = [[SHADES[letter] for letter in row] for row in layout.split()]
    assert named(f"a.{kind}", table_of(kind, shades)) == TABLES[layout]


@pytest.mark.parametrize(
    ("place", "change", "clauses"),
    [
        ("B3", {"font": Font(u="single")}, [UNDERLINING]),
        ("B3", {"font": Font(color=Color(theme=4))}, [TEXT_COLOURS]),
        ("B3", {"fill": PatternFill("solid", Color(indexed=44))}, [SHADING]),
        ("A3", {"value": CellRichText("Acme ", TextBlock(InlineFont(color=BLUE), "Pro"))}, [TEXT_COLOURS]),
        ("B3", {"font": Font(u="singleAccounting")}, []),
        ("A3", {"font": Font(u="single", color=BLUE), "hyperlink": "https://example.com"}, []),
        ("B2", {"font": Font(u="single", color=BLUE), "fill": PatternFill("solid", PALE)}, []),
    ],
)
def test_excel(named, place, change, clauses):
    book = openpyxl.Workbook()
    for row in (["Prices"], ["vendor", "cost"], ["Acme", 5], ["Globex", 7]):
        book.active.append(row)
    for name, value in change.items():
        setattr(book.active[place], name, value)
    assert named("a.xlsx", samples.saved(book)) == clauses


@pytest.fixture
def deck():
    return Presentation(io.BytesIO(samples.pptx([("Plan", "Acme\nGlobex", "")])))


@pytest.mark.parametrize(
    ("placeholder", "link", "clauses"),
    [(1, None, [UNDERLINING, TEXT_COLOURS]), (1, "https://example.com", []), (0, None, [])],
)
def test_a_slides_text_is_named_unless_it_is_a_link_or_the_title(named, deck, placeholder, link, clauses):
    text = deck.slides[0].placeholders[placeholder].text_frame.paragraphs[0].runs[0]
    text.font.underline, text.font.color.theme_color = True, MSO_THEME_COLOR.ACCENT_2
    text.hyperlink.address = link
    assert named("a.pptx", samples.saved(deck)) == clauses


def test_a_slides_highlight_and_its_odd_box_out_are_named(named, deck):
    for label in ("Buy", "Build"):
        box = deck.slides[0].shapes.add_shape(MSO_SHAPE.RECTANGLE, *PLACE)
        box.text = label
    assert named("a.pptx", samples.saved(deck)) == []
    box.fill.solid()
    box.fill.fore_color.theme_color = MSO_THEME_COLOR.ACCENT_2
    look = box.text_frame.paragraphs[0].runs[0]._r.get_or_add_rPr()
    space = etree.QName(look).namespace
    etree.SubElement(etree.SubElement(look, f"{{{space}}}highlight"), f"{{{space}}}srgbClr", val=YELLOW)
    assert named("a.pptx", samples.saved(deck)) == [HIGHLIGHTING, SHADING]


@pytest.mark.parametrize("drawn", ["rule", "connector", "arrow", "matrix"])
def test_a_diagram_is_named_and_a_rule_is_not(named, deck, drawn):
    shapes = deck.slides[0].shapes
    line = shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *PLACE)
    if drawn == "connector":
        line.begin_connect(shapes.add_shape(MSO_SHAPE.RECTANGLE, *PLACE), 0)
    elif drawn == "arrow":
        shapes.add_shape(MSO_SHAPE.LEFT_ARROW, *PLACE)
    elif drawn == "matrix":
        for label in ("Cheap", "Dear", "Acme", "Globex"):
            shapes.add_textbox(*PLACE).text = label
    assert named("a.pptx", samples.saved(deck)) == ([] if drawn == "rule" else [ARRANGEMENT])


@pytest.mark.parametrize(
    ("look", "clause"),
    [
        (f'style:background-color="#{YELLOW}"', HIGHLIGHTING),
        ('style:text-underline-style="solid"', UNDERLINING),
        (f'style:color="#{BLUE}"', TEXT_COLOURS),
    ],
)
def test_opendocument_text(named, look, clause):
    def of(body):
        return named(
            "a.odt", samples.opendocument("text", body + "<text:p>Acme</text:p>", style("s", "text", look))
        )

    marked = span("s", "Globex")
    assert of(f"<text:p>{marked}</text:p>") == [clause]
    in_heading_and_link = of(f"<text:h>{marked}</text:h><text:p><text:a>{marked}</text:a></text:p>")
    assert in_heading_and_link == [clause] * (clause == HIGHLIGHTING)


@pytest.mark.parametrize(
    ("drawn", "clauses"),
    [
        ("<draw:connector/>", [ARRANGEMENT]),
        ('<draw:line draw:style-name="s"/>', [ARRANGEMENT]),
        ("<draw:line/>", []),
    ],
)
def test_opendocument_arrows(named, drawn, clauses):
    box = "<draw:frame><draw:text-box><text:p>Order</text:p></draw:text-box></draw:frame>"
    head = style("s", "graphic", 'draw:marker-end="Arrow"')
    data = samples.opendocument("presentation", f"<draw:page>{box}{drawn}</draw:page>", head)
    assert named("a.odp", data) == clauses


PAGES = {
    "<mark>Globex</mark>": [HIGHLIGHTING],
    "<style>.on { background: yellow }</style><span class=on><b>Globex</b></span>": [HIGHLIGHTING],
    "<style>b { text-decoration: underline line-through }</style><b>Globex</b>": [UNDERLINING],
    "<ins>Globex</ins>": [UNDERLINING],
    "<span style='text-decoration: underline'>Globex</span>": [UNDERLINING],
    "<font color=blue>Globex</font>": [TEXT_COLOURS],
    "<style>.on { color: #0070c0 }</style><p class=on>Globex": [TEXT_COLOURS],
    "<style>a, h2, code { color: blue; text-decoration: underline }</style><a href=x>a</a><h2>b</h2><code>c</code>": [],
    "<div style='background: #def'>Globex</div><footer style='color: teal'>Imprint</footer>": [],
    "<p hidden><mark>Globex</mark>": ["1 hidden passage was not read"],
}


@pytest.mark.parametrize("source", PAGES)
def test_html(named, source):
    assert named("a.html", f"<p>Acme</p>{source}") == PAGES[source]


@pytest.fixture
def pdf():
    document = FPDF()
    document.set_font("Helvetica")
    document.add_page()
    document.write(text="We could buy from Acme or ")
    return document


@pytest.mark.parametrize(("kind", "clause"), [("Highlight", HIGHLIGHTING), ("Underline", UNDERLINING)])
def test_a_pdfs_annotation_is_named(named, pdf, kind, clause):
    with pdf.highlight("", type=kind):
        pdf.text(20, 40, "Globex")
    assert f"{clause} (p. 1)" in named("a.pdf", bytes(pdf.output()))


@pytest.mark.parametrize(
    ("size", "link", "clauses"),
    [(12, "", [UNDERLINING, TEXT_COLOURS]), (12, "https://example.com", []), (18, "", [])],
)
def test_a_pdfs_text_is_named_unless_it_is_a_link_or_a_heading(named, pdf, size, link, clauses):
    pdf.set_font(style="U", size=size)
    pdf.set_text_color(0, 0, 255)
    pdf.write(text="Globex", link=link)
    assert named("a.pdf", bytes(pdf.output())) == [f"{clause} (p. 1)" for clause in clauses]


@pytest.mark.parametrize(("margin", "clauses"), [(0, [f"{HIGHLIGHTING} (p. 1)"]), (20, [])])
def test_a_pdfs_printed_highlight_is_named_and_a_header_cell_is_not(named, pdf, margin, clauses):
    pdf.set_fill_color(255, 255, 0)
    pdf.rect(20, 36, pdf.get_string_width("Globex") + margin, 5, "F")
    pdf.text(20, 40, "Globex")
    assert named("a.pdf", bytes(pdf.output())) == clauses
