"""procrastinate's job manager, made to outlast a lost connection.

By itself it stops the worker at the first one, and the worker's calls in flight have to be bought again.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, NotificationCallback

PAUSE_SECONDS = 1


class ReconnectingJobs(JobManager):
    def __init__(self, connector: PsycopgConnector) -> None:
        super().__init__(connector)
        self._running: set[int | None] = set()

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        try:
            job = await self._lost_in_handover(worker_id) or await super().fetch_job(queues, worker_id)
        except ConnectorException as error:
            if isinstance(error.__cause__, psycopg.OperationalError):
                return None
            raise  # A worker that was given up for dead has to register again.
        if job:
            self._running.add(job.id)
        return job

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        """A job that stayed would block its session for ever. One that was rescued has gone already."""
        while True:
            with suppress(ConnectorException):
                if await self.list_jobs_async(id=job.id):
                    await super().finish_job(job, status, delete_job)
                self._running.discard(job.id)
                return
            await asyncio.sleep(PAUSE_SECONDS)

    async def listen_for_jobs(
        self, *, on_notification: NotificationCallback, queues: Iterable[str] | None = None
    ) -> None:
        while True:
            with suppress(ConnectorException):
                await super().listen_for_jobs(on_notification=on_notification, queues=queues)
            await asyncio.sleep(PAUSE_SECONDS)

    async def update_heartbeat(self, worker_id: int) -> None:
        with suppress(ConnectorException):
            await super().update_heartbeat(worker_id)

    async def _lost_in_handover(self, worker_id: int) -> Job | None:
        """A job that was given to this worker in an answer that never arrived."""
        running = set(self._running)  # As it is before the query, during which a job may finish.
        given = await self.list_jobs_async(worker_id=worker_id, status=Status.DOING.value)
        return next((job for job in given if job.id not in running), None)
