"""Parameter types that several commands share."""

from datetime import date

import click


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(f'"{text}" is not a day; write it as 2026-03-31.') from None


DAY = click.types.FuncParamType(_day)
DAY.name = "day"
