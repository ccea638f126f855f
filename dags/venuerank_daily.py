"""
### The daily ranking

Collects from each source, then matches venues, detects signals, reads reviews, trains and publishes.
A source that fails shows as a failed `collect` task while the ranking goes on. A backfill, or a run
with a **Day**, collects nothing and leaves the current release in place.
"""

from typing import Any

from airflow.sdk import DAG, Param, chain, task

from venuerank.airflow import tasks
from venuerank.airflow.timetable import WholeDaysTimetable
from venuerank.workspace import Workspace

settings = Workspace.open().settings

with DAG(
    "venuerank_daily",
    schedule=WholeDaysTimetable(f"0 {settings.hour} * * *", timezone=settings.zone),
    catchup=False,
    max_active_runs=1,
    default_args=tasks.TASK_DEFAULTS,
    doc_md=__doc__,
    tags={"venuerank"},
    params={
        "collect": Param(
            True, "Crawl the sites and import the folders first.", type="boolean", title="Collect"
        ),
        "day": Param(
            None,
            "Backfill this day instead of ranking today.",
            type=["null", "string"],
            format="date",
            title="Day",
        ),
        "model": Param(
            None, "Publish this model instead of the configured one.", type=["null", "string"], title="Model"
        ),
    },
) as dag:
    sources = task(task_id="sources")(tasks.list_sources)()
    collect = task(task_id="collect", map_index_template="{{ task.op_kwargs['name'] }}")(tasks.collect_source)

    def stage(name: str, **options: Any) -> Any:
        # Two days at a time bounds the memory that a wide backfill takes.
        return task(task_id=name, max_active_tis_per_dag=2, multiple_outputs=False, **options)(
            tasks.run_stage
        )(name)

    publish = stage("publish")
    publish.operator.operator_extra_links = (tasks.ReleaseLink(),)
    chain(
        collect.expand(name=sources),
        stage("match", trigger_rule="all_done"),
        stage("detect"),
        stage("understand"),
        stage("train"),
        publish,
        stage("prune"),
    )
