"""Replays each surface under each tuner, and prints the launches that each needs."""

import argparse
import functools
import json
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np

import recorded
import synthetic
from surface import Surface
from tuners import RandomSearch, Shmemtune, Tpe, Tuner

CLOSE = 1.02
MOST_LAUNCHES = 400
BUDGET = 60

Maker = Callable[[Surface, int], Tuner]
Result = dict[str, float]


def surface_of(name: str, seed: int) -> Surface:
    if name in synthetic.FAMILIES:
        return synthetic.FAMILIES[name](np.random.default_rng(seed))
    return recorded.load(name)


def search(surface: Surface, make: Maker, seed: int, budget: int) -> Iterator[tuple[float, float]]:
    """The true cost of each launch and of the tuner's pick after it, over that of the best."""
    tuner = make(surface, seed)
    noise = random.Random(f"noise {seed}")
    best = surface.distinct_costs().min()
    for done in range(budget):
        if (launched := tuner.ask(budget - done)) is None:
            return
        picked = tuner.tell(launched, surface.launch(launched, noise))
        yield surface.costs[launched] / best, surface.costs[picked] / best


def replay(surface: Surface, make: Maker, seed: int) -> Result:
    result = {"launched": math.inf, "picked": math.inf}
    for count, (launched, picked) in enumerate(search(surface, make, seed, MOST_LAUNCHES), 1):
        if launched <= CLOSE:
            result["launched"] = min(result["launched"], count)
        if picked <= CLOSE:
            result["picked"] = count
            break
    *_, (_, result["end"]) = search(surface, make, seed, BUDGET)
    return result


def replay_seeds(name: str, make: Maker, seeds: range, cache: Path | None) -> list[Result]:
    if cache and cache.exists():
        return list(json.loads(cache.read_text()))
    results = [replay(surface_of(name, seed), make, seed) for seed in seeds]
    if cache:
        cache.write_text(json.dumps(results))
    return results


def launches_text(count: float) -> str:
    return f"{count:g}" if count <= MOST_LAUNCHES else f">{MOST_LAUNCHES}"


def share_of_tpe(ours: float, tpe: float) -> float:
    """An upper bound where TPE did not get there."""
    return ours / min(tpe, MOST_LAUNCHES)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("surfaces", nargs="*", default=[*recorded.BASELINES, *synthetic.FAMILIES])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the others' results")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    ours = functools.partial(Shmemtune, server=options.server)

    print("Each cell: shmemtune / TPE / random. Launches are medians over the seeds.")
    print(
        "| Surface | Configurations | Launches until its pick is within 2% | Share of TPE's "
        f"| Until one within 2% is launched | Picks within 2% after {BUDGET}, in % |"
    )
    print("|---" * 6 + "|")
    shares = []
    for name in options.surfaces:
        results = [replay_seeds(name, ours, seeds, None)]
        for other in (Tpe, RandomSearch):
            file = f"{name}-{other.__name__}-{seeds.start}-{seeds.stop}.json"
            results.append(replay_seeds(name, other, seeds, options.cache and options.cache / file))
        picked, launched = (
            [median(result[key] for result in of_tuner) for of_tuner in results]
            for key in ("picked", "launched")
        )
        ends = [100 * sum(one["end"] <= CLOSE for one in each) // len(seeds) for each in results]
        shares.append(share_of_tpe(picked[0], picked[1]))
        cells = [
            name,
            f"{surface_of(name, 0).distinct_costs().size:,}",
            " / ".join(map(launches_text, picked)),
            f"{shares[-1]:.2f}",
            " / ".join(map(launches_text, launched)),
            " / ".join(map(str, ends)),
        ]
        print("|", " | ".join(cells), "|", flush=True)
    print(
        f"\nShare of TPE's launches: {median(shares):.2f} at the median, {max(shares):.2f} at most."
    )
    return 0 if median(shares) <= 0.5 and max(shares) <= 1 else 1


if __name__ == "__main__":
    raise SystemExit(main())
