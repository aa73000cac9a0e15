"""Hopfield's graded pair (1984): two neurons whose outputs vary smoothly.

du/dt = −u + W V + I,   V = g(u) = (2/π) atan(β π u / 2)
E = −w V₁ V₂ − I · V − 4 / (β π²) Σ ln cos(π V / 2)
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats

PairVector = tuple[float, float]
MAX_OUTPUT = 0.995  # outputs never reach ±1, where u and the energy are infinite


class Equilibrium(NamedTuple):
    """A point where du/dt = 0."""

    outputs: PairVector
    is_stable: bool  # an attractor; otherwise a saddle


class GradedPair(NamedTuple):
    gain: float
    w12: float  # onto the first neuron, from the second
    w21: float
    input1: float = 0.0
    input2: float = 0.0

    def compute_output(self, u: float) -> float:
        """The activation function g."""
        return 2 / math.pi * math.atan(self.gain * math.pi * u / 2)

    def compute_potential(self, output: float) -> float:
        """The inverse of the activation function g."""
        return 2 / (self.gain * math.pi) * math.tan(math.pi * output / 2)

    def compute_slope(self, u: float) -> float:
        return self.gain / (1 + (self.gain * math.pi * u / 2) ** 2)

    def compute_outputs(self, u: PairVector) -> PairVector:
        return self.compute_output(u[0]), self.compute_output(u[1])

    def compute_potentials(self, outputs: PairVector) -> PairVector:
        return self.compute_potential(outputs[0]), self.compute_potential(outputs[1])

    def is_stable(self, u: PairVector) -> bool:
        """Return whether the equilibrium `u` is stable: its loop gain is at most 1."""
        return self.w12 * self.compute_slope(u[1]) * self.w21 * self.compute_slope(u[0]) <= 1

    def compute_potential_derivatives(self, u: PairVector) -> PairVector:
        """du/dt."""
        return (
            -u[0] + self.w12 * self.compute_output(u[1]) + self.input1,
            -u[1] + self.w21 * self.compute_output(u[0]) + self.input2,
        )

    def compute_output_derivatives(self, outputs: Floats) -> Floats:
        """dV/dt, for outputs shaped (..., 2)."""
        angles = np.pi * outputs / 2
        potentials = 2 / (self.gain * np.pi) * np.tan(angles)
        inputs = outputs[..., ::-1] * [self.w12, self.w21] + [self.input1, self.input2]
        return np.asarray(self.gain * np.cos(angles) ** 2 * (inputs - potentials))

    def compute_energy(self, outputs: Floats) -> Floats:
        """For outputs shaped (..., 2). With unequal weights, w is their mean and E can rise."""
        v1, v2 = outputs[..., 0], outputs[..., 1]
        cosines: Floats = np.cos(np.pi / 2 * v1) * np.cos(np.pi / 2 * v2)
        leak: Floats = -4 / (self.gain * np.pi**2) * np.log(cosines)
        coupling: Floats = (self.w12 + self.w21) / 2 * v1 * v2
        return np.asarray(leak - coupling - self.input1 * v1 - self.input2 * v2)

    def integrate_potentials(self, u: PairVector, duration: float) -> PairVector:
        """Integrate by RK4, in steps short enough for g's maximum slope; Euler can raise E."""
        max_rate = 1 + self.gain * max(abs(self.w12), abs(self.w21))
        step_count = math.ceil(abs(duration) * max_rate * 2)
        for _ in range(step_count):
            u = self._integrate_step(u, duration / step_count)
        return u

    def _integrate_step(self, u: PairVector, dt: float) -> PairVector:
        a = self.compute_potential_derivatives(u)
        b = self.compute_potential_derivatives(_apply_euler_step(u, a, dt / 2))
        c = self.compute_potential_derivatives(_apply_euler_step(u, b, dt / 2))
        d = self.compute_potential_derivatives(_apply_euler_step(u, c, dt))
        mean = (a[0] + 2 * (b[0] + c[0]) + d[0]) / 6, (a[1] + 2 * (b[1] + c[1]) + d[1]) / 6
        return _apply_euler_step(u, mean, dt)

    def compute_trajectory(self, u: PairVector, dt: float, step_count: int) -> Floats:
        """(steps + 1, 2) outputs."""
        path = [u]
        for _ in range(step_count):
            path.append(self.integrate_potentials(path[-1], dt))
        return np.array([self.compute_outputs(point) for point in path])

    def find_equilibria(self) -> list[Equilibrium]:
        """At equilibrium u₁ determines u₂, leaving one equation: bracket its roots and bisect."""
        # A uniform grid in V is finest where g is steep, which is where roots are close.
        max_potential = abs(self.w12) + abs(self.input1) + 1
        inner = [
            self.compute_potential(output)
            for output in np.linspace(-MAX_OUTPUT, MAX_OUTPUT, 160).tolist()
        ]
        grid = sorted([*inner, *np.linspace(-max_potential, max_potential, 60).tolist()])
        rising = np.array([self._compute_residual(u) > 0 for u in grid])
        return [
            Equilibrium(self._bisect_root(grid[k], grid[k + 1]), bool(rising[k]))
            for k in np.flatnonzero(rising[:-1] != rising[1:])
        ]

    def _compute_equilibrium_u2(self, u1: float) -> float:
        return self.w21 * self.compute_output(u1) + self.input2

    def _compute_residual(self, u1: float) -> float:
        return self.w12 * self.compute_output(self._compute_equilibrium_u2(u1)) + self.input1 - u1

    def _bisect_root(self, low: float, high: float) -> PairVector:
        is_positive_at_low = self._compute_residual(low) > 0
        for _ in range(44):
            middle = (low + high) / 2
            low, high = (
                (middle, high)
                if (self._compute_residual(middle) > 0) == is_positive_at_low
                else (low, middle)
            )
        return self.compute_outputs((low, self._compute_equilibrium_u2(low)))

    def compute_separatrix(self, saddle: PairVector) -> Floats:
        """Return the boundary between two basins: the stable manifold of `saddle`."""
        u = self.compute_potentials(saddle)
        # The Jacobian [[−1, a], [b, −1]] contracts along (√|a|, ∓√|b|).
        a, b = self.w12 * self.compute_slope(u[1]), self.w21 * self.compute_slope(u[0])
        stable_direction = math.sqrt(abs(a)), -math.copysign(math.sqrt(abs(b)), b)
        first_branch, second_branch = (
            self._integrate_backwards(_apply_euler_step(u, stable_direction, sign * 2e-3))
            for sign in (1, -1)
        )
        return np.array([*first_branch[::-1], saddle, *second_branch])

    def _integrate_backwards(self, u: PairVector) -> list[PairVector]:
        path = [self.compute_outputs(u)]
        while max(map(abs, path[-1])) < MAX_OUTPUT and len(path) < 1000:
            u = self.integrate_potentials(u, -0.1)
            path.append(self.compute_outputs(u))
        return path


def _apply_euler_step(u: PairVector, derivative: PairVector, dt: float) -> PairVector:
    return u[0] + derivative[0] * dt, u[1] + derivative[1] * dt
