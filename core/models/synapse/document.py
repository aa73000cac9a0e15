"""The document of the synapse model: a neuron, its inputs and their plasticity rule."""

from functools import cached_property
from typing import Annotated, Self, override

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from core.arrays import Floats
from core.document.document import Document, Termination
from core.document.naming import Title
from core.errors import InputError
from core.limits import MAX_MAGNITUDE
from core.models.synapse.choices import (
    DEFAULT_SOURCES,
    RULE_TITLES,
    RULES,
    SOURCE_TITLES,
    RuleName,
    SourceName,
)
from core.models.synapse.distribution import InputDistribution, InputOffset, get_distribution
from core.models.synapse.examples import create_example_points
from core.models.synapse.learning import LearningState, compute_changes, has_diverged, run_steps
from core.models.synapse.neurons import MAX_WEIGHT, POST, round_negligible
from core.models.synapse.plasticity import (
    Bcm,
    CovarianceRule,
    Decay,
    Oja,
    PlainHebbRule,
    PlasticityRule,
    Sanger,
    SpikeTiming,
)
from core.models.synapse.sources import (
    EllipseSource,
    GaussianSource,
    InputSource,
    OneHotSource,
    PointSource,
    Vector,
)
from core.numbers import format_number, format_subscript
from core.parameters import declare_choice
from core.vectors import compute_norms

SELECTIVITY_THRESHOLD = 0.05  # an input below this fraction of the strongest response is negligible

