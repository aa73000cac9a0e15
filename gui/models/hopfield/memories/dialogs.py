"""Dialogs with thumbnails: New picture network and Blend memories."""

from typing import override

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QBoxLayout, QListWidget, QListWidgetItem, QWidget

from core.models.hopfield.cues import BlendMemories
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_display_shape
from core.models.hopfield.picture_settings import PictureNetworkSettings
from core.numbers import format_count
from core.patterns.sets import load_pattern_set
from gui.models.hopfield.memories.commands import apply_window_edit
from gui.shell.context import WindowContext
from gui.widgets.factories import create_label
from gui.widgets.form_dialog import FormDialog
from gui.widgets.forms import ParameterChanges
from gui.widgets.theme import scale_length
from gui.widgets.thumbnails import ThumbnailStrip, create_thumbnail

THUMBNAIL_SIZE = 64  # side length, in pixels
MAX_BLEND_CHOICES = 200


class NewPictureDialog(FormDialog[PictureNetworkSettings]):
    def __init__(self, window: WindowContext) -> None:
        def create_network(plan: PictureNetworkSettings) -> None:
            plan.validate_fields()
            window.document_manager.create_document(plan.build_document, "Drawing")

        super().__init__(
            window, "New picture network", PictureNetworkSettings(), "Create", create_network
        )
        self.preview = ThumbnailStrip(8)
        self.description_label = create_label(role="muted", wrap=True)
        self.preview.setMinimumSize(scale_length(8 * THUMBNAIL_SIZE), scale_length(THUMBNAIL_SIZE))
        _insert_widgets(self, self.preview, self.description_label)
        self._update_preview()

    @override
    def _handle_changes(self, changes: ParameterChanges, gesture: object) -> None:
        """Selecting a pattern set applies its default size, unless the size was edited."""
        if "memories" in changes and self.values == self.values.with_default_size():
            self.values = replace(self.values, memories=changes["memories"]).with_default_size()
        super()._handle_changes(changes, gesture)
        self._update_preview()

    def _update_preview(self) -> None:
        plan, description, images = self.values, "Paint patterns, and store them.", []
        if plan.memories != "none":
            source = load_pattern_set(plan.memories)
            scale_divisor = max(1.0, max(plan.shape) / (2 * THUMBNAIL_SIZE))
            row_count, column_count = (
                max(1, round(length / scale_divisor)) for length in plan.shape
            )
            pictures = (
                drawing.render_pixels(row_count, column_count)
                for drawing in source.select_drawings()
            )
            images = [
                create_thumbnail(pattern, (row_count, column_count), THUMBNAIL_SIZE)
                for pattern in pictures
            ]
            description = source.about
        self.description_label.setText(
            f"{format_count(plan.rows * plan.columns, 'neuron')}. {description}"
        )
        self.preview.display_images(images)


class BlendDialog(FormDialog[BlendMemories]):
    def __init__(self, window: WindowContext) -> None:
        def accept_blend(_: BlendMemories) -> None:
            blend = BlendMemories(
                tuple(index.row() for index in self.memory_list.selectedIndexes())
            )
            blend.apply(document)  # validate: the dialog displays any InputError
            apply_window_edit(window, blend)

        super().__init__(window, "Blend memories", BlendMemories(()), "Blend", accept_blend)
        document = window.session.get_document(HopfieldDocument)
        self.memory_list = QListWidget()
        self.memory_list.setViewMode(QListWidget.ViewMode.IconMode)
        self.memory_list.setAccessibleName("Memories to blend")
        self.memory_list.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.memory_list.setMovement(QListWidget.Movement.Static)
        self.memory_list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.memory_list.setIconSize(
            QSize(scale_length(THUMBNAIL_SIZE), scale_length(THUMBNAIL_SIZE))
        )
        self.memory_list.setGridSize(
            QSize(scale_length(THUMBNAIL_SIZE + 28), scale_length(THUMBNAIL_SIZE + 32))
        )
        self.memory_list.setMinimumSize(
            scale_length(4 * THUMBNAIL_SIZE + 136), scale_length(2 * THUMBNAIL_SIZE + 74)
        )
        for memory_index, name in enumerate(document.memory_names[:MAX_BLEND_CHOICES]):
            image = create_thumbnail(
                document.patterns[memory_index], get_display_shape(document), THUMBNAIL_SIZE
            )
            scaled_image = image.scaled(
                QSize(2, 2) * scale_length(THUMBNAIL_SIZE), Qt.AspectRatioMode.KeepAspectRatio
            )
            item = QListWidgetItem(QIcon(QPixmap.fromImage(scaled_image)), name, self.memory_list)
            item.setSelected(memory_index < 3)
        hint = create_label(
            "Click to choose two or more. Each cell follows their majority.", "muted"
        )
        _insert_widgets(self, self.memory_list, hint)
        self.memory_list.setFocus()


def _insert_widgets(dialog: QWidget, *widgets: QWidget) -> None:
    """Insert `widgets` above the buttons of `dialog`, then resize and centre it."""
    layout = dialog.layout()
    assert isinstance(layout, QBoxLayout)
    for widget in widgets:
        layout.insertWidget(layout.count() - 1, widget)
        widget.show()
    dialog.setMinimumWidth(layout.minimumSize().width())
    dialog.adjustSize()
    if parent := dialog.parentWidget():
        dialog.move(parent.geometry().center() - dialog.rect().center())
