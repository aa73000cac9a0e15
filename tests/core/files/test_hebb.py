import errno
import json
import os

import numpy as np
import pytest
from msgspec.structs import replace

from core import InputError, limits
from core.document.edits import RenameNeuron, SetWeight, apply_edit
from core.files import hebb
from core.models.hopfield.edits import ClampNeurons
from core.models.hopfield.presets import create_network, create_three_neuron_network


def serialize_document(document):
    return b"".join(hebb.encode_document(document))


def test_large_arrays_are_packed_and_round_trip(tmp_path):
    rng = np.random.default_rng(1)
    memories = rng.choice(np.array([-1, 1], np.int8), (51, 99))
    document = replace(create_network(99), given=rng.normal(size=(99, 99)), memories=memories)
    document = replace(document, memory_names=tuple(map(str, range(51))))
    for edit in (RenameNeuron(4, '<b>"é\n'), SetWeight(1, 2, 0.1), ClampNeurons((7,))):
        document = apply_edit(edit, document)
    hebb.save_document(document, tmp_path / "a.hebb")
    assert json.loads((tmp_path / "a.hebb").read_bytes())["document"]["given"]["shape"] == [99, 99]
    loaded = hebb.load_document(tmp_path / "a.hebb")
    assert np.array_equal(loaded.network.weights(), document.network.weights())
    assert np.array_equal(loaded.memories, memories)
    assert (loaded.names, loaded.clamped[7]) == (document.names, True)


def serialize_with_fields(**fields):
    envelope = json.loads(serialize_document(create_three_neuron_network()))
    envelope["document"] |= fields
    return json.dumps(envelope).encode()


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (b"", "empty"),
        (serialize_document(create_three_neuron_network())[:90], "damaged"),
        (b"\x80\x04\x95 a pickle", "not a Hebbscope document"),
        (b'{"a": 1}', "not a Hebbscope document"),
        (b'{"format": "hebbscope", "version": 2, "document": {"new": 1}}', "newer Hebbscope"),
        (b'{"x":' + b"[" * 100_000, "damaged"),
        (serialize_with_fields(state=[1, 0, 1]), "only 1 and -1 - at `state`"),
        (serialize_with_fields(state=[1, 1]), "`given` has shape 3 × 3; expected 2 × 2"),
        (serialize_with_fields(given=[[0, 1], [1]]), "equal length"),
        (serialize_with_fields(given=[[0, 1, "a"]] * 3), "list of numbers"),
        (serialize_with_fields(thresholds=[0, 0, 1e300]), "within"),
        (serialize_with_fields(pins=[[0, 9, 1.0]]), "0 to 2"),
        (serialize_with_fields(temperature=-1), "temperature"),
        (serialize_with_fields(state={"shape": [10**12], "packed": ""}), "limit"),
        (serialize_with_fields(state={"shape": [30], "packed": "AA=="}), "4 packed bytes"),
        (serialize_with_fields(model="teapot"), "teapot"),
    ],
    ids=range(16),
)
def test_invalid_file_error_names_file_and_cause(data, expected_message, tmp_path):
    (tmp_path / "bad.hebb").write_bytes(data)
    with pytest.raises(InputError, match=r"Cannot read bad\.hebb") as exception_info:
        hebb.load_document(tmp_path / "bad.hebb")
    assert expected_message in str(exception_info.value)


def test_decode_accepts_bom_and_crlf():
    assert (
        hebb.decode_document(
            b"\xef\xbb\xbf" + serialize_with_fields(title="é").replace(b", ", b",\r\n")
        ).title
        == "é"
    )


def test_oversized_file_is_rejected_before_reading(tmp_path):
    with (tmp_path / "big.hebb").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES.maximum + 1)
    with pytest.raises(InputError, match="512 MB"):
        hebb.load_document(tmp_path / "big.hebb")


def test_save_preserves_target_and_removes_temp_file_when_disk_is_full(tmp_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    hebb.save_document(create_three_neuron_network(), tmp_path / "a.hebb")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match=r"Cannot write a\.hebb: No space left"):
        hebb.save_document(create_network(9), tmp_path / "a.hebb")
    assert [path.name for path in tmp_path.iterdir()] == ["a.hebb"]
    assert hebb.load_document(tmp_path / "a.hebb").size == 3
