"""Encodes the frames of an animation as WebP patches, which a web page draws in order."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from core.files.gif import TRANSPARENT_INDEX, RgbPixels, find_bounding_box, to_indexed_image

MAX_LOSSLESS_BYTES = 40_000  # A larger patch, such as noise or a shaded surface, is lossy.
LOSSY_QUALITY = 60


class Patch(NamedTuple):
    x: int
    y: int
    webp: bytes


def encode_patch(pixels: RgbPixels, previous_pixels: RgbPixels | None) -> Patch | None:
    """Return the patch that turns `previous_pixels` into `pixels`, or None if they are equal."""
    if previous_pixels is None or previous_pixels.shape != pixels.shape:
        changed = np.ones(pixels.shape, bool)
    else:
        changed = pixels != previous_pixels
    if not changed.any():
        return None
    rows, columns = bounding_box = find_bounding_box(changed)
    indexed_image = to_indexed_image(pixels[bounding_box], changed[bounding_box])
    indexed_image.info["transparency"] = TRANSPARENT_INDEX
    webp = _encode_webp(indexed_image.convert("RGBA"), is_lossless=True)
    if len(webp) > MAX_LOSSLESS_BYTES:
        data = pixels[bounding_box].astype("<u4").tobytes()
        image = Image.frombytes("RGB", indexed_image.size, data, "raw", "BGRX")
        webp = min(webp, _encode_webp(image, is_lossless=False), key=len)
    return Patch(columns.start, rows.start, webp)


def _encode_webp(image: Image.Image, is_lossless: bool) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", lossless=is_lossless, quality=LOSSY_QUALITY, method=2)
    return buffer.getvalue()
