"""The main window. It assembles the components; views and actions come from the features."""

from pathlib import Path
from typing import override

from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QWidget

from core.document.editor import Editor
from core.models.hopfield.presets import create_three_neuron_network
from gui.shell.context import CANVAS_VIEW_ID, WindowContext
from gui.shell.files.documents import DocumentManager
from gui.shell.files.recovery import RecoveryManager
from gui.shell.registry import Feature
from gui.shell.session import Session
from gui.shell.window.menus import ActionManager
from gui.shell.window.notifications import NotificationOverlay
from gui.shell.window.panel_area import PanelArea
from gui.shell.window.playback_bar import PlaybackBar
from gui.shell.window.table_menus import add_table_menus
from gui.shell.window.toolbar import Toolbar
from gui.widgets.factories import commit_pending_input, create_column_layout
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import Theme, get_theme

DEFAULT_SIZE = QSize(1440, 900)
MINIMUM_SIZE = QSize(920, 480)  # leaves space for a title bar on a 960 × 540 screen


@guard_event_handlers
class MainWindow(WindowContext):
    panel_area: PanelArea
    action_manager: ActionManager
    document_manager: DocumentManager

    def __init__(
        self,
        features: Feature,
        data_directory: Path,
        editor: Editor | None = None,
        creates_views: bool = True,
    ) -> None:
        """`data_directory` holds the settings file and the crash recovery copies.

        Unless `creates_views`, the panels stay empty until they are first synchronised.
        """
        super().__init__()
        self.setAcceptDrops(True)
        self.features = features
        self.settings = QSettings(str(data_directory / "settings.ini"), QSettings.Format.IniFormat)
        self.session = Session(editor or Editor(create_three_neuron_network()), features.view_ids)
        self.session.setParent(self)
        # Create parents first: with a style sheet, reparenting restyles all descendants.
        self.setCentralWidget(central_widget := QWidget(self))
        self.panel_area = PanelArea(self, features.views, central_widget)
        self.action_manager = ActionManager(self, features.actions)
        add_table_menus(self, [spec for spec in features.views if spec.has_table])
        self.toolbar = Toolbar(self.session, self.action_manager)
        self.playback_bar = PlaybackBar(self.session, self.action_manager)
        self.notifications = NotificationOverlay(
            self.session, self.panel_area, self.panel_area.panels["stage"]
        )
        self.document_manager = DocumentManager(self, features)
        self.recovery = RecoveryManager(self, data_directory / "recovery")
        self._theme: Theme | None = None
        self._title = ("", False)
        central_widget.setLayout(
            create_column_layout(self.toolbar, self.panel_area, self.playback_bar, spacing=0)
        )
        self.setMinimumSize(MINIMUM_SIZE)
        self._fit_to_screen()
        self.session.changed.connect(self.sync_with_session)
        self.session.notification_posted.connect(self.notifications.show_notification)
        self.session.edited.connect(self.notifications.dismiss_errors)
        for set_up_feature in features.setup_hooks:
            set_up_feature(self)
        if creates_views:
            self.sync_with_session()
            self.focus_central_view()

    def _fit_to_screen(self) -> None:
        available_size = self.screen().availableSize()
        self.resize(available_size.boundedTo(DEFAULT_SIZE))
        # Maximise on a small screen: only the window manager knows the title bar's height.
        if (
            available_size.height() < DEFAULT_SIZE.height() + 40
            and QApplication.platformName() != "offscreen"
        ):
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def sync_with_session(self) -> None:
        if self._theme != get_theme():
            self._theme = get_theme()
            self.toolbar.apply_style()
            self.playback_bar.apply_style()
        self._update_title()
        self.panel_area.sync_with_session()
        if self.session.refresh_pacer.deferred_group != "upper":
            self.action_manager.sync_with_session()
        self.toolbar.sync_with_session()
        self.playback_bar.sync_with_session()
        self.notifications.update_layout()

    def _update_title(self) -> None:
        editor, player = self.session.history, self.session.player
        if player:
            name = f"{player.lesson.title} · {player.position_text}"
        else:
            name = self.session.workspace.describe_editor(editor)
        marker = "" if player else "[*]"  # Qt's placeholder for the modified mark
        text = f"{name.replace('[*]', '[*][*]')}{marker} — Hebbscope"
        if self._title != (title := (text, editor.is_modified and not player)):
            self._title = title
            self.setWindowModified(False)
            self.setWindowTitle(text)
            self.setWindowModified(title[1])

    @override
    def handle_escape(self) -> None:
        """Cancel the canvas interaction, else dismiss notifications, else restore the panels."""
        if not (
            self.panel_area.get_view(CANVAS_VIEW_ID).handle_escape()
            or self.notifications.dismiss_transient_cards()
        ):
            self.panel_area.maximize_panel(None)

    @override
    def focus_central_view(self) -> None:
        view = self.panel_area.panels["stage"].current_view
        if view and view.isVisibleTo(self):
            view.setFocus()

    @override
    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowUnblocked:  # a modal dialog has closed
            self.focus_central_view()
        # Space is the Run shortcut, except when a button or combo box has keyboard focus.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_button_focused = isinstance(self.focusWidget(), QAbstractButton | QComboBox)
            if is_button_focused and event.key() == Qt.Key.Key_Space:
                event.accept()
                return True
        return super().event(event)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.session.request_frame()

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        mime_data = event.mimeData()
        has_files = any(url.isLocalFile() for url in mime_data.urls())
        is_external = event.source() is None  # excludes drags of a memory or of a field's text
        event.setAccepted(
            is_external and (has_files or mime_data.hasImage() or mime_data.hasText())
        )

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would delete the source.
        event.accept()
        with self.session.report_input_errors():
            self.document_manager.open_mime_data(event.mimeData())

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        commit_pending_input()
        event.setAccepted(self.document_manager.confirm_close())
        if event.isAccepted():
            self.session.stop_activity()
            self.session.is_realtime = False
            self.recovery.close()


def get_main_window(context: WindowContext) -> MainWindow:
    """Return the concrete window, for the features that render or rearrange its components."""
    assert isinstance(context, MainWindow)
    return context
