"""The limits of docs/inputs.md: past each comes a refusal, with little time and memory spent."""

import gzip
import json
import resource
from pathlib import Path

import pytest

from harness import SANITIZED, Tilelab

BANNER = "%%MatrixMarket matrix coordinate real general\n"
MIB = 2**20


def allow_little() -> None:
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (300 * MIB, 300 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def experiment(**options: object) -> str:
    return json.dumps({"workload": "cholesky", "options": options})


FILES = {
    "line": ("sim cholesky --matrix", lambda: BANNER + "%" * 17 * MIB, "limit of 16 MiB"),
    "json": ("platform", lambda: "[\n" + "1,\n" * 6 * MIB, "limit of 16 MiB"),
    "xml": ("platform --from-hwloc", lambda: "<a/>\n" * 4 * MIB, "limit of 16 MiB"),
    "nesting": ("platform", lambda: "[" * 2049 + "]" * 2049, "depth"),
    "order": ("sim gmres --matrix", lambda: BANNER + "2147483648 2147483648 1\n", "2147483647"),
    "empty rows": ("sim gmres --matrix", lambda: BANNER + "1000001 1000001 1\n1 1 1\n", "1000000"),
    "entries": ("sim gmres --matrix", lambda: BANNER + "9 9 1000000000000\n1 1 1\n", "promises"),
    "platform": ("platform", lambda: json.dumps(
        {"format": 1, "node": {i: {"gpu.speed": 1} for i in range(20001)}}), "20000"),
    "dat": ("sim hpl --dat", lambda: "a\nb\nc\n6\n101\n", "1 to 100"),
    "list": ("sweep", lambda: experiment(n="1," * 4 * MIB + "1"), "20000 values"),
    "array": ("sweep", lambda: experiment(n=[1] * 20001), "20000 values"),
    "axes": ("sweep", lambda: experiment(set={f"k{i}": 1 for i in range(1001)}), "1000 options"),
    "values": ("sweep", lambda: experiment(set={f"k{i}": "1:20000" for i in range(999)}),
               "200000 values"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(tilelab: Tilelab, tmp_path: Path, name: str) -> None:
    command, text, said = FILES[name]
    (tmp_path / "big.gz").write_bytes(gzip.compress(text().encode(), compresslevel=1))
    output = "-o out" if command == "sweep" else ""
    assert said in tilelab.refusal(f"{command} big.gz {output}", preexec_fn=allow_little)


@pytest.mark.parametrize("line, said", [
    ("sim cholesky -n 20000001 --tile 65536", "20000000"),
    ("sim cholesky -n 4097 --tile 1", "4096"),
    ("sim hpl -n 262144 --tile 1", "262143"),
    ("sim hpl-update -n 20000000 -k 1024 --tile 1", "limit"),
    ("sim gmres -n 2000000001", "2000000000"),
    ("sim gmres -n 100 --restart 1001", "1000"),
    ("sim cholesky -n 64 --nodes 131072 --ranks-per-node 2", "131072"),
    ("sim cholesky -n 64 --grid 99999x99999", "131072"),
    ("sim cholesky -n 64 --gpus 65", "64"),
    ("sim cholesky -n 64 --cpus 4097", "4096"),
    ("sweep cholesky -n 1:10001 --repeat 2 -o out", "20000"),
])
def test_a_run_past_a_limit(tilelab: Tilelab, line: str, said: str) -> None:
    assert said in tilelab.refusal(line, preexec_fn=allow_little)
