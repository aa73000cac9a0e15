"""A Hopfield network: its couplings, thresholds and conventions, without a state.

vᵢ = Σⱼ wᵢⱼ xⱼ − θᵢ        E = −½ Σᵢⱼ wᵢⱼ xᵢ xⱼ + Σᵢ θᵢ xᵢ
"""

import math
from functools import cached_property
from typing import Literal, NamedTuple, TypedDict, Unpack, get_args, override

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Bools, Floats, Ints, Spins
from core.hopfield.couplings.base import RELATIVE_TOLERANCE, Couplings, Outputs, Sums, select_values
from core.hopfield.couplings.dense import DenseCouplings
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.couplings.matrix import MatrixCouplings
from core.hopfield.couplings.pinned import Pins, apply_pins
from core.hopfield.decision import DecisionBand
from core.hopfield.decision import TieRule as TieRule
from core.hopfield.overlaps import OverlapCalculator
from core.hopfield.rules import Rule, check_rule_supported, configure_rule
from core.hopfield.rules import Units as Units
from core.hopfield.validation import (
    to_state_array,
    validate_choice,
    validate_cues,
    validate_patterns,
    validate_state,
    validate_thresholds,
    validate_weights,
)
from core.jobs import Job, run_job
from core.limits import MAX_MATRIX_NEURONS
from core.numbers import format_count

EnergyFactor = Literal["1/2", "1"]  # of −Σᵢⱼ wᵢⱼ xᵢ xⱼ; "1" doubles the whole energy


class NetworkChanges(TypedDict, total=False):
    weights: Floats  # replace the learned weights; the patterns are kept
    thresholds: Floats | None  # added to the rule's threshold
    units: Units
    ties: TieRule
    energy_factor: EnergyFactor  # ignored by dense memory
    clamped: Bools | None
    pins: Pins  # overrides of individual weights
    sequence: tuple[float, int] | None  # ρ and the delay in sweeps, from each pattern to the next


class Training(NamedTuple):
    """The arguments with which `Network.from_patterns` learned the weights."""

    rule: Rule
    self_connections: bool


