"""What the operator has been told, so that each thing is told once."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Table, Text

from venuerank.store.schema import metadata

alerts = Table(
    "alerts",
    metadata,
    Column("alert_id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("message", Text, nullable=False),
    Column("owed", Boolean, nullable=False),  # the webhook has yet to accept it
)


@dataclass(frozen=True)
class Alert:
    alert_id: str  # the same trouble has the same id; a signal's alert has the signal's
    kind: str  # a rule's name, `broken_source`, `failed_run` or `refused_release`
    time: int
    message: str


def record_alert(connection: sa.Connection, alert: Alert, *, owed: bool) -> bool:
    """False if the alert was raised before."""
    if list_alerts(connection, alerts.c.alert_id == alert.alert_id):
        return False
    connection.execute(alerts.insert().values(**vars(alert), owed=owed))
    return True


def list_alerts(
    connection: sa.Connection, *where: sa.ColumnElement[bool], limit: int | None = None
) -> list[Alert]:
    """The newest first."""
    columns = (alerts.c.alert_id, alerts.c.kind, alerts.c.time, alerts.c.message)
    query = sa.select(*columns).where(*where).order_by(alerts.c.time.desc(), alerts.c.alert_id)
    return [Alert(*row) for row in connection.execute(query.limit(limit))]


def mark_sent(connection: sa.Connection, alert: Alert) -> None:
    connection.execute(alerts.update().where(alerts.c.alert_id == alert.alert_id).values(owed=False))
