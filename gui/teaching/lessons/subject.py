"""The views that are the subject of a lesson step, for presentations, slides and handouts."""

from collections.abc import Callable, Mapping

from core.lessons.schema import LessonStep, get_view_id
from gui.shell.context import CANVAS_VIEW_ID
from gui.shell.registry import ViewSpec

SLIDE_VIEW_ID = "slide"


def list_subject_views(
    step: LessonStep,
    specs: Mapping[str, ViewSpec],
    is_available: Callable[[ViewSpec], bool] = lambda spec: True,
) -> list[str]:
    """Return the ids of the views beside the text of `step`, the largest first, one per slot.

    They are those of `step.layout`. Without it they are those of `step.show`, followed by the
    canvas unless another view takes the central slot. `specs` is `PanelArea.specs`. Of the
    views that share a slot, the last for which `is_available` is true is chosen.
    """
    if step.slide:
        return [SLIDE_VIEW_ID]
    view_ids = [get_view_id(name) for name in step.layout or step.show]
    view_by_slot = {specs[view_id].slot: view_id for view_id in view_ids}
    view_by_slot |= {specs[each].slot: each for each in view_ids if is_available(specs[each])}
    view_by_slot.pop("left", None)
    if not (step.layout and view_by_slot):
        view_by_slot.setdefault("stage", CANVAS_VIEW_ID)
    return list(view_by_slot.values())


def estimate_text_length(step: LessonStep) -> int:
    """Return the number of characters that take as much space as the text of the played `step`."""
    texts = [step.title, step.text, step.after]
    line_count = 2 * len(step.equation.splitlines()) + bool(step.equation)
    if step.question:
        texts += [step.question.prompt, step.question.reason]
        line_count += 4
    if step.task:
        texts += [step.task.prompt, step.task.reason]
        line_count += 4  # including the playback bar
    return sum(map(len, texts)) + 30 * line_count
