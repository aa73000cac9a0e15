"""Limits on the work of a lesson. Work is counted in yields and calls, never timed."""

from itertools import islice

import pytest

from core import InputError
from core.document.edits import FlipNeurons, RenameNeuron, apply_edit
from core.hopfield.transforms import Unlearning
from core.lessons.budget import Budget
from core.lessons.dry_run import execute_commands, prepare_steps, substitute_facts
from core.lessons.facts import evaluate_fact, get_fact_value
from core.lessons.reader import parse_lesson
from core.lessons.schema import SweepCommand
from core.limits import MAX_LESSON_BYTES
from core.models.cortex.document import CortexDocument
from core.models.cortex.edits import ResizeCortex
from core.models.hopfield.presets import create_network

NOISY = 'start = { model = "hopfield", temperature = 1 }\n'
LONGEST_RUN = 'play = [{ do = "sweep", count = 10000000 }]'


def create_lesson(*steps):
    header = '[[steps]]\ntitle = ""\ntext = ""\n'
    return parse_lesson(
        "\n".join(['format = 1\ntitle = ""', *(header + s for s in steps)]).encode()
    )


def run_short_dry_run(lesson, max_yields):
    """The scenes that are complete after `max_yields` yields."""
    scenes = []
    list(islice(prepare_steps(lesson, scenes, len(lesson.steps)), max_yields))
    return scenes


def test_endless_run_is_refused_before_it_starts():
    with pytest.raises(InputError, match=r"Step 1, `play`: The limit is .* operations"):
        run_short_dry_run(create_lesson(NOISY + LONGEST_RUN), 5)


@pytest.mark.parametrize(
    "step",
    [
        NOISY + 'play = [{ do = "sweep", count = 500000 }]',
        'start = { model = "hopfield" }\nsetup = [{ do = "new-network", size = 1000 }, '
        '{ do = "alter-weights", change = { name = "unlearn", dreams = 10000 } }]',
    ],
)
def test_steps_that_exceed_limit_together_are_refused_before_playing(step):
    run_short_dry_run(create_lesson(step), 10)
    with pytest.raises(InputError, match=r"Step 2, .*The limit is .* operations"):
        run_short_dry_run(create_lesson(*[step] * 100), 10)


def test_expensive_facts_are_refused_before_playing():
    start = 'start = { model = "hopfield" }\nsetup = [{ do = "new-network", size = 20 }]'
    steps = ['checks = [{ fact = "attractors", above = 0 }]'] * 150
    with pytest.raises(InputError, match=r"`checks`: The limit is .* operations"):
        run_short_dry_run(create_lesson(start, *steps), 10)


def test_run_that_does_not_end_is_refused_after_probe():
    lesson = create_lesson('start = { model = "synapse", post = 0 }\n' + LONGEST_RUN)
    with pytest.raises(InputError, match="operations"):
        run_short_dry_run(lesson, 3000)


def test_long_run_that_ends_early_is_accepted():
    start = 'start = { model = "hopfield" }\n'
    start += 'setup = [{ do = "new-network", size = 9, weights = "random" }]\n'
    scenes = run_short_dry_run(create_lesson(start + LONGEST_RUN, LONGEST_RUN), 100)
    assert [scene.end.has_ended for scene in scenes] == [True, True]


def test_move_count_and_file_size_are_limited():
    moves = "setup = [" + '{ do = "reset" },' * 10_001 + "]"
    with pytest.raises(InputError, match="20,000 moves"):
        create_lesson(NOISY + moves, moves)
    with pytest.raises(InputError, match="32 MB"):
        parse_lesson(bytes(MAX_LESSON_BYTES.maximum + 1))


def test_filled_text_length_is_limited():
    with pytest.raises(InputError, match="100,000 characters"):
        substitute_facts("{state}" * 1000, create_network(1000))


def test_name_lookups_are_charged_before_edit():
    cortex = apply_edit(ResizeCortex(500), CortexDocument())
    with pytest.raises(InputError, match="operations"):
        next(execute_commands([FlipNeurons(("r1",) * 300_000)], cortex, Budget()))


def test_expensive_sweep_yields_before_its_end():
    cortex = apply_edit(ResizeCortex(1000), CortexDocument())
    assert next(execute_commands([SweepCommand()], cortex, Budget())) < 0.1


def test_dream_yields_before_its_end():
    network = create_network(30, "random").network
    assert next(Unlearning().unlearn_dreams(network.weights(), network, range(1))) == 0


def test_state_space_fact_yields():
    assert len(list(evaluate_fact(create_network(10, "random"), "attractors"))) > 1


def test_cached_fact_is_discarded_when_names_change():
    document = apply_edit(RenameNeuron(0, "Left"), create_network(3, "ones"))
    assert get_fact_value(document, "field:Left") == 2
    renamed = document.copy_display_fields(apply_edit(RenameNeuron(0, "Right"), document))
    with pytest.raises(InputError, match="No neuron is called"):
        get_fact_value(renamed, "field:Left")


def test_neuron_lookup_by_name_does_not_scan_network():
    document = apply_edit(RenameNeuron(4, "N1000000"), create_network(2**20))
    assert document.list_name_candidates("N1000000") == [4, 999_999]
    assert (document.get_neuron_index("N1000000"), document.get_neuron_index("N1048576")) == (
        4,
        2**20 - 1,
    )
    for name in ("N5", "N0", "N01", "N1048577"):
        with pytest.raises(InputError, match="No neuron is called"):
            document.get_neuron_index(name)
