"""Experiments on modified weights: damage, asymmetry and Dale's law."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated, NamedTuple, override

import numpy as np

from core.analysis.experiments import number_lists, theory
from core.analysis.experiments.charts import (
    OVERLAP_AXIS,
    RECALLED_AXIS,
    ChartAxis,
    ChartSpec,
    TheoryCurve,
    create_error_axis,
    create_lines,
    create_load_axis,
    create_retrieval_curves,
    create_vertical_line,
    sample_axis,
)
from core.analysis.experiments.experiment import (
    CueCount,
    FlipCount,
    MemoryCounts,
    NeuronCount,
    OptionalMemoryCount,
    SingleUnitsExperiment,
    UserNetwork,
    compute_memory_count,
    create_size_columns,
    is_given,
    list_replaced_settings,
    parse_count,
    resolve_memory_counts,
)
from core.analysis.experiments.recall_test import MAX_SWEEPS
from core.analysis.experiments.trial import ExperimentCondition, NetworkSetup, create_memory_cues
from core.hopfield.transforms import (
    ClipToSign,
    CutOneWay,
    CutSynapses,
    DalesLaw,
    KillNeurons,
    Transform,
    WeightNoise,
)
from core.parameters import declare_number, declare_option

FlippedFraction = Annotated[float, declare_number("Cue flipped", 0, 0.5, "The share of its cells")]


class _DamageType(NamedTuple):
    """A type of damage, parameterised by an amount."""

    axis: ChartAxis
    create_transform: Callable[[float], Transform]
    predict_overlap: Callable[[float, float], float]  # (load, amount) -> overlap
    overlap_axis: ChartAxis = OVERLAP_AXIS

    @property
    def amounts(self) -> list[float]:
        return [round(amount, 6) for amount in np.linspace(0, self.axis.maximum, 10).tolist()]


# Cutting a fraction s equals weight noise of variance s/(1 − s); killing neurons reduces N.
_DAMAGE_TYPES = {
    "Cut synapses": _DamageType(
        ChartAxis("amount", "Share of synapses cut", 0, 0.99),
        CutSynapses,
        lambda load, fraction: theory.compute_retrieval_overlap(load, fraction / (1 - fraction)),
    ),
    "Killed neurons": _DamageType(
        ChartAxis("amount", "Share of neurons killed", 0, 0.9),
        KillNeurons,
        lambda load, fraction: theory.compute_retrieval_overlap(load / (1 - fraction)),
        OVERLAP_AXIS._replace(label="Overlap m of the living"),
    ),
    "Weight noise": _DamageType(
        ChartAxis("amount", "Noise, in typical (RMS) weights", 0, 4.5),
        WeightNoise,
        lambda load, strength: theory.compute_retrieval_overlap(load, strength**2),
    ),
}
_CLIPPING_TRANSFORMS: dict[str, tuple[Transform, ...]] = {"Intact": (), "Clipped": (ClipToSign(),)}
_THEORY_LABEL = "retrieval, N → ∞"
_CLIPPING_LOADS = [step / 50 for step in range(1, 11)]


class DamageExperiment(SingleUnitsExperiment, frozen=True):
    neurons: NeuronCount = 500
    load: Annotated[
        float,
        declare_number("Load", 0.001, 1, "Memories per neuron. Clipping is tried at many loads"),
    ] = 0.05
    memories: OptionalMemoryCount = "auto"
    flipped: FlippedFraction = 0.1
    flips: FlipCount = "auto"
    cues: CueCount = 10

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        return list_replaced_settings(load=self.memories, flipped=self.flips)

    @property
    def _load(self) -> float:
        if is_given(self.memories):
            return parse_count(self.memories, "Memories", 1, self.neurons) / self.neurons
        return self.load

    @property
    def _flipped_fraction(self) -> float:
        if is_given(self.flips):
            return parse_count(self.flips, "Flips", 0, self.neurons // 2) / self.neurons
        return self.flipped

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        for series, damage_type in _DAMAGE_TYPES.items():
            for amount in damage_type.amounts:
                yield self._create_condition(
                    series, self._load, amount, (damage_type.create_transform(amount),)
                )
        for load in _CLIPPING_LOADS:
            for series, transforms in _CLIPPING_TRANSFORMS.items():
                yield self._create_condition(series, load, len(transforms), transforms)

    def _create_condition(
        self, series: str, load: float, amount: float, transforms: tuple[Transform, ...]
    ) -> ExperimentCondition:
        p = compute_memory_count(load, self.neurons)
        columns = create_size_columns(self.neurons, p) | {"amount": amount}
        setup = NetworkSetup(self.neurons, p, transforms=transforms)
        return ExperimentCondition(
            series, columns, setup, create_memory_cues(p, self.cues, self._flipped_fraction)
        )

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        return [
            *(self._create_chart(*damage_type) for damage_type in _DAMAGE_TYPES.items()),
            _create_clipping_chart(),
        ]

    def _create_chart(self, series: str, damage_type: _DamageType) -> ChartSpec:
        load = compute_memory_count(self._load, self.neurons) / self.neurons
        curves = create_retrieval_curves(
            _THEORY_LABEL, damage_type.axis, partial(damage_type.predict_overlap, load)
        )
        y = damage_type.overlap_axis
        return ChartSpec(series, damage_type.axis, y, create_lines([series], "overlap"), curves)


def _create_clipping_chart() -> ChartSpec:
    x = create_load_axis(_CLIPPING_LOADS)
    curves = [
        curve
        for series, noise in zip(_CLIPPING_TRANSFORMS, (0, theory.CLIPPING_NOISE), strict=True)
        for curve in create_retrieval_curves(
            _THEORY_LABEL, x, partial(theory.compute_retrieval_overlap, weight_noise=noise), series
        )
    ]
    return ChartSpec(
        "Clipped weights", x, OVERLAP_AXIS, create_lines(_CLIPPING_TRANSFORMS, "overlap"), curves
    )


class AsymmetryExperiment(SingleUnitsExperiment, frozen=True):
    neurons: NeuronCount = 500
    loads: Annotated[str, declare_option("Loads", number_lists.SYNTAX_HELP)] = "0.02, 0.04 … 0.2"
    memories: MemoryCounts = "auto"
    one_way: Annotated[
        float, declare_number("Share one-way", 0, 1, "The chance that a pair loses one direction")
    ] = 1.0
    inhibitory: Annotated[
        float,
        declare_number("Share inhibitory", 0.01, 0.99, "Under Dale’s law; about 0.2 in the cortex"),
    ] = 0.2
    cues: CueCount = 10

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        return list_replaced_settings(loads=self.memories)

    @property
    def _memory_counts(self) -> list[int]:
        return resolve_memory_counts(self.memories, self.loads, self.neurons, 10)

    @property
    def _variants(self) -> dict[str, tuple[tuple[Transform, ...], float]]:
        """Per series: its transforms, and the factor by which they scale crosstalk / signal²."""
        q = self.inhibitory
        return {
            "Symmetric": ((), 1),
            "One-way": ((CutOneWay(self.one_way),), 1 / (1 - self.one_way / 2)),
            "Dale’s law": ((DalesLaw(q),), 1 / (2 * q * (1 - q))),
        }

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        for p in self._memory_counts:
            for series, (transforms, _) in self._variants.items():
                setup = NetworkSetup(self.neurons, p, transforms=transforms)
                yield ExperimentCondition(
                    series,
                    create_size_columns(self.neurons, p),
                    setup,
                    create_memory_cues(p, self.cues),
                )

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = create_load_axis(p / self.neurons for p in self._memory_counts)
        hebb_capacity = theory.compute_capacity()[0]
        errors = {
            name: theory.compute_one_step_error_rate(factor * sample_axis(x))
            for name, (_, factor) in self._variants.items()
        }
        one_step_curves = [
            TheoryCurve("signal against crosstalk", sample_axis(x), y, name)
            for name, y in errors.items()
        ]
        error_axis = create_error_axis(max(float(y[-1]) for y in errors.values()))
        symmetric_limit = create_vertical_line(
            f"the symmetric limit, α = {hebb_capacity:.3f}", hebb_capacity
        )
        settled_axis = ChartAxis("settled", f"At rest within {MAX_SWEEPS} sweeps")
        return [
            ChartSpec(
                "Recalled", x, RECALLED_AXIS, create_lines(series, "recalled"), [symmetric_limit]
            ),
            ChartSpec("At rest", x, settled_axis, create_lines(series, "settled")),
            ChartSpec(
                "One step", x, error_axis, create_lines(series, "step_errors"), one_step_curves
            ),
        ]
