"""`recall` at T = 0 in a small Hebbian network, where a `Stepper` costs more than the updates."""

from collections.abc import Callable
from functools import cached_property
from typing import override

import numpy as np

from core.arrays import Floats, Spins, is_on
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.network import Network
from core.hopfield.result import RecallResult
from core.hopfield.schedule import UpdateSchedule
from core.hopfield.stepper import Stepper
from core.hopfield.update_loop import convert_to_spins, run_until_settled
from core.hopfield.verdict import Verdict, classify_fixed_point


def is_small_recall(net: Network, schedule: UpdateSchedule) -> bool:
    """Return whether the run must settle, and its energy is −½ Σ sᵢ uᵢ in exact integers."""
    couplings = net.couplings
    return (
        schedule.update == "shuffled"
        and not (schedule.temperature or net.has_thresholds or net.has_delayed_weights)
        and type(couplings) is LowRankCouplings
        and couplings.is_exact
        and couplings.diagonal is None
        and bool(couplings.outgoing_rows)
    )


class SmallRecallResult(RecallResult):
    """Runs the bare update loop. `replay_run` repeats the run if its history is asked for."""

    def __init__(
        self,
        net: Network,
        cue: Spins,
        schedule: UpdateSchedule,
        sweeps: int,
        replay_run: Callable[[], Stepper],
    ) -> None:
        rows, weights = net.couplings.outgoing_rows, net.couplings.outgoing_weights
        assert weights is not None
        # Like the loop's sums, the outputs and energies here are in units of `net.output_step`.
        outputs = net.encode_outputs(cue) / net.output_step
        sums, on_flags = outputs.dot(weights), is_on(cue).tolist()
        self._net, self._initial_energy = net, 0.0 - float(outputs.dot(sums)) / 2  # never −0.0
        self._flips = list(run_until_settled(rows, sums, on_flags, net.loop_band, schedule, sweeps))
        self._is_settled = len(self._flips) < sweeps
        self._final_state = convert_to_spins(on_flags)
        super().__init__(cue, self._final_state, replay_run)

    @cached_property
    @override
    def energies(self) -> Floats:
        """A flip lowers the energy by the magnitude of the neuron's sum."""
        energy, scale = self._initial_energy, self._net.energy_scale / self._net.output_step**2
        trace = [energy / scale]
        for _, _, flip_sums in self._flips:
            for flip_sum in flip_sums:
                energy -= abs(flip_sum)
                trace.append(energy / scale)
        return np.fromiter(trace, np.float64, len(trace))

    @cached_property
    @override
    def verdict(self) -> Verdict:
        if not self._is_settled:
            return super().verdict
        return classify_fixed_point(self._net, self._final_state)
