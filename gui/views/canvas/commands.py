"""Canvas commands on neurons and synapses, shared by the mouse, menus and keyboard."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from core.document.edits import FlipNeurons, RenameNeuron, SetActivity, SetWeight
from core.errors import InputError
from core.models.catalog import get_graph_edits
from gui.shell.session import Session
from gui.views.canvas.viewport import CanvasViewport
from gui.views.inline_editor import InlineEditor, open_number_editor, open_weight_editor

ARROW_KEY_DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


def get_target_neurons(session: Session) -> tuple[int, ...]:
    """Return the selected neurons or, if there are none, the hovered neuron."""
    selection = session.selection
    return selection.selected or (() if selection.neuron is None else (selection.neuron,))


def get_target_synapse(session: Session) -> tuple[int, int] | None:
    """Return (post, pre) for two selected neurons (pre first), else the hovered synapse."""
    selected = session.selection.selected
    return (selected[1], selected[0]) if len(selected) == 2 else session.selection.synapse


def toggle_selection(session: Session, neuron: int) -> None:
    selected = session.selection.selected
    remaining = tuple(other for other in selected if other != neuron)
    session.update_selection(selected=remaining if neuron in selected else (*selected, neuron))


def resolve_synapse(session: Session, post: int, pre: int) -> tuple[int, int]:
    """Return (`post`, `pre`) or its reverse, whichever is a synapse of the model."""
    circuit = session.circuit
    for target, source in ((post, pre), (pre, post)):
        if target in circuit.post_indices and source in circuit.pre_indices:
            return target, source
    names = f"{session.document.get_neuron_name(pre)} and {session.document.get_neuron_name(post)}"
    raise InputError(f"This model has no synapse between {names}.")


def connect_neurons(canvas: CanvasViewport, post: int, pre: int) -> None:
    """Create the synapse if its weight is 0, and open an inline editor for the weight."""
    session = canvas.session
    with session.report_input_errors():
        post, pre = resolve_synapse(session, post, pre)
        open_prompt = partial(edit_weight, canvas, post, pre)
        if session.circuit.get_weight(post, pre):
            open_prompt()
        else:
            session.apply_edit(
                SetWeight(post, pre, session.circuit.increment_weight(0, 10)),
                on_applied=open_prompt,
            )


def edit_weight(canvas: CanvasViewport, post: int, pre: int) -> None:
    canvas.sync_with_session()
    post, pre = resolve_synapse(canvas.session, post, pre)
    open_weight_editor(canvas, canvas.scene.get_label_position(post, pre), post, pre)


def edit_name(canvas: CanvasViewport, neuron: int) -> None:
    session, position = canvas.session, canvas.scene.get_neuron_center(neuron)
    name = session.document.get_neuron_name(neuron)
    InlineEditor(
        canvas,
        position,
        f"Name of {name}",
        name,
        lambda text: session.apply_edit(RenameNeuron(neuron, text)),
    )


def edit_activity(canvas: CanvasViewport, neuron: int) -> None:
    session, position = canvas.session, canvas.scene.get_neuron_center(neuron)
    name = f"Activity of {session.document.get_neuron_name(neuron)}"
    current_activity = session.circuit.outputs[neuron]
    open_number_editor(
        canvas,
        position,
        name,
        float(current_activity),
        lambda activity: session.apply_edit(SetActivity(neuron, activity)),
    )


def handle_key_press(canvas: CanvasViewport, event: QKeyEvent) -> bool:
    """Arrow keys select a neuron; Shift extends the selection, Ctrl moves it and Alt pans."""
    session, key, modifiers = canvas.session, Qt.Key(event.key()), event.modifiers()
    if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and get_target_neurons(session):
        session.apply_edit(FlipNeurons(get_target_neurons(session)))
    elif key not in ARROW_KEY_DIRECTIONS:
        return False
    elif modifiers & Qt.KeyboardModifier.AltModifier:
        canvas.pan_view(*ARROW_KEY_DIRECTIONS[key])
    elif modifiers & Qt.KeyboardModifier.ControlModifier:
        if session.selection.selected and (graph_edits := get_graph_edits(session.document)):
            canvas.camera.is_user_adjusted = True
            offset = ARROW_KEY_DIRECTIONS[key]
            session.apply_edit(graph_edits.move_neurons(session.selection.selected, offset))
    else:
        _move_cursor(
            canvas, ARROW_KEY_DIRECTIONS[key], bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        )
    return True


def _move_cursor(canvas: CanvasViewport, direction: tuple[int, int], extend: bool) -> None:
    """With `extend`, select the neuron that the cursor started from and the one it has reached."""
    selected = canvas.session.selection.selected
    neuron = canvas.scene.find_neighbor(selected[-1], *direction) if selected else 0
    retained = (selected[:-1] if canvas.is_extending_selection else selected) if extend else ()
    canvas.is_extending_selection = extend and neuron not in retained
    canvas.camera.ensure_visible(canvas.scene.get_neuron_center(neuron))
    canvas.session.request_frame()  # The camera may move while the selection stays the same.
    canvas.session.update_selection(selected=(*(i for i in retained if i != neuron), neuron))
