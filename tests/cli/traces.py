"""Reads, writes and makes up traces for the tests."""

import json
from pathlib import Path
from typing import Any

from harness import ROOT

Event = dict[str, Any]

FIXTURES = ROOT / "tests" / "fixtures"
TRACE = FIXTURES / "trace-format-1.jsonl"
RESULTS = FIXTURES / "results-format-1.jsonl"


def read_lines(path: Path) -> list[Event]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path: Path, lines: list[Event]) -> Path:
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def task(start: float, end: float, reads: str = "", writes: str = "", overwrites: str = "",
         on: str = "gpu0", rank: int = 0) -> Event:
    """Operands are given as one text, with blanks between them."""
    return {"type": "task", "rank": rank, "on": on, "kernel": "work", "reads": reads.split(),
            "writes": writes.split(), "overwrites": overwrites.split(), "flops": 0,
            "start": start, "end": end}


def copy(start: float, end: float, data: str, source: str = "host", target: str = "gpu0",
         size: int = 8, rank: int = 0) -> Event:
    return {"type": "copy", "rank": rank, "from": source, "to": target, "data": data,
            "bytes": size, "start": start, "end": end}


def allocate(time: float, data: str, size: int = 8) -> Event:
    return {"type": "allocate", "rank": 0, "on": "gpu0", "data": data, "bytes": size, "time": time}


def drop(time: float, data: str, on: str = "gpu0") -> Event:
    return {"type": "drop", "rank": 0, "on": on, "data": data, "evicted": False, "time": time}


def message(start: float, end: float, data: str, rank: int, to_rank: int) -> Event:
    return {"type": "message", "rank": rank, "to_rank": to_rank, "data": data, "bytes": 8,
            "start": start, "end": end}


def totals(events: list[Event]) -> Event:
    """The keys of a summary that follow from the events."""
    def of_type(*kinds: str) -> list[Event]:
        return [event for event in events if event["type"] in kinds]

    inward = sum(each["bytes"] for each in of_type("copy") if each["from"] == "host")
    outward = sum(each["bytes"] for each in of_type("copy") if each["to"] == "host")
    return {
        "tasks": len(of_type("task")),
        "cpu_tasks": sum(each["on"].startswith("cpu") for each in of_type("task")),
        "evictions": sum(each["evicted"] for each in of_type("drop")),
        "h2d_bytes": inward, "d2h_bytes": outward, "pcie_bytes": inward + outward,
        "p2p_bytes": sum(each["bytes"] for each in of_type("copy")) - inward - outward,
        "network_bytes": sum(each["bytes"] for each in of_type("message", "reduce")),
        "network_messages": sum(each.get("messages", 1) for each in of_type("message", "reduce")),
    }


def made_up(path: Path, events: list[Event], **config: Any) -> Path:
    """A trace of a workload that tilelab does not know, with a summary that fits its events."""
    config = {"device_mem": 1000, "gpus": 1, **config}
    header = {"type": "header", "format": 1, "engine": "sim", "config": config, "platform": {}}
    summary = {"type": "summary", "format": 1, "engine": "sim", "device": "simulated",
               "workload": "made-up", "status": "ok", "config": config, **totals(events),
               "seconds": max(event.get("end", event.get("time")) for event in events)}
    return write_lines(path, [header, *events, summary])
