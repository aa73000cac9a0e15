"""Records the frames of a scene for the web page, within a budget of frames and bytes."""

from msgspec import Struct

from core.files.gif import RgbPixels
from core.files.web_frames import Patch, encode_patch
from core.jobs import Job, create_thread_job, scale_progress
from gui.teaching.export.lesson_scenes import RecordedView, SceneRecorder
from gui.teaching.export.recorder import read_pixels
from gui.widgets.rendering.figures import create_widget_figure, render_image

PIXEL_RATIO = 2
MIN_FRAME_SECONDS = 0.1
FRAME_BUDGET = 60  # The frame rate is lowered to keep a clip near this, and near its byte budget.
MAX_CLIP_BYTES, MIN_CLIP_BYTES, LESSON_BYTES = 160_000, 60_000, 1_600_000
MIN_FRAME_COUNT = 6  # However large the frames are.


class PageStruct(Struct, rename="camel", omit_defaults=True):
    """A part of the data that resources/player/player.js reads."""


class TrackFrame(PageStruct):
    frame_index: int
    headline: str
    description: str  # for screen readers
    patch: tuple[int, int, int] | None = None  # (image index, x, y), drawn over the last frame


class Track(PageStruct):
    """One view during one scene. It has a frame only where it changes."""

    width: int  # in image pixels
    height: int
    frames: list[TrackFrame]
    is_concealed: bool = False


class Clip(PageStruct):
    frame_seconds: list[float]  # the start time of each frame
    tracks: list[Track]


class ClipRecorder:
    def __init__(self, recorder: SceneRecorder, image_indices: dict[bytes, int]) -> None:
        """New WebP images are added to `image_indices`, which all clips of a page share."""
        self._recorder, self._image_indices = recorder, image_indices
        self._clip = Clip([], [Track(0, 0, [], view.is_concealed) for view in recorder.views])
        clip_count = sum(bool(step.play) + bool(step.task) for step in recorder.player.lesson.steps)
        self._byte_budget = min(
            max(LESSON_BYTES / (clip_count or 1), MIN_CLIP_BYTES), MAX_CLIP_BYTES
        )
        self._previous_pixels: dict[RecordedView, RgbPixels] = {}

    def record_clip(self, duration_seconds: float) -> Job[Clip]:
        """Play the scene to its end. `duration_seconds` is an estimate, to space the frames."""
        recorder = self._recorder
        yield from self._capture_frame()
        byte_count = 0
        while not recorder.is_scene_finished:
            fraction = min(
                max(1 / FRAME_BUDGET, byte_count / self._byte_budget), 1 / MIN_FRAME_COUNT
            )
            end_seconds = recorder.elapsed_seconds + recorder.session.remaining_animation_seconds
            seconds = fraction * max(duration_seconds, end_seconds)
            yield from recorder.advance_scene(max(MIN_FRAME_SECONDS, seconds))
            byte_count = yield from self._capture_frame()
        return self._clip

    def _capture_frame(self) -> Job[int]:
        """Append a frame if any view has changed, and return the size of its new images."""
        progress, captures = self._recorder.progress, {}
        for view in self._recorder.views:
            if view.view.isVisible():
                figure = create_widget_figure(view.widget)
                captures[view] = read_pixels(render_image(figure, PIXEL_RATIO))
                yield progress
        job = create_thread_job(lambda _: self._encode_patches(captures))
        patches = yield from scale_progress(job, progress, progress)
        self._previous_pixels |= captures
        byte_count = sum(
            len(patch.webp)
            for patch in patches.values()
            if patch and patch.webp not in self._image_indices
        )
        changes = [
            self._append_frame(track, view, patches[view])
            for view, track in zip(self._recorder.views, self._clip.tracks, strict=True)
            if view in patches
        ]
        if any(changes) or not self._clip.frame_seconds:
            self._clip.frame_seconds.append(round(self._recorder.elapsed_seconds, 2))
        return byte_count

    def _encode_patches(
        self, captures: dict[RecordedView, RgbPixels]
    ) -> dict[RecordedView, Patch | None]:
        return {
            view: encode_patch(pixels, self._previous_pixels.get(view))
            for view, pixels in captures.items()
        }

    def _append_frame(self, track: Track, recorded: RecordedView, patch: Patch | None) -> bool:
        view = recorded.view
        if not patch and track.frames[-1].headline == view.headline:
            return False
        frame = TrackFrame(
            len(self._clip.frame_seconds), view.headline, view.accessibleDescription()
        )
        if patch:
            image_index = self._image_indices.setdefault(patch.webp, len(self._image_indices))
            frame.patch = (image_index, patch.x, patch.y)
        height, width = self._previous_pixels[recorded].shape
        track.width, track.height = max(track.width, width), max(track.height, height)
        track.frames.append(frame)
        return True
