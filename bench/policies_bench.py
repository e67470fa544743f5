"""The policies against the peers' published figures and against each other. All simulated."""

import math
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

from harness import Summary, Targets, summary
from random_cases import listed, random_cases

GB = 1e9
STARPU_CASE = ["-n", 38400, "--tile", 960, "--precision", "single"]
MIRAGE = [*STARPU_CASE, "--platform", "mirage", "--gpus", 3, "--cpus", 9]


def sim(strategy: str, *arguments: object) -> Summary:
    return summary("sim", "cholesky", "--strategy", strategy, *arguments)


def mirage(targets: Targets) -> None:
    dmdas, auto = sim("dmdas", *MIRAGE), sim("auto", *MIRAGE)
    targets.at_most(
        "mirage, dmdas: distance from StarPU's 1976 Gflop/s",
        abs(dmdas["gflops"] / 1976 - 1),
        0.05,
        f"{dmdas['gflops']:.0f} Gflop/s, {dmdas['pcie_bytes'] / GB:.1f} GB",
    )
    targets.at_least("mirage, auto: Gflop/s", auto["gflops"], 2000)
    targets.at_most(
        "mirage, auto: GB between host and devices",
        auto["pcie_bytes"] / GB,
        9.0,
        f"p2p_bytes {auto['p2p_bytes'] / GB:.2f} GB",
    )


def sirocco(targets: Targets) -> None:
    for memory, starpu_gb, limit_gb in [("1441MiB", 11.0, 7.5), ("721MiB", 20.4, 9.5)]:
        case = [*STARPU_CASE, "--platform", "sirocco", "--device-mem", memory]
        darts_gb, auto = sim("darts", *case)["pcie_bytes"] / GB, sim("auto", *case)
        targets.at_most(
            f"sirocco, {memory}, darts: bytes over StarPU's",
            darts_gb / starpu_gb,
            1.25,
            f"{darts_gb:.1f} GB",
        )
        targets.at_most(f"sirocco, {memory}, auto: GB", auto["pcie_bytes"] / GB, limit_gb)
        targets.at_least(f"sirocco, {memory}, auto: Gflop/s", auto["gflops"], 1970)


def one_gpu(targets: Targets) -> None:
    """B is the tiles stored plus the leading term of the least loads, or the tiles if more."""
    slots, tile_bytes = 640, 8 * 1024 * 1024
    ratios = {}
    for side in range(44, 102, 3):
        tiles = side * (side + 1) / 2
        yardstick = max(tiles, side**3 / (3 * math.sqrt(2 * slots))) + tiles
        moved = sim("auto", "-n", side * 1024, "--device-mem", slots * tile_bytes)["pcie_bytes"]
        ratios[side] = moved / tile_bytes / yardstick
    worst = max(ratios, key=ratios.__getitem__)
    targets.at_most(
        "one TSUBAME GPU, 1.5 to 8 times its memory: bytes over B",
        ratios[worst],
        1.4,
        f"worst at {worst} tiles a side",
    )


def cluster(targets: Targets) -> None:
    for nodes, n, limit_gb in [(4, 88641, 170), (16, 247131, 3600)]:
        case = ["-n", n, "--nodes", nodes, "--device-mem", "5GiB"]
        byij, auto = sim("byij", *case), sim("auto", *case)
        targets.at_most(
            f"{nodes} TSUBAME nodes, auto: GB",
            auto["pcie_bytes"] / GB,
            limit_gb,
            f"byij {byij['pcie_bytes'] / GB:.0f} GB",
        )
        targets.at_most(
            f"{nodes} TSUBAME nodes, auto: time over byij's",
            auto["seconds"] / byij["seconds"],
            1.005,
            f"{auto['gflops']:.0f} Gflop/s",
        )
        targets.at_most(
            f"{nodes} TSUBAME nodes, auto: host GiB", auto["peak_host_bytes"] / 2**30, 54
        )


def distributions(targets: Targets) -> None:
    for ranks, expected in [(8, 3 / 4), (15, 2 / 3), (28, 2 / 3)]:
        sbc, cyclic = (
            sim("fifo", "-n", 200 * 256, "--tile", 256, "--nodes", ranks, "--distribute", name)[
                "network_bytes"
            ]
            for name in ("sbc", "cyclic")
        )
        targets.at_most(
            f"{ranks} ranks, sbc: distance from {expected:.3f} of cyclic's bytes",
            abs(sbc / cyclic / expected - 1),
            0.1,
            f"{sbc / cyclic:.3f}",
        )


def random_sample(targets: Targets) -> None:
    others = [name for name in listed("strategies") if name != "auto"]

    def judge(case: list[object]) -> tuple[float, int]:
        auto, *rest = runs = [sim(name, *case) for name in ["auto", *others]]
        below = sum(
            run["seconds"] < run["bound_seconds"] * (1 - 1e-9)
            or run["pcie_bytes"] < run["bound_pcie_bytes"]
            for run in runs
        )
        return auto["seconds"] / min(run["seconds"] for run in rest), below

    with ThreadPoolExecutor(cpu_count()) as pool:
        slowdowns, below_bounds = zip(*pool.map(judge, random_cases(200, seed=2, most_tiles=100)))
    targets.at_least(
        "200 random cases: auto within 3% of the fastest other",
        sum(slowdown <= 1.03 for slowdown in slowdowns),
        190,
    )
    targets.at_most(
        "200 random cases: auto's worst time over the fastest other", max(slowdowns), 1.1
    )
    targets.at_most("200 random cases: runs below a bound", sum(below_bounds), 0)


def main() -> None:
    print("Policies (simulated)")
    targets = Targets()
    for part in (mirage, sirocco, one_gpu, cluster, distributions, random_sample):
        part(targets)
    targets.finish()


if __name__ == "__main__":
    main()
