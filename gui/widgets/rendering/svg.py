"""Post-processing of Qt's SVG output for consistent rendering in browsers, editors and slides."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PySide6.QtGui import QFont, QPainterPath

_PATH_COMMANDS = dict(zip(QPainterPath.ElementType, "MLC ", strict=True))
_SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
_POINT_PATTERN = re.compile(r"([-+.\de]+),([-+.\de]+)")
# The complement of the `Char` production of XML 1.0.
_INVALID_XML_CHARACTER = re.compile(r"[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def sanitize_xml_text(text: str) -> str:
    """Replace each character that XML forbids with a space."""
    return _INVALID_XML_CHARACTER.sub(" ", text)


def normalize_svg(source: bytes) -> bytes:
    """Return portable SVG, whose text is drawn as outlines and so needs no font."""
    ElementTree.register_namespace("", _SVG_NAMESPACE[1:-1])
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    root = ElementTree.fromstring(sanitize_xml_text(source.decode(errors="replace")))
    _remove_empty_groups(root)
    for group in root.iter(f"{_SVG_NAMESPACE}g"):
        if "transform" in group.attrib and all(map(_has_fixed_width, group)):
            _flatten_transform(group)
    for element in root.iter():
        element.attrib.pop("vector-effect", None)
        if element.tag != f"{_SVG_NAMESPACE}text":
            element.attrib.pop("font-family", None)
    for parent in list(root.iter()):
        for text in parent.findall(f"{_SVG_NAMESPACE}text"):
            parent.append(_convert_to_outline(text))
    serialized: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return serialized


def _convert_to_outline(text: Element) -> Element:
    """Return a path that draws `text`, and make `text` invisible; it stays searchable."""
    font = QFont(text.attrib.pop("font-family"))
    font.setPixelSize(max(1, round(float(text.attrib["font-size"]))))
    weight = text.get("font-weight", "400")
    font.setWeight(QFont.Weight(int({"normal": "400", "bold": "700"}.get(weight, weight))))
    font.setItalic(text.get("font-style") in ("italic", "oblique"))
    outline = QPainterPath()
    outline.addText(float(text.attrib["x"]), float(text.attrib["y"]), font, text.text or "")
    points = map(outline.elementAt, range(outline.elementCount()))
    data = "".join(f"{_PATH_COMMANDS[point.type]}{point.x:.2f},{point.y:.2f}" for point in points)
    paint = {name: text.attrib[name] for name in ("fill", "fill-opacity") if name in text.attrib}
    text.set("fill", "none")
    attributes = paint | {"stroke": "none", "fill-rule": "nonzero", "d": data}
    return Element(f"{_SVG_NAMESPACE}path", attributes)


def _remove_empty_groups(parent: Element) -> None:
    """Remove empty `g` elements recursively. Qt emits one for every pen change."""
    for child in parent:
        _remove_empty_groups(child)
    parent[:] = [child for child in parent if len(child) or child.tag != f"{_SVG_NAMESPACE}g"]


def _flatten_transform(group: Element) -> None:
    """Apply the transform of `group` to its points, and remove the `transform` attribute.

    Many programs ignore non-scaling strokes, and would draw a plot's lines one data unit wide.
    """
    a, b, c, d, e, f = map(float, group.attrib.pop("transform")[7:-1].split(","))

    def transform_point(point: re.Match[str]) -> str:
        x, y = float(point[1]), float(point[2])
        return f"{a * x + c * y + e:.2f},{b * x + d * y + f:.2f}"

    for shape in group:
        for attribute in {"d", "points"} & set(shape.attrib):
            shape.set(attribute, _POINT_PATTERN.sub(transform_point, shape.attrib[attribute]))


def _has_fixed_width(shape: Element) -> bool:
    is_line = shape.tag in (f"{_SVG_NAMESPACE}path", f"{_SVG_NAMESPACE}polyline")
    return is_line and shape.get("vector-effect") == "non-scaling-stroke"
