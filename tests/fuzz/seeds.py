"""Writes a family's first inputs and its dictionary: seeds.py FAMILY FOLDER DICTIONARY.

The inputs are the repository's fixtures and examples, the raw strings in its tests, and any real
pastes in ../shared/cases. harness.h gives their form, and the order of each family's commands.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LARGEST_SEED = 48 * 1024

# The letters of the commands that suit a text, and the text.
Seed = tuple[str, bytes]


def paths(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def texts(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for path in paths(*patterns) if path.is_file()]


def raw_strings(*patterns: str) -> list[bytes]:
    raw = re.compile(rb'R"(\w*)\((.*?)\)\1"', re.DOTALL)
    return [
        found[2] for text in texts(*patterns) for found in raw.finditer(text) if b"\n" in found[2]
    ]


def file(name: str, text: bytes) -> bytes:
    return b"@@file " + name.encode() + b"\n" + text.removesuffix(b"\n") + b"\n"


def folder(path: Path, pattern: str = "**/*") -> bytes:
    found = [one for one in sorted(path.glob(pattern)) if one.is_file()]
    return b"".join(file(str(one.relative_to(path)), one.read_bytes()) for one in found)


def evidence() -> Iterator[Seed]:
    node = folder(ROOT / "examples/eight-gpu-node")
    yield from ((command, node) for command in "abcdeghi")
    yield (
        "f",
        b"".join(texts("examples/eight-gpu-node/*")) + file("p.toml", *texts("examples/*.toml")),
    )
    for text in texts("tests/fixtures/snapshot-*", "tests/fixtures/*/environment/*"):
        yield from ((command, text) for command in "ah")
    for text in texts("../shared/cases/nodes/**/*", "../shared/cases/xml/**/*"):
        yield "abdegh", text
    for text in texts("../shared/cases/logs/**/*", "tests/fixtures/*/*/*-init*.stdout"):
        yield "aach", text
    for text in raw_strings("tests/evidence/*", "tests/doctor/*", "tests/helpers/pastes.*"):
        yield "abcdgh", text


def results() -> Iterator[Seed]:
    outputs = texts("../shared/cases/benchmarks/**/*", "tests/fixtures/package-*/*/*put*.stdout")
    for text in outputs + raw_strings("tests/measure/*results*", "tests/cli/report_*"):
        yield "a", text
        yield "ce", text + file("b.txt", text.replace(b"1", b"2", 40))
    for text in texts("../shared/cases/tables/**/*") + raw_strings("tests/cli/compare_*"):
        yield "bbd", text
    yield (
        "b",
        b"| size | old (us) | new (us) |\n|--|--|--|\n| 4K | 2.0 | 1.5 |\n| 1M | 9.0 | 9.1 |\n",
    )


def profiles() -> Iterator[Seed]:
    tables = texts(
        "tests/fixtures/*.csv", "tests/fixtures/ncu-*/*", "tests/fixtures/profile-*/*.csv"
    )
    for text, other in zip(tables, tables[1:] + tables[:1]):
        yield "abce", text
        yield "d", text + file("b.csv", other)
        yield "d", text + file("b.csv", text)
    for path in paths("tests/fixtures/nsys-*"):
        yield from (("abc", folder(path, pattern)) for pattern in ("*", "rank0*", "*gpu*"))
    for text in raw_strings("tests/measure/*ncu*", "tests/measure/*nsys*", "tests/cli/profile_*"):
        yield "abc", text


def stored() -> Iterator[Seed]:
    for path in paths("tests/fixtures/*/run.jsonl"):
        yield "a", folder(path.parent)
    for path in paths("tests/fixtures/*/profile.json", "tests/fixtures/*/package.json"):
        yield from ((command, folder(path.parent)) for command in "acd")
        yield "a", folder(path.parent, path.name)
    for text in texts("examples/*/*.toml") + raw_strings("tests/experiment/*hypothesis*"):
        yield "b", text


def source() -> Iterator[Seed]:
    headers = folder(ROOT / "tests/tma/programs", "*.h")
    for text in texts("tests/tma/programs/*.cu"):
        yield "bbc", text + headers
    for text in texts("tests/tma/refusals/*.cu", "examples/*.cu"):
        yield "abc", text
    for text in raw_strings("tests/source/*", "tests/advice/*", "tests/cli/analyze_*"):
        if b"__global__" in text:
            yield "aab", b"#include <nvshmem.h>\n#include <nvshmemx.h>\n" + text
    (kernel,) = texts("examples/dispatch.cu")
    flags = b"-DA,B=2 -I. -std=c++20 -Xcompiler -DC -arch=sm_90 -include stdio.h"
    database = b'[{"directory": ".", "file": "input.txt", "command": "nvcc %b"}]' % flags
    yield "d", kernel + file("commands.json", database)
    yield "e", kernel + file("flags.txt", flags)


# Each family's seeds, and the folders of src/ whose short strings make its dictionary.
FAMILIES = {
    "evidence": (evidence, ["evidence", "nvshmem"]),
    "results": (results, ["measure/results", "experiment/compare"]),
    "profiles": (profiles, ["measure/profile", "measure/timeline", "advice/timeline"]),
    "stored": (stored, ["measure/package", "experiment/hypothesis", "cli"]),
    "source": (source, ["source", "advice/lint", "advice/tma"]),
}


def main(family: str, seed_folder: str, dictionary: str) -> None:
    seeds, folders = FAMILIES[family]
    for number, (commands, text) in enumerate(seeds()):
        seed = (commands[number % len(commands)] + "abcde"[number % 5]).encode() + text
        Path(seed_folder, hashlib.sha1(seed).hexdigest()).write_bytes(seed[:LARGEST_SEED])
    code = b"".join(texts(*(f"src/{name}/**/*.cpp" for name in folders)))
    strings = set(re.findall(rb'"(?:[^"\\\n]|\\.)*"', code))
    short = [word for word in sorted(strings) if re.fullmatch(rb"[ -\[\]-z|]{4,50}", word)]
    Path(dictionary).write_bytes(b"\n".join(short) + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
