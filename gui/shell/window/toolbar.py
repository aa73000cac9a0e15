"""The bar above the panels: lessons, new documents, the title, the tools and task progress."""

from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QSizePolicy

from gui.shell.session import Session
from gui.shell.window.menus import ActionManager
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_column_layout,
    create_frame,
    create_menu_button,
    create_row_layout,
    set_icon,
)
from gui.widgets.theme import scale_length

MIN_CENTERED_WIDTH = 1200  # unscaled pixels


class TaskProgressBar(QFrame):
    """The progress of the newest active task that has a label, and a Cancel button."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("job")
        self._session = session
        self._label = ElidedLabel("muted")
        self._progress_bar = QProgressBar(textVisible=False, maximum=1000)
        self.cancel_button = create_button("Cancel", "Stop this job", self._cancel_task, "link")
        self.setLayout(
            create_row_layout(
                create_column_layout(self._label, self._progress_bar, spacing=2),
                self.cancel_button,
                spacing=10,
            )
        )

    def sync_with_session(self) -> None:
        self._task = next(
            (t for t in reversed(self._session.tasks) if t.is_active and t.label), None
        )
        self.setVisible(self._task is not None)
        if self._task:
            self._label.setText(f"{self._task.label}…")
            self._progress_bar.setValue(round(1000 * self._task.progress))

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()
            self._session.request_frame()


class Toolbar(QFrame):
    def __init__(self, session: Session, menus: ActionManager) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._session = session
        self.title, self.task_progress = ElidedLabel("heading"), TaskProgressBar(session)
        self._history_buttons = {
            name: menus.create_button(name, "quiet", "") for name in ("undo", "redo")
        }
        # The canvas's modes precede the commands.
        specs = sorted(
            menus.specs.values(), key=lambda a: not (a.toolbar == "tools" and a.is_checked)
        )
        buttons_by_area = {
            area: [menus.create_button(a.id) for a in specs if a.toolbar == area]
            for area in ("tools", "right")
        }
        lessons_button = create_menu_button("Lessons", "The course", menus.menus["Lessons"])
        new_button = menus.create_button("new-model", text="New")
        left_layout = create_row_layout(
            lessons_button, new_button, 4, *self._history_buttons.values(), 4, self.title
        )
        left_layout.setStretchFactor(self.title, 1)
        export_menu = menus.menus.get("File/Export")
        export_buttons = (
            [create_menu_button("Export", "Figures, animations and data", export_menu)]
            if export_menu
            else []
        )
        right_layout = create_row_layout(
            None, self.task_progress, 8, *export_buttons, *buttons_by_area["right"]
        )
        grid = self._grid = QGridLayout(self)
        grid.setContentsMargins(10, 7, 10, 8)
        for index, section in enumerate(
            (
                create_frame(left_layout),
                create_frame(create_row_layout(*buttons_by_area["tools"])),
                create_frame(right_layout),
            )
        ):
            grid.addWidget(section, 0, index)
            grid.setColumnStretch(index, (1, 0, 1)[index])
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def apply_style(self) -> None:
        for name, control in self._history_buttons.items():
            set_icon(control, name)

    def sync_with_session(self) -> None:
        # Centring the tools would leave a narrow window no space for the title.
        right_stretch = int(self.width() >= scale_length(MIN_CENTERED_WIDTH))
        if self._grid.columnStretch(2) != right_stretch:
            self._grid.setColumnStretch(2, right_stretch)
        self.task_progress.setFixedWidth(scale_length(220 if right_stretch else 170))
        self.title.setText("" if self._session.slide else self._session.document.title)
        self.task_progress.sync_with_session()
