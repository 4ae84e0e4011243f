import pytest
from knowledge.made_up import many_crashes, six_crashes

from hats.cli.main import main
from hats.knowledge.building import build_graph
from hats.knowledge.tables import read_tables


@pytest.fixture
def six(tmp_path):
    return six_crashes().write(tmp_path / "2021")


@pytest.fixture(scope="package")
def learnable(tmp_path_factory):
    return build_graph(read_tables([many_crashes().write(tmp_path_factory.mktemp("many"))]))


@pytest.fixture
def hats(capsys):
    """Runs a command, and gives its status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
