"""Export of a lesson as one HTML file, which replays recorded frames and loads nothing else."""

import base64
import hashlib
import html
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Literal

import msgspec
from PySide6.QtCore import QSize

from core.files.disk import replace_file
from core.jobs import Job
from core.lessons.markup import render_html, render_plain_text
from core.lessons.player import LessonPlayer
from core.lessons.schema import Lesson, LessonStep
from gui.shell.registry import Feature, ViewSpec
from gui.teaching.export.lesson_scenes import Scene, SceneKind, SceneRecorder, record_scenes
from gui.teaching.export.recorder import with_fixed_theme
from gui.teaching.export.web_clips import Clip, ClipRecorder, PageStruct
from gui.teaching.lessons.equation import typeset_latex
from gui.teaching.lessons.slide import render_slide_html
from gui.widgets.theme import get_background_tint, get_theme
from resources import RESOURCE_DIRECTORY

# Logical pixels. The subject is recorded twice, so that a phone shows its text at full size.
PHONE_SUBJECT_SIZE = QSize(344, 440)
SIDE_VIEW_SIZE, STACKED_VIEW_SIZE = QSize(344, 340), QSize(344, 212)
SUBJECT_SIZE, SOLE_SUBJECT_SIZE = QSize(490, 480), QSize(840, 480)

ViewRole = Literal["subject", "phone-subject", "side"]


class PageView(PageStruct):
    title: str
    role: ViewRole


class PageQuestion(PageStruct):
    prompt_html: str
    choices_html: list[str]
    answer_index: int
    reason_html: str


class PageTask(PageStruct):
    prompt_html: str
    explanation_html: str


class PageStep(PageStruct):
    """Lists the exported fields explicitly, so that private ones such as `notes` stay out."""

    title: str
    title_html: str
    text_html: str
    after_html: str
    equations: list[str]  # a data URL for each line
    latex: str
    views: list[PageView]
    clips: dict[SceneKind, Clip]
    slide: str | None = None
    picture: tuple[str, str] | None = None  # (data URL, description)
    question: PageQuestion | None = None
    task: PageTask | None = None


class PageData(PageStruct):
    steps: list[PageStep]
    images: list[bytes]  # WebP


@with_fixed_theme
def write_web_page(features: Feature, player: LessonPlayer, path: Path) -> Job[None]:
    """Write the lesson of `player` to `path`. `player` itself is not changed."""
    steps: dict[int, PageStep] = {}
    image_indices: dict[bytes, int] = {}

    def write_scene(recorder: SceneRecorder, scene: Scene) -> Job[None]:
        if scene.step_index not in steps:
            specs = [view.spec for view in recorder.views]
            steps[scene.step_index] = _convert_step(scene.step, specs)
        step = steps[scene.step_index]
        if scene.kind == "question":  # It is one still frame.
            yield from recorder.finish_scene()
        clip_recorder = ClipRecorder(recorder, image_indices)
        step.clips[scene.kind] = yield from clip_recorder.record_clip(scene.duration_seconds)
        if scene.kind == "solution" and (task := scene.step.task):
            step.task = PageTask(render_html(task.prompt), render_html(scene.solution_explanation))

    with replace_file(path) as temporary_path:
        yield from record_scenes(features, player, _layout_views, write_scene)
        data = PageData(list(steps.values()), list(image_indices))
        temporary_path.write_bytes(_render_page(player.lesson, data).encode())


def _layout_views(specs: Sequence[ViewSpec]) -> list[tuple[ViewSpec, QSize]]:
    if not specs:
        return []
    subject, *side_specs = specs
    return [
        (subject, SUBJECT_SIZE if side_specs else SOLE_SUBJECT_SIZE),
        (subject, PHONE_SUBJECT_SIZE),
        *(
            (spec, STACKED_VIEW_SIZE if len(side_specs) > 1 else SIDE_VIEW_SIZE)
            for spec in side_specs
        ),
    ]


def _convert_step(step: LessonStep, specs: Sequence[ViewSpec]) -> PageStep:
    """`specs` are in the order of `_layout_views`."""
    roles: dict[int, ViewRole] = {0: "subject", 1: "phone-subject"}
    svg_lines = typeset_latex(step.equation) if step.equation else ()
    page_step = PageStep(
        title=render_plain_text(step.title),
        title_html=render_html(step.title),
        text_html=render_slide_html(step.text) if step.slide else render_html(step.text),
        after_html=render_html(step.after),
        equations=[
            _create_data_url("svg+xml", svg.replace("currentColor", get_theme().plain).encode())
            for svg in svg_lines
        ],
        latex=step.equation,
        views=[PageView(spec.title, roles.get(index, "side")) for index, spec in enumerate(specs)],
        clips={},
        slide=step.slide,
    )
    if picture := step.picture:
        subtype = "png" if picture.data.startswith(b"\x89PNG") else "jpeg"
        page_step.picture = (_create_data_url(subtype, picture.data), picture.description)
    if question := step.question:
        page_step.question = PageQuestion(
            render_html(question.prompt),
            [render_html(choice) for choice in question.choices],
            question.choices.index(question.answer),
            render_html(question.reason),
        )
    return page_step


def _create_data_url(image_subtype: str, content: bytes) -> str:
    return f"data:image/{image_subtype};base64,{base64.b64encode(content).decode()}"


def _render_page(lesson: Lesson, data: PageData) -> str:
    theme = get_theme()
    tints = {
        f"soft_{name}": get_background_tint(getattr(theme, name)).name()
        for name in ("accent", "good", "warn")
    }
    style = Template(_read_resource("player.css")).substitute(theme._asdict() | tints)
    script = _read_resource("player.js")
    return Template(_read_resource("page.html")).substitute(
        title=html.escape(lesson.title),
        style=style,
        script=script,
        style_hash=_compute_source_hash(style),
        script_hash=_compute_source_hash(script),
        # No "<" may remain: "</script" or "<!--" would change where the element ends.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )


def _read_resource(name: str) -> str:
    return (RESOURCE_DIRECTORY / "player" / name).read_text("utf-8")


def _compute_source_hash(source: str) -> str:
    """Return the Content-Security-Policy source that allows exactly this inline `source`."""
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
