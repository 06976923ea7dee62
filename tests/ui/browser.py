"""A cluster, its web UI and a headless Chromium that is signed in to it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import WebDriverWait

BUILD = Path(os.environ.get("MINISPARK_BINARY_DIR", Path(__file__).parents[2] / "build"))
SCENARIOS = str(BUILD / "tests/scenarios")
PATIENCE_SECONDS = 60
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1360,900",
]

T = TypeVar("T")


def start_chromium() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium has no sandbox for root.
    for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Browser:
    """All that it starts ends with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self.state = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        cleanup.callback(self.run, "cluster", "stop")
        self.run("cluster", "start", "--cores", "2", "--memory", "1g", "--port", "0")
        output = self.launch("ui", "--port", "0").stdout
        assert output is not None
        output.readline()
        self.sign_in_url = output.readline().decode().strip()
        self.url = self.sign_in_url.rpartition("/")[0]
        self.driver = start_chromium()
        cleanup.callback(self.driver.quit)
        self.driver.get(self.sign_in_url)

    def launch(self, *arguments: str | bytes) -> subprocess.Popen[bytes]:
        environment = os.environ | {"MINISPARK_STATE_DIR": str(self.state), "MINISPARK_MASTER": ""}
        process = subprocess.Popen(
            [BUILD / "bin/minispark", *arguments],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.terminate)
        return process

    def run(self, *arguments: str | bytes, code: int = 0) -> None:
        process = self.launch(*arguments)
        output, _ = process.communicate(timeout=PATIENCE_SECONDS)
        assert process.returncode == code, output

    def until(self, condition: Callable[[], T]) -> T:
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05, [StaleElementReferenceException])
        result: T = wait.until(lambda _: condition())
        return result

    def all(self, selector: str, text: str = "") -> list[Any]:
        found = self.driver.find_elements("css selector", selector)
        return [element for element in found if text in element.text] if text else list(found)

    def find(self, selector: str, text: str = "") -> Any:
        """Waits for an element that holds the text."""
        return self.until(lambda: self.all(selector, text))[0]

    def open(self, address: str) -> None:
        """Waits for the page whose address follows the "#/"."""
        self.driver.get(f"{self.url}/#/{address}")
        self.find(f'[data-path="{address.partition("?")[0]}"]')

    def console_errors(self) -> list[str]:
        """Since the last call. They include all that the security policy blocked."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["level"] == "SEVERE"]
