"""Files, edits, imports, limits and statements of the Boltzmann machine."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from core.document.edits import FlipNeurons, SetParameter, SetWeight, apply_edit
from core.document.replay import run_to_completion
from core.errors import InputError
from core.files import hebb
from core.files.imports import ApplyImport
from core.files.patterns import load_clipboard
from core.files.proposals import propose_import
from core.files.weights import build_weight_table
from core.jobs import run_job
from core.models.boltzmann import displays, edits, examples, patterns
from core.models.boltzmann.circuit import BoltzmannCircuit
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.fields import XOR
from core.tables import format_csv


def open_document(**fields):
    document = {"model": "boltzmann", "data": XOR.tolist(), **fields}
    envelope = {"format": "hebbscope", "version": 1, "document": document}
    return hebb.decode_document(json.dumps(envelope).encode())


def test_minimal_document_trains_in_one_run():
    timeline = run_job(run_to_completion(open_document(hidden=2)))
    assert timeline.trace["kl"][0] > 0.69 > 0.02 > timeline.trace["kl"][-1]
    assert BoltzmannCircuit(timeline.head).get_status().text.startswith("Learned")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"data": []}, "at least one pattern"),
        ({"data": [[1, 0]]}, "only 1 and -1"),
        ({"hidden": 12}, "use sampled averages"),
        ({"hidden": 98, "averages": "sampled"}, "limit is 100 units"),
        ({"hidden": 0, "restricted": True}, "at least one hidden unit"),
        ({"hidden": 0, "weights": np.tri(3).tolist()}, "symmetric"),
        ({"picture_width": 2}, "divisor of 3"),
        ({"cue": [2, 0, 0]}, "only 1, -1 and 0"),
        ({"data": [[1] * 999], "hidden": 999, "restricted": True}, "524,288 weights"),
        (
            {"data": [[1] * 999], "hidden": 500, "restricted": True, "averages": "sampled"},
            "weights × batch × sweeps",
        ),
    ],
)
def test_invalid_document_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=message):
        open_document(**fields)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (patterns.AddPatterns("+-"), "2 values, and the machine has 3"),
        (patterns.AddPatterns("+-?"), "no unknown values"),
        (patterns.RemovePattern(4), "expected 0 to 3"),
        (edits.Sample("+?"), "2 values; expected 3"),
        (edits.PaintCue(("H1",), 1), "Only a visible unit"),
        (edits.SetBias("V1", 1e7), "the limit is"),
        (SetWeight(1, 1, 1), "onto itself"),
    ],
)
def test_invalid_edit_is_refused_with_its_cause(edit, message):
    with pytest.raises(InputError, match=message):
        apply_edit(edit, BoltzmannDocument())


def test_data_edits_keep_weights_and_names_and_reopen_run():
    trained = BoltzmannDocument(updates=5).advance_steps(5)
    document = trained
    for edit in (
        patterns.RenamePattern(1, "one"),
        patterns.AddPatterns("+++; ---"),
        patterns.RemovePattern("+−+"),
    ):
        document = apply_edit(edit, document)
    assert list(patterns.PatternNames(document)) == ["−−−", "one", "++−", "+++", "−−−"]
    assert document.weights is trained.weights and not document.has_ended
    assert document.frequencies[0] == 0.4
    assert apply_edit(SetParameter("hidden", 3), trained).weights is None


def test_flipping_clamped_unit_changes_cue_and_every_sample():
    document = apply_edit(FlipNeurons(("V1", "V3")), edits.Sample("+-?").apply(BoltzmannDocument()))
    assert document.cue.tolist() == [-1, -1, 0]
    assert (document.advance_steps(5).samples[:, :2] == -1).all()


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 1, 6), (3, 1, 7), (2, 1, 13), (500, 64, 64)])
def test_settings_for_new_data_are_valid_at_every_size(shape):
    document = examples.create_machine(np.ones(shape, np.int8))
    document.validate_fields()
    assert BoltzmannCircuit(document.advance_steps(1)).build_worksheet(None).lines


def test_pasted_rows_become_data_cue_or_new_machine():
    def paste_text(text):
        source = run_job(load_clipboard(text.encode()))
        return run_job(propose_import(source, BoltzmannDocument())).apply_to(BoltzmannDocument())

    assert paste_text("1 1 1\n-1 1 -1").data[4:].tolist() == [[1, 1, 1], [-1, 1, -1]]
    assert paste_text("1 -1 0").cue.tolist() == [1, -1, 0]
    assert paste_text("1 -1 1 1 1\n1 1 -1 1 -1\n-1 1 1 1 1").data.size == 15


def test_bars_and_table_account_for_all_probability():
    document = examples.create_bars_machine().advance_steps(50)
    bars = displays.compute_distribution_bars(document)
    assert (len(bars.states), bars.data[-1], bars.model.sum()) == (14, 0, pytest.approx(1))
    rows = displays.build_distribution_table(document).rows
    assert sum(row[3] for row in rows) == pytest.approx(document.kl)


def test_large_learning_rate_is_reported():
    document = replace(examples.create_bars_machine(), gamma=1, persistent=True, hidden=16)
    assert (
        "smaller learning rate" in BoltzmannCircuit(document.advance_steps(200)).get_warnings()[0]
    )


@pytest.mark.parametrize("settings", [{}, {"restricted": True, "hidden": 5}])
def test_copied_weight_table_is_pasted_as_weights(settings):
    document = BoltzmannDocument(**settings)
    trained = document.advance_steps(50)
    source = run_job(load_clipboard(format_csv(build_weight_table(trained), "\t").encode()))
    pasted = apply_edit(ApplyImport(run_job(propose_import(source, document))), document)
    assert pasted.weights == pytest.approx(trained.weights)
