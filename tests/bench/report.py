"""Formats measurements as Markdown."""

import os
import platform
import re
from pathlib import Path

from measure import Footprint, MemoryUse, Times
from rows import Idle, Memory, Target

TIME_COLUMNS = [
    "Job",
    "minispark",
    "Floor",
    "Spark",
    "Ours / floor",
    "Spark / ours",
    "Must",
    "Goal",
]
IDLE_COLUMNS = ["Idle daemon", "Resident", "CPU time", "Must"]
MEMORY_COLUMNS = ["Larger than memory", "Data", "Executors", "Time", "Peak resident", "Must"]


def table(columns: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [columns, ["---"] * len(columns), *rows])


def time_row(title: str, times: Times, target: Target | None) -> list[str]:
    ours = times["ours"]
    return [
        title,
        *(f"{times[name]:.3f} s" if name in times else "" for name in ("ours", "floor", "Spark")),
        f"{ours / times['floor']:.2f}" if "floor" in times else "",
        f"{times['Spark'] / ours:.1f}" if "Spark" in times else "",
        _verdict(times, target.baseline, target.must) if target else "same answer: reached",
        _verdict(times, target.baseline, target.goal) if target and target.goal else "",
    ]


def _verdict(times: Times, baseline: str, factor: float) -> str:
    bound = f"{1 / factor:g} x faster" if baseline == "Spark" else f"{factor:g} x {baseline}"
    if baseline not in times:
        return f"{bound}: not measured"
    ratio = times["ours"] / times[baseline]
    shown = f" ({ratio:.2f})" if baseline == "undisturbed" else ""  # It has no column of its own.
    return f"{bound}: {_reached(ratio <= factor)}{shown}"


def _reached(reached: bool) -> str:
    return "reached" if reached else "**missed**"


def idle_row(row: Idle, footprint: Footprint) -> list[str]:
    reached = footprint.mib < row.max_mib and footprint.cpu_ms <= row.max_cpu_ms
    return [
        footprint.daemon,
        f"{footprint.mib:.1f} MiB",
        f"{footprint.cpu_ms:.0f} ms in {row.seconds} s",
        f"under {row.max_mib} MiB, at most {row.max_cpu_ms} ms: {_reached(reached)}",
    ]


def memory_row(row: Memory, use: MemoryUse) -> list[str]:
    return [
        use.title,
        f"{row.data_mib:,} MiB",
        f"{len(use.peak_mib)} x {row.executor_mib} MiB",
        f"{use.seconds:.1f} s",
        ", ".join(f"{peak:.0f} MiB" for peak in use.peak_mib),
        f"at most {row.limit_mib:.0f} MiB: {_reached(max(use.peak_mib) <= row.limit_mib)}",
    ]


def hardware() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{model}, {len(os.sched_getaffinity(0))} cores, {gib:.0f} GiB, {system}"
