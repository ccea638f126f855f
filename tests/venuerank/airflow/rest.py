"""Drives Airflow through its REST API."""

import time

DAILY = "/api/v2/dags/venuerank_daily"
PATIENCE_SECONDS = 900


def eventually(ask, patience=PATIENCE_SECONDS):
    """The first true answer."""
    deadline = time.monotonic() + patience
    while not (answer := ask()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.5)
    return answer


def call(airflow, session, path, body=None):
    response = session.request("GET" if body is None else "POST", airflow.url + path, json=body, timeout=120)
    assert response.ok, response.text
    return response.json()


def finished_tasks(airflow, session, run_id, dag=DAILY):
    """Waits for the run to end. Returns each task's state, a mapped task under its source's name."""
    run = f"{dag}/dagRuns/{run_id}"
    eventually(lambda: call(airflow, session, run)["state"] in ("success", "failed"))
    tasks = call(airflow, session, f"{run}/taskInstances")["task_instances"]
    return {task["rendered_map_index"] or task["task_id"]: task["state"] for task in tasks}


def trigger(airflow, session, dag=DAILY, **conf):
    return call(airflow, session, f"{dag}/dagRuns", {"logical_date": None, "conf": conf})["dag_run_id"]
