"""Simulator logs with known truth. The loops are written out here and share no step code with mechsym."""

import random
from dataclasses import dataclass, field
from math import exp
from types import SimpleNamespace

import numpy as np
from scipy.integrate import solve_ivp

from tests.validate.specimens import SPECIMENS


def explicit_euler(a, t, q, v, h):
    return q + h * v, v + h * a(t, q, v)


def velocity_first(a, t, q, v, h):
    v = v + h * a(t, q, v)
    return q + h * v, v


def position_first(a, t, q, v, h):
    q = q + h * v
    return q, v + h * a(t, q, v)


def average_velocity(a, t, q, v, h):
    new = v + h * a(t, q, v)
    return q + h * (v + new) / 2, new


def midpoint(a, t, q, v, h):
    half = v + h / 2 * a(t, q, v)
    return q + h * half, v + h * a(t + h / 2, q + h / 2 * v, half)


def heun(a, t, q, v, h):
    first = a(t, q, v)
    return q + h * (v + h / 2 * first), v + h / 2 * (first + a(t + h, q + h * v, v + h * first))


def rk4(a, t, q, v, h):
    a1 = a(t, q, v)
    v2 = v + h / 2 * a1
    a2 = a(t + h / 2, q + h / 2 * v, v2)
    v3 = v + h / 2 * a2
    a3 = a(t + h / 2, q + h / 2 * v2, v3)
    v4 = v + h * a3
    a4 = a(t + h, q + h * v3, v4)
    return q + h / 6 * (v + 2 * v2 + 2 * v3 + v4), v + h / 6 * (a1 + 2 * a2 + 2 * a3 + a4)


def kick_drift_kick(a, t, q, v, h):
    v = v + h / 2 * a(t, q, v)
    q = q + h * v
    return q, v + h / 2 * a(t + h, q, v)


def verlet_with_old_velocity(a, t, q, v, h):
    old = a(t, q, v)
    q = q + h * v + h * h / 2 * old
    return q, v + h / 2 * (old + a(t + h, q, v))


def drift_kick_drift(a, t, q, v, h):
    q = q + h / 2 * v
    v = v + h * a(t + h / 2, q, v)
    return q + h / 2 * v, v


LOOPS = [
    ("explicit-euler", explicit_euler),
    *[("semi-implicit-euler", velocity_first)] * 3,
    ("semi-implicit-euler-position-first", position_first),
    ("average-velocity", average_velocity),
    ("midpoint", midpoint),
    ("heun", heun),
    ("rk4", rk4),
    ("velocity-verlet", kick_drift_kick),
    ("velocity-verlet", verlet_with_old_velocity),
    ("position-verlet", drift_kick_drift),
]


def carrying_verlet():
    kept = []

    def loop(a, t, q, v, h):
        old = kept.pop() if kept else a(t, q, v)
        q = q + h * v + h * h / 2 * old
        kept.append(a(t + h, q, v))
        return q, v + h / 2 * (old + kept[0])

    return loop


def engine_loop(rate, habit):
    """Damping taken out of the force and applied to the velocity, as game engines do."""

    def loop(a, t, q, v, h):
        if habit == "implicit":
            v = (v + h * a(t, q, 0 * v)) / (1 + h * rate)
            return q + h * v, v
        q = q + h * v
        return q, v * exp(-h * rate) + h * a(t, q, 0 * v)

    return {"implicit": "semi-implicit-euler", "exponential": "semi-implicit-euler-position-first"}[
        habit
    ], loop


@dataclass
class Run:
    """A log, the physics it was meant to follow, and the truth about it."""

    name: str
    equations: list
    params: dict
    start: dict
    restitution: float | None
    text: str = ""
    method: str | None = None
    dt: float | None = None
    kinds: list = field(default_factory=list)
    """Empty for an honest run."""
    story: list = field(default_factory=list)


