"""The `cluster` fixture: a private HDFS and YARN for each test. It needs `bobbin` on PATH."""

import json
import os
import subprocess
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest


@dataclass(frozen=True)
class Cluster:
    url: str
    conf_dir: str

    @property
    def env(self) -> dict[str, str]:
        """An environment in which any Hadoop client uses this cluster."""
        return {**os.environ, "HADOOP_CONF_DIR": self.conf_dir, "YARN_CONF_DIR": self.conf_dir, "BOBBIN_URL": self.url}

    def run(self, *command: str, stdin: str = "") -> str:
        """Runs a client and returns what it printed. A failure raises, and pytest shows its standard error."""
        return subprocess.run(command, env=self.env, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout

    def submissions(self) -> list[dict[str, Any]]:
        """What arrived with each application, oldest first."""
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(f"{self.url}/bobbin/submissions") as response:
            return list(json.load(response)["submissions"])


@pytest.fixture
def cluster() -> Iterator[Cluster]:
    command = ["bobbin", "up", "--free-ports", "--json", "--until-stdin-closes"]
    # Leaving the block closes the pipe and waits. The pipe also closes if the tests die.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        line = process.stdout.readline()
        assert line, "bobbin did not start; its standard error says why"
        ready = json.loads(line)
        yield Cluster(ready["url"], ready["confDir"])
