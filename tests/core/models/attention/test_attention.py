"""The attention model against its literal equations and reference values."""

import math
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from core.document.editor import Editor
from core.document.edits import ClearLearnedState, FlipNeurons, SetParameter, apply_edit
from core.errors import InputError
from core.files import hebb
from core.jobs import run_job
from core.models.attention import cues, equations, facts, landscape, memories
from core.models.attention.descriptions import build_attention_table
from core.models.attention.document import (
    MAX_UPDATES,
    SEPARATION_LABELS,
    SIMILARITY_LABELS,
    AttentionDocument,
)
from core.models.attention.memory_bank import normalize_pictures
from core.models.attention.spec import create_picture_example, create_plane_example
from core.models.catalog import create_circuit

FUNCTION_PAIRS = list(product(SIMILARITY_LABELS, SEPARATION_LABELS))


def decode_fields(fields):
    text = (
        f'{{"format": "hebbscope", "version": 1, "document": {{"model": "attention", {fields}}}}}'
    )
    return hebb.decode_document(text.encode())


def count_attractors(document, beta):
    return run_job(facts.count_attractors(replace(document, beta=beta)))


def compute_literal_update(keys, q, beta, similarity, separation):
    """Return the next query, and the energy of `q`."""
    scores = {
        "dot": [x @ q for x in keys],
        "euclidean": [-(math.dist(x, q) ** 2) / 2 for x in keys],
        "manhattan": [-sum(abs(x - q)) / math.sqrt(len(q)) for x in keys],
    }[similarity]
    bases = scores if similarity == "dot" else [1 / (1 - s) for s in scores]
    weights = {
        "softmax": [math.exp(beta * s) for s in scores],
        "maximum": [s == max(scores) for s in scores],
        "power": [max(0, s) ** beta for s in bases],
        "identity": bases,
    }[separation]
    energy = -math.log(sum(math.exp(beta * s) for s in scores)) / beta
    constant = math.log(len(keys)) / beta
    if separation == "maximum":
        energy, constant = -max(scores), 0
    if similarity == "dot":
        energy += q @ q / 2 + constant + max(x @ x for x in keys) / 2
    return sum(p * x for p, x in zip(weights, keys, strict=True)) / sum(map(abs, weights)), energy


def normalize_vector(vector):
    return (vector - vector.mean()) / np.linalg.norm(vector - vector.mean())


@pytest.mark.parametrize("has_pictures", [False, True])
@pytest.mark.parametrize(("similarity", "separation"), FUNCTION_PAIRS)
def test_run_matches_literal_equations(similarity, separation, has_pictures):
    rng = np.random.default_rng(3)
    pictures, cue = rng.integers(256, size=(70, 2, 3, 3), dtype=np.uint8), rng.random(18)
    keys, query = pictures.reshape(70, -1) / 255, cue
    document = AttentionDocument(state=cue, beta=3, similarity=similarity, separation=separation)
    document = replace(document, **{"pictures": pictures} if has_pictures else {"memories": keys})
    if has_pictures:
        keys, query = [normalize_vector(x) for x in keys], normalize_vector(cue)
    for _ in range(4):
        assert document.query == pytest.approx(query, abs=1e-10)
        query, energy = compute_literal_update(keys, query, 3, similarity, separation)
        assert document.energy == pytest.approx(energy, abs=1e-10)
        document = document.advance_steps(1)


@pytest.mark.parametrize(("similarity", "separation"), FUNCTION_PAIRS)
def test_energy_is_finite_and_falls_where_promised(similarity, separation):
    rng = np.random.default_rng(5)
    for scale, beta in [(0, 1), (1, 0.001), (1, 2), (1, 30), (1e11, 10_000)]:
        vectors = scale * rng.normal(size=(7, 3))
        document = AttentionDocument(
            memories=vectors[1:],
            state=vectors[0],
            beta=beta,
            similarity=similarity,
            separation=separation,
        )
        energies = [document.advance_steps(count).energy for count in range(8)]
        assert np.isfinite(energies).all() and document.advance_steps(MAX_UPDATES).has_ended
        if document.has_lyapunov_energy:
            assert np.diff(energies).max() <= 1e-10 * max(1, scale**2)
        else:
            assert create_circuit(document).get_warnings()


