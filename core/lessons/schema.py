"""The lesson file schema. A lesson is data: it cannot execute code or read other files."""

from typing import Annotated, Any, Literal, override

from msgspec import Meta, Struct

from core.document.document import Document, NeuronRef
from core.document.edits import Edit
from core.document.facts import FactValue
from core.limits import MAX_LESSON_STEPS

MIN_CHOICES, MAX_CHOICES = 2, 6
MAX_COUNT = 10_000_000
MIN_SPEED, MAX_SPEED = 0.2, 1e9  # updates per second
PositiveCount = Annotated[int, Meta(ge=1, le=MAX_COUNT)]


class LessonStruct(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class AdvanceCommand(LessonStruct, frozen=True, tag_field="do"):
    def count_updates(self, document: Document) -> int:
        raise NotImplementedError


class StepCommand(AdvanceCommand, frozen=True, tag="step"):
    """Do `count` updates."""

    count: PositiveCount = 1

    @override
    def count_updates(self, document: Document) -> int:
        return self.count


class SweepCommand(AdvanceCommand, frozen=True, tag="sweep"):
    """Do `count` sweeps (trials, sniffs)."""

    count: PositiveCount = 1

    @override
    def count_updates(self, document: Document) -> int:
        return self.count * document.ticks_per_sweep


class RunCommand(AdvanceCommand, frozen=True, tag="run"):
    """Run until the model has ended or proved a cycle, for at most `sweeps` sweeps."""

    sweeps: PositiveCount = 100

    @override
    def count_updates(self, document: Document) -> int:
        return self.sweeps * document.ticks_per_sweep


LessonCommand = Edit[Any] | AdvanceCommand


class FactCheck(LessonStruct, frozen=True):
    """An assertion on a fact, such as {fact = "energy", equals = -3}."""

    fact: str
    equals: FactValue | None = None
    within: float = 1e-9
    above: float | None = None
    below: float | None = None


class LessonQuestion(LessonStruct, frozen=True):
    """Asked before the step plays. Facts in `answer` and `reason` use the state after playing."""

    prompt: str
    choices: Annotated[tuple[str, ...], Meta(min_length=MIN_CHOICES, max_length=MAX_CHOICES)]
    answer: str
    reason: str
    hide: tuple[str, ...] = ()  # views that would reveal the answer, besides the default ones


# In the structs below, `Any` stands for a LessonCommand or a Document. `core.lessons.reader`
# decodes those individually, so that an error can name the step and field.


class LessonTask(LessonStruct, frozen=True):
    """Presented after the step has played; complete once every check in `goal` passes."""

    prompt: str
    goal: tuple[FactCheck, ...]  # Empty, like `solution`, only in an unfinished lesson.
    solution: tuple[Any, ...]
    reason: str

    def mentions_tab(self, title: str) -> bool:
        """Whether `prompt` directs the reader to the tab `title`, which must then stay visible."""
        return f"{title} tab" in self.prompt


class LessonPicture(LessonStruct, frozen=True, kw_only=True):
    description: str = ""  # for readers who cannot see the picture
    data: bytes  # a PNG or JPEG file; base64 in TOML


SlideKind = Literal["title", "text", "picture"]
# The fields of a step that refer to a network. A slide leaves them at their defaults.
NETWORK_FIELDS = (
    *("start", "setup", "play", "speed", "show", "neurons"),
    *("after", "checks", "question", "task"),
)


def get_view_id(reference: str) -> str:
    """`reference` is an item of `show`, such as "states:cube"."""
    return reference.partition(":")[0]


class LessonStep(LessonStruct, frozen=True):
    title: str
    text: str = ""
    slide: SlideKind | None = None  # None shows a network
    equation: str = ""  # LaTeX
    show: tuple[str, ...] = ()  # views to raise and highlight
    layout: tuple[str, ...] = ()  # views to present, the largest first; empty derives from `show`
    reveal: bool = False  # whether a presentation shows sums and equations one line per click
    neurons: tuple[NeuronRef, ...] = ()  # neurons to highlight
    start: Any = None  # a document; None continues from the previous step
    setup: tuple[Any, ...] = ()  # commands executed immediately
    play: tuple[Any, ...] = ()  # commands executed with animation
    speed: Annotated[float, Meta(ge=MIN_SPEED, le=MAX_SPEED)] | None = None
    after: str = ""  # text displayed after `play`
    checks: tuple[FactCheck, ...] = ()  # assertions on the state after `play`
    question: LessonQuestion | None = None
    task: LessonTask | None = None
    notes: str = ""  # plain text for the presenter; never shown to the audience or exported
    picture: LessonPicture | None = None  # only if `slide` is "picture"

    @property
    def view_ids(self) -> list[str]:
        """The view ids in `show` and `layout`, without the suffix after a colon."""
        return list(dict.fromkeys(map(get_view_id, (*self.show, *self.layout))))


class Lesson(LessonStruct, frozen=True, kw_only=True):
    format: int
    title: str
    summary: str = ""
    unfinished: bool = False  # whether to open it in the editor if it cannot be played
    steps: Annotated[
        tuple[LessonStep, ...], Meta(min_length=1, max_length=MAX_LESSON_STEPS.maximum)
    ]
