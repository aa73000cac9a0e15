import numpy as np
import pytest

from core.errors import InputError
from core.lessons.reader import parse_lesson
from core.lessons.schema import Lesson, LessonStep
from core.lessons.writer import encode_lesson, is_same_value
from core.models.ring.document import RingDocument


def encode_ring_without_cue():
    start = RingDocument().with_start(np.ones(RingDocument().size))
    step = LessonStep(title="No cue", text="Text", start=start)
    return start, encode_lesson(Lesson(format=1, title="Ring", steps=(step,)))


def test_null_field_with_another_default_is_read_back():
    start, data = encode_ring_without_cue()
    assert start.cue_clock is None and RingDocument().cue_clock is not None
    assert is_same_value(parse_lesson(data).steps[0].start, start)


@pytest.mark.parametrize("replacement", [b'["j1"]', b'["missing"]', b"3"])
def test_unset_must_list_nullable_fields(replacement):
    _, data = encode_ring_without_cue()
    with pytest.raises(InputError, match="Step 1, `start`"):
        parse_lesson(data.replace(b'["cue_clock"]', replacement))
