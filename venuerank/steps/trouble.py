"""Makes a failed step heard of."""

import time
from datetime import date

from recommender.gate import RefusedError
from venuerank.alerting import post_alert, raise_alerts
from venuerank.steps.recording import describe
from venuerank.store.alerts import Alert
from venuerank.store.database import StoreError
from venuerank.workspace import Workspace


def report_failure(workspace: Workspace, step: str, day: date, error: BaseException) -> None:
    kind = "refused_release" if isinstance(error, RefusedError) else "failed_run"
    _report(workspace, kind, f"{step}:{day}", f"The run for {day} failed at {step}: {describe(error)}")


def report_broken_source(workspace: Workspace, source: str, day: date, error: BaseException) -> None:
    _report(
        workspace, "broken_source", f"{source}:{day}", f"The source {source} is broken: {describe(error)}"
    )


def _report(workspace: Workspace, kind: str, subject: str, message: str) -> None:
    alert = Alert(f"{kind}:{subject}", kind, int(time.time()), message)
    try:
        raise_alerts(workspace, [alert], webhook=not workspace.backfill)
    except (StoreError, OSError):  # a lost database or a full disk is the trouble most worth hearing of
        if not workspace.backfill:
            post_alert(workspace, alert)
