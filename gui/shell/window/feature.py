"""The actions that every model has: undo, playback, themes and help."""

from collections.abc import Callable, Sequence
from functools import partial

from core.document.editor import UndoEntry
from core.document.edits import ClearLearnedState, ResetRun
from core.document.playback import PlaybackController
from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature
from gui.shell.session import Session
from gui.shell.window import help
from gui.shell.window.playback_bar import get_speed_index, set_speed_index
from gui.widgets.theme import DARK, LIGHT, apply_theme, get_theme
lazy from core.lessons.authoring.editor import HistoryEntry


def _format_history_text(verb: str, entries: Sequence[UndoEntry | HistoryEntry]) -> str:
    return f"{verb} {entries[-1].label}" if entries else verb


def _create_queued_handler(
    command: Callable[[WindowContext], object],
) -> Callable[[WindowContext], None]:
    """Wrap a playback `command` so that it runs after all pending edits."""
    return lambda window: window.session.enqueue_command(partial(command, window))


def _toggle_playback(window: WindowContext) -> None:
    """Pause if running; otherwise play, rewinding first if the run has ended."""
    session = window.session
    if session.playback.is_running:
        session.acquire_playback().pause()
        return
    if session.document.has_ended:
        session.acquire_playback().seek_clock(0)
    _acquire_forward_playback(session).start_playback()


def _acquire_forward_playback(session: Session) -> PlaybackController:
    """Return the playback controller. If the run has ended, post a notification of why."""
    if session.document.has_ended:
        session.post_notification(
            f"{session.circuit.get_status().text.rstrip('.')}. {session.circuit.idle_hint}"
        )
    return session.acquire_playback()


def _reset_run(window: WindowContext) -> None:
    window.session.acquire_playback().pause()
    window.session.apply_edit(ResetRun())


def _can_step_back(session: Session) -> bool:
    return session.document.clock > session.timeline.start.clock or _is_manual_update(session)


def _is_manual_update(session: Session) -> bool:
    """Whether the displayed update was made by an edit, such as Update now."""
    undo_stack, clock = session.editor.undo_stack, session.document.clock
    is_at_start = clock == session.timeline.start.clock
    return is_at_start and bool(undo_stack) and undo_stack[-1].timeline.current.clock == clock - 1


def _step_back(window: WindowContext) -> None:
    if _is_manual_update(window.session):
        window.session.undo()
    else:
        window.session.acquire_playback().step_updates(-1)


def _toggle_dark_theme(window: WindowContext) -> None:
    new_theme = LIGHT if get_theme().name == "dark" else DARK
    apply_theme(new_theme._replace(scale=get_theme().scale))
    window.settings.setValue("theme", new_theme.name)


FEATURE = Feature(
    actions=(
        ActionSpec(
            "undo",
            "Undo",
            lambda window: window.session.undo(),
            "Edit",
            "Take back the last edit",
            shortcuts="Ctrl+Z",
            section=10,
            is_enabled=lambda session: bool(session.history.undo_stack),
            get_text=lambda session: _format_history_text("Undo", session.history.undo_stack),
            needs_network=False,
        ),
        ActionSpec(
            "redo",
            "Redo",
            lambda window: window.session.redo(),
            "Edit",
            "Make the edit again",
            shortcuts="Ctrl+Shift+Z, Ctrl+Y",
            section=10,
            is_enabled=lambda session: bool(session.history.redo_stack),
            get_text=lambda session: _format_history_text("Redo", session.history.redo_stack),
            needs_network=False,
        ),
        ActionSpec(
            "escape",
            "Cancel",
            lambda window: window.handle_escape(),
            "",
            "Cancel the gesture, the tool or the selection",
            shortcuts="Esc",
            needs_network=False,
        ),
        ActionSpec(
            "run",
            "Run",
            _create_queued_handler(_toggle_playback),
            "Run",
            "Run or pause",
            shortcuts="Space",
            section=10,
            get_text=lambda session: "Pause" if session.playback.is_running else "Run",
        ),
        ActionSpec(
            "step",
            "Step",
            _create_queued_handler(
                lambda window: _acquire_forward_playback(window.session).step_updates(1)
            ),
            "Run",
            "Do one update",
            shortcuts=".",
            section=10,
        ),
        ActionSpec(
            "sweep",
            "Sweep",
            _create_queued_handler(
                lambda window: _acquire_forward_playback(window.session).finish_sweep()
            ),
            "Run",
            "Go on to the end of this sweep (one update per neuron), trial, batch or time constant",
            shortcuts="S",
            section=10,
            is_applicable=lambda session: session.document.has_sweeps,
            get_text=lambda session: session.document.sweep_name.capitalize(),
        ),
        ActionSpec(
            "back",
            "Back",
            _create_queued_handler(_step_back),
            "Run",
            "Go back one update, as far as the last edit",
            shortcuts="Comma",
            section=10,
            is_enabled=_can_step_back,
        ),
        ActionSpec(
            "reset",
            "Reset",
            _create_queued_handler(_reset_run),
            "Run",
            "Go back to the start of the run",
            shortcuts="R",
            section=10,
        ),
        ActionSpec(
            "forget",
            "Forget all",
            lambda window: window.session.apply_edit(ClearLearnedState()),
            "Run",
            "Clear all that was learned",
            section=10,
        ),
        ActionSpec(
            "faster",
            "Faster",
            lambda window: set_speed_index(window.session, get_speed_index(window.session) + 1),
            "Run",
            "Run faster",
            shortcuts="+, =",
            section=30,
        ),
        ActionSpec(
            "slower",
            "Slower",
            lambda window: set_speed_index(window.session, get_speed_index(window.session) - 1),
            "Run",
            "Run slower",
            shortcuts="-",
            section=30,
        ),
        ActionSpec(
            "enlarge",
            "Enlarge panel",
            lambda window: window.panel_area.toggle_maximized_panel(),
            "View",
            "Fill the window with the panel that has the keyboard",
            shortcuts="Z",
            section=60,
            is_checked=lambda window: window.panel_area.is_maximized,
            needs_network=False,
        ),
        ActionSpec(
            "dark-theme",
            "Dark theme",
            _toggle_dark_theme,
            "View",
            "Switch between light and dark",
            shortcuts="Ctrl+D",
            section=70,
            is_checked=lambda window: get_theme().name == "dark",
            needs_network=False,
        ),
        ActionSpec(
            "help",
            "Gestures and keys",
            help.show_shortcuts_dialog,
            "Help",
            "List all that the mouse and the keyboard do",
            shortcuts="F1",
            section=10,
            needs_network=False,
        ),
        ActionSpec(
            "about",
            "About Hebbscope",
            help.show_about_dialog,
            "Help",
            "The version",
            section=20,
            needs_network=False,
        ),
    ),
)
