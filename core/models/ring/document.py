"""The document of the ring attractor."""

import math
from functools import cached_property
from typing import Annotated, Self, override

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from core.arrays import Floats
from core.document.document import Document, Termination, check_shape
from core.document.naming import Title
from core.errors import InputError
from core.limits import MAX_RING_NEURONS
from core.models.ring import dynamics
from core.models.ring.dynamics import MAX_RATE, STEPS_PER_TIME_CONSTANT, TIME_STEP
from core.models.ring.theory import SteadyState, find_steady_state
from core.numbers import format_number
from core.parameters import declare_number

J0_RANGE, J1_RANGE = (-10.0, 2.0), (0.0, 10.0)
MAX_VELOCITY = 0.5
MAX_WEIGHT = 100.0

_NEURONS = declare_number("Neurons N", 8, MAX_RING_NEURONS.maximum, "Evenly spaced on the ring")
_J0 = declare_number("Uniform weight J₀", *J0_RANGE, "Between all neurons. Below 0 it inhibits")
_J1 = declare_number("Tuned weight J₁", *J1_RANGE, "Near neurons excite, and far ones inhibit")
_INPUT = declare_number("Steady input I", 0.1, 5, "The same for every neuron, at all times")
_CUE_ANGLE = declare_number("Cue angle (°)", -180, 180, "Clockwise from the top")
_CUE_STRENGTH = declare_number("Cue strength ε", 0, 5, "The cue adds ε cos(φ − its angle)")
_CUE_DURATION = declare_number("Cue duration", 1, 1000, "In time constants")
_VELOCITY = declare_number(
    "Velocity ω", -MAX_VELOCITY, MAX_VELOCITY, "Radians per time constant, clockwise"
)
_NOISE = declare_number("Weight noise σ", 0, 3, "Each weight has a fixed error, of s.d. σ/N")


