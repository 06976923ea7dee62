"""Stands in for the kubelet: runs what a Pod object says as plain processes."""

import base64
import os
import re
import signal
import socket
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hosts import BUILD, ROOT, Host, processes, run
from waiting import wait_until

Json = dict[str, Any]

_IMAGE = (ROOT / "deploy/kubernetes/Dockerfile").read_text().rpartition("\nFROM ")[2]
_IMAGE_ENVIRONMENT = dict(re.findall(r"^ENV (\w+)=(.*)", _IMAGE, re.MULTILINE))
[(_USER, _GROUP)] = re.findall(r"^USER (\d+):(\d+)", _IMAGE, re.MULTILINE)
[_IMAGE_FOLDER] = re.findall(r"^WORKDIR (.*)", _IMAGE, re.MULTILINE)


def _quantity(text: str) -> float:
    [(number, unit)] = re.findall(r"^(\d+)(\D*)$", text)
    return int(number) * {"": 1, "m": 1e-3, "Mi": 1 << 20, "Gi": 1 << 30}[unit]


class Pod:
    """`base` has the cluster's `hosts` file, and a folder for each volume claim."""

    def __init__(self, pod: Json, base: Path, secret_of: Callable[[str], Json]) -> None:
        self.spec = pod["spec"]
        [self.container] = self.spec["containers"]
        self.host = Host(pod["metadata"]["name"])
        self._base = base
        self.folder = base / self.host.name
        self.folder.mkdir()
        self._log = self.folder / "log"
        self._group = self.spec["securityContext"]["fsGroup"]
        self._volumes = {v["name"]: self._make_volume(v, secret_of) for v in self.spec["volumes"]}
        self._waiting = [*self.spec.get("initContainers", []), self.container]
        self._launch_next()

    def await_ready(self) -> None:
        while self._waiting:
            wait_until(lambda: self.process.poll() is not None)
            assert self.process.returncode == 0, self.log()
            self._launch_next()

        def has_started() -> bool:
            assert self.process.poll() is None, self.log()
            return self.passes("startupProbe")

        wait_until(has_started)

    def log(self) -> str:
        return self._log.read_text()

    def passes(self, name: str) -> bool:
        probe = self.container[name]
        if "exec" in probe:
            command = ("timeout", str(probe["timeoutSeconds"]), *probe["exec"]["command"])
            code = self.execute(*command, check=False).returncode
            assert code != 124, "the probe took too long"
            return code == 0
        ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        address = (self.host.ip, ports[probe["tcpSocket"]["port"]])
        with suppress(ConnectionRefusedError), socket.create_connection(address):
            return True
        return False

    def execute(self, *command: str, check: bool = True) -> "subprocess.CompletedProcess[str]":
        """As `kubectl exec`."""
        enter = ("nsenter", "--net", "--mount", "--uts", "--pid", "--root", "--wd")
        return run(
            *enter,
            f"--target={self._pid()}",
            *self._as_user(),
            *command,
            check=check,
            env=self._env,
        )

    def signal(self, number: signal.Signals) -> None:
        os.kill(self._pid(), number)

    def delete(self) -> int:
        """Gives the exit code, and fails if the grace period is not enough."""
        self.signal(signal.SIGTERM)
        return self.process.wait(self.spec["terminationGracePeriodSeconds"])

    def close(self) -> None:
        if self.process.poll() is None:
            self.signal(signal.SIGKILL)
        self.process.wait()
        self.host.close()

    def _pid(self) -> int:
        return wait_until(lambda: processes(f"--parent={self.process.pid}"))[0]

    def _as_user(self) -> list[str]:
        ids = [f"--reuid={_USER}", f"--regid={_GROUP}", f"--groups={self._group}"]
        return ["setpriv", *ids, "--inh-caps=-all", "--no-new-privs"]

    def _make_volume(self, volume: Json, secret_of: Callable[[str], Json]) -> Path:
        claim = volume.get("persistentVolumeClaim")
        folder: Path = self._base / claim["claimName"] if claim else self.folder / volume["name"]
        folder.mkdir(exist_ok=True)
        os.chown(folder, 0, self._group)
        folder.chmod(0o2770)
        if secret := volume.get("secret"):
            for name, content in secret_of(secret["secretName"])["data"].items():
                (folder / name).write_bytes(base64.b64decode(content))
                (folder / name).chmod(secret["defaultMode"])
        return folder

    def _write_limits(self, limits: Json) -> Path:
        """A stand-in for /sys/fs/cgroup, in whichever version this machine has mounted there."""
        quota, memory = int(_quantity(limits["cpu"]) * 100000), int(_quantity(limits["memory"]))
        files = {
            "cpu.max": f"{quota} 100000",
            "memory.max": memory,
            "cpu.cfs_quota_us": quota,
            "cpu.cfs_period_us": 100000,
            "memory.limit_in_bytes": memory,
        }
        top = self.folder / "cgroup"
        for mount in run("findmnt", "-rno", "TARGET", "-t", "cgroup,cgroup2").stdout.split():
            folder = top / Path(mount).relative_to("/sys/fs/cgroup")
            folder.mkdir(parents=True, exist_ok=True)
            for name, value in files.items():
                (folder / name).write_text(f"{value}\n")
        return top

    def _root(self, container: Json) -> list[Any]:
        """Bubblewrap's flags for the container's files, with the build in place of the package."""
        flags: list[Any] = ["--proc", "/proc", "--dev", "/dev"]

        def bind(source: object, target: object, how: str = "--ro-bind") -> None:
            # Left to itself, it would make the folders above for root alone.
            flags.extend(["--dir", Path(str(target)).parent, how, source, target])

        shown = ["/usr", "/bin", "/lib", "/lib64", "/sys/fs/cgroup", "/etc/nsswitch.conf"]
        for path in [*shown, "/etc/ld.so.cache", ROOT, (BUILD / "venv").resolve()]:
            bind(path, path)
        bind(self._base / "hosts", "/etc/hosts")
        bind(self._write_limits(container["resources"]["limits"]), "/sys/fs/cgroup")
        flags += ["--dir", "/opt/venv/bin"]
        flags += ["--symlink", BUILD / "bin/minispark", "/opt/venv/bin/minispark"]
        for mount in container["volumeMounts"]:
            how = "--ro-bind" if mount.get("readOnly") else "--bind"
            bind(self._volumes[mount["name"]], mount["mountPath"], how)
        return [*flags, "--remount-ro", "/", "--chdir", container.get("workingDir", _IMAGE_FOLDER)]

    def _launch_next(self) -> None:
        container = self._waiting.pop(0)
        fields = {"status.podIP": self.host.ip}
        own = {
            each["name"]: each.get("value") or fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
            for each in container["env"]
        }
        self._env = _IMAGE_ENVIRONMENT | own
        command = [
            re.sub(r"\$\((\w+)\)", lambda m: own[m[1]], word) for word in container["command"]
        ]
        isolate = [
            "bwrap",
            "--unshare-pid",
            "--as-pid-1",
            "--cap-add",
            "ALL",
            *self._root(container),
        ]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.host.enter, *isolate, *self._as_user(), *command],
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
