"""The edits of the ring."""

from typing import override

from core.document.edits import Edit
from core.models.ring.document import RingDocument
from core.numbers import validate_number


class ApplyCue(Edit[RingDocument], frozen=True, tag="cue"):
    """Switch the ring's cue on at `angle` degrees, for its duration."""

    angle: float

    model = RingDocument

    @override
    def apply(self, document: RingDocument) -> RingDocument:
        return document.with_cue(validate_number(self.angle, "The angle"))
