"""The size, font size and background of an exported figure."""

import re
from typing import Annotated

from msgspec import Struct
from PySide6.QtCore import QSize

from core.errors import InputError
from core.parameters import declare_number, declare_option

SCREEN_FONT_SIZE = 13
MAX_SIDE = 8000  # pixels
# The size at which views are laid out, before `font_size` magnifies them.
MIN_LAYOUT_SIZE, MAX_LAYOUT_SIDE = QSize(330, 240), 4000
_SIZE_PATTERN = re.compile(r"\s*([0-9]{1,9})\s*[x×]\s*([0-9]{1,9})\s*", re.IGNORECASE)


class FigureSettings(Struct, frozen=True):
    size: Annotated[
        str, declare_option("Size", "WIDTHxHEIGHT in pixels, such as 800x600; empty is automatic")
    ] = ""
    font_size: Annotated[
        float, declare_number("Font size", 6, 200, "Of ordinary text, in pixels; labels follow it")
    ] = SCREEN_FONT_SIZE
    transparent: Annotated[bool, declare_option("Transparent", "Leave out the background")] = False

    @property
    def scale(self) -> float:
        """Figure pixels per layout pixel."""
        return self.font_size / SCREEN_FONT_SIZE

    def parse_size(self) -> QSize | None:
        """Return `size`, or None if it is empty."""
        if not self.size.strip():
            return None
        match = _SIZE_PATTERN.fullmatch(self.size)
        if not (match and all(1 <= int(side) <= MAX_SIDE for side in match.groups())):
            raise InputError(
                f"Size must be WIDTHxHEIGHT, each from 1 to {MAX_SIDE}, not “{self.size}”."
            )
        return QSize(int(match[1]), int(match[2]))

    def compute_layout_size(self, min_size: QSize = MIN_LAYOUT_SIZE) -> QSize | None:
        """Return the size at which to lay out the figure, or None to keep its present size."""
        if (size := self.parse_size()) is None:
            return None
        layout_size = size / self.scale
        low, high = min_size * self.scale, round(MAX_LAYOUT_SIDE * self.scale)
        is_too_small = size.expandedTo(low) != size
        if is_too_small or max(size.width(), size.height()) > high:
            bound = (
                f"at least {low.width()}x{low.height()}"
                if is_too_small
                else f"at most {high}x{high}"
            )
            raise InputError(
                f"At font size {self.font_size:g}, the size of this figure must be {bound}, "
                f"not {size.width()}x{size.height()}."
            )
        return layout_size


DEFAULT_SETTINGS = FigureSettings()
