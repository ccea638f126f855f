"""Fills in the pages' templates. Everything is escaped, and every address works under a mount prefix."""

import re
from datetime import date, datetime, time
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from recommender.ranking.reasons import distance
from venuedata.counting import counted
from venuerank.web.access import Role, role_of
from venuerank.web.cards import card_reasons


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    settings = request.app.state.workspace.settings
    page = _TEMPLATES.get_template(template).render(
        url=partial(address, request),
        status=status,
        may_read=role_of(request) >= Role.READER,
        may_edit=role_of(request) >= Role.EDITOR,
        may_sign_in=role_of(request) is Role.LOCAL,
        login_url=request.app.state.gate.login_url(request),
        has_session=request.app.state.gate.has_session(request),
        web=settings.web,
        when=partial(_when, zone=settings.zone),
        **values,
    )
    return HTMLResponse(page, status)


def address(request: Request, path: str, name: object = "", /, **query: object) -> str:
    """`name` is an id, which may hold any character. Blank parameters are left out."""
    given = urlencode({key: value for key, value in query.items() if value}, safe=",:;")
    return f"{request.scope['root_path']}{path}{quote(str(name), safe=':')}{'?' if given else ''}{given}"


def go_back(request: Request, back: str) -> RedirectResponse:
    """To the address that a form came with, if it is on this site."""
    # Browsers read two leading slashes, or a slash and a backslash, as another site.
    is_local = re.fullmatch(r"/(?![/\\])[!-~]*", back)
    return RedirectResponse(back if is_local else address(request, "/"), 303)


def site_of(link: str | None) -> str | None:
    """The host of a web address. None for any other kind, such as `javascript:`, which must not be linked."""
    try:
        parts = urlsplit(link or "")
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") else None


def _when(moment: float, zone: str) -> str:
    local = datetime.fromtimestamp(moment, ZoneInfo(zone))
    return spell_day(local) + (
        f", {local:%H:%M}" if local.time() != time.min else ""
    )  # dates alone are midnight


def spell_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _figure(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    if isinstance(value, dict):
        return ", ".join(f"{_words(name)} {_figure(part)}" for name, part in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(_figure, value)) or "none"
    return "none" if value is None else str(value)


def _signed(value: float) -> str:
    return f"{value:+z.2f}".replace("-", "−")


def _words(name: str) -> str:
    return name.replace("_", " ")


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else "{} min {} s".format(*divmod(round(seconds), 60))


def _list_title(name: str) -> str:
    title = name.partition(":")[2] or name
    return title[:1].upper() + title[1:]


_TEMPLATES = Environment(
    loader=PackageLoader("venuerank.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    card_reasons=card_reasons,
    counted=counted,
    day=spell_day,
    distance=distance,
    duration=_duration,
    figure=_figure,
    list_title=_list_title,
    signed=_signed,
    site=site_of,
    words=_words,
)
