"""Switches the window into and out of presentation mode, and runs the presenter's commands."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QScreen
from PySide6.QtWidgets import QLayout, QMenu, QScrollArea, QScrollBar, QWidget

from gui.shell.context import CANVAS_VIEW_ID, WindowContext
from gui.shell.window.main_window import MainWindow, get_main_window
from gui.teaching.lessons.panel import LessonPanel
from gui.teaching.presenting import clicker
from gui.teaching.presenting.clicker import ClickerAction
from gui.teaching.presenting.console import PresenterConsole
from gui.teaching.presenting.layout import PresentationLayout, get_slide_key
from gui.teaching.presenting.menus import fill_steps_menu, fill_views_menu
from gui.teaching.presenting.overlays import AnnotationOverlay, BlankScreen
from gui.teaching.presenting.reveal import LineRevealer
from gui.teaching.presenting.toolbar import OPTIONAL_AID_IDS, PresenterToolbar
from gui.widgets.theme import apply_theme, get_theme

BASE_FONT_SCALE = 1.35  # On a 1280 × 720 screen.
CONSOLE_ACTION_IDS = ("present", "run", *(f"answer-{number}" for number in range(1, 7)))


class Command(NamedTuple):
    text: str
    tooltip: str
    keys: tuple[str, ...] = ()
    is_checkable: bool = False


COMMANDS = {
    "forward": Command("Forward", "Go on", ("Right", "Down", "PgDown")),
    "backward": Command("← Back", "Go back", ("Left", "Up", "PgUp")),
    "steps": Command("Steps", "Go to a step", ("Ctrl+G",)),
    "pen": Command("Pen", "Draw on this step", ("D",), True),
    "erase": Command("Erase", "Erase this step's drawing", ("Shift+D",)),
    "spotlight": Command("Spotlight", "Dim all but the pointer; scroll to resize", ("O",), True),
    "blank": Command("Blank", "Turn the screen black until the next key", ("B", "."), True),
    "scratch": Command("Scratch", "Go to a scratch network and back", ("Ctrl+K",), True),
    "notes": Command("Notes", "Your notes, the next step and a timer", ("F6",), True),
    "swap-screens": Command("Swap screens", "Exchange this window and the presentation"),
    "escape": Command("Escape", "Put the tool away, or stop presenting", ("Esc",)),
    "stop": Command("Exit", "Stop presenting (Esc)"),
}


def find_presenter(window: WindowContext) -> Presenter | None:
    return window.findChild(Presenter)


def toggle_presentation(context: WindowContext) -> None:
    if presenter := find_presenter(context):
        presenter.stop_presentation()
    else:
        Presenter(get_main_window(context))


def compute_font_scale(screen_size: QSize) -> float:
    """Return the font scale. It grows with resolution, as a projected image's size does not."""
    size_ratio = min(screen_size.width() / 1280, screen_size.height() / 720)
    return round(max(1.01, BASE_FONT_SCALE * size_ratio), 2)  # Above 1, views omit mouse hints.


def find_other_screen(screen: QScreen) -> QScreen | None:
    """Return a screen that does not mirror `screen`, preferring the primary one."""
    screens = QGuiApplication.screens()  # The primary screen is first.
    return next((s for s in screens if not s.geometry().intersects(screen.geometry())), None)


