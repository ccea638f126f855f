"""
### The weekly search

Runs the full Bald Eagle Search over the LSTM's hyperparameters. Later daily runs train with its result.
"""

from airflow.sdk import DAG, CronTriggerTimetable, task

from venuerank.airflow import tasks
from venuerank.workspace import Workspace

settings = Workspace.open().settings

with DAG(
    "venuerank_tune",
    # On Sundays, half a day away from the daily run, so that the two do not share the cores.
    schedule=CronTriggerTimetable(f"0 {(settings.hour + 12) % 24} * * 0", timezone=settings.zone),
    catchup=False,
    max_active_runs=1,
    default_args=tasks.TASK_DEFAULTS,
    doc_md=__doc__,
    tags={"venuerank"},
) as dag:
    task(task_id="tune", multiple_outputs=False)(tasks.run_search)()
