"""What the DAGs' tasks call. Parsing a DAG imports this module, so heavy code is imported in the calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from airflow.sdk import BaseOperatorLink, conf, get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
from airflow.sdk.execution_time.xcom import XCom
from airflow.sdk.log import mask_secret

from venuedata.errors import UserError
from venuerank.workspace import Workspace


def list_sources() -> list[str]:
    from venuerank.pipeline import sources_to_collect

    with _task() as (workspace, _):
        return sources_to_collect(workspace) if get_current_context()["params"]["collect"] else []


def collect_source(name: str) -> dict[str, Any]:
    from venuerank.steps.collect import collect

    with _task() as (workspace, day):
        return collect(workspace, day, name)


def run_stage(name: str) -> dict[str, Any]:
    from venuerank.pipeline import STAGES, has_venues

    with _task() as (workspace, day):
        if name == next(iter(STAGES)) and not has_venues(workspace, day):
            raise AirflowSkipException("Nothing to rank.")
        return STAGES[name](workspace, day)


def run_search() -> dict[str, Any]:
    from venuerank.steps.tune import tune

    with _task() as (workspace, day):
        return tune(workspace, day)


def _report(context: Any) -> None:
    """Airflow calls this once a task's last try has failed, even if its process was killed."""
    from venuerank.steps.trouble import report_broken_source, report_failure

    workspace, day = _resolve(context)
    error = context.get("exception")
    error = (error.__cause__ or error) if isinstance(error, BaseException) else UserError("its process died")
    instance = context["ti"]
    if instance.task_id == "collect":
        report_broken_source(workspace, instance.xcom_pull("sources")[instance.map_index], day, error)
    else:
        report_failure(workspace, instance.task_id, day, error)


TASK_DEFAULTS = {
    "retries": 2,
    "retry_delay": timedelta(minutes=1),
    "execution_timeout": timedelta(hours=12),
    "on_failure_callback": _report,
    "weight_rule": "upstream",  # a backfill finishes a day first, so that the next can start from it
}


class ReleaseLink(BaseOperatorLink):
    """A button on the publish task that opens the release it made."""

    name = "Release"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        counts = XCom.get_value(ti_key=ti_key, key="return_value")
        root = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
        return f"{root}/venuerank/releases/{counts['release']}" if counts else ""


def _resolve(context: Any) -> tuple[Workspace, date]:
    from venuerank.steps.days import resolve_day

    run, params = context["dag_run"], context["params"]
    workspace = Workspace.open().publishing(params.get("model"))
    if run.run_type == "backfill":
        named = run.logical_date.astimezone(ZoneInfo(workspace.settings.zone)).date()
    else:
        named = date.fromisoformat(params["day"]) if params.get("day") else None
    return resolve_day(workspace, named, (run.start_date or run.run_after).timestamp())


@contextmanager
def _task() -> Iterator[tuple[Workspace, date]]:
    """The running task's workspace and day. What only the user can mend fails at once, without retries."""
    from venuerank.store.database import StoreError

    try:
        workspace, day = _resolve(get_current_context())
        if workspace.settings.webhook:
            mask_secret(workspace.settings.webhook.get_secret_value())
        yield workspace, day
    except StoreError:
        raise
    except UserError as error:
        raise AirflowFailException(str(error)) from error