class Presenter(QObject):
    """Exists only during presentation mode."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session, area = window, window.session, window.panel_area
        self._saved_window_state, self._saved_font_scale = window.windowState(), get_theme().scale
        self._saved_screen, self._saved_geometry = window.screen(), window.normalGeometry()
        self._saved_shortcuts: dict[QAction, list[QKeySequence]] = {}
        self.layout = area.findChild(PresentationLayout) or PresentationLayout(area)
        self.revealer = LineRevealer(area)
        self.annotations, self.blank_screen = AnnotationOverlay(area), BlankScreen(window)
        self.actions = self._create_actions()
        self.menus = self._create_menus()
        self.toolbar = PresenterToolbar(self.actions, self.menus, window.action_manager)
        cast(QLayout, cast(QWidget, window.centralWidget()).layout()).addWidget(self.toolbar)
        self.console = PresenterConsole(window, self._session, self.actions, self.go_to_step)
        self.console.addActions(list(self.actions.values()))
        self.console.addActions([window.action_manager.actions[i] for i in CONSOLE_ACTION_IDS])
        self._set_presenting(True)
        self.layout.activate()
        area.sync_with_session()  # Hides the editor's notes before the window moves.
        # A laptop's own screen is the primary one, so the audience gets the other.
        is_on_primary = window.screen() is QGuiApplication.primaryScreen()
        other_screen = find_other_screen(window.screen())
        self._show_on_screen(other_screen if other_screen and is_on_primary else window.screen())
        canvas = area.get_view(CANVAS_VIEW_ID)
        (canvas if canvas.isVisible() else area).setFocus()  # Space must not press a button.
        for overlay in (self.annotations, self.blank_screen):
            overlay.changed.connect(self._session.request_frame)
        self._session.changed.connect(self._sync_controls)
        self._sync_controls()

    def stop_presentation(self) -> None:
        window = self._window
        self._session.changed.disconnect(self._sync_controls)
        for action, keys in self._saved_shortcuts.items():
            action.setShortcuts(keys)
        for action in self.actions.values():
            window.removeAction(action)
        if self._session.workspace.is_scratch_open:
            self._session.toggle_scratch()
        self.revealer.remove_masks()
        window.action_manager.release_buttons(self.toolbar)
        for widget in (self.toolbar, self.annotations, self.blank_screen, self.console):
            widget.hide()
            widget.deleteLater()
        for menu in self.menus.values():
            menu.deleteLater()
        self.setParent(None)
        self.deleteLater()
        window.panel_area.layout_policy = None
        self._set_presenting(False)
        window.playback_bar.show()
        if window.screen() is not self._saved_screen and (
            self._saved_screen in QGuiApplication.screens()
        ):
            window.showNormal()
            window.setGeometry(self._saved_geometry)
        window.setWindowState(self._saved_window_state)
        apply_theme(get_theme()._replace(scale=self._saved_font_scale))
        self._session.request_frame()

    # Navigation

    def navigate_forward(self) -> None:
        self._navigate(lambda: self.get_forward_action().callback())

    def navigate_backward(self) -> None:
        self._navigate(partial(clicker.navigate_backward, self._session))

    def _navigate(self, callback: Callable[[], object]) -> None:
        if not self.blank_screen.isHidden():
            self.blank_screen.toggle_cover()
        elif not self._session.is_blocked:
            callback()
        self._session.request_frame()

    def go_to_step(self, index: int) -> None:
        session = self._session
        if session.player is None and session.workspace.interrupted_player:
            session.toggle_scratch()
        session.enqueue_action(partial(session.go_to_step, index))

    def get_forward_action(self) -> ClickerAction:
        """Return the next action. A clicker cannot scroll, so overflowing text scrolls first."""
        if view_id := self.revealer.find_next_view():
            return ClickerAction("next line", partial(self.revealer.reveal_line, view_id))
        scroll_bar = self._find_lesson_scroll_bar()
        if scroll_bar and scroll_bar.maximum() - scroll_bar.value() > 8:
            return ClickerAction(
                "read on",
                lambda: scroll_bar.setValue(scroll_bar.value() + scroll_bar.pageStep() * 4 // 5),
            )
        area = self._window.panel_area
        for spec in area.list_visible_specs():
            view = area.panels[spec.slot].views.get(spec.id)
            if view and view.isVisible() and (animation := view.get_held_animation()):
                return ClickerAction(*animation)
        return clicker.get_forward_action(self._session)

    def _find_lesson_scroll_bar(self) -> QScrollBar | None:
        panel = self._window.panel_area.panels["left"].views.get("lesson")
        scroll_area = panel.findChild(QScrollArea) if panel and panel.isVisible() else None
        return scroll_area.verticalScrollBar() if scroll_area else None

    def _handle_escape(self) -> None:
        area = self._window.panel_area
        if not self.blank_screen.isHidden():
            self.blank_screen.toggle_cover()
        elif self.annotations.tool:
            self.annotations.toggle_tool("")
        elif self.console.isActiveWindow() and self.console.screen() is self._window.screen():
            self._toggle_console()
        elif area.maximized_slot:
            area.maximize_panel(None)
        elif area.get_view(CANVAS_VIEW_ID).handle_escape():
            pass
        elif self._session.workspace.is_scratch_open:
            self._session.toggle_scratch()
        else:
            self.stop_presentation()

    # Screens

    def _show_on_screen(self, screen: QScreen) -> None:
        """Present on `screen`, with the console on another screen if there is one."""
        window = self._window
        self.console.hide()  # The notes must not be visible while the windows move.
        if screen is not window.screen():
            window.showNormal()
            window.setScreen(screen)
            window.setGeometry(screen.geometry())
        # First, so that the window manager has responded by the next frame.
        window.showFullScreen()
        apply_theme(get_theme()._replace(scale=compute_font_scale(screen.size())))
        if other_screen := find_other_screen(screen):
            self._show_console(other_screen)

    def _swap_screens(self) -> None:
        if other_screen := find_other_screen(self._window.screen()):
            self._show_on_screen(other_screen)

    def _show_console(self, screen: QScreen) -> None:
        geometry = self.console.geometry()
        geometry.moveCenter(screen.availableGeometry().center())
        self.console.setScreen(screen)
        self.console.setGeometry(geometry)
        self.console.show()

    def _toggle_console(self) -> None:
        if self.console.isVisible():
            self.console.hide()
            self._window.activateWindow()
        else:
            self._show_console(find_other_screen(self._window.screen()) or self._window.screen())
            self.console.activateWindow()

    # Controls

    def _create_actions(self) -> dict[str, QAction]:
        handlers: dict[str, Callable[[], object]] = {
            "forward": self.navigate_forward,
            "backward": self.navigate_backward,
            "steps": lambda: self.toolbar.steps_button.animateClick(),
            "pen": partial(self.annotations.toggle_tool, "pen"),
            "erase": self.annotations.erase_ink,
            "spotlight": partial(self.annotations.toggle_tool, "spotlight"),
            "blank": self.blank_screen.toggle_cover,
            "scratch": self._session.toggle_scratch,
            "notes": self._toggle_console,
            "swap-screens": self._swap_screens,
            "escape": self._handle_escape,
            "stop": self.stop_presentation,
        }
        return {name: self._create_action(name, handler) for name, handler in handlers.items()}

    def _create_action(self, name: str, handler: Callable[[], object]) -> QAction:
        def run_handler() -> None:
            handler()
            self._session.request_frame()

        command = COMMANDS[name]
        keys = [QKeySequence(key) for key in command.keys]
        # Qt ignores ambiguous shortcuts.
        for other in self._window.action_manager.actions.values():
            if any(key in keys for key in other.shortcuts()):
                self._saved_shortcuts.setdefault(other, other.shortcuts())
                other.setShortcuts([key for key in other.shortcuts() if key not in keys])
        action = QAction(command.text, self, checkable=command.is_checkable, autoRepeat=False)
        action.setObjectName(f"present-{name}")
        action.setToolTip(command.tooltip)
        action.setShortcuts(keys)
        action.triggered.connect(run_handler)
        self._window.addAction(action)
        return action

    def _create_menus(self) -> dict[str, QMenu]:
        window = self._window
        steps, views, more = QMenu(window), QMenu(window), QMenu(window)
        steps.aboutToShow.connect(
            lambda: fill_steps_menu(steps, self._session.workspace.open_player, self.go_to_step)
        )
        views.aboutToShow.connect(
            lambda: fill_views_menu(views, window.panel_area, self.layout, self.revealer)
        )
        more.addActions([self.actions[name] for name in OPTIONAL_AID_IDS])
        more.addSeparator()
        more.addActions(window.menuBar().actions())
        return {"steps": steps, "views": views, "more": more}

    def _set_presenting(self, is_presenting: bool) -> None:
        self._session.workspace.set_presenting(is_presenting)
        self._window.menuBar().setHidden(is_presenting)
        self._window.toolbar.setHidden(is_presenting)
        self._window.get_view("lesson", LessonPanel).set_navigation_visible(not is_presenting)

    def _sync_controls(self) -> None:
        session, player = self._session, self._session.player
        self.revealer.sync_with_session()
        self.annotations.show_slide(get_slide_key(session))
        is_interactive = (
            player is None
            or player.is_user_controlled
            or (player.step.task is not None and player.has_played)
        )
        if self._window.playback_bar.isHidden() == is_interactive:  # Avoids needless relayouts.
            self._window.playback_bar.setVisible(is_interactive)
        for name, is_checked in (
            ("pen", self.annotations.tool == "pen"),
            ("spotlight", self.annotations.tool == "spotlight"),
            ("blank", not self.blank_screen.isHidden()),
            ("scratch", session.workspace.is_scratch_open),
            ("notes", self.console.isVisible()),
        ):
            self.actions[name].setChecked(is_checked)
        forward_text = f"→ {self.get_forward_action().label.capitalize()}"
        self.toolbar.forward_button.setText(forward_text)
        self.toolbar.status_label.setText(self._get_status_text())
        self.toolbar.update_buttons(
            self._session.workspace.open_player, is_interactive, self.annotations.has_ink
        )
        self.console.set_forward_text(forward_text)
        if self.console.isVisible():
            self.console.sync_with_session()

    def _get_status_text(self) -> str:
        session = self._session
        labels = (f"{task.label}…" for task in session.tasks if task.is_active and task.label)
        if session.player and session.player.is_awaiting_answer:
            return next(labels, "Number keys answer")
        has_space = self.toolbar.tools.isHidden()
        return next(labels, session.player.lesson.title if session.player and has_space else "")
