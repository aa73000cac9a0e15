"""The pictures that a lesson embeds: validation, and conversion from an image file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

lazy from PIL import Image, ImageOps

from core.errors import InputError
from core.limits import MAX_IMAGE_PIXELS, MAX_LESSON_PICTURE_BYTES, MAX_LESSON_PICTURE_SIDE

EMBEDDED_FORMATS = ("PNG", "JPEG")
IMPORTED_FORMATS = (*EMBEDDED_FORMATS, "GIF", "BMP", "TIFF", "WEBP")
IMPORTED_SIDE = 1920  # pixels; a larger picture is scaled down
_MAX_LOSSLESS_BYTES = 2**19  # an opaque picture whose PNG is larger is stored as JPEG


def validate_picture(data: bytes) -> None:
    """Raise `InputError` unless `data` is a complete PNG or JPEG within the limits."""
    MAX_LESSON_PICTURE_BYTES.check_amount(len(data))
    with _open_image(data, EMBEDDED_FORMATS) as image:
        MAX_LESSON_PICTURE_SIDE.check_amount(max(image.size))
        image.load()


def convert_picture(data: bytes) -> bytes:
    """Return the image file `data` as a PNG or JPEG to embed: upright, and without metadata."""
    with _open_image(data, IMPORTED_FORMATS) as source:
        MAX_IMAGE_PIXELS.check_amount(source.width * source.height)
        image = ImageOps.exif_transpose(source)
        if image.mode.startswith("I"):  # `convert` would clip 16-bit values at 255
            image = image.point(lambda value: value / 257)
        image = image.convert("RGBA")
    image.info.clear()
    image.thumbnail((IMPORTED_SIDE, IMPORTED_SIDE))
    is_opaque = image.getchannel("A").getextrema()[0] == 255
    encoded = _encode_image(image.convert("RGB") if is_opaque else image, "PNG")
    if len(encoded) <= (_MAX_LOSSLESS_BYTES if is_opaque else MAX_LESSON_PICTURE_BYTES.maximum):
        return encoded
    flattened = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return _encode_image(flattened.convert("RGB"), "JPEG")


def _encode_image(image: Image.Image, image_format: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, image_format, quality=90)
    return buffer.getvalue()


@contextmanager
def _open_image(data: bytes, formats: tuple[str, ...]) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=formats) as image:
            yield image
    except InputError:
        raise
    except Exception as error:  # Pillow's decoders raise many exception types.
        raise InputError(
            f"The picture is damaged, too large, or none of {', '.join(formats)}."
        ) from error
