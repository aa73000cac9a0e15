"""Decodes image files to gray or RGB levels, from 0 for black to 255 for white."""

import io
import math
import struct
import warnings
import zlib
from contextlib import suppress

import numpy as np
lazy from PIL import Image, ImageChops, ImageOps, TiffImagePlugin, UnidentifiedImageError

from core.errors import InputError
from core.files.patterns.dataset import Dataset, NumericArray, check_finite
from core.limits import MAX_FILE_BYTES, MAX_IMAGE_PIXELS, MAX_NEURONS

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".pbm", ".pgm", ".ppm", ".pnm"),
)
# Only these: some of Pillow's other readers start outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*", b"RIFF")
_NEARLY_WHITE = 240
_PNG_CHANNELS = {2: 3, 4: 2, 6: 4}  # by colour type; greys and palettes have one


def is_image(data: bytes, suffix: str) -> bool:
    """The signatures of BMP and PBM are ordinary text, so those are detected by `suffix`."""
    return suffix in IMAGE_SUFFIXES or data.startswith(_SIGNATURES)


def read_image(data: bytes, max_cells: int, in_color: bool = False) -> list[Dataset]:
    """Decode every frame, scaled down to the neuron limit and to `max_cells` values in total.

    With `in_color`, the values of each frame have the shape (rows, columns, 3).
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            MAX_IMAGE_PIXELS.check_amount(image.width * image.height)
            if image.format == "PNG":
                _check_png_rows(image, data)
            return _read_frames(image, max_cells, in_color)
    except InputError:
        raise
    except Image.DecompressionBombError:
        limit = f"{MAX_IMAGE_PIXELS.maximum:,} {MAX_IMAGE_PIXELS.description}"
        raise InputError(f"The limit is {limit}, and this has far more.") from None
    except UnidentifiedImageError:
        raise InputError(_describe_unidentified(data)) from None
    except Exception as error:  # each of Pillow's decoders has its own kinds
        raise InputError("it is a picture that is damaged or cut off.") from error


def _describe_unidentified(data: bytes) -> str:
    """Pillow raises the same error for other formats, damage, and TIFF layouts that it lacks."""
    if not data.startswith(_SIGNATURES):
        return "it is not a PNG, JPEG, BMP, GIF, TIFF, WebP or PBM picture."
    with suppress(Exception), warnings.catch_warnings(action="error"):
        tags, file = TiffImagePlugin.ImageFileDirectory_v2(data[:8]), io.BytesIO(data)
        file.seek(tags.next)
        tags.load(file)
        bits = "+".join(map(str, tags[TiffImagePlugin.BITSPERSAMPLE][:8]))
        return f"it is a TIFF picture with {bits} bits a pixel, which is not read. Save it as PNG."
    return "it is a picture that is damaged or cut off."


def _check_png_rows(image: Image.Image, png: bytes) -> None:
    """Refuse truncated PNG data, which Pillow silently pads with zero rows."""
    if any(image.crop((0, image.height - 1, *image.size)).tobytes()):
        return
    bits = png[24] * _PNG_CHANNELS.get(png[25], 1)
    expected_length = image.height * (1 + math.ceil(image.width * bits / 8))
    chunks, offset = [], 8
    while offset + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, offset)
        chunks += [png[offset + 8 : offset + 8 + length]] * (kind == b"IDAT")
        offset += length + 12
    if len(zlib.decompressobj().decompress(b"".join(chunks), expected_length)) < expected_length:
        raise InputError(
            f"it is a picture that is cut off before the last of its {image.height:,} rows."
        )


def _read_frames(image: Image.Image, max_cells: int, in_color: bool) -> list[Dataset]:
    # A camera's further frames are previews and depth maps, not more pictures.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    MAX_FILE_BYTES.check_amount(count * image.width * image.height)
    datasets = []
    for frame in range(count):
        image.seek(frame)
        MAX_IMAGE_PIXELS.check_amount(image.width * image.height)
        max_pixels = min(MAX_NEURONS.maximum, max_cells // count) // (3 if in_color else 1)
        values = _read_frame(image, max_pixels, "RGB" if in_color else "L")
        datasets.append(Dataset(values=values, kind="picture"))
    return datasets


def _read_frame(image: Image.Image, max_cells: int, mode: str) -> NumericArray:
    # JPEG decodes faster at a smaller size.
    image.draft(mode, _limit_size(image.size, 4 * max_cells))
    opaque = _convert_to_opaque(image, mode).convert(mode)
    opaque.info = image.info  # has the EXIF rotation
    small = opaque.resize(_limit_size(opaque.size, max_cells), Image.Resampling.BOX)
    return np.asarray(ImageOps.exif_transpose(small))


def _limit_size(size: tuple[int, int], max_cells: int) -> tuple[int, int]:
    """`size`, scaled down in proportion to at most `max_cells`."""
    scale = min(1, math.sqrt(max_cells / math.prod(size)))
    width, height = (max(1, min(max_cells, int(side * scale))) for side in size)
    return width, height


def _convert_to_opaque(image: Image.Image, mode: str) -> Image.Image:
    """Convert `image` to 8-bit `mode`, or to gray where it has no usable colours."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(_normalize_depth(np.asarray(image)))
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert(mode)
    image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    opacity = image.getchannel("A")
    on_white = Image.composite(image.convert(mode), Image.new(mode, image.size, "white"), opacity)
    # White content on a transparent background is invisible when composited on white.
    is_invisible = np.asarray(on_white).min() >= _NEARLY_WHITE and opacity.histogram()[0]
    return ImageChops.invert(opacity) if is_invisible else on_white


def _normalize_depth(samples: NumericArray) -> NumericArray:
    """Stretch 16-bit or float samples to 8 bits. Pillow's own conversion would clip them."""
    check_finite(samples, "it")
    low, high = float(samples.min()), float(samples.max())
    if low == high:
        low, high = min(low, 0), max(high, 1 if samples.dtype.kind == "f" else 65_535)
    fractions = samples.astype(np.float32) / np.float32(high - low) - np.float32(low / (high - low))
    levels: NumericArray = np.rint(fractions.clip(0, 1) * 255).astype(np.uint8)
    return levels