MAX_ACTIVITY = 100  # of an activity that is set by hand
MAX_RECORDED_WEIGHTS = 16
Activity = Annotated[float, Meta(ge=-MAX_ACTIVITY, le=MAX_ACTIVITY)]
Input = Annotated[float, Meta(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Weight = Annotated[float, Meta(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]

# (steps per batch, steps per second). Oja's rule needs thousands of steps, BCM ten times more.
_HAND_SPEED, _CLOUD_SPEED, _HIGH_SPEED = (10, 3.0), (100, 200.0), (1000, 3000.0)
# γ·λ₁ of the suggested learning rates, where λ₁ is the largest eigenvalue of ⟨x xᵀ⟩.
_RELATIVE_RATES = {"oja": 0.005, "sanger": 0.01}


class SynapseDocument(Document, frozen=True, kw_only=True, tag="synapse"):
    """The outputs come first, followed by their inputs. Only Sanger's rule has several outputs.

    With `source` "hand", the user sets both activities. With a source of random inputs, the
    neuron responds with xᵢ = Σ wⱼ xⱼ.
    """

    title: Title = "A synapse that learns"
    rule: Annotated[
        RuleName, declare_choice("Rule", RULE_TITLES, "The form of Δw = F(xⱼ, xᵢ, …)")
    ] = "hebb"
    source: Annotated[
        SourceName,
        declare_choice("Activity", SOURCE_TITLES, "Where the neurons' activities come from"),
    ] = "hand"

    # Every rule and source keeps its parameters while another is in use.
    hebb: PlainHebbRule = PlainHebbRule()
    decay: Decay = Decay()
    covariance: CovarianceRule = CovarianceRule()
    oja: Oja = Oja()
    bcm: Bcm = Bcm()
    spike_timing: SpikeTiming = SpikeTiming()
    sanger: Sanger = Sanger()
    cloud: GaussianSource = GaussianSource()
    ellipse: EllipseSource = EllipseSource()
    points: PointSource | None = None
    offset: InputOffset = InputOffset()
    one_at_a_time: OneHotSource = OneHotSource()

    weights: tuple[Weight, ...] = (0.0,)  # one output after another
    inputs: tuple[Input, ...] = (1.0,)  # xⱼ at the next step
    post: Activity = 1.0  # xᵢ, if `source` is "hand"
    theta: Annotated[float, Meta(ge=0, le=MAX_MAGNITUDE)] = 0.0  # BCM's sliding threshold

    model_name = "A synapse that learns"
    tick_name = "step"
    sweep_name = "batch"

    @property
    def rule_field(self) -> str:
        """The field that holds the parameters of the rule in use."""
        return self.rule.replace("-", "_")

    @property
    def source_field(self) -> str | None:
        return None if self.source == "hand" else self.source.replace("-", "_")

    @property
    @override
    def unused_fields(self) -> set[str]:
        fields = {name.replace("-", "_") for name in (*RULES, *SOURCE_TITLES)}
        return {name for name in fields if name not in (self.rule_field, self.source_field)}

    @property
    def plasticity(self) -> PlasticityRule:
        rule: PlasticityRule = getattr(self, self.rule_field)
        return rule

    @property
    def input_source(self) -> InputSource | None:
        return getattr(self, self.source_field) if self.source_field else None

    @property
    def has_cloud(self) -> bool:
        """Whether the inputs are points in a space, with a direction for the weights to find."""
        return self.source in ("cloud", "ellipse", "points")

    @property
    def has_custom_data(self) -> bool:
        return self.source in ("ellipse", "points")

    @property
    def distribution(self) -> InputDistribution:
        """Not available if `source` is "hand"."""
        source = self.input_source
        assert source is not None
        return get_distribution(source, self.offset if self.has_cloud else InputOffset())

    @property
    def picture_width(self) -> int:
        """The columns of an input that is a picture; otherwise 0."""
        return self.points.picture_width if self.points and self.source == "points" else 0

    @property
    def output_count(self) -> int:
        return self.sanger.outputs if self.rule == "sanger" and self.source != "hand" else 1

    @property
    def input_count(self) -> int:
        return self.input_source.dimension if self.input_source else 1

    @property
    @override
    def size(self) -> int:
        return self.output_count + len(self.inputs)

    @cached_property
    def weight_matrix(self) -> Floats:
        """One row per output."""
        return np.array(self.weights, float).reshape(self.output_count, -1)

    @property
    def preferred_input(self) -> int | None:
        """The index of the only input above `SELECTIVITY_THRESHOLD`; None unless unique."""
        magnitudes = [abs(round_negligible(w)) for w in self.weights[: len(self.inputs)]]
        threshold = SELECTIVITY_THRESHOLD * max(magnitudes)
        effective_inputs = [j for j, magnitude in enumerate(magnitudes) if magnitude > threshold]
        return self.output_count + effective_inputs[0] if len(effective_inputs) == 1 else None

    @override
    def validate_fields(self) -> None:
        self.cloud.check_covariance()
        if self.rule == "spike-timing" and self.input_source:
            raise InputError("Spike timing needs pairs of spikes, so its activity is set by hand.")
        if self.points:
            self.points.validate_fields()
        elif self.source == "points":
            raise InputError("`points` is missing; the source “points” needs a table.")
        input_count = self.input_count
        if self.output_count > input_count:
            raise InputError(
                f"{self.output_count} outputs need at least {self.output_count} inputs, "
                f"and this source has {input_count}."
            )
        for field_name, values, expected_length in (
            ("weights", self.weights, self.output_count * input_count),
            ("inputs", self.inputs, input_count),
        ):
            if len(values) != expected_length:
                raise InputError(
                    f"`{field_name}` has length {len(values)}; "
                    f"expected {expected_length} for the source “{self.source}”."
                )

    @override
    def estimate_sweep_cost(self) -> int:
        return super().estimate_sweep_cost() + 5 * len(self.weights) * self.ticks_per_sweep

    # Simulation

    @cached_property
    def responses(self) -> Floats:
        """xᵢ of each output at the next step."""
        return self.weight_matrix @ self.inputs if self.input_source else np.array([self.post])

    @property
    def response(self) -> float:
        """xᵢ of the first output at the next step."""
        return float(self.responses[0])

    @cached_property
    def weight_changes(self) -> Vector:
        """Δw of each synapse at the next step."""
        rule, responses = self.plasticity.apply_schedule(self.clock), self.responses[:, None]
        changes = compute_changes(
            rule, np.array(self.inputs), responses, self.weight_matrix, self.theta
        )
        return _to_vector(changes)

    @override
    def advance_steps(self, step_count: int) -> Self:
        start = LearningState(self.weight_matrix, np.array(self.inputs), self.theta, self.clock)
        end = run_steps(
            self.plasticity,
            start,
            min(step_count, self.remaining_updates),
            self.distribution if self.input_source else self.post,
            self.seed,
        )
        weights, inputs = _to_vector(end.weights), _to_vector(end.inputs)
        return replace(self, weights=weights, inputs=inputs, theta=end.theta, clock=end.clock)

    @property
    @override
    def has_ended(self) -> bool:
        # The run continues while Δw is 0, so that the user can toggle neurons during it.
        return has_diverged(self.weight_matrix) or not self.remaining_updates

    @property
    @override
    def termination(self) -> Termination:
        return "unbounded"

    @property
    @override
    def ticks_per_sweep(self) -> int:
        return self._speed[0]

    @property
    @override
    def ticks_per_second(self) -> float:
        speed = self._speed[1]
        if self.rule == "oja" and self.has_cloud:
            # The weights turn in about 1 / (γ λ₁) steps. Show those in a second, if possible.
            turn_rate = self.oja.gamma * float(self.distribution.eigensystem[0][0])
            return max(speed, round(1 / max(turn_rate, 1 / _HIGH_SPEED[1]), -2))
        return speed

    @property
    def _speed(self) -> tuple[int, float]:
        if self.source == "one-at-a-time" or len(self.inputs) > 3:
            return _HIGH_SPEED
        return _CLOUD_SPEED if self.input_source else _HAND_SPEED

    @property
    def has_alignment_metrics(self) -> bool:
        return self.has_custom_data or (self.has_cloud and self.rule == "sanger")

    @override
    def compute_metrics(self) -> dict[str, float]:
        recorded_weights = self.weights[: min(len(self.inputs), MAX_RECORDED_WEIGHTS)]
        metrics = {f"w{j + 1}": w for j, w in enumerate(recorded_weights)}
        if self.has_alignment_metrics:
            cosines = np.abs(self.distribution.compute_cosines(self.weight_matrix))
            for name, values in ("cosine", cosines), ("length", compute_norms(self.weight_matrix)):
                metrics |= {f"{name}{i + 1}": value for i, value in enumerate(values.tolist())}
        return metrics | {"theta": self.theta} if self.rule == "bcm" else metrics

    # Edits

    @override
    def reset(self) -> Self:
        return replace(self, clock=0)._refresh_inputs()

    def _refresh_inputs(self) -> Self:
        if not self.input_source:
            return self
        return replace(self, inputs=_to_vector(self.distribution.get_input(self.seed, self.clock)))

    @override
    def clear_learned_state(self) -> Self:
        weights: Vector = (0.0,)
        if source := self.input_source:
            weights = _to_vector(source.create_initial_weights(self.seed, self.output_count))
        return replace(self, weights=weights, theta=0.0).reset()

    def get_activity(self, neuron: int) -> float:
        index = neuron - self.output_count
        return float(self.responses[neuron]) if index < 0 else self.inputs[index]

    @override
    def toggle_neurons(self, neurons: list[int]) -> Self:
        document = self
        for neuron in neurons:
            document = document.with_activity(neuron, 0.0 if self.get_activity(neuron) else 1.0)
        return document

    @override
    def with_activity(self, neuron: int, value: float) -> Self:
        _check_magnitude("The activity", value, MAX_ACTIVITY)
        if (index := neuron - self.output_count) >= 0:
            return replace(self, inputs=_replace_element(self.inputs, index, value))
        if self.input_source:
            raise InputError(
                f"{self.get_neuron_name(neuron)} sums its inputs now. Change one of those instead."
            )
        return replace(self, post=value)

    @override
    def with_weight(self, post: int, pre: int, value: float) -> Self:
        if not post < self.output_count <= pre:
            target = self.get_neuron_name(POST) if self.output_count == 1 else "the outputs"
            raise InputError(f"Synapses run only from the inputs to {target}.")
        _check_magnitude("The weight", value, MAX_WEIGHT)
        index = post * len(self.inputs) + pre - self.output_count
        return replace(self, weights=_replace_element(self.weights, index, value))

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        document = self
        if self.rule != previous.rule and (self.rule == "spike-timing" or not self.has_custom_data):
            document = replace(self, source=DEFAULT_SOURCES.get(self.rule, "hand"))
        if document.source == "points" and not document.points:
            document = replace(document, points=create_example_points())
        if self.sanger.outputs == previous.sanger.outputs and document.output_count > 1:
            outputs = min(self.sanger.outputs, document.input_count)
            document = replace(document, sanger=replace(self.sanger, outputs=outputs))
        return document.reconcile_inputs(previous)

    def reconcile_inputs(self, previous: Self) -> Self:
        """Adapt the state and the learning rates to a change of the rule or of the inputs."""
        if self.output_count > self.input_count:
            self.validate_fields()
        self.cloud.check_covariance()
        document = self._adapt_rates(previous)
        structure, previous_structure = (
            (each.rule, each.source, each.output_count, each.input_count)
            for each in (self, previous)
        )
        if structure != previous_structure:
            shift = self.output_count - previous.output_count
            names = {
                i + shift * (i >= previous.output_count): name
                for i, name in self.names.items()
                if not self.output_count <= i < previous.output_count
            }
            # Activate both neurons, so that a run demonstrates the new rule.
            document = replace(document, inputs=(1.0,), post=1.0, names=names).clear_learned_state()
        elif self.offset != previous.offset or (
            self.has_custom_data and self.input_source != previous.input_source
        ):
            document = document._refresh_inputs()
        document.validate_fields()
        return document

    def suggest_rate(self, rule_name: str) -> float:
        """Return a γ for Oja's or Sanger's rule that suits the scale of the inputs."""
        if not self.has_custom_data:
            return Oja().gamma
        return self.distribution.suggest_rate(_RELATIVE_RATES[rule_name])

    def _adapt_rates(self, previous: Self) -> Self:
        """Each γ follows the suggestion, until the user sets another value."""
        rules = {
            name: replace(rule, gamma=self.suggest_rate(name))
            for name, rule in (("oja", self.oja), ("sanger", self.sanger))
            if rule.gamma == getattr(previous, name).gamma == previous.suggest_rate(name)
        }
        return replace(self, **rules)

    @override
    def get_default_neuron_name(self, neuron: int) -> str:
        if neuron < self.output_count:
            return "Post" if self.output_count == 1 else f"Post {neuron + 1}"
        return f"Pre {neuron - self.output_count + 1}" if self.input_source else "Pre"

    def format_weight_symbol(self, j: int, i: int = 0) -> str:
        """Return the symbol of the weight from input `j` to output `i` (both zero-based)."""
        indices = (i, j) if self.output_count > 1 else (j,)
        return "w" + format_subscript(*indices) if self.input_source else "w"


def _to_vector(values: Floats) -> Vector:
    return tuple(values.ravel().tolist())


def _replace_element(values: Vector, index: int, value: float) -> Vector:
    return (*values[:index], value, *values[index + 1 :])


def _check_magnitude(quantity_name: str, value: float, maximum: float) -> None:
    if abs(value) > maximum:
        raise InputError(
            f"{quantity_name} is {format_number(value)}; "
            f"expected a value within ±{format_number(maximum)}."
        )
