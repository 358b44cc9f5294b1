"""Questions to finished tables."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "follow_ups",
        sa.Column("session_id", sa.String(), sa.ForeignKey("sessions.id"), primary_key=True),
        sa.Column("table_id", sa.String(), sa.ForeignKey("sessions.id"), nullable=False),
        sa.Column("asked", sa.JSON(), nullable=False),
        sa.Column("answered", sa.JSON(), nullable=False),
    )
    op.create_index("ix_follow_ups_table_id", "follow_ups", ["table_id"])
