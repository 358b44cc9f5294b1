"""SQLModel calls this a session. In Roundtable that word means one question's life, so it is renamed here."""

from sqlmodel import Session

Transaction = Session