class Simulator:
    """One programmer's program: a loop, a step, logging habits and perhaps a bug."""

    def __init__(self, rng, make, faulty):
        self.rng, self.specimen = rng, make(rng)
        specimen = self.specimen
        self.run = Run(
            make.__name__, specimen.equations, specimen.params, specimen.start, specimen.restitution
        )
        self.names = [name for name in specimen.start if "'" not in name]
        self.q = np.array([float(specimen.start[name]) for name in self.names])
        self.v = np.array([float(specimen.start[name + "'"]) for name in self.names])
        self.params, self.force = dict(specimen.params), specimen.acceleration
        self.restitution, self.after_step = specimen.restitution, lambda v: v
        self.clock, self.ahead, self.stale = 1, False, False
        self.choose_habits()
        if faulty:
            self.plant_bug()

    def choose_habits(self):
        rng, specimen, run = self.rng, self.specimen, self.run
        self.every = rng.choice([1, 1, 1, 1, 1, 2, 3, 4, 5, 10, 20])
        wanted = min(rng.uniform(0.015, 0.08), rng.uniform(0.15, 0.4) / self.every) / specimen.pace
        steps = [1 / 30, 1 / 60, 1 / 120, 1 / 240] + [
            m * 10.0**e for m in (1, 2, 2.5, 5) for e in range(-4, 3)
        ]
        self.h = min(steps, key=lambda step: abs(np.log(step / wanted)))
        self.rows = int(np.clip(rng.uniform(8, 25) / (specimen.pace * self.h * self.every), 30, 700))
        self.format = rng.choice(["full"] * 4 + ["float32", "%.6f", "%.6g", "%.4f", "%.3f"])
        self.positions_only, self.skipped = rng.random() < 0.25, rng.choice([0] * 6 + [1, 7])
        run.method, self.loop = rng.choice(LOOPS)
        run.dt, self.adaptive, self.jitter, style = self.h, None, False, rng.random()
        if style < 0.14 and not specimen.restitution:
            self.adaptive = rng.choice(
                [("RK45", 1e-3), ("RK45", 1e-6), ("DOP853", 1e-9), ("LSODA", 1e-5), ("RK23", 1e-4)]
            )
            run.method = run.dt = None
        elif style < 0.21:
            self.jitter, self.every, run.dt = True, 1, None
        elif style < 0.26:
            run.method, self.loop = "velocity-verlet", carrying_verlet()
        elif style < 0.5 and specimen.damping:
            run.method, self.loop = engine_loop(specimen.damping, rng.choice(["implicit", "exponential"]))
            self.loop.engine = True

    def plant_bug(self):
        rng, specimen = self.rng, self.specimen
        choices = [self.plant_value, self.plant_value, self.plant_start, self.plant_clock]
        if specimen.bugs and not hasattr(self.loop, "engine"):
            choices += [self.plant_force] * 8
        if not self.adaptive:
            choices += [self.plant_frame_damping, self.plant_cap]
        if not (self.adaptive or self.jitter or self.skipped):
            choices += [self.plant_ahead] + ([] if self.positions_only else [self.plant_stale])
        if specimen.restitution:
            choices += [self.plant_restitution] * 6
        story, self.run.kinds = rng.choice(choices)()
        self.run.story.append(story)

    def plant_force(self):
        story, kinds, self.force = self.rng.choice(self.specimen.bugs)
        return story, kinds

    def plant_value(self):
        names = [name for name in self.params if not (hasattr(self.loop, "engine") and name in "bc")]
        name, factor = self.rng.choice(names), self.rng.choice([0.5, 2, 1.02, 0.95, 1.2])
        self.params[name] *= factor
        return f"{name} times {factor}", ["parameter"]

    def plant_start(self):
        pace = self.specimen.pace
        self.v[-1] += 0.1 * max(np.abs(self.v).max(), np.abs(self.q).max() * min(pace, 1)) or 0.1
        return "wrong start speed", ["initial-state"]

    def plant_clock(self):
        self.clock = self.rng.choice([0.5, 0.96, 2])
        return f"physics runs at {self.clock} of the clock", ["timing"] + ["parameter"] * self.positions_only

    def plant_frame_damping(self):
        factor = 1 - float(f"{self.rng.uniform(0.01, 0.1) * self.h * self.specimen.pace:.1g}")
        self.after_step = lambda v: v * factor
        return f"velocity times {factor} each step", ["extra-term"] + ["parameter"] * bool(
            self.specimen.damping
        )

    def plant_cap(self):
        cap = float(
            f"{0.75 * np.linalg.norm(self.stepped()[self.skipped + 2 :, -len(self.v) :], axis=1).max():.3g}"
        )
        self.after_step = lambda v: v * min(1, cap / max(np.linalg.norm(v), 1e-300))
        return f"speed cap {cap}", ["extra-term"]

    def plant_ahead(self):
        self.ahead = True
        return "rows one step ahead of their times", ["timing"]

    def plant_stale(self):
        self.stale = True
        return "positions one step older than velocities", ["timing"]

    def plant_restitution(self):
        self.restitution = self.rng.choice([self.restitution**2, 1.0, self.restitution - 0.1])
        return f"restitution {self.restitution}", ["impact"]

    def acceleration(self):
        p = SimpleNamespace(**self.params)
        return lambda t, q, v: np.array(self.force(t, q, v, p), dtype=q.dtype)

    def stepped(self):
        dtype = np.float32 if self.format == "float32" else np.float64
        a, q, v, t = self.acceleration(), self.q.astype(dtype), self.v.astype(dtype), 0.0
        frames, rows, before = random.Random(self.rows), [], q
        loop = carrying_verlet() if "carrying" in self.loop.__qualname__ else self.loop
        for step in range(self.rows * self.every + 1):
            h = round(self.h * frames.uniform(0.7, 1.5), 6) if self.jitter else self.h
            new_q, new_v = loop(a, t * self.clock, q, v, h * self.clock)
            if self.restitution and new_q[-1] < 0 and new_v[-1] < 0:
                new_q[-1], new_v[-1] = 0, -self.restitution * new_v[-1]
            new_v = self.after_step(new_v).astype(dtype)
            if step % self.every == 0:
                rows.append([t, *new_q, *new_v] if self.ahead else [t, *(before if self.stale else q), *v])
            before, q, v, t = q, new_q, new_v, t + h
        return np.array(rows, dtype=float)

    def solved(self):
        a, n, times = self.acceleration(), len(self.q), np.arange(self.rows + 1) * self.h * self.every
        method, rtol = self.adaptive
        result = solve_ivp(
            # LSODA never returns from a blow-up in finite time, so the state is frozen there.
            lambda t, y: np.concatenate([y[n:], a(t, y[:n], y[n:])]) * (np.abs(y).max() < 1e12),
            (0, times[-1] * self.clock),
            np.concatenate([self.q, self.v]),
            method=method,
            rtol=rtol,
            atol=rtol / 1000,
            t_eval=times * self.clock,
        )
        return np.column_stack([times[: len(result.t)], result.y.T])

    def logged(self):
        with np.errstate(all="ignore"):
            rows = (self.solved() if self.adaptive else self.stepped())[self.skipped :]
        if self.run.kinds and not np.abs(rows).max() < 1e3 * max(np.abs(rows[:30]).max(), 1):
            self.run.kinds = [*self.run.kinds, "blow-up"]
        position, speed = self.rng.choice(
            [("{}", "v{}"), ("pos_{}", "vel_{}"), ("{}", "{}_dot"), ("{}", "der({})")]
        )
        header = [self.rng.choice(["t", "time", "Time (s)"]), *map(position.format, self.names)]
        header += [] if self.positions_only else map(speed.format, self.names)
        spell = {"full": repr, "float32": lambda x: str(np.float32(x))}.get(self.format, self.format.__mod__)
        lines = [",".join(spell(float(x)) for x in row[: len(header)]) for row in rows]
        self.run.text = "\n".join([",".join(header), *lines, ""])
        self.run.story += [
            str(self.adaptive or self.loop.__qualname__.split(".")[0]),
            f"h={self.h:.4g}{'~' * self.jitter} every {self.every} from row {self.skipped}",
            self.format + ", positions only" * self.positions_only,
        ]
        return self.run


def generate(number, seed=0, specimens=SPECIMENS):
    """Run `number` of the series that `seed` fixes. Odd numbers have a bug."""
    rng = random.Random(f"{seed}/{number}")
    return Simulator(rng, specimens[number // 2 % len(specimens)], faulty=number % 2 == 1).logged()
