"""Why a venue's events do not count."""

import sqlalchemy as sa

from venuerank.store.schema import checkins, reviews
from venuerank.store.signals import flags, signals, verdicts

OPERATOR = "the operator"


def discounts_by_cause(connection: sa.Connection, venue_ids: list[str], until: int) -> list[tuple[str, int]]:
    """How many events each rule flags before `until`, and the operator confirmed. They may overlap."""
    events = sa.union_all(
        *(
            sa.select(*table.primary_key).where(
                table.c.venue_id.in_(venue_ids), sa.func.coalesce(table.c.counts_from < until, sa.true())
            )
            for table in (reviews, checkins)
        )
    )
    cleared = sa.select(verdicts.c.event_id).where(verdicts.c.verdict == "clear")
    by_rule = (
        sa.select(signals.c.rule, sa.func.count(flags.c.event_id.distinct()))
        .join_from(flags, signals, flags.c.signal_id == signals.c.signal_id)
        .where(flags.c.event_id.in_(events), flags.c.event_id.not_in(cleared), flags.c.time < until)
        .group_by(signals.c.rule)
        .order_by(signals.c.rule)
    )
    confirmed = connection.scalar(
        sa.select(sa.func.count()).where(verdicts.c.verdict == "confirm", verdicts.c.event_id.in_(events))
    )
    counts = [(rule, count) for rule, count in connection.execute(by_rule)]
    return [*counts, (OPERATOR, confirmed)] if confirmed else counts
