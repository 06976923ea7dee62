"""Where the checkout keeps what the benchmark runs."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MINISPARK = ROOT / "build/bin/minispark"
EXAMPLES = ROOT / "build/examples"
BENCH = ROOT / "build/bench"
PYTHON = ROOT / "build/venv/bin/python"
