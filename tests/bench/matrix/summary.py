"""Prints the tables of docs/performance.md from what run.py and ../time_operations.py measured.

    summary.py USUAL.tsv SMALL.tsv LARGE.tsv CHART.svg

The chart needs matplotlib.
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from matplotlib import pyplot

OURS = ("minispark", "minispark cluster", "minispark Connect", "minispark C++")
PEERS = ("Spark", "DuckDB", "Sail")
MOST_RATIO = 2
MOST_GROWTH = 12

# Seconds by engine.
Times = dict[str, float]


@dataclass
class Line:
    family: str
    name: str
    usual: Times
    small: Times
    large: Times

    @property
    def growth(self) -> float | None:
        return self.large[OURS[0]] / self.usual[OURS[0]] if OURS[0] in self.large else None


def ratio(times: Times, peers: Iterable[str] = PEERS, ours: str = OURS[0]) -> float | None:
    theirs = [times[peer] for peer in peers if peer in times]
    return times[ours] / min(theirs) if theirs and ours in times else None


def read(path: str) -> dict[tuple[str, str], Times]:
    cases: dict[tuple[str, str], Times] = defaultdict(dict)
    for line in Path(path).read_text().splitlines():
        interface, case, _, engine, seconds, *_ = line.split("\t")
        family, name = case.split(": ", 1) if interface == "SQL" else (interface, case)
        # `minispark sql` prints whole milliseconds.
        cases[family, name][engine] = float(seconds) or 0.0005
    return cases


def number(value: float | None, scale: float = 1) -> str:
    if value is None:
        return ""
    return f"{value * scale:,.0f}" if value * scale >= 10 else f"{value * scale:.2g}"


def print_table(heads: list[str], rows: Iterable[list[str]]) -> None:
    for cells in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|")
    print()


def print_lines(lines: Iterable[Line]) -> None:
    heads = ["Case", "Ours", "Cluster", "Connect", "C++", *PEERS, "Ratio", "Small", "10 x"]
    print_table(
        heads,
        (
            [
                f"{line.family}: `{line.name}`",
                *(number(line.usual.get(engine), 1000) for engine in OURS + PEERS),
                number(ratio(line.usual)),
                number(line.small.get(OURS[0]), 1000),
                number(line.growth),
            ]
            for line in lines
        ),
    )


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.geometric_mean(known) if known else None


def print_families(families: dict[str, list[Line]]) -> None:
    def row(name: str, lines: list[Line]) -> list[str]:
        gains = [mean(ratio(line.usual, [peer]) for line in lines) for peer in PEERS]
        return [
            name,
            str(len(lines)),
            *(number(gain and 1 / gain) for gain in gains),
            number(max(ratio(line.usual) or 0 for line in lines)),
            number(mean(line.growth for line in lines)),
        ]

    everything = [line for lines in families.values() for line in lines]
    print_table(
        ["Family", "Cases", *(f"{peer} / ours" for peer in PEERS), "Worst ratio", "10 x"],
        [*(row(name, lines) for name, lines in families.items()), row("All", everything)],
    )


def misses(line: Line) -> bool:
    return (line.growth or 0) > MOST_GROWTH or any(
        (ratio(times, PEERS, ours) or 0) > MOST_RATIO or (ratio(times, ["Spark"], ours) or 0) > 1
        for times in (line.usual, line.large)
        for ours in OURS
    )


def draw(families: dict[str, list[Line]], path: str) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart"})
    figure, axes = pyplot.subplots(figsize=(9, 0.32 * len(families) + 1.2), layout="constrained")
    for shift, peer in enumerate(PEERS, -1):
        dots = [
            (1 / found, place + shift * 0.22)
            for place, lines in enumerate(families.values())
            for line in lines
            if (found := ratio(line.usual, [peer]))
        ]
        axes.plot(*zip(*dots, strict=True), "o", markersize=3.5, alpha=0.6, label=peer)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel(
        "The peer's time / minispark's, one dot for each case. Right of 1, we are faster."
    )
    axes.set_yticks(range(len(families)), list(families))
    axes.set_ylim(len(families) - 0.4, -0.6)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=len(PEERS), frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(usual_path: str, small_path: str, large_path: str, chart_path: str) -> None:
    small, large = read(small_path), read(large_path)
    lines = [Line(*key, times, small[key], large[key]) for key, times in read(usual_path).items()]
    families = defaultdict(list)
    for line in lines:
        families[line.family].append(line)
    lines.sort(key=lambda line: -(ratio(line.usual) or 0))
    print_families(families)
    print("Over twice the best peer's time, slower than Spark, or growing more than twelvefold:\n")
    print_lines(filter(misses, lines))
    print("All cases:\n")
    print_lines(lines)
    draw(families, chart_path)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
