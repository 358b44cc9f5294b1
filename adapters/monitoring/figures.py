"""The metrics for Prometheus. They are read from the database, so every process reports the same values."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import SupportsFloat

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from bot.engine.formats import FORMAT_NAMES
from storage import metrics
from storage.rows import Status, now
from storage.transaction import Transaction

CALL_WINDOW, TABLE_WINDOW = timedelta(minutes=15), timedelta(hours=1)
QUANTILES = (0.5, 0.95, 1)


def exposition(db: Transaction) -> bytes:
    registry, moment = CollectorRegistry(), now()

    def gauge(name: str, meaning: str, labels: str, values: Mapping[tuple[str, ...], SupportsFloat]) -> None:
        family = Gauge(f"roundtable_{name}", meaning, labels.split(), registry=registry)
        for key, value in values.items():
            (family.labels(*key) if key else family).set(float(value))

    recent = metrics.recent_tables(db, list(FORMAT_NAMES), moment - TABLE_WINDOW)
    calls = metrics.ended_calls(db, moment - CALL_WINDOW)
    results = Counter[tuple[str, ...]]((model, result) for model, result, _ in calls)
    today = metrics.spending(db, moment.replace(hour=0, minute=0, second=0, microsecond=0))
    gauge(
        "open_tables", "Tables whose ending is not yet posted.", "state", _by_state(metrics.open_tables(db))
    )
    gauge("recent_tables", "Tables asked for in the last hour.", "state", _by_state(recent))
    gauge("queue_depth", "Confirmed tables with no model call under way.", "", {(): metrics.queue_depth(db)})
    gauge("recent_calls", "Model calls of the last 15 minutes.", "model result", results)
    gauge("call_seconds", "How long the answered ones took.", "model quantile", _latencies(calls))
    gauge("spent_today_dollars", "Spending since 00:00 UTC.", "model", {(k,): v for k, v in today.items()})
    return generate_latest(registry)


def _by_state(counts: Mapping[str, int]) -> dict[tuple[str, ...], int]:
    return {(state,): counts.get(state, 0) for state in Status}


def _latencies(calls: Sequence[tuple[str, str, float]]) -> dict[tuple[str, ...], float]:
    times = defaultdict(list)
    for model, result, seconds in calls:
        if result == "done":
            times[model].append(seconds)
    return {
        (model, str(quantile)): sorted(seconds)[round(quantile * (len(seconds) - 1))]
        for model, seconds in times.items()
        for quantile in QUANTILES
    }
