"""The gate inside Airflow: its login, and its users' rights on the daily DAG."""

from typing import Literal

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.core_api.security import bearer_scheme, get_user, requires_access_dag
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from venuerank.web.access import Role, way_back

DAG_ID = "venuerank_daily"
RIGHTS: dict[Literal["PUT", "GET"], Role] = {"PUT": Role.EDITOR, "GET": Role.READER}


class AirflowGate:
    """Airflow puts no login in front of a plugin's routes by itself."""

    hint = f"Airflow's users need the right to read the DAG {DAG_ID}, and to edit it for changes."

    async def role(self, request: Request) -> Role:
        try:
            user = await get_user(request, None, await bearer_scheme(request))
        except HTTPException:
            raise HTTPException(401, "Sign in to Airflow first.") from None
        for method, role in RIGHTS.items():
            try:
                await run_in_threadpool(requires_access_dag(method, param_dag_id=DAG_ID), request, user)
            except HTTPException:
                continue
            return role
        raise HTTPException(403, self.hint)

    def login_url(self, request: Request) -> str:
        return get_auth_manager().get_url_login(next_url=way_back(request))

    def has_session(self, request: Request) -> bool:
        return False  # Airflow's own menu signs out
