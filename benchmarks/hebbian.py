"""Frame times of the Hebbian models, at their default and their maximum sizes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.frames import (
    FRAME_COUNT,
    InputScenario,
    measure_frame_p95,
    simulate_scrubbing,
    simulate_zooming,
)
from benchmarks.harness import generate_drag_offsets, open_benchmark_window
from benchmarks.timing import BenchmarkResult, compare_with_limit, print_table
from core.document.document import Document
from core.document.edits import ClearLearnedState, Edit, SetParameter, SetWeight
from core.models.associator.document import AssociatorDocument
from core.models.associator.edits import AddRandomPairs, LearnPair, RecallFrom, ResizeLayers
from core.models.boltzmann.edits import Learn
from core.models.boltzmann.examples import create_digits_machine, create_xor_machine
from core.models.cortex.document import CortexDocument
from core.models.cortex.edits import LearnOdors, ResizeCortex
from core.models.eyeblink.document import EyeblinkDocument
from core.models.eyeblink.schedules import MAX_PHASES, MAX_TRIALS_PER_PHASE, ConditioningPhase
from core.models.ring.document import RingDocument
from core.models.ring.edits import ApplyCue
from core.models.synapse.document import SynapseDocument
from core.models.synapse.edits import create_sanger_example
from gui.shell.window.main_window import MainWindow


def simulate_playback(edit: Edit[Any], window: MainWindow) -> Iterator[None]:
    """Apply `edit`, then run slowly enough that the run spans all frames."""
    window.session.apply_edit(edit)
    window.session.flush_pending_work()
    window.session.playback.speed_override = 0.8 * window.session.document.ticks_per_second
    window.session.acquire_playback().start_playback()
    yield from [None] * FRAME_COUNT
    window.session.acquire_playback().pause()


def simulate_drag_edits(edits: list[Edit[Any]], view: str, window: MainWindow) -> Iterator[None]:
    """Apply one of `edits` per frame, with `view` open."""
    window.panel_area.show_view(view)
    gesture = object()
    for edit in edits:
        window.session.apply_edit(edit, gesture)
        yield


def measure_scenarios(
    label: str, document: Document, scenarios: dict[str, InputScenario]
) -> Iterator[BenchmarkResult]:
    with open_benchmark_window(document) as window:
        for scenario_name, scenario in scenarios.items():
            yield compare_with_limit(
                f"95% of frames, {label}, {scenario_name}",
                measure_frame_p95(window, scenario),
                1 / 60,
            )


def measure_synapse() -> Iterator[BenchmarkResult]:
    by_rule = {
        rule: partial(simulate_playback, SetParameter("rule", rule)) for rule in ("oja", "bcm")
    }
    scenarios: dict[str, InputScenario] = {
        f"running under {rule}": scenario for rule, scenario in by_rule.items()
    }
    yield from measure_scenarios(
        "synapse", SynapseDocument(), scenarios | {"scrubbing": simulate_scrubbing}
    )
    yield from measure_scenarios(
        "Sanger's rule on 8×8 patches",
        create_sanger_example(),
        {"running": partial(simulate_playback, ClearLearnedState())},
    )


def measure_eyeblink() -> Iterator[BenchmarkResult]:
    interval_edits: list[Edit[Any]] = [
        SetParameter("timing.interval", 400 + round(600 * x))
        for x in generate_drag_offsets(FRAME_COUNT)
    ]
    scenarios: dict[str, InputScenario] = {
        "running": partial(simulate_playback, ClearLearnedState()),
        "dragging the puff": partial(simulate_drag_edits, interval_edits, "trial-course"),
        "dragging the puff under Both rules": partial(
            simulate_drag_edits, interval_edits, "rules-compared"
        ),
    }
    longest_schedule = (
        ConditioningPhase("paired", MAX_TRIALS_PER_PHASE),
        ConditioningPhase("alone", MAX_TRIALS_PER_PHASE),
    ) * (MAX_PHASES // 2)
    for schedule in ((ConditioningPhase(),), longest_schedule):
        label = f"eyeblink with {sum(phase.trials for phase in schedule):,} timed trials"
        yield from measure_scenarios(
            label, EyeblinkDocument(timed=True, schedule=schedule), scenarios
        )


def measure_associator() -> Iterator[BenchmarkResult]:
    weight_edits: list[Edit[Any]] = [
        SetWeight("g1", "f1", step / 10) for step in range(FRAME_COUNT)
    ]
    scenarios: dict[str, InputScenario] = {
        "learning": partial(simulate_playback, LearnPair("A", "B′")),
        "scrubbing": simulate_scrubbing,
        "recalling": partial(simulate_playback, RecallFrom("A")),
        "changing a weight": partial(simulate_drag_edits, weight_edits, "weights"),
        "zooming": simulate_zooming,
    }
    document = AddRandomPairs(100).apply(ResizeLayers(1000, 1000).apply(AssociatorDocument()))
    return measure_scenarios("1,000 × 1,000 associator with 100 pairs", document, scenarios)


def measure_cortex() -> Iterator[BenchmarkResult]:
    for cell_count in (10, 1000):
        label = f"cortex of {cell_count:,} cells"
        document = ResizeCortex(cell_count).apply(CortexDocument())
        yield from measure_scenarios(
            label, document, {"learning": partial(simulate_playback, LearnOdors())}
        )


def measure_ring() -> Iterator[BenchmarkResult]:
    cue_edits: list[Edit[Any]] = [ApplyCue(3.0 * frame) for frame in range(FRAME_COUNT)]
    scenarios: dict[str, InputScenario] = {
        "turning": partial(simulate_playback, SetParameter("velocity", 0.1)),
        "dragging the cue": partial(simulate_drag_edits, cue_edits, "ring"),
    }
    for size in (64, 256):
        yield from measure_scenarios(f"ring of {size}", RingDocument(neurons=size), scenarios)


def measure_boltzmann() -> Iterator[BenchmarkResult]:
    for document in (create_xor_machine(), create_digits_machine()):
        scenarios: dict[str, InputScenario] = {"learning": partial(simulate_playback, Learn())}
        yield from measure_scenarios(document.title, document, scenarios)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    for measure_model in (measure_synapse, measure_eyeblink, measure_associator, measure_cortex):
        yield from measure_model()
    yield from measure_ring()
    yield from measure_boltzmann()


if __name__ == "__main__":
    print_table(run_benchmarks())
