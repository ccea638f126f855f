"""Puts venuerank's pages and API into the Airflow UI, behind Airflow's login."""

from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

PREFIX = "/venuerank"
ADDRESS = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/") + PREFIX


class Pages:
    """Every Airflow process imports this file, so the app is built only when a request reaches it."""

    @cached_property
    def app(self) -> Any:
        from venuerank.web.airflow import AirflowGate
        from venuerank.web.app import create_app
        from venuerank.workspace import Workspace

        return create_app(Workspace.open(), AirflowGate())

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await self.app(scope, receive, send)


class VenuerankPlugin(AirflowPlugin):
    name = "venuerank"
    fastapi_apps = [{"name": "venuerank", "app": Pages(), "url_prefix": PREFIX}]
    external_views = [
        {
            "name": "venuerank",
            "href": f"{ADDRESS}/",
            "icon": f"{ADDRESS}/static/icon.svg",
            "url_route": "venuerank",
            "destination": "nav",
            "nav_top_level": True,
        }
    ]
