"""Reading pictures and tables as memories for attention."""

import numpy as np
import pytest
from PIL import Image

from core.errors import InputError
from core.files.attention_memories import read_memories
from core.files.imports import NO_DOCUMENT
from core.files.patterns import load_files
from core.jobs import run_job


def import_paths(*paths):
    return run_job(read_memories(run_job(load_files(paths, in_color=True)), NO_DOCUMENT))


def test_pictures_of_any_mode_and_size_become_upright_color_squares(tmp_path):
    photo, exif = Image.new("RGB", (900, 600), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 450, 600))
    exif[0x0112] = 6  # the left side is the top
    photo.save(tmp_path / "1.jpg", exif=exif)
    Image.new("L", (1, 1), 90).save(tmp_path / "2.png")
    sticker = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    sticker.paste((0, 200, 0, 255), (0, 0, 64, 32))
    sticker.save(tmp_path / "3.png")
    Image.fromarray(np.array([[0], [60_000]], np.uint16).repeat(40, 0)).save(tmp_path / "4.tif")
    photo.convert("P").save(tmp_path / "5.gif")
    imported = import_paths(tmp_path)
    assert imported.values.shape == (5, 64, 64, 3) and imported.names == tuple("12345")
    assert imported.notes == ["Cropped to the middle."]
    pictures = imported.values.astype(int)
    assert np.abs(pictures[0, [2, -2], 5] - [[255, 0, 0], [0, 0, 255]]).max() < 5
    assert (pictures[1] == 90).all()
    assert pictures[2, [2, -2], 5].tolist() == [[0, 200, 0], [255, 255, 255]]
    assert pictures[3, 0, 0, 0] < pictures[3, -1, 0, 0]
    assert pictures[4, 5, [2, -2]].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_rows_are_vectors_and_stacks_are_gray_pictures(tmp_path):
    (tmp_path / "rows.csv").write_text("0.5,-2\n3,4\n1,1\n")
    document = import_paths(tmp_path / "rows.csv").create_document()
    assert document.memories.tolist() == [[0.5, -2], [3, 4], [1, 1]] and document.is_planar
    stack = np.zeros((3, 28, 28))
    stack[0, :14], stack[1, :14], stack[2, 14:] = 8, 2, 8
    np.save(tmp_path / "stack.npy", stack)
    np.save(tmp_path / "flat.npy", stack.reshape(3, -1))
    for name in ("stack.npy", "flat.npy"):
        assert import_paths(tmp_path / name).values[:, 0, 0, 0].tolist() == [255, 64, 0]


def test_mixed_and_oversized_sources_are_refused(tmp_path):
    np.save(tmp_path / "many.npy", np.ones((2049, 2)))
    Image.new("L", (4, 4)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"many\.npy.*2,048 memories"):
        import_paths(tmp_path / "many.npy")
    with pytest.raises(InputError, match="mixes pictures with tables"):
        import_paths(tmp_path / "many.npy", tmp_path / "a.png")
