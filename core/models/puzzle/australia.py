"""A schematic map of Australia's states and Northern Territory, in board coordinates."""

from itertools import batched

from core.models.puzzle.base import Point

NAMES = ("WA", "NT", "Q", "SA", "NSW", "V", "T")
BORDERS = ((0, 1), (0, 3), (1, 2), (1, 3), (2, 3), (2, 4), (3, 4), (3, 5), (4, 5))

# Degrees east and degrees south, alternating.
_LABEL_DEGREES = "121.5 25.5 133.5 20 144.5 23 135 29 146.8 32 143.8 37.1 146.6 42"
_OUTLINE_DEGREES = (
    "129 14.9 127.6 14.1 126 14 124.5 15.6 123.6 17.2 122.9 16.5 122.1 18.2 120.8 19.7 117 20.7 "
    "114.2 21.9 113.5 24 113.9 26.3 115 29.3 115.7 32 115 34.2 117.8 35.1 119.9 33.9 123.5 33.9 "
    "124.3 33 126.2 32.2 129 31.7",
    "129 14.9 129.8 14.9 130.3 13 131.2 12.2 132.6 12.1 132.3 11.3 135 12.2 136.9 12.2 135.9 13.5 "
    "135.5 15 138 16.6 138 26 129 26",
    "138 16.6 140.5 17.6 141.5 15.5 141.7 12.5 142.5 10.8 143.7 14.3 145.3 14.9 146.3 18.9 "
    "148.8 20.4 150.8 22.6 153.1 25.2 153.6 28.2 151.5 29 141 29 141 26 138 26",
    "129 26 141 26 141 38 139.8 37 139.2 35.7 138.2 35.6 138.2 34.3 137.2 35.2 137.8 32.8 "
    "135.7 34.9 134.2 32.6 131.3 31.5 129 31.7",
    "141 29 151.5 29 153.6 28.2 152.9 31.6 151.3 33.8 150 37.5 148.2 36.8 147.8 36 144.6 35.8 "
    "142.6 34.6 141 34",
    "141 34 142.6 34.6 144.6 35.8 147.8 36 148.2 36.8 150 37.5 147.8 38 146.4 39.1 144.9 38.5 "
    "143.5 38.9 141 38",
    "144.2 40.4 146.4 40.8 148.8 40.5 148.6 43 146.8 44.1 144.9 42.6",
)


def _project_degrees(text: str) -> tuple[Point, ...]:
    """An equirectangular projection, true to scale at 27° south."""
    return tuple(
        (round(0.5 + (east - 133.5) * 0.89 / 36.5, 4), round(0.5 + (south - 27.4) / 36.5, 4))
        for east, south in batched(map(float, text.split()), 2, strict=True)
    )


LABEL_POINTS = _project_degrees(_LABEL_DEGREES)
OUTLINES = tuple(map(_project_degrees, _OUTLINE_DEGREES))
