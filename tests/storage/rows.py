"""Rows to test with."""

from datetime import timedelta

from storage.rows import SessionRow, now


def draft(event="e1", **values):
    place = {"platform": "slack", "workspace": "T1", "channel": "C1", "asker_id": "U1", "asker_name": "Lead"}
    return SessionRow(event=event, expires_at=now() + timedelta(hours=1), **place | values)
