"""The step panel's menus for the views that a step shows, and the neurons that it points at."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from core.lessons.authoring.editor import LessonEditor
from core.lessons.schema import get_view_id
from gui.shell.window.main_window import get_main_window
from gui.teaching.authoring.binding import StepBinding
from gui.widgets.factories import escape_mnemonics, format_tooltip

MAX_LISTED_NEURONS = 16


def create_step_menu(
    binding: StepBinding, populate: Callable[[QMenu, StepBinding, LessonEditor], None]
) -> QMenu:
    """Return a menu that `populate` fills each time that it opens."""

    def refill_menu() -> None:
        menu.clear()
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        if editor := binding.session.lesson_editor:
            populate(menu, binding, editor)

    menu = QMenu(binding.window, toolTipsVisible=True)
    menu.aboutToShow.connect(refill_menu)
    return menu


def _add_toggle(
    menu: QMenu, text: str, is_checked: bool, on_toggle: Callable[[bool], object], tooltip: str = ""
) -> None:
    action = menu.addAction(escape_mnemonics(text))
    action.setCheckable(True)
    action.setChecked(is_checked)
    action.setToolTip(format_tooltip(tooltip or text))
    action.triggered.connect(lambda: on_toggle(not is_checked))


def populate_views_menu(menu: QMenu, binding: StepBinding, editor: LessonEditor) -> None:
    def set_main_view(view_id: str, is_main: bool) -> None:
        others = (name for name in step.layout or step.show if get_view_id(name) != view_id)
        layout = (view_id, *map(get_view_id, others)) if is_main else ()
        binding.set_field("layout", layout, "choice of views")

    layout, step = binding.controller.layout, editor.step
    specs, shown_ids = layout.list_view_specs(), list(map(get_view_id, step.show))
    panel_titles = {
        s.title for s in get_main_window(binding.window).features.views if s.slot != "stage"
    }
    for slot in ("stage", "top", "middle", "bottom", "left"):
        for spec in (spec for spec in specs if spec.slot == slot):
            on_toggle = partial(layout.set_view_shown, spec.id)
            title = (
                f"{spec.title} (large)"
                if slot == "stage" and spec.title in panel_titles
                else spec.title
            )
            _add_toggle(menu, title, spec.id in shown_ids, on_toggle, spec.tooltip)
        menu.addSeparator()
    submenu = menu.addMenu("When presented")
    main_id = get_view_id(step.layout[0]) if step.layout else ""
    for spec in specs:
        if spec.id in ("canvas", *step.view_ids):
            text = f"Largest: {spec.title}"
            _add_toggle(submenu, text, spec.id == main_id, partial(set_main_view, spec.id))


def add_reveal_toggle(menu: QMenu, binding: StepBinding, editor: LessonEditor) -> None:
    _add_toggle(
        menu,
        "Reveal line by line",
        editor.step.reveal,
        lambda is_set: binding.set_field("reveal", is_set, "change of pace"),
        "When presented, each click shows one more line of a slide, an equation or a sum",
    )


def populate_neurons_menu(menu: QMenu, binding: StepBinding, editor: LessonEditor) -> None:
    def set_neurons(neurons: tuple[int, ...]) -> None:
        binding.set_field("neurons", neurons, "choice of neurons")

    def toggle_neuron(index: int, is_set: bool) -> None:
        set_neurons((*current, index) if is_set else tuple(i for i in current if i != index))

    session, document = binding.session, binding.session.document
    current, selected = session.highlighted_neurons, tuple(map(int, session.selection.selected))
    if document.size <= MAX_LISTED_NEURONS:
        for index in range(document.size):
            name = document.get_neuron_name(index)
            _add_toggle(menu, name, index in current, partial(toggle_neuron, index))
        menu.addSeparator()
    selection_action = menu.addAction("The neurons selected on the canvas")
    selection_action.triggered.connect(lambda: set_neurons(selected))
    selection_action.setEnabled(bool(selected))
    menu.addAction("No neuron", partial(set_neurons, ())).setEnabled(bool(editor.step.neurons))
