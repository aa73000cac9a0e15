import numpy as np
import pytest

from core.errors import InputError
from core.files.imports import NO_DOCUMENT, ImportRequest
from core.files.pairing import PairingOptions, create_pairs
from core.files.patterns import read_patterns

ROWS = np.array([[0, 2, 2], [2, 0, 0], [2, 2, 0], [0, 0, 2]])


@pytest.fixture
def patterns(tmp_path):
    lines = (f"{name},{a},{b},{c}\n" for name, (a, b, c) in zip("BABC", ROWS, strict=True))
    (tmp_path / "p.csv").write_text("".join(lines))
    return read_patterns(tmp_path / "p.csv")


@pytest.mark.parametrize(
    ("pairing", "keys", "values"),
    [
        (PairingOptions("neighbours"), ROWS[[0, 2]], ROWS[[1, 3]]),
        (PairingOptions("halves", activities="signs"), ROWS[:2] - 1, ROWS[2:] - 1),
        (PairingOptions("split", 2, "bits"), ROWS[:, :2] / 2, ROWS[:, 2:] / 2),
        (PairingOptions("names"), ROWS, np.eye(3)[[1, 0, 1, 2]]),
        (PairingOptions("itself"), ROWS, ROWS),
    ],
)
def test_each_pairing_method_gives_expected_pairs(patterns, pairing, keys, values):
    pairs = create_pairs(patterns, pairing)
    assert ((pairs.keys * 1).tolist(), (pairs.values * 1).tolist()) == (
        keys.tolist(),
        values.tolist(),
    )
    assert len(pairs.names) == len(keys)


def test_invalid_pairing_is_refused(patterns):
    with pytest.raises(InputError, match="even number"):
        create_pairs(patterns.select_patterns([0, 1, 2]), PairingOptions())
    with pytest.raises(InputError, match="shorter than"):
        create_pairs(patterns, PairingOptions("split", 3))


@pytest.mark.parametrize(("method", "expected"), [("itself", (5, 5)), ("names", (5, 0))])
def test_imported_pictures_keep_their_width(method, expected, tmp_path):
    np.save(tmp_path / "pictures.npy", np.random.default_rng(0).choice([-1, 1], (3, 6, 5)))
    patterns = read_patterns(tmp_path / "pictures.npy", (6, 5))
    request = ImportRequest(patterns, "associator", PairingOptions(method))
    memory = request.apply_to(NO_DOCUMENT).memory
    assert (memory.keys.picture_width, memory.values.picture_width) == expected
