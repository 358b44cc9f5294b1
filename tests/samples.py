"""Small files of each ordinary format, built in memory."""

import io
from collections.abc import Sequence
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from docx import Document
from fpdf import FPDF
from PIL import Image, ImageDraw
from pptx import Presentation


def pdf(pages: Sequence[str | bytes | list], password: str = "") -> bytes:
    """A string is a page of Windows-1252 text, bytes are an image that fills its page, and a list is a table's rows."""
    document = FPDF()
    document.core_fonts_encoding = "windows-1252"
    document.set_font("Helvetica", size=11)
    if password:
        document.set_encryption(owner_password=password, user_password=password)
    for page in pages:
        document.add_page()
        if isinstance(page, bytes):
            document.image(page, x=0, y=0, w=document.w, h=document.h)
        elif isinstance(page, list):
            with document.table(page):
                pass
        else:
            document.multi_cell(0, text=page, align="L")
    return bytes(document.output())


def scanned_pdf(pages: int = 1) -> bytes:
    return pdf([png()] * pages)


def docx(markdown: str, pictures: Sequence[bytes] = ()) -> bytes:
    """Understands `#` headings and paragraphs, with a blank line between them."""
    document = Document()
    for block in markdown.strip().split("\n\n"):
        marks, _, title = block.partition(" ")
        if set(marks) == {"#"}:
            document.add_heading(title, level=len(marks))
        else:
            document.add_paragraph(block)
    for picture in pictures:
        document.add_picture(io.BytesIO(picture))
    return saved(document)


def xlsx(sheets: dict[str, list[list]], hidden: Sequence[str] = ()) -> bytes:
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return saved(workbook)


def pptx(slides: Sequence[tuple[str, str, str]]) -> bytes:
    """Each slide is a title, a body and the speaker's notes."""
    deck = Presentation()
    for title, body, notes in slides:
        slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Title and Content"))
        slide.shapes.title.text = title
        slide.placeholders[1].text = body
        if notes:
            slide.notes_slide.notes_text_frame.text = notes
    return saved(deck)


def png(text: str = "Error rate: 4.2%", size: tuple[int, int] = (320, 200)) -> bytes:
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((10, 10), text, fill="black", font_size=20)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def opendocument(kind: str, body: str, styles: str = "") -> bytes:
    """`kind` is text, spreadsheet or presentation, and `body` is the XML inside that element."""
    prefixes = {name: name for name in ("office", "text", "table", "style", "presentation")} | {
        "draw": "drawing"
    }
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in prefixes.items()
    )
    content = (
        f"<office:document-content {namespaces}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
        f"<office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def saved(document) -> bytes:
    document.save(file := io.BytesIO())
    return file.getvalue()


def zipped(members: dict[str, str | bytes]) -> bytes:
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
