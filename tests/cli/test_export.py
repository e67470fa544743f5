"""tilelab export: each format is valid, and adds up to the summary."""

import csv
import json
import subprocess
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

import pytest

from harness import Tilelab
from traces import TRACE, Event

BYTES_OF = {"host to device": "h2d_bytes", "device to host": "d2h_bytes",
            "device to device": "p2p_bytes", "message": "network_bytes"}


@pytest.fixture
def summary(tilelab: Tilelab) -> Event:
    """Of a run, traced in t, whose transfers overlap."""
    result: Event = tilelab.json(
        "sim cholesky -n 12000 --platform summit --nodes 4 --gpus 2 --cpus 2 --device-mem 64MiB "
        "--strategy dmdas --trace t")
    assert result["evictions"] > 0 and result["network_bytes"] > 0
    return result


def check_totals(summary: Event, found: Counter[str]) -> None:
    assert found["flops"] == pytest.approx(summary["flops"], rel=1e-12)
    for key in ("tasks", "evictions", *BYTES_OF.values()):
        assert found[key] == summary[key], key


def test_perfetto(tilelab: Tilelab, tmp_path: Path, summary: Event) -> None:
    tilelab("export t --to perfetto -o t.json")
    events = json.loads((tmp_path / "t.json").read_text(), parse_float=Decimal)["traceEvents"]
    named = {(each["pid"], each["tid"]) for each in events if each["name"] == "thread_name"}
    found: Counter[str] = Counter()
    tracks = defaultdict(list)
    for each in events:
        found["evictions"] += each["args"].get("evicted", False)
        if each["ph"] == "X":
            tracks[each["pid"], each["tid"]].append((each["ts"], each["ts"] + each["dur"]))
            found["tasks"] += each["cat"] == "task"
            found["flops"] += float(each["args"].get("flops", 0))
            found[BYTES_OF.get(each["name"], "")] += each["args"].get("bytes", 0)
    check_totals(summary, found)
    assert set(tracks) <= named
    for slices in map(sorted, tracks.values()):
        assert all(end <= start for (_, end), (start, _) in zip(slices, slices[1:]))


def test_paje(tilelab: Tilelab, tmp_path: Path, summary: Event) -> None:
    tilelab("export t --to paje -o t.paje")
    dump = subprocess.run(["pj_dump", "--user-defined", tmp_path / "t.paje"], check=True,
                          capture_output=True, text=True)
    found: Counter[str] = Counter()
    for fields in (line.split(", ") for line in dump.stdout.splitlines()):
        found["evictions"] += fields[0] == "Event" and fields[4] == "evict"
        if fields[0] == "State":
            depth, name, _, size, flops = fields[6:]
            assert float(depth) == 0
            found["tasks"] += name not in BYTES_OF
            found["flops"] += float(flops)
            found[BYTES_OF.get(name, "")] += int(size)
    check_totals(summary, found)


def test_csv(tilelab: Tilelab, tmp_path: Path, summary: Event) -> None:
    tilelab("export t --to csv -o t.csv")
    found: Counter[str] = Counter()
    for row in csv.DictReader((tmp_path / "t.csv").open(newline="")):
        assert None not in row and None not in row.values()
        found["evictions"] += row["evicted"] == "true"
        if row["type"] == "task":
            assert row["writes"].startswith("A[")
            found.update(tasks=1, flops=float(row["flops"]))
        elif row["type"] == "copy":
            ends = ["host" if row[end] == "host" else "device" for end in ("from", "to")]
            found[BYTES_OF[" to ".join(ends)]] += int(row["bytes"])
        elif row["type"] == "message":
            found["network_bytes"] += int(row["bytes"])
    check_totals(summary, found)


def test_refusals(tilelab: Tilelab, tmp_path: Path) -> None:
    (tmp_path / "t").write_bytes(TRACE.read_bytes())
    assert "perfetto" in tilelab.refusal("export t --to perfeto -o x")
    assert "--to" in tilelab.refusal("export t -o x")
    assert "the trace itself" in tilelab.refusal("export t --to csv -o ./t")
    assert "space" in tilelab.refusal("export t --to csv -o /dev/full", status=3)
    assert (tmp_path / "t").read_bytes() == TRACE.read_bytes()
