"""The surfaces measured on a GPU. As a program, it folds record-surfaces' output into tables."""

import functools
import itertools
import math
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from surface import Factor, Surface

FOLDER = Path(__file__).parent / "surfaces"
FORMAT = "# shmemtune/surface/1"

# What a user would start from.
PERFTEST = "route=plain scope=block ctas=32 threads=256"
BASELINES = {
    "put": PERFTEST,
    "get": PERFTEST,
    "dispatch": "policy=DISABLE scope=block ctas=32 threads=256 pieces=1",
    "stencil": "block_x=32 block_y=8 depth=1 width=1 unroll=1 load=ca store=wb",
    "matmul": "block_x=16 block_y=16 rows=1 columns=1 depth=16 padding=0",
}


def fields_of(line: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\S+)", line))


@functools.cache
def load(name: str) -> Surface:
    """A launch gives one of the configuration's recorded times. Their median is the truth."""
    lines = (FOLDER / f"{name}.txt").read_text().splitlines()
    if lines[0] != FORMAT:
        raise ValueError(f"{name}.txt does not begin with {FORMAT}")
    baseline = fields_of(BASELINES[name])
    factors = []
    for line in (line for line in lines if line.startswith("factor ")):
        _, factor, *labels = line.split()
        # Only a whole CTA can stage.
        needs = {0: [0]} if "route" in baseline and factor == "scope" else {}
        factors.append(Factor(factor, labels, labels.index(baseline[factor]), needs))
    rows = [line.split() for line in lines if not line.startswith(("#", "factor "))]
    launches = max(map(len, rows))
    times = np.array([[math.inf] * launches if row == ["-"] else row for row in rows], dtype=float)
    times = times.reshape([*(len(factor.labels) for factor in factors), launches])
    return Surface(
        factors,
        np.median(times, axis=-1),
        lambda configuration, random: float(times[configuration][random.randrange(launches)]),
    )


def fold(raw: Path) -> None:
    times: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in (line for path in sorted(raw.glob("*.txt")) for line in path.open()):
        fields = fields_of(line)
        name = line.partition(" ")[0]
        if "samples" in fields:
            name = fields["test"][:3]
            fields["us"] = str(int(fields["size"]) / float(fields["samples"]) / 1000)
        if "us" in fields:
            found = times[name][tuple(fields[key] for key in fields_of(BASELINES[name]))]
            found += [] if fields["us"] == "failed" else [f"{float(fields['us']):.4g}"]
    for name, by_labels in times.items():
        axes = [
            sorted(set(axis), key=lambda label: (int(label) if label.isdigit() else 0, label))
            for axis in zip(*by_labels, strict=True)
        ]
        lines = [
            FORMAT,
            "# Microseconds in each launch, on one H100 that any PEs shared; - cannot run.",
            "# A line for each configuration. The last factor changes fastest.",
            *(
                " ".join(["factor", key, *axis])
                for key, axis in zip(fields_of(BASELINES[name]), axes, strict=True)
            ),
            *(" ".join(by_labels[labels]) or "-" for labels in itertools.product(*axes)),
        ]
        (FOLDER / f"{name}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    fold(Path(sys.argv[1]))
