"""Creates the application and its main window, and runs the event loop."""

import argparse
import gc
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QLoggingCategory, QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QApplication

from core.document.document import Document
from core.errors import InputError
from gui.app.application import Application
from gui.app.preloading import start_preloading
from gui.app.startup import load_attention_document, open_window
from gui.shell.dispatcher import Notification
from gui.shell.window.main_window import MainWindow
from gui.teaching.gallery.welcome import show_welcome_tab
from gui.widgets.theme import DARK, LIGHT, apply_theme, get_icon, get_theme, set_theme
lazy from gui.app.experiment_command import open_experiment


def get_application() -> QApplication:
    app = QApplication.instance() or Application(["hebbscope"])
    assert isinstance(app, QApplication)
    app.setApplicationName("hebbscope")
    app.setDesktopFileName("hebbscope")  # Wayland finds the icon through the menu entry.
    app.setStyle("Fusion")
    # Text in a script that no font covers would log a line for every installed font.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    app.setWindowIcon(get_icon("hebbscope", size=128))
    return app


def launch_application(
    options: argparse.Namespace, lesson_file: Path | None, document: Document | None = None
) -> int:
    """`document` comes from a script, and opens as an untitled document."""
    app = get_application()
    data_directory = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppDataLocation)
    )
    saved_theme = QSettings(str(data_directory / "settings.ini"), QSettings.Format.IniFormat).value(
        "theme"
    )
    is_dark = (
        saved_theme == "dark"
        if saved_theme
        else app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    )
    set_theme(DARK if is_dark else LIGHT)
    if options.attention:
        document = load_attention_document(options.files)
    window = open_window(
        data_directory, options.files, lesson_file, options.shape, document=document
    )
    if options.experiment:
        open_experiment(window, options)
    elif not (options.files or lesson_file or document):
        show_welcome_tab(window)
    apply_theme(get_theme())  # Applied last: Qt reapplies the style sheet on every reparenting.
    install_exception_hook(window)
    if isinstance(app, Application):
        app.file_open_requested.connect(lambda path: window.document_manager.open_paths([path]))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop blocks Python's handler.
    window.show()
    window.recovery.offer_recovery()
    start_preloading(window.session)
    gc.freeze()  # These objects are long-lived; scanning them would take three frames.
    gc.enable()
    return app.exec()


def install_exception_hook(window: MainWindow) -> None:
    """Make an uncaught exception stop playback and be shown once; the document stays open."""

    def report_exception(
        error_type: type[BaseException], error: BaseException, error_traceback: TracebackType | None
    ) -> None:
        window.session.stop_activity()
        text = str(error)
        if not isinstance(error, InputError):
            text = f"Something went wrong inside Hebbscope: {error!r}. Your work is still open."
        if text not in window.notifications.texts:
            if not isinstance(error, InputError):
                traceback.print_exception(error_type, error, error_traceback)
            window.session.notification_posted.emit(Notification(text, is_error=True))

    sys.excepthook = report_exception
