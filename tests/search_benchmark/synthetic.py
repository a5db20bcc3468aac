"""Made-up surfaces with interactions, dead settings and failures. Each seed draws another."""

import math
import random
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from surface import Configuration, Factor, Surface

NOISE = 0.05


def doubling(name: str, count: int, baseline: int, **more: dict[int, list[int]]) -> Factor:
    return Factor(name, [str(2**level) for level in range(count)], baseline, **more)


def named(name: str, count: int, **more: dict[int, list[int]]) -> Factor:
    return Factor(name, list("abcdef"[:count]), 0, **more)


def levels_of(factors: list[Factor]) -> tuple[NDArray[np.int64], ...]:
    return np.indices([len(factor.labels) for factor in factors], sparse=True)


def noisy(
    factors: list[Factor],
    log_costs: NDArray[np.float64],
    fails: NDArray[np.bool_],
    slowed_share: float = 0,
) -> Surface:
    shape = [len(factor.labels) for factor in factors]
    costs = np.broadcast_to(np.where(fails, np.inf, np.exp(log_costs)), shape)

    def launch(configuration: Configuration, chance: random.Random) -> float:
        slowed = chance.uniform(1.1, 1.5) if chance.random() < slowed_share else 1
        return float(costs[configuration]) * math.exp(chance.gauss(0, NOISE)) * slowed

    return Surface(factors, costs, launch)


def transports(draw: np.random.Generator) -> Surface:
    """Three transports with settings of their own, and the best may start out as the slowest."""
    gpu, proxy = {0: [2]}, {0: [0, 1]}
    factors = [
        named("transport", 3),
        doubling("pairs", 6, 1, needs=gpu),
        named("map_by", 4, needs=gpu),
        doubling("batch", 4, 2, needs=gpu),
        named("handler", 3, needs=gpu),
        doubling("proxy_pairs", 4, 0, needs=proxy),
        doubling("proxy_batch", 5, 2, needs=proxy),
        doubling("depth", 3, 1),
        named("tma", 2),
        named("dead", 2),
        doubling("dead_too", 3, 0),
    ]
    transport, pairs, map_by, batch, handler, proxy_pairs, proxy_batch, depth, tma, *_ = levels_of(
        factors
    )
    on_gpu = (
        draw.uniform(-0.5, -0.1)
        + 0.04 * (pairs - draw.uniform(1, 5, 4)[map_by]) ** 2
        + draw.uniform(0, 0.2, 4)[map_by]
        + 0.08 * np.abs(batch - draw.integers(4))
        + 0.2 * (handler == 1)
    )
    on_proxy = (
        draw.uniform(-0.1, 0.1) * transport
        + 0.03 * (proxy_pairs - draw.uniform(0, 3)) ** 2
        + 0.01 * (proxy_batch - draw.uniform(0, 4)) ** 2
    )
    common = draw.uniform(-0.12, 0.12) * tma + 0.06 * (depth == 0)
    fails = (transport == 2) & ((handler == 2) | (pairs + depth > 6))
    return noisy(factors, np.where(transport == 2, on_gpu, on_proxy) + common, fails)


def ridge(draw: np.random.Generator) -> Surface:
    """Five numbers whose best values depend on each other, beside a cliff."""
    counts = [6, 6, 5, 5, 4]
    factors = [doubling(f"live{i}", count, 1) for i, count in enumerate(counts)]
    factors += [doubling("dead0", 3, 0), named("dead1", 3), named("dead2", 2)]
    levels = levels_of(factors)
    offsets = [levels[i] - draw.uniform(0, count - 1) for i, count in enumerate(counts)]
    rotation = np.linalg.qr(draw.normal(size=(5, 5)))[0]
    log_costs = np.zeros([1] * len(factors))
    for direction, steepness in zip(rotation, [0.3, 0.2, 0.12, 0.08, 0.05], strict=True):
        along = sum(weight * offset for weight, offset in zip(direction, offsets, strict=True))
        log_costs = log_costs + steepness * np.sqrt(0.5 + along**2)
    return noisy(factors, log_costs, levels[0] + levels[1] + levels[2] > 10)


def switches(draw: np.random.Generator) -> Surface:
    """Twelve settings with no order. Six matter, four of them in pairs, and one pair fails."""
    factors = [named(f"switch{i}", 2 + i % 2) for i in range(12)]
    live = [levels_of(factors)[i] for i in draw.permutation(12)[:6]]
    log_costs = np.zeros([1] * len(factors))
    for level in live:
        log_costs = log_costs + draw.normal(0, 0.08, 3)[level]
    for first, second in (live[0:2], live[2:4]):
        log_costs = log_costs + draw.normal(0, 0.08, (3, 3))[first, second]
    return noisy(factors, log_costs, (live[0] == 1) & (live[5] == 1))


def outliers(draw: np.random.Generator) -> Surface:
    """A small space with a cliff, in which one launch in twenty is slowed by 10 to 50%."""
    factors = [doubling("chunk", 6, 2), doubling("stages", 4, 0), named("order", 3)]
    factors.append(doubling("dead", 3, 0))
    chunk, stages, order, _ = levels_of(factors)
    log_costs = (
        0.12 * np.abs(chunk - draw.uniform(1, 5, 3)[order])
        + 0.3 / 2.0**stages
        + draw.uniform(0, 0.15, 3)[order]
        + 0.35 * (chunk + stages > draw.integers(4, 7))
    )
    return noisy(factors, log_costs, chunk + stages > 7, slowed_share=0.05)


FAMILIES: dict[str, Callable[[np.random.Generator], Surface]] = {
    family.__name__: family for family in (transports, ridge, switches, outliers)
}
