"""Documents and lessons of each release, with the values that it computed from them.

Never rewrite a release's files: every later release must open them with these results.
"""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from core.files import hebb
from core.jobs import run_job
from core.lessons.dry_run import prepare_steps
from core.lessons.reader import read_lesson
from core.models import catalog
from core.models.hopfield.document import HopfieldDocument

DOCUMENT_PATHS = sorted(Path(__file__).parent.glob("v*/documents/*.hebb"))
LESSON_PATHS = sorted(Path(__file__).parent.glob("v*/lessons/*.toml"))


@pytest.fixture(autouse=True)
def forbid_numpy_generator(monkeypatch):
    """NumPy does not guarantee the streams of `Generator`, so no result may depend on one."""
    monkeypatch.delattr(np.random, "default_rng")
    monkeypatch.delattr(np.random, "Generator")


def compute_checksum(array):
    """A weighted sum that depends on every element's position and tolerates rounding."""
    return float(array.ravel() @ np.cos(np.arange(array.size)))


def summarize_document(document):
    summary = {"clock": document.clock, **document.compute_metrics()}
    if isinstance(document, HopfieldDocument):
        summary["state"] = zlib.crc32(np.packbits(document.state > 0))
        summary["memories"] = zlib.crc32(np.packbits(document.patterns > 0))
        if document.network.has_weights and document.size <= 576:
            summary["weights"] = compute_checksum(document.network.weights())
    elif document.__struct_config__.tag == "associator":
        summary["weights"] = compute_checksum(document.memory.weight_matrix)
    return summary


def summarize_run(path):
    """The saved state, and the state after more than one block of 1,024 random inputs."""
    document = hebb.load_document(path)
    return [summarize_document(document.advance_steps(updates)) for updates in (0, 7, 1100)]


def summarize_lesson(path):
    lesson, scenes = read_lesson(path), []
    run_job(prepare_steps(lesson, scenes, len(lesson.steps)))
    return [summarize_document(scene.end) for scene in scenes]


def assert_matches_release(path, summaries):
    expected = json.loads(path.parent.with_suffix(".json").read_bytes())[path.stem]
    for summary, recorded in zip(summaries, expected, strict=True):
        assert {key: summary[key] for key in recorded} == pytest.approx(recorded, 1e-10, 1e-8)


def select_saved_fields(resaved, saved):
    """Return `resaved` without the fields, at any depth, that are newer than `saved`."""
    if not (isinstance(resaved, dict) and isinstance(saved, dict)):
        return resaved
    return {field: select_saved_fields(resaved[field], value) for field, value in saved.items()}


@pytest.mark.parametrize("path", DOCUMENT_PATHS, ids=lambda path: path.stem)
def test_document_round_trips_and_runs_as_recorded(path):
    saved = json.loads(path.read_bytes())["document"]
    resaved = json.loads(b"".join(hebb.encode_document(hebb.load_document(path))))["document"]
    assert select_saved_fields(resaved, saved) == saved
    assert_matches_release(path, summarize_run(path))


@pytest.mark.parametrize("path", LESSON_PATHS, ids=lambda path: path.stem)
def test_lesson_plays_as_recorded(path):
    assert_matches_release(path, summarize_lesson(path))


def test_every_model_has_a_saved_document():
    saved_types = {type(hebb.load_document(path)) for path in DOCUMENT_PATHS}
    assert saved_types == set(catalog.get_document_types())