class RingDocument(Document, frozen=True, kw_only=True, tag="ring"):
    title: Title = "Ring attractor"
    neurons: Annotated[int, _NEURONS] = 64
    j0: Annotated[float, _J0] = -2.0
    j1: Annotated[float, _J1] = 3.0
    input: Annotated[float, _INPUT] = 1.0
    velocity: Annotated[float, _VELOCITY] = 0.0
    noise: Annotated[float, _NOISE] = 0.0
    given: Floats | None = None  # imported weights, which replace the cosine weights
    pins: tuple[tuple[int, int, float], ...] = ()  # (post, pre, value) of manually set weights
    cue_angle: Annotated[float, _CUE_ANGLE] = 45.0
    cue_strength: Annotated[float, _CUE_STRENGTH] = 0.5
    cue_duration: Annotated[int, _CUE_DURATION] = 10
    cue_clock: Annotated[int, Meta(ge=0)] | None = 0  # when the cue was applied; None for no cue
    start: Floats | None = None  # the rates that Reset restores; None for flat activity
    state: Floats | None = None  # the rates; None for those of `start`

    model_name = "Ring attractor"
    learns_while_running = False
    tick_name = "step"
    sweep_name = "time constant"

    @property
    @override
    def size(self) -> int:
        return self.neurons

    @override
    def validate_fields(self) -> None:
        check_shape("given", self.given, self.size, self.size)
        for name, rates in (("start", self.start), ("state", self.state)):
            check_shape(name, rates, self.size)
            if rates is not None and rates.min() < 0:
                lowest = format_number(rates.min())
                raise InputError(f"`{name}` has the rate {lowest}; expected 0 or more.")
        for post, pre, _ in self.pins:
            if not (0 <= post < self.size and 0 <= pre < self.size):
                raise InputError(
                    f"`pins` has the indices ({post}, {pre}); expected 0 to {self.size - 1}."
                )
        if not (largest := float(np.abs(self.weights).max())) <= MAX_WEIGHT:
            raise InputError(
                f"A weight has magnitude {format_number(largest)}; expected at most {MAX_WEIGHT:g}."
            )
        if self.cue_clock is not None and self.cue_clock > self.clock:
            raise InputError(f"`cue_clock` is {self.cue_clock}; expected at most {self.clock}.")

    # Weights

    @cached_property
    def weights(self) -> Floats:
        size, weights = self.size, self.given
        if weights is None:
            weights = dynamics.compute_cosine_weights(size, self.j0, self.j1)
        weights = weights + dynamics.compute_turning_weights(size, self.j1, self.velocity)
        if self.noise:
            weights += dynamics.draw_noise_weights(size, self.noise, self.seed)
        for post, pre, value in self.pins:
            weights[post, pre] = value
        return weights

    @property
    def weights_key(self) -> tuple[object, ...]:
        noise_key = (self.noise, self.seed)
        return self.size, self.j0, self.j1, self.velocity, noise_key, self.given, self.pins

    @property
    def has_manual_weights(self) -> bool:
        return self.given is not None or bool(self.pins)

    @property
    def is_uneven(self) -> bool:
        """Whether the weights may favour some headings."""
        return self.has_manual_weights or self.noise > 0

    @cached_property
    def is_symmetric(self) -> bool:
        return bool(np.array_equal(self.weights, self.weights.T))

    @cached_property
    def can_overshoot(self) -> bool:
        """Whether inhibition is so strong that an Euler step can raise the energy."""
        if not self.has_manual_weights:
            return False  # excluded by the bounds of the parameters
        return bool(TIME_STEP * (1 - np.linalg.eigvalsh(self.weights)[0]) >= 2)

    @property
    def steady_state(self) -> SteadyState | None:
        return find_steady_state(self.j0, self.j1, self.input)

    # State

    @cached_property
    def rates(self) -> Floats:
        rates = self.start if self.state is None else self.state
        return np.full(self.size, self.flat_rate) if rates is None else rates

    @property
    def flat_rate(self) -> float:
        """The uniform equilibrium I/(1 − J₀). Under uniform excitation, a run starts from I."""
        return self.input / (1 - min(self.j0, 0))

    @property
    def cue_step_count(self) -> int:
        return self.cue_duration * STEPS_PER_TIME_CONSTANT

    @property
    def remaining_cue_steps(self) -> int:
        if self.cue_clock is None or not self.cue_strength:
            return 0
        return max(0, self.cue_clock + self.cue_step_count - self.clock)

    @cached_property
    def cue_inputs(self) -> Floats:
        strength = self.cue_strength if self.remaining_cue_steps else 0
        return dynamics.compute_cue_inputs(self.size, strength, math.radians(self.cue_angle))

    @cached_property
    def inputs(self) -> Floats:
        return self.input + self.cue_inputs

    @cached_property
    def fields(self) -> Floats:
        fields: Floats = self.weights @ self.rates + self.inputs
        return fields

    @cached_property
    def derivatives(self) -> Floats:
        return dynamics.compute_derivatives(self.weights, self.rates, self.inputs)

    @property
    def peak(self) -> float:
        return float(self.rates.max())

    @cached_property
    def heading(self) -> float:
        """In degrees."""
        return math.degrees(dynamics.compute_headings(self.rates))

    @property
    def speed(self) -> float:
        return float(dynamics.compute_speeds(self.rates, self.derivatives))

    @property
    def energy(self) -> float:
        return dynamics.compute_energy(self.weights, self.rates, self.inputs)

    @property
    def has_bump(self) -> bool:
        """Whether some neurons are driven, while others are inhibited and far less active."""
        is_tuned = self.fields.min() <= 0 < self.fields.max()
        return bool(is_tuned and self.rates.min() < self.peak / 2)

    @property
    def has_diverged(self) -> bool:
        return self.peak > MAX_RATE

    @property
    def is_at_equilibrium(self) -> bool:
        return not self.remaining_cue_steps and _is_negligible(self.derivatives)

    # Simulation

    @override
    def advance_steps(self, step_count: int) -> Self:
        rates, cue_steps, completed = self.rates, self.remaining_cue_steps, 0
        while completed < min(step_count, self.remaining_updates) and rates.max() <= MAX_RATE:
            has_cue = completed < cue_steps
            inputs = self.inputs if has_cue else self.input
            derivatives = dynamics.compute_derivatives(self.weights, rates, inputs)
            if not has_cue and _is_negligible(derivatives):
                break
            rates, completed = dynamics.apply_euler_step(rates, derivatives), completed + 1
        if not completed:
            return self
        return self._share_weights(replace(self, state=rates, clock=self.clock + completed))

    def _share_weights(self, other: Self) -> Self:
        """Return `other`, which has the same weights, with the values cached from them."""
        for name in ("weights", "is_symmetric", "can_overshoot"):
            vars(other)[name] = getattr(self, name)
        return other

    @property
    @override
    def has_ended(self) -> bool:
        return self.has_diverged or self.is_at_equilibrium or not self.remaining_updates

    @property
    @override
    def termination(self) -> Termination:
        return "guaranteed" if self.is_symmetric and not self.can_overshoot else "possible"

    @property
    @override
    def ticks_per_sweep(self) -> int:
        return STEPS_PER_TIME_CONSTANT

    @property
    @override
    def ticks_per_second(self) -> float:
        return 500.0 if self.noise and not self.velocity else 120.0  # drift is slow

    @override
    def estimate_sweep_cost(self) -> int:
        return 50_000 + STEPS_PER_TIME_CONSTANT * (10_000 + self.size**2 // 2)

    @override
    def compute_metrics(self) -> dict[str, float]:
        return {"peak": self.peak, "heading": self.heading, "energy": self.energy}

    # Edits

    def with_cue(self, angle: float) -> Self:
        """Apply the cue at `angle` degrees, from the current step on."""
        base = self.reset() if self.has_diverged else self
        wrapped = dynamics.wrap_degrees(angle)
        return self._share_weights(replace(base, cue_angle=wrapped, cue_clock=base.clock))

    def with_start(self, rates: Floats) -> Self:
        """Start a run from `rates`, without a cue. Negative values become 0."""
        _check_rate(max(float(rates.max()), 0))
        start = np.maximum(rates, 0.0, dtype=float)
        return replace(self, start=start, state=None, cue_clock=None, clock=0)

    def with_weights(self, weights: Floats) -> Self:
        """Use exactly `weights`. The theory then uses the J₀ and J₁ that fit them best."""
        j0, j1 = (round(value, 9) + 0.0 for value in dynamics.fit_cosine_weights(weights))
        j0, j1 = float(np.clip(j0, *J0_RANGE)), float(np.clip(j1, *J1_RANGE))
        return replace(self.reset(), given=weights, pins=(), j0=j0, j1=j1, noise=0.0, velocity=0.0)

    @override
    def reset(self) -> Self:
        return replace(self, state=None, clock=0, cue_clock=None if self.cue_clock is None else 0)

    @override
    def clear_learned_state(self) -> Self:
        return replace(self, given=None, pins=(), start=None, state=None, clock=0, cue_clock=0)

    def _with_rates(self, rates: Floats) -> Self:
        return replace(self, state=rates, start=self.start if self.clock else rates)

    @override
    def toggle_neurons(self, neurons: list[int]) -> Self:
        rates = self.rates.copy()
        is_active, active_rate = rates[neurons] > self.peak / 2, max(self.peak, self.input)
        rates[neurons] = np.where(is_active, 0, active_rate)
        return self._with_rates(rates)

    @override
    def with_activity(self, neuron: int, value: float) -> Self:
        _check_rate(value)
        rates = self.rates.copy()
        rates[neuron] = value
        return self._with_rates(rates)

    @override
    def with_weight(self, post: int, pre: int, value: float) -> Self:
        pins = {pin[:2]: pin[2] for pin in self.pins} | {(post, pre): value}
        if self.is_symmetric:
            pins[pre, post] = value
        return replace(self, pins=tuple((*pair, weight) for pair, weight in pins.items()))

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        changed = self.find_changed_fields(previous)
        if "neurons" in changed:
            if self.has_manual_weights:
                raise InputError("Some weights were set by hand. Restore them before changing N.")
            names = {neuron: name for neuron, name in self.names.items() if neuron < self.size}
            return replace(self.clear_learned_state(), names=names)
        if self.given is not None and changed & {"j0", "j1"}:
            raise InputError("J₀ and J₁ are fitted to the imported weights. Restore those first.")
        if changed & {"cue_angle", "cue_strength", "cue_duration"}:
            return self.with_cue(self.cue_angle)
        return self.reset() if self.has_diverged and changed - {"title"} else self


def _is_negligible(derivatives: Floats) -> bool:
    return bool(np.abs(derivatives).max() < dynamics.EQUILIBRIUM_TOLERANCE)


def _check_rate(value: float) -> None:
    if not 0 <= value <= MAX_RATE:
        raise InputError(f"The rate is {format_number(value)}; expected 0 to {MAX_RATE:,.0f}.")
