"""The built-in machines, and the settings that suit new data."""

from itertools import product
from typing import Any

import numpy as np

from core.arrays import Spins
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.fields import MAX_EXACT_VISIBLE
from core.patterns.cues import shift_pattern
from core.patterns.sets import load_pattern_set

MAX_UNRESTRICTED_VISIBLE = 6  # new data with more units gets a restricted machine
DIGIT_SIDE = 16
_SHIFTS = {"": (0, 0), " left": (0, -1), " right": (0, 1), " up": (-1, 0), " down": (1, 0)}


def create_machine(
    pixels: Spins, names: tuple[str, ...] = (), title: str = "Boltzmann machine"
) -> BoltzmannDocument:
    """Return an untrained machine for `pixels`, of shape (patterns, rows, columns)."""
    pattern_count, row_count, column_count = pixels.shape
    visible_count = row_count * column_count
    settings: dict[str, Any] = {"hidden": min(visible_count, max(1, pattern_count // 2))}
    if visible_count > MAX_UNRESTRICTED_VISIBLE:
        settings = {"restricted": True, "averages": "sampled", "data_biases": True}
        if visible_count <= MAX_EXACT_VISIBLE:
            settings |= {"hidden": 8, "gamma": 0.05, "decay": 0.001, "spread": 0.1}
            settings |= {"batch": 56, "updates": 1000}
        else:
            settings |= {"persistent": True, "gamma": 0.003, "spread": 0.01}
            settings |= (
                {"hidden": 36, "batch": 50, "sweeps": 3}
                if pattern_count < 500
                else {"hidden": 100, "sweeps": 1, "updates": 3000}
            )
    return BoltzmannDocument(
        title=title,
        data=pixels.reshape(pattern_count, visible_count).astype(np.int8),
        data_names=names,
        picture_width=column_count if row_count > 1 else 0,
        **settings,
    )


def create_xor_machine() -> BoltzmannDocument:
    return BoltzmannDocument(title="Boltzmann machine: XOR")


def create_bars_machine() -> BoltzmannDocument:
    """The 14 pictures of 3 × 3 in which all rows are equal, or all columns are."""
    bars = [np.tile(row, (3, 1)) for row in product((-1, 1), repeat=3)]
    stripes = [picture.T for picture in bars[1:-1]]
    return create_machine(np.array(bars + stripes), title="Bars and stripes")


def create_digits_machine() -> BoltzmannDocument:
    drawings = load_pattern_set("digits").drawings
    glyphs = {each.name: each.render_pixels(DIGIT_SIDE, DIGIT_SIDE) for each in drawings}
    pictures = {
        name + suffix: shift_pattern(glyph, *offset)
        for suffix, offset in _SHIFTS.items()
        for name, glyph in glyphs.items()
    }
    return create_machine(np.array(list(pictures.values())), tuple(pictures), "Digits")