class Network:
    """Immutable. States are ±1 under 0/1 units too, where −1 stands for 0."""

    # Set only for the networks of scripts, and not copied by `with_changes`.
    origin: object = None  # a `Training` or a loaded document, from which a file can be written
    pattern_shape: tuple[int, int] | None = None

    def __init__(
        self,
        learned_couplings: Couplings,
        overlap_calculator: OverlapCalculator,
        threshold: float,
        changes: NetworkChanges,
    ) -> None:
        self._learned_couplings = learned_couplings
        self._rule_threshold = threshold
        self._changes = changes
        self.size = learned_couplings.size
        self.patterns = overlap_calculator.patterns
        self.overlap_calculator = overlap_calculator
        self.has_weights = not isinstance(learned_couplings, DenseCouplings)
        pins = changes.get("pins")
        self.couplings = couplings = (
            apply_pins(learned_couplings, pins) if pins and self.has_weights else learned_couplings
        )
        self.is_symmetric = couplings.is_symmetric
        self.has_negative_diagonal = couplings.diagonal is not None and bool(
            (couplings.diagonal < 0).any()
        )
        self.units: Units = changes.get("units", "bipolar")
        self.output_step = 1 if self.units == "binary" else 2  # the output when on minus when off
        self.ties: TieRule = changes.get("ties", "keep")
        self.energy_multiplier = (
            2 if changes.get("energy_factor") == "1" and self.has_weights else 1
        )
        self.energy_scale = couplings.scale / self.energy_multiplier  # scaled energy / E
        self.clamped = changes.get("clamped")
        self.sequence = changes.get("sequence") or (0.0, 0)
        self.has_delayed_weights = bool(all(self.sequence) and len(self.patterns))
        self.extra_thresholds = extra_thresholds = changes.get("thresholds")
        self._theta = (
            threshold
            if extra_thresholds is None or not extra_thresholds.any()
            else extra_thresholds + threshold
        )
        # The dynamics use the scale of the couplings.
        self.scaled_thresholds: Floats | float = self._theta * couplings.scale
        self.has_thresholds = bool(np.any(self.scaled_thresholds))
        max_delayed_input = abs(self.sequence[0]) * len(self.patterns) * couplings.scale
        magnitudes = (
            abs(self.scaled_thresholds)
            if isinstance(self.scaled_thresholds, float)
            else np.abs(self.scaled_thresholds)
        )
        self.tolerance: Floats | float = couplings.tolerance + RELATIVE_TOLERANCE * (
            magnitudes + max_delayed_input
        )
        self.decision_band = self._create_decision_band()

    def _create_decision_band(self) -> DecisionBand:
        thresholds = np.asarray(self.scaled_thresholds)
        low, high = DecisionBand(thresholds, thresholds).widen_for_ties(self.tolerance, self.ties)
        # Comparison is fastest in the sums' dtype, and any dtype can represent a band at 0.
        dtype = np.float64 if self.has_thresholds else self.couplings.dtype
        band = DecisionBand(np.asarray(low, dtype), np.asarray(high, dtype))
        return band if self.clamped is None else band.with_clamped(self.clamped)

    @cached_property
    def loop_band(self) -> DecisionBand:
        """`decision_band` in the units of `run_update_loop`."""
        return self.decision_band.divide_bounds(self.output_step)

    @staticmethod
    def from_weights(
        w: ArrayLike,
        thresholds: ArrayLike | None = None,
        units: Units = "bipolar",
        ties: TieRule = "keep",
    ) -> Network:
        """w[i, j] is the weight from neuron j to neuron i."""
        couplings = MatrixCouplings(validate_weights(w))
        return Network(
            couplings,
            OverlapCalculator(np.zeros((0, couplings.size), np.int8)),
            0.0,
            _validate_conventions(couplings.size, thresholds, units, ties),
        )

    @staticmethod
    def from_patterns(
        patterns: ArrayLike,
        rule: str | Rule = "hebb",
        *,
        units: Units | None = None,
        thresholds: ArrayLike | None = None,
        ties: TieRule = "keep",
        self_connections: bool = False,
        gamma: float | str | None = None,
    ) -> Network:
        """Store patterns shaped (P, N) or (P, rows, columns), of ±1, 0/1 or bool, or as strings.

        `gamma` is the factor in Hebb's rule: a number, "1/N" (the default) or "1/P".
        """
        rule = configure_rule(rule, gamma, self_connections, thresholds is not None)
        spins, units = validate_patterns(patterns), units or rule.units[0]
        changes = _validate_conventions(spins[0].size, thresholds, units, ties)
        rows, keeps_diagonal = spins.reshape(len(spins), -1), bool(self_connections)
        net = run_job(Network.learn_patterns(rows, rule, units, keeps_diagonal))
        if thresholds is not None or ties != "keep":
            net = net.with_changes(**changes)
        net.origin = Training(rule, keeps_diagonal)
        net.pattern_shape = (spins.shape[1], spins.shape[2]) if spins.ndim == 3 else None
        return net

    @override
    def __repr__(self) -> str:
        parts = [format_count(self.size, "neuron"), f"{self.units} units", f"ties {self.ties}"]
        if len(self.patterns):
            rule_text = f" ({self.origin.rule.name})" if isinstance(self.origin, Training) else ""
            parts.insert(1, format_count(len(self.patterns), "pattern") + rule_text)
        properties = {
            "asymmetric": not self.is_symmetric,
            "self-connections": self.couplings.diagonal is not None,
            "thresholds": self.has_thresholds,
            "clamped neurons": self.clamped is not None,
            "delayed weights": self.has_delayed_weights,
            "energy without ½": self.energy_multiplier > 1,
        }
        parts += [name for name, applies in properties.items() if applies]
        return f"<Network: {', '.join(parts)}>"

    @staticmethod
    def learn_patterns(
        patterns: Spins, rule: Rule, units: Units, self_connections: bool = False
    ) -> Job[Network]:
        """`self_connections` is ignored unless `rule.supports_self_connections`."""
        count, size = patterns.shape
        check_rule_supported(rule, units, size, count)
        couplings = (
            (yield from rule.learn_couplings(patterns))
            if count
            else LowRankCouplings(patterns.T, 1)
        )
        if self_connections and count and isinstance(couplings, LowRankCouplings):
            couplings = couplings.with_self_connections()
        return Network(
            couplings,
            OverlapCalculator(patterns),
            rule.compute_threshold(patterns),
            {"units": units},
        )

    def with_changes(self, **changes: Unpack[NetworkChanges]) -> Network:
        """Return a copy with `changes` applied. Unchanged data is shared."""
        weights = changes.pop("weights", None)
        learned_couplings = (
            self._learned_couplings
            if weights is None
            else MatrixCouplings(np.asarray(weights, np.float64))
        )
        return Network(
            learned_couplings,
            self.overlap_calculator,
            self._rule_threshold,
            self._changes | changes,
        )

    @cached_property
    def thresholds(self) -> Floats:
        return np.broadcast_to(self._theta, self.size)

    def weights(self) -> Floats:
        if self.has_weights:
            MAX_MATRIX_NEURONS.check_amount(self.size)
        return self.compute_weight_block(np.arange(self.size), np.arange(self.size))

    def compute_weight_block(self, posts: Ints, pres: Ints) -> Floats:
        """Return the weights from `pres` (columns) to `posts` (rows), at any network size."""
        return self.couplings.compute_weights(
            np.asarray(posts, np.int64)[:, None], np.asarray(pres, np.int64)
        )

    def fields(self, x: ArrayLike) -> Floats:
        """Every neuron's input v. A tie is exactly 0."""
        return self.compute_fields_batch(validate_state(x, self.size))

    def energy(self, x: ArrayLike) -> float | Floats:
        """Return the energy of one state, or an array with that of each state in a stack."""
        array = to_state_array(x, "state")
        # The shape (1, N) is a stack of one state, unless the patterns have that shape.
        is_stack = array.ndim > 1 and array.shape != self.pattern_shape
        if is_stack and math.prod(array.shape[1:]) == self.size:
            return self.compute_energies(validate_cues(array, self.size, "states"))
        return float(self.compute_energies(validate_state(array, self.size)))

    def find_unstable_neurons(self, x: ArrayLike) -> Bools:
        """Return a mask of the neurons that would flip at T = 0."""
        return self.find_unstable_neurons_batch(validate_state(x, self.size))

    def compute_overlaps(self, x: ArrayLike) -> Floats:
        """pattern · x / N for each stored pattern."""
        return self.overlap_calculator(validate_state(x, self.size))

    def compute_fields_batch(self, states: Spins) -> Floats:
        return self.convert_sums_to_fields(self._compute_sums(states), slice(None))

    def compute_energies(self, states: Spins) -> Floats:
        s = self.encode_outputs(states)
        return self.compute_scaled_energy(self.couplings.compute_summary(s), s) / self.energy_scale

    def find_unstable_neurons_batch(self, states: Spins) -> Bools:
        return self.decision_band.find_unstable_neurons(self._compute_sums(states), states > 0)

    def compute_on_probability(self, v: float, temperature: float) -> float:
        """Pr(on) = (1 + tanh(v / T)) / 2, with 2T for 0/1 units."""
        if not temperature:
            return float(1 + np.sign(v)) / 2
        return float(1 + np.tanh(float(v) / (temperature * self._noise_gain))) / 2

    def compute_outputs(self, states: Spins) -> Floats:
        """Return the neurons' outputs as floats: ±1, or 0 and 1 for binary units."""
        return self.encode_outputs(states).astype(np.float64)

    # The methods below serve the dynamics, which use int8 outputs and scaled sums.

    def encode_outputs(self, states: Spins) -> Outputs:
        return (states > 0).view(np.int8) if self.units == "binary" else np.asarray(states, np.int8)

    def convert_sums_to_fields(self, sums: Sums, neuron_slice: slice) -> Floats:
        v = np.subtract(sums, select_values(self.scaled_thresholds, neuron_slice), dtype=np.float64)
        v[np.abs(v) <= select_values(self.tolerance, neuron_slice)] = 0.0
        return v / self.couplings.scale

    def compute_scaled_energy(self, summary: Sums, s: Outputs) -> Floats:
        energy = self.couplings.compute_energy(summary, s)
        if not self.has_thresholds:
            return energy
        return energy + (
            self.scaled_thresholds * s.sum(-1)
            if isinstance(self.scaled_thresholds, float)
            else s @ self.scaled_thresholds
        )

    def scale_noise(self, noise: Floats | None) -> Floats | None:
        return None if noise is None else noise * (self.couplings.scale * self._noise_gain)

    @property
    def _noise_gain(self) -> int:
        return 2 if self.units == "binary" else 1

    def _compute_sums(self, states: Spins) -> Sums:
        s = self.encode_outputs(states)
        return self.couplings.compute_all_sums(self.couplings.compute_summary(s), s)


def _validate_conventions(
    size: int, thresholds: ArrayLike | None, units: Units, ties: TieRule
) -> NetworkChanges:
    return {
        "thresholds": None if thresholds is None else validate_thresholds(thresholds, size),
        "units": validate_choice(units, get_args(Units), "units"),
        "ties": validate_choice(ties, get_args(TieRule), "ties"),
    }
