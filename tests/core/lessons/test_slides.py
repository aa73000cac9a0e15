import base64
import io

import numpy as np
import pytest
from PIL import Image

from core.errors import InputError
from core.jobs import run_job
from core.lessons.pictures import convert_picture, validate_picture
from core.lessons.player import create_player
from core.lessons.reader import parse_lesson

NETWORK_STEP = """
[[steps]]
title = "Network"
start = { model = "hopfield" }
setup = [{ do = "new-network", size = 4, weights = "ones" }]
"""
SLIDE_STEP = '[[steps]]\ntitle = "Slide"\nslide = "text"\nnotes = "2*3 {x}"\n'


def encode_image(image, image_format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()


def create_picture_step(data):
    encoded = base64.b64encode(data).decode()
    return f'[[steps]]\ntitle = "P"\nslide = "picture"\npicture = {{ data = "{encoded}" }}\n'


def load_steps(steps):
    lesson = parse_lesson(f'format = 1\ntitle = "T"\n{steps}'.encode())
    return run_job(create_player(lesson, validate_all=True)).prepared_steps


def test_network_continues_across_a_slide():
    last_step = '[[steps]]\ntitle = "Last"\ntext = "{neurons}"'
    steps = load_steps(SLIDE_STEP + NETWORK_STEP + SLIDE_STEP + last_step)
    assert steps[3].step.text == "4" and steps[0].step.notes == "2*3 {x}"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (SLIDE_STEP + '[[steps]]\ntitle = "N"', "Step 2, `start`: missing"),
        (SLIDE_STEP + 'play = [{ do = "run" }]', "Step 1, `play`: a slide has no network"),
        (SLIDE_STEP + 'text = "{energy}"', "Step 1, `text`: A slide has no network"),
        (SLIDE_STEP + 'picture = { data = "" }', "`picture`: requires"),
        (SLIDE_STEP.replace('"text"', '"picture"'), "`picture`: This slide has no picture"),
        (create_picture_step(b"<svg/>"), "`picture`: The picture is damaged"),
        (create_picture_step(encode_image(Image.new("L", (50, 50)))[:45]), "is damaged"),
        (create_picture_step(encode_image(Image.new("1", (4097, 1)))), "4,096 pixels"),
    ],
    ids=range(8),
)
def test_invalid_slide_is_refused_with_its_location(steps, message):
    with pytest.raises(InputError, match=message):
        load_steps(steps)


def test_imported_picture_is_upright_scaled_and_without_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "private"  # orientation, artist
    data = convert_picture(encode_image(Image.new("RGB", (3000, 300)), "JPEG", exif=exif))
    validate_picture(data)
    assert Image.open(io.BytesIO(data)).size == (192, 1920) and b"private" not in data


def test_imported_16_bit_picture_keeps_its_grey_levels():
    image = Image.fromarray(np.full((2, 2), 257 * 100, np.uint16))
    converted = Image.open(io.BytesIO(convert_picture(encode_image(image))))
    assert converted.getpixel((0, 0)) == (100, 100, 100)
