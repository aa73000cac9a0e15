"""A streaming writer of looping GIFs. Pillow's writer would keep every frame in memory."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

RgbPixels = NDArray[np.uint32]  # (rows, columns) of 0xRRGGBB

# The most frequent colours of a frame are not quantised, so that flat areas do not flicker.
EXACT_COLOR_COUNT = 64
TRANSPARENT_INDEX = 255  # palette index of pixels that keep the previous frame's colour
MAX_FRAME_DURATION_MS = 655_350


class GifWriter:
    """Each frame stores only the changed pixels. Call `finish_file` after the last frame."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._previous_pixels: RgbPixels | None = None
        self._pending_patch: tuple[Image.Image, tuple[int, int]] | None = None
        self._duration_ms = 0

    def add_frame(self, pixels: RgbPixels) -> None:
        """Append `pixels` as the next frame. `extend_duration` sets its duration."""
        changed = (
            np.ones(pixels.shape, bool)
            if self._previous_pixels is None
            else pixels != self._previous_pixels
        )
        if not changed.any():
            return
        rows, columns = bounding_box = find_bounding_box(changed)
        patch = to_indexed_image(pixels[bounding_box], changed[bounding_box])
        if self._previous_pixels is None:
            self._file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
        self._write_patch()
        self._previous_pixels = pixels
        self._pending_patch = (patch, (columns.start, rows.start))

    def extend_duration(self, milliseconds: int) -> None:
        self._duration_ms += milliseconds

    def finish_file(self) -> None:
        self._write_patch()
        self._file.write(b";")

    def _write_patch(self) -> None:
        if self._pending_patch:
            image, offset = self._pending_patch
            duration_ms, self._duration_ms = min(self._duration_ms, MAX_FRAME_DURATION_MS), 0
            options: dict[str, Any] = {
                "transparency": TRANSPARENT_INDEX,
                "include_color_table": True,
            }
            data = GifImagePlugin.getdata(
                image, offset, duration=duration_ms, disposal=1, **options
            )
            self._file.writelines(data)


def find_bounding_box(mask: NDArray[np.bool_]) -> tuple[slice, slice]:
    """Return the rows and columns that enclose the true entries of `mask`; there must be some."""
    rows, columns = (np.flatnonzero(mask.any(axis)).tolist() for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def to_indexed_image(pixels: RgbPixels, opaque: NDArray[np.bool_]) -> Image.Image:
    values = pixels[opaque]
    # Screenshots are mostly runs of one colour, so process runs instead of pixels.
    run_starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    run_lengths = np.diff(run_starts, append=len(values))
    colors, color_indices = np.unique(values[run_starts], return_inverse=True)
    palette, palette_indices = _build_palette(colors, np.bincount(color_indices, run_lengths))
    indices = np.full(pixels.shape, TRANSPARENT_INDEX, np.uint8)
    indices[opaque] = np.repeat(palette_indices[color_indices], run_lengths)
    image = Image.fromarray(indices)
    image.putpalette(palette.ljust(768, b"\0"))
    return image


def _build_palette(colors: RgbPixels, counts: np.ndarray) -> tuple[bytes, NDArray[np.uint8]]:
    """Return the RGB palette and the palette index of each entry of `colors`."""
    channels = (colors[:, None] >> np.array([16, 8, 0])).astype(np.uint8)
    if len(colors) <= TRANSPARENT_INDEX:
        return channels.tobytes(), np.arange(len(colors), dtype=np.uint8)
    common, rare = np.split(np.argsort(-counts, kind="stable"), [EXACT_COLOR_COUNT])
    quantized = Image.fromarray(channels[None, rare]).quantize(
        TRANSPARENT_INDEX - EXACT_COLOR_COUNT, Image.Quantize.FASTOCTREE
    )
    palette_indices = np.empty(len(colors), np.uint8)
    palette_indices[common], palette_indices[rare] = (
        np.arange(EXACT_COLOR_COUNT),
        EXACT_COLOR_COUNT + np.asarray(quantized)[0],
    )
    return channels[common].tobytes() + bytes(quantized.getpalette() or ()), palette_indices