@pytest.mark.parametrize(
    ("count", "threshold"), [(2, 2), (3, 2.746), (4, 3.219), (8, 4.250), (16, 5.189), (100, 7.459)]
)
def test_orthogonal_memory_survives_above_reference_beta(count, threshold):
    document = AttentionDocument(memories=np.eye(count), state=np.eye(count)[0])
    below, above = (
        replace(document, beta=factor * threshold).advance_steps(MAX_UPDATES)
        for factor in (0.97, 1.03)
    )
    assert below.weights[0] == pytest.approx(1 / count, abs=0.001)
    assert above.weights[0] > 0.6
    assert replace(document, beta=40).energy == pytest.approx(math.log(count) / 40)


def test_families_have_three_reference_regimes():
    vectors = np.hstack([math.sqrt(0.8) * np.eye(3).repeat(4, 0), math.sqrt(0.2) * np.eye(12)])
    document = AttentionDocument(memories=vectors, state=vectors[0])
    assert [count_attractors(document, beta) for beta in (3.1, 3.4, 15.8, 16.4)] == [1, 3, 3, 12]
    for beta, expected in [(20, 0.92), (40, 0.999)]:
        end = replace(document, beta=beta).advance_steps(MAX_UPDATES)
        assert end.weights[0] == pytest.approx(expected, abs=0.005)


def test_planar_pair_obeys_tanh():
    document = AttentionDocument(
        memories=np.array([[1.0, 0], [-1, 0]]), state=np.array([0.3, 0.5]), similarity="euclidean"
    )
    for beta, expected in [(0.9, 0), (2, 0.9575)]:
        end = replace(document, beta=beta).advance_steps(MAX_UPDATES)
        assert end.query == pytest.approx([expected, 0], abs=1e-4)


def test_landscape_nodes_have_exact_energy():
    document = apply_edit(memories.MoveMemory("A", (3, 0)), create_plane_example())
    extent = landscape.compute_extent(document)
    mesh = landscape.compute_mesh(document, extent)
    assert extent == 4
    for node, energy in zip(mesh.nodes[::97], mesh.energies[::97], strict=True):
        assert document.with_cue(extent * node[:2]).energy == pytest.approx(energy)


def test_path_has_each_distinct_query_of_run():
    timeline = Editor(start := create_plane_example()).timeline
    timeline.set_target(MAX_UPDATES)
    timeline.advance_to_target()
    points = landscape.list_path_points(timeline, 1)
    assert points[:4].tolist() == [start.advance_steps(count).query.tolist() for count in range(4)]
    assert points[-1].tolist() == timeline.current.query.tolist()


def test_built_in_pictures_have_three_regimes_and_return_exactly():
    document = create_picture_example()
    counts = [count_attractors(document, beta) for beta in (1, 4, 6, 8, 16, 32)]
    assert counts == [1, 2, 3, 8, 12, 12]
    for (index, name), damage in product(enumerate(document.labels), ("half", "noise")):
        start = cues.SetCueFromMemory(name, damage).apply(replace(document, beta=128))
        end = start.advance_steps(MAX_UPDATES)
        assert create_circuit(end).get_status().text == f"Recalled {name}"
        assert not np.array_equal(create_circuit(start).grid_colors, document.pictures[index])
        assert np.array_equal(create_circuit(end).grid_colors, document.pictures[index])


