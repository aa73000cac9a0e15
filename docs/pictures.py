"""Regenerates the documentation images and gallery thumbnails with the application's exports.

Run it as `make pictures`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageQt
from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QApplication, QWidget

from core.files.gif import to_indexed_image
from core.jobs import run_job
from core.lessons.course import get_lesson_path, list_built_in_lessons
from gui.app.export_command import prepare_export_state
from gui.app.features import FEATURES
from gui.app.launch import get_application
from gui.app.startup import open_window
from gui.shell.window.main_window import MainWindow
from gui.teaching.export import figure_layout
from gui.teaching.export.gif_export import RecordingLayout, record_run
from gui.teaching.export.recorder import move_offscreen
from gui.teaching.gallery.cards import THUMBNAIL_SIZE, get_thumbnail_path
from gui.teaching.gallery.gallery import LessonGallery
from gui.teaching.presenting.presenter import Presenter
from gui.views.canvas.banner import StatusBanner
from gui.widgets.rendering.figures import create_widget_figure, render_image
from gui.widgets.theme import DARK, LIGHT, apply_theme, get_theme

OUTPUT_DIRECTORY = Path(__file__).parent / "pictures"

# Per lesson: the step number (from 1) and the view id of its thumbnail.
THUMBNAILS = {
    "lecture": (26, "canvas"),
    "hebb-rule": (7, "cloud"),
    "eyeblink": (2, "canvas"),
    "timing": (5, "timing-window"),
    "linear-associator": (2, "canvas"),
    "grandmother": (5, "canvas"),
    "olfactory-cortex": (2, "canvas"),
    "hopfield": (5, "weights"),
    "three-neurons": (3, "canvas"),
    "energy": (5, "energy"),
    "basins": (4, "valleys"),
    "recall": (3, "canvas"),
    "spurious": (2, "canvas"),
    "cycles": (4, "states"),
    "temperature": (2, "canvas"),
    "capacity": (4, "experiments"),
    "realism": (5, "experiments"),
    "dense-memory": (2, "overlaps"),
    "million": (3, "canvas"),
    "attention": (1, "picture-recall"),
    "boltzmann": (3, "phases"),
    "optimisation": (3, "board"),
    "ring": (2, "ring"),
}
# Per thumbnail that no lesson supplies: the id of a New action, and a view id.
MODEL_THUMBNAILS = {"graded": ("new-graded", "pair-landscape")}
STEPS_BEFORE_CAPTURE = 1000
CAPTURED_BEFORE_PLAY = {"recall"}  # the noisy cue is more informative than the recalled memory
VIEW_SIZES = {
    "picture-recall": QSize(400, 330),
    "phases": QSize(560, 420),
    "board": QSize(420, 440),
    "ring": QSize(460, 540),
    "canvas": QSize(760, 520),
    "experiments": QSize(900, 420),
}


@contextmanager
def open_lesson_step(
    lesson_name: str, step_number: int, should_play: bool = True
) -> Iterator[MainWindow]:
    with TemporaryDirectory() as data_directory:
        window = open_window(Path(data_directory), (), get_lesson_path(lesson_name))
        move_offscreen(window)
        window.setFixedSize(1280, 720)
        run_job(prepare_export_state(window, step_number - 1, should_play))
        window.show()
        flush_events(window)
        yield window
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def flush_events(window: MainWindow) -> None:
    for _ in range(3):
        window.session.flush_pending_work()
        QApplication.processEvents()


def capture_widget(widget: QWidget, scale_factor: int = 1) -> Image.Image:
    return ImageQt.fromqimage(render_image(create_widget_figure(widget), scale_factor)).convert(
        "RGB"
    )


def save_indexed_image(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    pixels = np.asarray(image, np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    to_indexed_image(pixels, np.ones(pixels.shape, bool)).save(path, optimize=True)


def draw_thumbnail(window: MainWindow, view_id: str, path: Path) -> None:
    view = window.panel_area.show_view(view_id)
    flush_events(window)
    for banner in view.findChildren(StatusBanner):
        banner.hide()
    view.setFixedSize(VIEW_SIZES.get(view_id, THUMBNAIL_SIZE))
    flush_events(window)
    image = capture_widget(figure_layout.get_figure_widget(view), 2)
    content_box = ImageChops.difference(
        image, Image.new("RGB", image.size, get_theme().card)
    ).getbbox()
    size = (THUMBNAIL_SIZE.width() - 12, THUMBNAIL_SIZE.height() - 12)
    fitted = ImageOps.pad(image.crop(content_box), size, Image.Resampling.LANCZOS, get_theme().card)
    save_indexed_image(ImageOps.expand(fitted, 6, get_theme().card), path)


def draw_thumbnails() -> None:
    for listing in list_built_in_lessons():
        step_number, view = THUMBNAILS[listing.name]
        with open_lesson_step(
            listing.name, step_number, listing.name not in CAPTURED_BEFORE_PLAY
        ) as window:
            for color_theme in (DARK, LIGHT):
                apply_theme(color_theme)
                draw_thumbnail(window, view, get_thumbnail_path(listing.name))


def draw_model_thumbnails() -> None:
    for name, (action_id, view_id) in MODEL_THUMBNAILS.items():
        with open_lesson_step("three-neurons", 1, should_play=False) as window:
            window.action_manager.trigger_action(action_id)
            flush_events(window)
            window.session.playback.step_updates(STEPS_BEFORE_CAPTURE)
            for color_theme in (DARK, LIGHT):
                apply_theme(color_theme)
                draw_thumbnail(window, view_id, get_thumbnail_path(name))


def draw_doc_images() -> None:
    with open_lesson_step("three-neurons", 4) as window:
        save_indexed_image(capture_widget(window), OUTPUT_DIRECTORY / "window.png")
        save_indexed_image(capture_widget(LessonGallery(window)), OUTPUT_DIRECTORY / "gallery.png")
    with open_lesson_step("basins", 4) as window:
        Presenter(window)
        flush_events(window)
        save_indexed_image(capture_widget(window), OUTPUT_DIRECTORY / "presenting.png")
    apply_theme(LIGHT)
    with open_lesson_step("recall", 2, should_play=False) as window:
        framing = RecordingLayout(
            ("energy", "landscape"), includes_left_panel=True, size=(1180, 600)
        )
        cue = window.session.document
        run_job(
            record_run(
                FEATURES,
                cue,
                OUTPUT_DIRECTORY / "recall.gif",
                framing,
                speed=cue.ticks_per_sweep / 3,
            )
        )


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    get_application()
    apply_theme(LIGHT)
    draw_thumbnails()
    draw_model_thumbnails()
    draw_doc_images()
