"""Rows to test with."""

from datetime import UTC, datetime, timedelta

from storage import archive, outcomes
from storage.rows import DecisionRow, OutcomeRow, SessionRow, now


def draft(event="e1", **values):
    place = {"platform": "slack", "workspace": "T1", "channel": "C1", "asker_id": "U1", "asker_name": "Lead"}
    return SessionRow(event=event, expires_at=now() + timedelta(hours=1), **place | values)


def record(db, session_id, outcome, note="", **more):
    row = OutcomeRow(session_id=session_id, outcome=outcome, note=note, by_id="U1", by_name="Lead", **more)
    outcomes.record(db, row)


MAY = datetime(2026, 5, 1, tzinfo=UTC)


def decide(db, name, question="", **values):
    place = {"platform": "slack", "workspace": "T1", "channel": "C1", "asker_id": "U1", "asker_name": "Lead"}
    db.add(SessionRow(id=name, event=name, expires_at=MAY, **place))
    db.flush()
    usual = {"scope": "here", "asker": "Lead", "format": "debate", "status": "verdict", "decided_at": MAY}
    values = usual | {"motion": "", "recommendation": "", "verdict": {}} | values
    decision = DecisionRow(session_id=name, question=question, **values)
    archive.add(db, decision)
    return decision