def test_centring_and_normalizing_pictures_beats_raw_similarities():
    levels = create_picture_example().pictures.reshape(12, -1) / 255
    blanked = levels * (np.arange(levels.shape[1]) < levels.shape[1] // 2)
    noisy = levels + np.random.default_rng(1).normal(0, 0.5, levels.shape)

    def count_hits(keys, queries, similarity="dot"):
        scores = equations.compute_scores(keys, queries, similarity)
        return np.count_nonzero(scores.argmax(axis=1) == range(12))

    keys, blanked_queries, noisy_queries = (
        normalize_pictures(rows).keys for rows in (levels, blanked, noisy)
    )
    dot, euclidean, manhattan = (count_hits(levels, blanked, name) for name in SIMILARITY_LABELS)
    assert dot < euclidean < manhattan < count_hits(keys, blanked_queries)
    dot, euclidean, manhattan = (count_hits(levels, noisy, name) for name in SIMILARITY_LABELS)
    assert dot < 9 and euclidean == manhattan == count_hits(keys, noisy_queries) == 12


def test_blank_pictures_and_no_memories_give_finite_values():
    blank = AttentionDocument(pictures=np.full((2, 3, 3, 3), 77, np.uint8)).advance_steps(5)
    assert (create_circuit(blank).grid_colors == 77).all() and math.isfinite(blank.energy)
    for document in (create_picture_example(), create_plane_example()):
        empty = apply_edit(ClearLearnedState(), document)
        assert empty.has_ended and empty.compute_metrics() == {"energy": 0, "top weight": 0}
        assert "no memories" in create_circuit(empty).build_worksheet(None).lines[0].text


def test_pictures_are_saved_as_bytes_and_shared_by_undo_entries():
    editor = Editor(document := create_picture_example())
    data = b"".join(hebb.encode_document(replace(document, state=None)))
    assert len(data) < 1.35 * document.pictures.size
    assert np.array_equal(hebb.decode_document(data).pictures, document.pictures)
    for edit in (
        cues.ScribbleOnCue((0, 0), (9, 0), 1),
        FlipNeurons((70,)),
        SetParameter("beta", 2),
    ):
        editor.apply_edit(edit)
        assert editor.document.bank is document.bank
        assert editor.undo_stack[-1].byte_count < document.pictures.size
    is_changed = (editor.document.cue != document.cue).reshape(-1, 3).any(1)
    assert np.flatnonzero(is_changed).tolist() == [*range(10), 70]


def test_minimal_document_is_worked_and_tabulated():
    document = decode_fields('"memories": [[1,0,0],[0,1,0]], "state": [0.6,0.4,0], "beta": 4')
    lines = [line.text for line in create_circuit(document).build_worksheet(None).lines]
    assert lines[0] == "A: s = q·k = 0.6·1 + 0.4·0 + 0·0 = 0.6"
    assert lines[-1] == "q ← Σ p·v = (0.69, 0.31, 0)"
    weight = 1 / (1 + math.exp(-0.8))
    assert build_attention_table(document).rows[1] == ["A", 0.6, pytest.approx(weight), 1, 0, 0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('"memories": []', "one non-empty row per memory"),
        ('"memories": [[1, 0]], "state": [1]', "`state` has shape 1; expected 2"),
        ('"memories": [[1e13]]', "within"),
        ('"memories": [[1]], "beta": 0', "beta"),
        ('"memories": [[1]], "mixture": [3]', "sum to 1"),
        ('"memories": [[1], [2]], "memory_names": ["a", "a"]', "2 different names"),
        ('"memories": [[1]], "pictures": [[[[0, 0, 0]]]]', "Both"),
        ('"pictures": [[[[0, 0, 256]]]]', "from 0 to 255"),
        ('"pictures": [[[0, 0]]]', "rows × columns × 3"),
        ('"pictures": [[[[0, 0, 9]]]], "state": [0, 0, 9]', "outside 0 to 1"),
        pytest.param(f'"memories": {[[1]] * 2049}', "2,048 memories", id="count"),
    ],
)
def test_invalid_file_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=message):
        decode_fields(fields)


def test_scores_of_painted_cue_do_not_depend_on_earlier_cues():
    document = create_picture_example()
    for y in (3, 30, 60):
        assert document.scores == pytest.approx(document.bank.keys @ document.query, abs=1e-12)
        document = cues.ScribbleOnCue((0, y), (60, y)).apply(document)
    assert np.array_equal(
        document.scores, replace(document, pictures=document.pictures.copy()).scores
    )
