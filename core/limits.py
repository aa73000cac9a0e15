"""Size limits. Check the relevant limit before allocating."""

from typing import NamedTuple

from core.errors import InputError


class SizeLimit(NamedTuple):
    maximum: int
    description: str

    def check_amount(self, amount: int) -> None:
        if amount > self.maximum:
            raise InputError(
                f"The limit is {self.maximum:,} {self.description}, and this needs {amount:,}."
            )


MAX_NEURONS = SizeLimit(1_048_576, "neurons")
MAX_MATRIX_NEURONS = SizeLimit(4_096, "neurons where a full weight matrix is needed")
MAX_PATTERN_CELLS = SizeLimit(67_108_864, "patterns × neurons")
MAX_EXACT_NEURONS = SizeLimit(20, "neurons for the exact state space")
MAX_RING_NEURONS = SizeLimit(256, "neurons in a ring attractor")
MAX_IMAGE_PIXELS = SizeLimit(100_000_000, "pixels in a picture")
MAX_FILE_BYTES = SizeLimit(512 * 2**20, "bytes (512 MB) in a file, also when unpacked")
# The margin below MAX_FILE_BYTES is for what a run adds after the last edit, such as `past`.
MAX_DOCUMENT_BYTES = SizeLimit(504 * 2**20, "bytes (504 MB) in a document as it is saved")
MAX_TRANSFORMS = SizeLimit(16, "changes to the weights in `transforms`")
MAX_DREAMS = SizeLimit(200_000, "dreams in all of `transforms`")
MAX_PERCEPTRON_WORK = SizeLimit(2 * 10**13, "rehearsals × patterns × neurons² (at least 256²)")
MAX_ATTENTION_MEMORIES = SizeLimit(2_048, "memories for attention")
MAX_ATTENTION_DIMENSION = SizeLimit(2_048, "numbers in a vector for attention")
MAX_ATTENTION_PIXELS = SizeLimit(256 * 256, "pixels in a stored picture")
MAX_ATTENTION_VALUES = SizeLimit(2_048 * 64 * 64 * 3, "memories × pixels × 3 colours")
MAX_UNRESTRICTED_UNITS = SizeLimit(100, "units in a Boltzmann machine that is not restricted")
MAX_VISIBLE_UNITS = SizeLimit(4_096, "visible units in a Boltzmann machine")
MAX_BOLTZMANN_WEIGHTS = SizeLimit(524_288, "weights in a Boltzmann machine")
MAX_BOLTZMANN_WORK = SizeLimit(200_000_000, "weights × batch × sweeps in one update")
MAX_BOARD_SIDE = SizeLimit(32, "squares along a side of a chessboard")
MAX_GRAPH_NODES = SizeLimit(50, "nodes in a puzzle's graph")
MAX_CITIES = SizeLimit(24, "cities in a tour")
MAX_PUZZLE_TEXT_LENGTH = SizeLimit(100_000, "characters in the text of a puzzle")
MAX_LESSON_BYTES = SizeLimit(32 * 2**20, "bytes (32 MB) in a lesson")
MAX_LESSON_TEXT_LENGTH = SizeLimit(100_000, "characters in a text, with its facts filled in")
MAX_LESSON_PICTURE_BYTES = SizeLimit(4 * 2**20, "bytes (4 MB) in a lesson's picture")
MAX_LESSON_PICTURE_SIDE = SizeLimit(4_096, "pixels along a side of a lesson's picture")
MAX_LESSON_STEPS = SizeLimit(200, "steps in a lesson")
MAX_LESSON_MOVES = SizeLimit(20_000, "moves in a lesson")
# One operation takes about a nanosecond.
MAX_LESSON_OPERATIONS = SizeLimit(120 * 10**9, "operations (about two minutes) in a whole lesson")
MAX_CLOCK = 2**53  # a run ends here, since a float holds no larger count exactly

# Sums of a million values of this magnitude, and their squares, are far from overflow.
MAX_MAGNITUDE = 1e12
