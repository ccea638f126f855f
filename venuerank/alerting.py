"""Tells the operator: in the log, in the store, and through the webhook if one is set."""

import logging
from collections.abc import Iterable
from datetime import UTC, datetime

import requests

from venuerank.store.alerts import Alert, alerts, list_alerts, mark_sent, record_alert
from venuerank.workspace import Workspace

WEBHOOK_SECONDS = 10

log = logging.getLogger(__name__)


def raise_alerts(workspace: Workspace, raised: Iterable[Alert], *, webhook: bool = True) -> int:
    """Returns how many were new. Alerts that the webhook did not accept earlier are offered again."""
    owed = webhook and workspace.settings.webhook is not None
    with workspace.store.writing() as connection:
        new = [alert for alert in raised if record_alert(connection, alert, owed=owed)]
    for alert in new:
        log.warning("Alert (%s): %s", alert.kind, alert.message)
    if owed:
        _send_owed(workspace)
    return len(new)


def post_alert(workspace: Workspace, alert: Alert) -> bool:
    """Whether the webhook accepted the alert."""
    if workspace.settings.webhook is None:
        return False
    # Chat services show `text`, and would read these three characters as mentions and links.
    text = alert.message.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    time = datetime.fromtimestamp(alert.time, UTC).isoformat()
    body = {"id": alert.alert_id, "kind": alert.kind, "time": time, "message": alert.message, "text": text}
    try:
        address = workspace.settings.webhook.get_secret_value()
        requests.post(address, json=body, timeout=WEBHOOK_SECONDS).raise_for_status()
    except requests.RequestException as error:
        # The error's own text holds the address, which is a secret.
        cause = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
        log.warning("The webhook did not accept an alert (%s); the next run offers it again.", cause)
        return False
    return True


def _send_owed(workspace: Workspace) -> None:
    with workspace.lock("webhook"):
        with workspace.store.reading() as connection:
            owed = list_alerts(connection, alerts.c.owed)
        for alert in reversed(owed):
            if not post_alert(workspace, alert):
                return
            with workspace.store.writing() as connection:
                mark_sent(connection, alert)
