"""Fails if a page names a path of the repository, or links to a file, that does not exist."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = r"\.ci|cluster_manager|cmake|common|deploy|docs|driver|examples|executor|proto|tests"
# Not the end of a longer path, such as build/examples/word_count.
PATH = re.compile(rf"(?<![\w./-])(?:{FOLDERS})/[\w./*-]*")
CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
LINK = re.compile(r"\]\(([^)#:]+)[)#]")
# A file that the reader is told to make, and an object of Kubernetes.
NOT_OURS = {"examples/top_words.cc", "deploy/minispark-connect"}


def missing(page: Path) -> Iterator[str]:
    text = page.read_text()
    for code in CODE.findall(text):
        for path in PATH.findall(code):
            if path not in NOT_OURS and not any(ROOT.glob(path)):
                yield path
    for target in LINK.findall(CODE.sub("", text)):
        if not (page.parent / target).exists():
            yield target


if __name__ == "__main__":
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    faults = [f"{page} names {path}" for page in pages for path in missing(page)]
    if faults:
        sys.exit("These do not exist:\n" + "\n".join(faults))
