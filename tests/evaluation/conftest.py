import json

import pytest

from adapters.cli import configuration
from adapters.cli.evaluate import evaluate
from tests.evaluation.scripting import write_cases


@pytest.fixture
def run(models, capsys):
    async def run(*flags, limit=None, fresh=False, yes=True, as_json=True):
        words = ["cases.toml", *flags]
        run.ok = await evaluate(configuration.load(), words, limit, fresh=fresh, yes=yes, as_json=as_json)
        out, err = capsys.readouterr()
        run.err = " ".join(err.split())
        return json.loads(out) if as_json and out else " ".join(out.split())

    write_cases(1)
    return run
