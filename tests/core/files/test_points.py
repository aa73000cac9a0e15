import io

import numpy as np
import pytest
from PIL import Image

from core.errors import InputError
from core.files.patterns import load_clipboard, load_files
from core.files.points import is_likely_points, read_points
from core.jobs import run_job
from core.models.hopfield.presets import create_three_neuron_network

POINTS = [[0.5, 1.25], [-2.5, 3], [4, 0.75], [1.5, -1], [2, 2.5]]


def read_text(text):
    return run_job(read_points(run_job(load_clipboard(text.encode()))))


def format_rows(template):
    return "".join(template.format(x=x, y=y, n=n) + "\n" for n, (x, y) in enumerate(POINTS, 1))


@pytest.mark.parametrize(
    "text",
    [
        format_rows("{x},{y}"),
        "Week 7 data\n\nx y\n" + format_rows("{x} {y}"),
        "x;y\r\n" + format_rows("{x};{y}\r").replace(".", ","),
        "id,height,weight,class\n" + format_rows("{n}0,{x},{y},1"),
        format_rows("{n}\t{x}\t{y}"),
        format_rows("{x},{y},setosa"),
        f"data = {POINTS}",
        "x = [0.5, -2.5, 4, 1.5, 2]\ny = [1.25, 3, 0.75, -1, 2.5]",
    ],
)
def test_table_notations_give_same_points(text):
    assert read_text(text).points.values.tolist() == POINTS


def test_summary_states_assumptions():
    assert "Column 1 is left out" in read_text(format_rows("{n},{x},{y}")).summary
    wide = read_text("1.5 2 3 4 5 6 7\n7 5 3 1 0 2 4.5")
    assert wide.summary == "Read 7 points of 2 values. Each column is a point."


def test_labelled_rows_of_pixels_are_pictures():
    rows = np.column_stack(
        [np.arange(300) % 10, np.random.default_rng(0).integers(0, 17, (300, 64))]
    )
    rows[:, -1] = 0  # a blank corner
    points = read_text("\n".join(",".join(map(str, row)) for row in rows)).points
    assert points.picture_width == 8 and np.array_equal(points.values, rows[:, 1:])


def test_array_stack_and_images_are_pictures(tmp_path):
    stack = np.random.default_rng(0).integers(0, 256, (9, 6, 5), np.uint8)
    np.save(tmp_path / "stack.npy", stack)
    for index, picture in enumerate(stack):
        Image.fromarray(picture).save(tmp_path / f"{index}.png")
    for path, expected in ((tmp_path / "stack.npy", stack), (tmp_path, 1 - stack / 255)):
        points = run_job(read_points(run_job(load_files([path])))).points
        assert points.picture_width == 5 and np.array_equal(points.values, expected.reshape(9, -1))


def test_single_image_is_cut_into_patches():
    file = io.BytesIO()
    Image.fromarray(np.tile(np.arange(0, 200, 5, np.uint8), (30, 1))).save(file, "PNG")
    points = run_job(read_points(run_job(load_clipboard(file.getvalue())))).points
    assert np.allclose(points.values, np.tile((np.arange(8) - 3.5) * 5 / 255, (4000, 8)))


@pytest.mark.parametrize(
    ("text", "message"),
    [("1.5,2\n3,nan\n4,5", "line 2, column 2"), ("1.5,2\n3,4\n5,6\n7", "line 4"), ("1.5 2", "one")],
)
def test_damaged_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


def test_only_tall_real_table_is_points_beside_network():
    values, network = np.random.default_rng(0).normal(size=(30, 2)), create_three_neuron_network()
    for table, expected in ((values, True), (np.sign(values), False), (values[:2], False)):
        source = run_job(load_clipboard(str(table.tolist()).encode()))
        assert is_likely_points(source, network) == expected


@pytest.mark.parametrize(
    ("text", "location", "corrected"),
    [
        ("x,y\n0.5,(0.25)\n1.5,0.75\n0.2,0.3", "line 2, column 2", "-0.25"),
        ("0.5\t0.1\t0.2\n1.5\t(7)\t0.2\n0.2\t0.3\t0.4", "line 2, column 2", "-7"),
        ("0.5,0.25-\n1.5,0.75-\n0.2,0.3-", "line 1, column 2", "-0.25"),  # a whole column
        ("0.5,0.25\n1.5-,0.75-\n0.2,0.3\n0.1,0.6", "line 2, column 1", "-1.5"),  # a whole row
        ("1 2\n3 4\n5 6-", "line 3, column 2", "-6"),
    ],
)
def test_accounting_negatives_are_refused_with_the_correction(text, location, corrected):
    with pytest.raises(InputError, match=f"{location} has .* minus sign first: “{corrected}”"):
        read_text(text)


def test_hyphenated_row_numbers_are_labels():
    points = read_text("1- 0.5 0.25\n2- 1.5 0.75\n3- 0.2 0.3").points
    assert points.description == "3 points of 2 values"
