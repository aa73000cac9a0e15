"""The File menu's entries for documents."""

from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.files.file_types import OPEN_FILTERS
from gui.shell.registry import ActionSpec, Feature


def _open_files(window: WindowContext) -> None:
    window.document_manager.open_paths(dialogs.ask_open_paths(window, "Open", OPEN_FILTERS))


FEATURE = Feature(
    actions=(
        ActionSpec(
            "open",
            "Open…",
            _open_files,
            "File",
            "Open a document, a lesson or patterns",
            shortcuts="Ctrl+O",
            section=40,
            needs_network=False,
        ),
        ActionSpec(
            "clear-recent",
            "Clear this list",
            lambda window: window.settings.remove("recent"),
            "File/Open recent",
            "Forget which files were opened",
            section=41,
            needs_network=False,
        ),
        ActionSpec(
            "save",
            "Save",
            lambda window: window.document_manager.save_document(
                window.session.workspace.visible_editor
            ),
            "File",
            "Save what is on screen",
            shortcuts="Ctrl+S",
            section=50,
            needs_network=False,
        ),
        ActionSpec(
            "save-as",
            "Save as…",
            lambda window: window.document_manager.save_document(
                window.session.workspace.visible_editor, ask_path=True
            ),
            "File",
            "Save what is on screen under another name",
            shortcuts="Ctrl+Shift+S",
            section=50,
            needs_network=False,
        ),
        ActionSpec(
            "quit",
            "Quit",
            lambda window: window.close(),
            "File",
            "Close Hebbscope",
            shortcuts="Ctrl+Q",
            section=900,
            needs_network=False,
        ),
    ),
)
