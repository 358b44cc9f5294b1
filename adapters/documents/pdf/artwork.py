"""Everything on a page that is not its letters: pictures, lines, shapes and annotations."""

from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from typing import NamedTuple

from pypdfium2 import PdfObject, PdfPage, raw

from adapters.documents.colours import UNKNOWN, on_white
from adapters.documents.pdf.geometry import Box

THICKEST_LINE = 3  # points
MIN_COLOURFULNESS = 60  # The gap between a colour's strongest and weakest channels, of 255.
MAX_PATHS = 3000  # A page with more is a map or a plan.


class Painted(NamedTuple):
    box: Box
    colour: str
    order: int
    """What has a higher one is painted later."""
    item: PdfObject


@dataclass
class Artwork:
    pictures: list[Box] = field(default_factory=list)
    lines: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    """Curves, slanting strokes and coloured boxes. Those with no text on them are drawings."""
    hiding_places: list[Box] = field(default_factory=list)
    """White or invisible text, and black boxes."""
    tick_boxes: list[Box] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)
    """The stretches that an annotation strikes out."""
    fills: list[tuple[Box, str]] = field(default_factory=list)
    """Each filled shape with its colour, in the order of painting."""
    texts: list[Painted] = field(default_factory=list)
    """Without those that are set to be invisible, as the recognised text of a scan is."""
    areas: list[Painted] = field(default_factory=list)
    """Pictures and filled shapes."""
    links: list[Box] = field(default_factory=list)
    has_coloured_text: bool = False
    highlight_annotation: bool = False
    underline_annotation: bool = False
    annotated: bool = False
    crowded: bool = False

    def turn(self, quarters: int) -> None:
        places = self.pictures, self.lines, self.shapes, self.hiding_places, self.tick_boxes, self.strikes
        for boxes in (*places, self.links):
            boxes[:] = [box.turned(quarters) for box in boxes]
        self.fills = [(box.turned(quarters), colour) for box, colour in self.fills]
        for painted in (self.texts, self.areas):
            painted[:] = [each._replace(box=each.box.turned(quarters)) for each in painted]

    def paint(self, kind: list[Painted], item: PdfObject, box: Box, colour: str) -> None:
        kind.append(Painted(box, colour, len(self.texts) + len(self.areas), item))


def read_artwork(page: PdfPage, quarters: int) -> Artwork:
    """Its boxes are turned by the same quarters as the letters'."""
    artwork, paths = Artwork(), 0
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            artwork.pictures.append(_box(item))
            artwork.paint(artwork.areas, item, artwork.pictures[-1], UNKNOWN)
        elif item.type == raw.FPDF_PAGEOBJ_TEXT:
            _add_text(item, artwork)
        elif item.type == raw.FPDF_PAGEOBJ_PATH and (paths := paths + 1) <= MAX_PATHS:
            _add_path(item, artwork)
    artwork.crowded = paths > MAX_PATHS
    _add_annotations(page, artwork)
    artwork.turn(quarters)
    return artwork


def _box(item: PdfObject) -> Box:
    bounds = item.get_bounds()
    while item := item.container:  # Inside a form, places are relative to it.
        bounds = item.get_matrix().on_rect(*bounds)
    return Box(*bounds)


def _fill(item: PdfObject) -> tuple[int, ...]:
    """Red, green, blue and opacity."""
    channels = [c_uint(128) for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(item, *channels)
    return tuple(channel.value for channel in channels)


def _add_text(item: PdfObject, artwork: Artwork) -> None:
    box = _box(item)
    red, green, blue, opacity = _fill(item)
    invisible = raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    if not invisible and opacity:
        artwork.paint(artwork.texts, item, box, on_white(red, green, blue))
    if invisible or opacity == 0 or min(red, green, blue) > 245:
        artwork.hiding_places.append(box)
    artwork.has_coloured_text |= max(red, green, blue) > 0


def _add_path(item: PdfObject, artwork: Artwork) -> None:
    box = _box(item)
    if min(box.width, box.height) <= THICKEST_LINE:
        artwork.lines += [box] if _is_square_cornered(item) else []
        return
    filled, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(item, filled, stroked)
    red, green, blue, opacity = _fill(item)
    lightest, darkest = max(red, green, blue), min(red, green, blue)
    if filled.value:
        artwork.fills.append((box, on_white(red, green, blue, opacity / 255)))
        artwork.paint(artwork.areas, item, *artwork.fills[-1])
    if filled.value and lightest < 40:
        artwork.hiding_places.append(box)
    if (filled.value and lightest - darkest > MIN_COLOURFULNESS) or not _is_square_cornered(item):
        artwork.shapes.append(box)
    elif stroked.value and abs(box.width - box.height) < 1.5 and 5 < box.width < 16:
        artwork.tick_boxes.append(box)
    elif stroked.value:  # A cell that is drawn as a box has a line at each side.
        artwork.lines += [box._replace(right=box.left), box._replace(left=box.right)]
        artwork.lines += [box._replace(top=box.bottom), box._replace(bottom=box.top)]


def _is_square_cornered(item: PdfObject) -> bool:
    x, y, last = c_float(), c_float(), (0.0, 0.0)
    for index in range(min(raw.FPDFPath_CountSegments(item), 20)):
        segment = raw.FPDFPath_GetPathSegment(item, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        drawn = raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_MOVETO
        if drawn and min(abs(x.value - last[0]), abs(y.value - last[1])) > 0.5:
            return False
        last = (x.value, y.value)
    return True


def _add_annotations(page: PdfPage, artwork: Artwork) -> None:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            raw.FPDFAnnot_GetRect(annotation, area := raw.FS_RECTF())
            artwork.links.append(Box(area.left, area.bottom, area.right, area.top))
        artwork.highlight_annotation |= kind == raw.FPDF_ANNOT_HIGHLIGHT
        artwork.underline_annotation |= kind in (raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY)
        artwork.annotated |= kind != raw.FPDF_ANNOT_LINK
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for stretch in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, stretch, corners := raw.FS_QUADPOINTSF())
                xs, ys = ([getattr(corners, f"{axis}{n}") for n in range(1, 5)] for axis in "xy")
                artwork.strikes.append(Box(min(xs), min(ys), max(xs), max(ys)))
        raw.FPDFPage_CloseAnnot(annotation)
