"""An associator that pairs each of some 6×5 digits with itself."""

import numpy as np
from msgspec.structs import replace

from core.models.associator.document import AssociatorDocument
from core.models.associator.layer import AssociatorLayer
from core.models.associator.memory import AssociativeMemory, KeyValuePair
from core.models.associator.readout import Readout

LEARNED_DIGIT_COUNT = 3  # Hebb's rule holds these; more need the pseudo-inverse
_DIGIT_WIDTH = 5
_DRAWING = """
.###. ..#.. ####. ####. #..#. ##### ..##. ##### .###. .###.
#...# .##.. ....# ....# #..#. #.... .#... ....# #...# #...#
#...# #.#.. ...#. .###. #..#. ####. ####. ...#. .###. #...#
#...# ..#.. ..#.. ....# ##### ....# #...# ..#.. #...# .####
#...# ..#.. .#... ....# ...#. ....# #...# .#... #...# ...#.
.###. ..#.. ##### ####. ...#. ####. .###. .#... .###. .##..
"""


def create_digits_example() -> AssociatorDocument:
    drawings = zip(*(line.split() for line in _DRAWING.strip().splitlines()), strict=True)
    digits = np.where([[mark == "#" for mark in "".join(rows)] for rows in drawings], 1.0, -1.0)
    keys = AssociatorLayer(
        title="Layer f",
        noun="key",
        vectors=digits,
        names=tuple("0123456789"),
        picture_width=_DIGIT_WIDTH,
    )
    memory = AssociativeMemory(
        keys=keys,
        values=replace(keys, title="Layer g", noun="value"),
        pairs=tuple(KeyValuePair(index, index) for index in range(LEARNED_DIGIT_COUNT)),
        gamma=1.0,
    )
    return AssociatorDocument(
        title="Digits, 6×5",
        mode="recall",
        clock=digits.shape[1],
        input_f=digits[0].copy(),
        input_g=np.zeros(digits.shape[1]),
        memory=memory,
        readout=Readout("sign"),
    )
