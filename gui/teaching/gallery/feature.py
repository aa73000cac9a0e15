"""The galleries' menu entries, and the Learn tab."""

from gui.shell.registry import ActionSpec, Feature, ViewSpec
from gui.teaching.gallery.welcome import WelcomeView, should_show_welcome
lazy from gui.teaching.gallery.gallery import LessonGallery
lazy from gui.teaching.gallery.new_gallery import NewGallery

FEATURE = Feature(
    views=(
        ViewSpec(
            "learn",
            "Learn",
            "left",
            WelcomeView,
            "The way into the course",
            is_applicable=should_show_welcome,
            order=5,
        ),
    ),
    actions=(
        ActionSpec(
            "new-model",
            "New…",
            lambda window: NewGallery(window),
            "File",
            "Start a new model",
            section=10,
            needs_network=False,
        ),
        ActionSpec(
            "gallery",
            "All lessons…",
            lambda window: LessonGallery(window),
            "Lessons",
            "The course, with pictures",
            shortcuts="Ctrl+L",
            section=10,
            needs_network=False,
        ),
    ),
)
