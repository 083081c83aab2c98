"""A real Ray cluster on this machine, in a sandbox that has no way out.

Ray looks for its own address by a route to a public one, and a head asks cloud metadata services
where it is, even with usage statistics off. So it is only ever started, or joined, in network and
process namespaces of its own. When the sandbox's command ends, so does all that it started.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
RAY = Path(sys.executable).with_name("ray")

_MARK = "WELLHEAD_SANDBOX"
# The shell stays as process 1, to reap Ray's daemons.
_SET_UP = """
ip link set lo up
mount --bind "$HOME/hosts" /etc/hosts
mount --bind "$HOME/resolv.conf" /etc/resolv.conf
"$@"
exit
"""


def run(command: Sequence[object], **options) -> subprocess.CompletedProcess:
    """Run a command in a new sandbox, in the project's folder."""
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid():
        unshare.append("--map-root-user")
    # Ray's sockets go below this folder, and a socket's path has at most 107 bytes.
    with tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp") as home:
        Path(home, "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        Path(home, "resolv.conf").write_text("")
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("RAY_") and not name.lower().endswith("_proxy")
        }
        environment |= {
            _MARK: "1",
            "HOME": home,
            "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin",
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
        }
        words = [*unshare, "sh", "-ec", _SET_UP, "sh", *map(str, command)]
        return subprocess.run(words, env=environment, cwd=ROOT, **options)


def is_possible() -> bool:
    return bool(shutil.which("unshare")) and run(["true"], capture_output=True).returncode == 0


def is_inside() -> bool:
    return _MARK in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]


@dataclass(frozen=True)
class Node:
    address: str
    session: int
    """All of the node's processes are in this one."""

    def processes(self) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with suppress(ProcessLookupError):
                if os.getsid(process.pid) == self.session:
                    found.append(process)
        return found

    def workers(self) -> list[psutil.Process]:
        """The processes that are a crawl's actors."""
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith("ray::Worker"):
                    found.append(process)
        return found

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal(signal.SIGCONT)

    def kill(self) -> None:
        self.freeze()  # as in a power cut, no process gets to report another's death
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)


class Cluster:
    """A head that offers no CPU, with token authentication on. `add_node` gives it workers."""

    def __init__(self, store_megabytes: int = 100) -> None:
        if not is_inside():
            raise RuntimeError("Ray is started only through sandbox.run")
        self._store_bytes = store_megabytes << 20
        self._started: list[Node] = []
        subprocess.run([RAY, "get-auth-token", "--generate"], check=True, capture_output=True)
        self.head = self._start(0, "--head", "--include-dashboard=false", "--port=6379")
        self.address = f"{self.head.address}:6379"

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self._started:
            node.kill()

    def add_node(self, cpus: int = 1, **environment: str) -> Node:
        return self._start(cpus, f"--address={self.address}", **environment)

    def _start(self, cpus: int, *options: str, **environment: str) -> Node:
        number = len(self._started) + 1
        address = f"127.250.0.{number}"
        command = [
            RAY,
            "start",
            *options,
            f"--node-ip-address={address}",
            f"--num-cpus={cpus}",
            f"--object-store-memory={self._store_bytes}",
            "--disable-usage-stats",
            # These nodes share one machine's ports.
            "--dashboard-agent-listen-port=0",
            f"--min-worker-port={10_000 + 500 * number}",
            f"--max-worker-port={10_499 + 500 * number}",
        ]
        with tempfile.TemporaryFile("w+") as said:
            starter = subprocess.Popen(
                command,
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
                start_new_session=True,
            )
            self._started.append(Node(address, starter.pid))
            if starter.wait():
                said.seek(0)
                raise RuntimeError(f"`ray start` failed:\n{said.read()}")
        return self._started[-1]
