import asyncio
import os
from contextlib import suppress
from importlib import import_module

import pytest
from hypothesis import settings

from adapters.cli import configuration, worker
from storage.database import Database, is_shared
from tests import postgres, shortcuts
from tests.harness import Team, isolate
from tests.standins.github import GitHub
from tests.standins.models import Models
from tests.standins.models_limits import Clock
from tests.standins.pages import Site
from tests.standins.script import Script
from tests.ticking import tick_quickly_when_idle

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Each worker that forks must first import the product again, so those tests go to one worker, together."""
    items.sort(key=lambda item: not item.get_closest_marker("forks"))


def pytest_runtest_setup(item):
    if postgres.SERVER and item.get_closest_marker("sqlite_only"):
        pytest.skip("concerns SQLite alone")


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    with pytest.MonkeyPatch.context() as monkeypatch:
        shortcuts.share_certificates(monkeypatch)
        yield


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    return shortcuts.SqliteTemplate(tmp_path_factory.mktemp("template"))


@pytest.fixture
def _databases_copied(monkeypatch, sqlite_template):
    """A test that uses neither `database` nor `models` migrates each new database that it opens."""
    monkeypatch.setattr("storage.database.upgrade", sqlite_template.copy_or_upgrade)


@pytest.fixture(scope="session")
def postgres_template():
    """Copying a database is several times quicker than migrating one."""
    with postgres.new_database() as url:
        Database(url).close()
        yield url


@pytest.fixture
def database_url(request, tmp_path):
    """A fresh database: on the server at ROUNDTABLE_TEST_POSTGRES if that is set, and otherwise a file."""
    if postgres.SERVER:
        with postgres.new_database(like=request.getfixturevalue("postgres_template")) as url:
            yield url
    else:
        yield f"sqlite:///{tmp_path}/roundtable.db"


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path, database_url):
    """No test sees this machine's keys, proxies, settings files or database."""
    isolate(monkeypatch.delenv)
    monkeypatch.setenv("ROUNDTABLE_DATABASE_URL", database_url)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _waits_adjusted(request, monkeypatch):
    monkeypatch.setattr("bot.ports.under_way.FINISH_SECONDS", 0.05)
    # A busy machine must not pass for a provider that is silent.
    monkeypatch.setattr("adapters.cli.serve.LOOK_UP_SECONDS", 30)
    if not request.node.get_closest_marker("syncs_to_disk"):
        shortcuts.skip_waiting_for_the_disk(monkeypatch)


@pytest.fixture
def database(_databases_copied):
    database = Database(os.environ["ROUNDTABLE_DATABASE_URL"])
    yield database
    database.close()


@pytest.fixture
async def models(monkeypatch, _databases_copied):
    """Scripted models behind the real SDKs, with Anthropic's key set. `models.answer` is the script."""
    async with Models(Script()) as models:
        for name, value in models.env("anthropic").items():
            monkeypatch.setenv(name, value)
        yield models
    assert models.violations == []


@pytest.fixture
def clock(monkeypatch):
    """Waiting for a busy provider takes no real time."""
    return Clock(monkeypatch)


@pytest.fixture
def both_vendors(models, monkeypatch):
    for name, value in models.env("openai").items():
        monkeypatch.setenv(name, value)


@pytest.fixture
async def github():
    async with GitHub() as github:
        yield github
    assert github.violations == []


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture
async def other_site():
    async with Site() as site:
        yield site


class TeamWithWorker(Team):
    """On PostgreSQL, `serve` runs no tables. A worker starts and stops with it, under the same settings."""

    _working = None

    async def start(self, toml=None):
        await super().start(toml)
        self._start_worker()

    async def say(self, *words, **options):
        await super().say(*words, **options)
        self._start_worker()  # For a `serve` that the test runs as a process.

    async def stop(self):
        if self._working:
            self._working.cancel()
            with suppress(asyncio.CancelledError):
                await self._working
        self._working = None
        await super().stop()

    def _start_worker(self):
        self._working = self._working or asyncio.create_task(worker.work(configuration.load()))


@pytest.fixture
async def team(request, models, monkeypatch, database_url):
    """The whole bot on Slack, unless the test is marked `on_discord` or `on_both`."""
    platform = getattr(request, "param", "slack")
    monkeypatch.setattr("adapters.cli.runners.DRAIN_SECONDS", 0.05)
    monkeypatch.setattr("bot.durable.outbox.SECONDS_TO_LAND", 0.3)
    monkeypatch.setattr("bot.session.thread.SECONDS_BETWEEN_EDITS", 0.5)
    tick_quickly_when_idle(monkeypatch)
    shortcuts.convert_simple_files_here(monkeypatch)
    async with import_module(f"tests.standins.{platform}").StandIn() as workspace:
        for name, value in workspace.env().items():
            monkeypatch.setenv(name, value)
        team = (TeamWithWorker if is_shared(database_url) else Team)(workspace, models)
        yield team
        await team.stop()
    assert workspace.violations == []
