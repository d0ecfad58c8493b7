import subprocess

import pytest
from conftest import Cluster

WORD_COUNT = [
    *("bobbin", "streaming", "-D", "mapreduce.job.name=word count"),
    *("-input", "/words", "-output", "/out"),
    *("-mapper", "tr ' ' '\\n'", "-reducer", "uniq -c"),
]


def test_counts_words(cluster: Cluster) -> None:
    cluster.run("bobbin", "fs", "-put", "-", "/words", stdin="to be\nor not to be\n")

    cluster.run(*WORD_COUNT)

    assert cluster.run("bobbin", "fs", "-cat", "/out/part-*").split() == "2 be 1 not 1 or 2 to".split()
    [submission] = cluster.submissions()
    assert submission["name"] == "word count"
    assert "job.xml" in submission["master"]["resources"]


def test_missing_input_submits_nothing(cluster: Cluster) -> None:
    with pytest.raises(subprocess.CalledProcessError):
        cluster.run(*WORD_COUNT)

    assert cluster.submissions() == []
