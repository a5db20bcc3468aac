"""Gives the executable inputs on either side of its limits, under a cap on memory and time.

check.py EXECUTABLE
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MIB = 1 << 20
MEMORY_CAP = 3 << 30
SECONDS_CAP = 60
NAMES_A_LIMIT = re.compile("limit|more than [0-9]|nests too deeply")
FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def benchmark_output(mebibytes):
    path = FIXTURES / "package-1-perftest/same-node/02-shmem_put_latency-1.stdout"
    return path.read_text() + "another rank is printing a line\n" * (mebibytes * MIB // 32)


def ports(count):
    return "".join(
        f"hca_id:\tmlx5_{n}\n\t\tport:\t1\n\t\t\tstate:\t\t\tPORT_ACTIVE (4)\n"
        for n in range(count)
    )


def hosts(count):
    return "".join(f"n{n}: hca_id:\tmlx5_0\n" for n in range(count))


def settings(count):
    return "".join(f"NVSHMEM_X{n}=1\n" for n in range(count))


def xml(depth):
    bridges = "".join(
        f'<pci busid="0000:{n % 256:02x}:00.0" class="0x060400">' for n in range(depth)
    )
    gpu = '<pci busid="0001:00:00.0" class="0x030200" vendor="0x10de"><gpu dev="0"/></pci>'
    return f'<system>\n<cpu numaid="0">{bridges}{gpu}{"</pci>" * depth}</cpu>\n</system>\n'


def snapshot(extra):
    text = (FIXTURES / "snapshot-1.json").read_text().rstrip().removesuffix("}")
    return f'{text}, "extra": {extra}}}'


def table(rows):
    return "size,old,new\n" + "".join(f"{n + 1},{n + 2},{n + 3}\n" for n in range(rows))


def counters(kernels):
    heading = '"ID","Kernel Name","Metric Name","Metric Unit","Metric Value"\n'
    return heading + "".join(
        f'"{n}","k{n}()","gpu__time_duration.sum","ns","{1000 + n}"\n' for n in range(kernels)
    )


def kernel(expression, head=""):
    return f"{head}__global__ void k(int* p) {{ *p = {expression}; }}\n"


def doubling_macros(count):
    head = "#define M0 1,\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(count))
    return kernel("1", f"{head}int table[] = {{M{count}}};\n")


def run_with(line):
    return (FIXTURES / "run-1/run.jsonl").read_text() + line + "\n"


def nested(depth):
    return "[" * depth + "]" * depth


def fact_with(extra):
    return run_with(f'{{"fact": "x", "value": "", "extra": {extra}}}')


# The command, the input for a size, a size that it must take, and one that it must refuse.
CASES = {
    "MiB of benchmark output": ("report", benchmark_output, 63, 65),
    "Bytes of a line": ("probe", lambda n: ports(1) + "x" * n + "\n", MIB - 1, 32 * MIB),
    "Ports": ("probe", ports, 512, 100_000),
    "Nodes": ("probe", hosts, 16_384, 1_000_000),
    "Settings": ("doctor", settings, 4_096, 1_000_000),
    "Levels of XML": ("probe", xml, 60, 20_000),
    "Levels of a snapshot": ("probe", lambda n: snapshot(nested(n)), 15, 400_000),
    "Keys of an object": (
        "probe",
        lambda n: snapshot(json.dumps(dict.fromkeys(range(n), 0), indent=0)),
        1_024,
        1_000_000,
    ),
    "Levels of a run": ("report", lambda n: fact_with(nested(n)), 15, 1_000_000),
    "Levels of TOML": ("experiment --plan", lambda n: "a." * n + "b = 1", None, 100_000),
    "Rows of a table": ("compare --unit us", table, 20_000, 1_000_000),
    "Profiled kernels": ("profile", counters, 20_000, 200_000),
    "Brackets in source": ("analyze", lambda n: kernel("(" * n + "1" + ")" * n), 250, 100_000),
    "Operators in source": ("analyze", lambda n: kernel("*p" + " + *p" * n), 900, 100_000),
    "Doublings of a macro": ("analyze", doubling_macros, 18, 60),
}


def set_caps():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


def attempt(command, text, folder):
    """The exit status, the last message, and the cost. GNU time sees no memory of this process."""
    name, *flags = command.split()
    path = Path(folder, "run.jsonl" if text.startswith('{"schema":"shmemtune/run') else "input")
    path.write_text(text)
    start = time.monotonic()
    done = subprocess.run(
        ["time", "-f", "%M", "-q", sys.argv[1], name, path, *flags],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=set_caps,
        check=False,
    )
    seconds = time.monotonic() - start
    os.remove(path)
    *messages, kibibytes = done.stderr.splitlines()
    return done.returncode, " ".join(messages), f"{seconds:.2f} s, {int(kibibytes) / 1024:.0f} MB"


def main():
    faults = []
    print("| Input | Taken | Refused |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for what, (command, make, taken, refused) in CASES.items():
            cells = []
            for size, statuses in ((taken, (0, 1, 3)), (refused, (2,))):
                if size is None:
                    cells.append("")
                    continue
                status, message, cost = attempt(command, make(size), folder)
                cells.append(f"{size:,}: {cost}")
                if status not in statuses or (status == 2 and not NAMES_A_LIMIT.search(message)):
                    faults.append(f"{what}, {size:,}: status {status}: {message[:200]}")
            print(f"| {what} | {' | '.join(cells)} |", flush=True)
    print("\n".join([*faults, f"{len(faults)} wrong."]))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
