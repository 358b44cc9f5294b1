"""Text on a PowerPoint slide that may be invisible. That depends on its layout, its master and its theme."""

from adapters.documents.colours import UNKNOWN
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.drawing import NAMED_COLOURS, POINT, is_opaque
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.layers import Layer, covers_text, fill_under
from adapters.documents.emphasis.looks import Span
from adapters.documents.office.elements import Element, attribute, child, children, every, integer, name_of
from adapters.documents.pdf.geometry import Box

USUAL_WIDTH = 720 * POINT
SHAPES = ("sp", "pic", "graphicFrame", "grpSp")


class Template:
    """A layout, with its master and its theme."""

    def __init__(self, layout: Element, master: Element, theme: Element, size: Element | None) -> None:
        # A slide is shown to fill the screen, so a small one is magnified.
        self._zoom = max(1, USUAL_WIDTH / (integer(attribute(size, "cx")) or USUAL_WIDTH))
        scheme = {
            name_of(each): attribute(value, "lastClr") or attribute(value, "val")
            for colours in children(child(theme, "themeElements"), "clrScheme")
            for each in colours
            for value in each
        }
        maps = (each for part in (master, layout) for each in every(part, "clrMap", "overrideClrMapping"))
        aliases = {alias: scheme.get(name, UNKNOWN) for each in maps for alias, name in each.items()}
        self._colours = NAMED_COLOURS | scheme | aliases
        self._background = self._background_of(layout) or self._background_of(master)
        shapes = [each for part in (master, layout) for each in children(child(part, "cSld/spTree"), *SHAPES)]
        self._places = {
            _placeholder(each): box for each in shapes if _placeholder(each) and (box := _box(each))
        }
        self._layers = [self._layer(each) for each in shapes if not _placeholder(each)]

    def see(self, slide: Element, emphasis: Emphasis) -> None:
        background = self._background_of(slide) or self._background or self._colours.get("bg1", UNKNOWN)
        for group in every(slide, "spTree", "grpSp"):  # A group has coordinates of its own.
            is_slide = name_of(group) == "spTree"
            layers = self._layers.copy() if is_slide else []
            start = len(layers)
            for shape in children(group, *SHAPES):
                layer = self._layer(shape)
                behind = fill_under(layer.box, layers) or (background if is_slide else UNKNOWN)
                self._see_text(shape, behind, emphasis)
                layers.append(layer)
            drawn = zip(children(group, *SHAPES), layers[start:], strict=True)
            solid = [layer if is_opaque(shape) else layer._replace(fill="") for shape, layer in drawn]
            emphasis.notice(clauses.INVISIBLE_TEXT, covers_text(solid))

    def _see_text(self, shape: Element, behind: str, emphasis: Emphasis) -> None:
        if name_of(shape) == "sp":
            inherits = _placeholder(shape) or every(shape, "defRPr")
            ink = self._colour(child(shape, "style/fontRef")) or self._colours.get("tx1", "")
            emphasis.see_visibility(self._spans(shape, "" if inherits else ink), self._fill(shape) or behind)
        elif name_of(shape) == "graphicFrame":
            for cell in every(shape, "tc"):  # A table's style gives the colours that a cell does not.
                emphasis.see_visibility(self._spans(cell, ""), self._colour(child(cell, "tcPr/solidFill")))

    def _spans(self, root: Element, ink: str) -> list[Span]:
        return [
            Span(
                run.findtext("{*}t") or "",
                UNKNOWN
                if every(run, "hlinkClick", "gradFill", "outerShdw")
                else self._colour(child(run, "rPr/solidFill")) or ink,
                size=integer(attribute(child(run, "rPr"), "sz")) / 100 * self._zoom,
                backdrop=self._colour(child(run, "rPr/highlight")),
            )
            for run in every(root, "r")
        ]

    def _layer(self, shape: Element) -> Layer:
        box = _box(shape) or self._places.get(_placeholder(shape)) or Box(0, 0, 0, 0)
        has_text = name_of(shape) != "grpSp" and any(span.text.strip() for span in self._spans(shape, ""))
        return Layer(box, self._fill(shape), has_text)

    def _fill(self, shape: Element) -> str:
        properties = child(shape, "spPr")
        if name_of(shape) != "sp" or any(
            child(properties, f"{kind}Fill") is not None for kind in ("grad", "blip", "patt", "grp")
        ):
            return UNKNOWN
        if child(properties, "noFill") is not None:
            return ""
        styled = child(shape, "style/fillRef")
        from_style = "" if attribute(styled, "idx") == "0" else self._colour(styled)
        return self._colour(child(properties, "solidFill")) or from_style

    def _background_of(self, part: Element) -> str:
        background = child(part, "cSld/bg")
        if background is None:
            return ""
        plain = (each for each in children(background, "bgRef") if each.get("idx") == "1001")
        return self._colour(next(plain, child(background, "bgPr/solidFill"))) or UNKNOWN

    def _colour(self, fill: Element | None) -> str:
        """One that is lightened or darkened matches only another that is changed in the same way."""
        for colour in children(fill, "srgbClr", "schemeClr", "prstClr", "sysClr"):
            name = attribute(colour, "lastClr") or attribute(colour, "val")
            changes = (f"{name_of(change)} {attribute(change, 'val')}" for change in colour)
            return " ".join([self._colours.get(name, name), *changes])
        return ""


def _placeholder(shape: Element) -> str:
    """What ties it to its place in the layout, if anything."""
    found = child(shape, "nvSpPr/nvPr/ph")
    return "" if found is None else found.get("idx", "0")


def _box(shape: Element) -> Box | None:
    place = next(shape.iter("{*}xfrm"), None)
    if place is None:
        return None
    x, y = (integer(attribute(child(place, "off"), axis)) / POINT for axis in "xy")
    width, height = (integer(attribute(child(place, "ext"), f"c{axis}")) / POINT for axis in "xy")
    return Box(x, -y - height, x + width, -y)
