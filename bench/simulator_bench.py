"""What the simulator costs, as whole processes."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from statistics import mean

from harness import TILELAB, Targets

MIRAGE = ["--tile", 960, "--precision", "single", "--platform", "mirage", "--gpus", 3, "--cpus", 9]


@dataclass(order=True)
class Cost:
    cpu_seconds: float
    mebibytes: float
    tasks: int


def measure(*arguments: object) -> Cost:
    words = [str(word) for word in (TILELAB, "sim", "cholesky", "--json", *arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(words)} failed")
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, json.loads(output)["tasks"]
    )


def best_of(runs: int, *arguments: object) -> Cost:
    return min(measure(*arguments) for _ in range(runs))


def sixteen_nodes(targets: Targets) -> None:
    for strategy in ("auto", "byij", "sync"):
        cost = measure("-n", 247131, "--nodes", 16, "--device-mem", "5GiB", "--strategy", strategy)
        targets.at_least(
            f"n = 247,131 on 16 nodes, {strategy}: thousand tasks a second",
            cost.tasks / cost.cpu_seconds / 1e3,
            200,
        )
        targets.at_most(f"n = 247,131 on 16 nodes, {strategy}: MiB", cost.mebibytes, 200)


def mirage(targets: Targets) -> None:
    cost = best_of(5, *MIRAGE, "-n", 96000, "--strategy", "dmdas")
    targets.at_most("mirage, n = 96,000, dmdas: CPU seconds", cost.cpu_seconds, 0.4)
    targets.at_most("mirage, n = 96,000, dmdas: MiB", cost.mebibytes, 64)


def growth_of(strategy: str) -> float:
    """100 and 216 tiles a side, both far beyond the devices' memory. They take turns, and both are
    averaged: the best of short runs would catch a fast spell that no long run can."""
    costs: dict[int, list[Cost]] = {100: [], 216: []}
    for side in (100, 100, 216, 100, 100) * 3:
        costs[side].append(measure("-n", side * 1024, "--nodes", 4, "--device-mem", "1GiB",
                                   "--strategy", strategy))
    small, large = (mean(cost.cpu_seconds / cost.tasks for cost in runs) for runs in costs.values())
    return large / small


def growth(targets: Targets) -> None:
    limits = dict.fromkeys(("sync", "fifo", "lifo", "random", "byij", "panel", "blocked"), 1.5)
    for strategy, limit in {**limits, **dict.fromkeys(("greedy", "dmdas", "darts"), 2.5)}.items():
        targets.at_most(f"ten times the tasks, {strategy}: cost per task", growth_of(strategy),
                        limit)


def whole_machine(targets: Targets) -> None:
    cost = measure("-n", 1600000, "--tile", 4096, "--nodes", 1360, "--ranks-per-node", 3)
    targets.at_most("all of TSUBAME, 10 million tasks: CPU seconds", cost.cpu_seconds, 600)
    targets.at_most("all of TSUBAME, 10 million tasks: MiB", cost.mebibytes, 4096)


def main() -> None:
    print("The simulator's cost")
    targets = Targets()
    for part in (sixteen_nodes, mirage, growth, whole_machine):
        part(targets)
    targets.finish()


if __name__ == "__main__":
    main()
