"""A daily schedule whose backfills cover whole days. The package's entry point registers it with Airflow."""

from datetime import datetime, time

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction
from airflow.timetables.trigger import CronTriggerTimetable


class WholeDaysTimetable(CronTriggerTimetable):
    """Runs at the cron's hour, and gives a backfill one run at the start of each day from first to last.

    Airflow's own timetable reads the last day as its first instant and leaves it out. It also takes a
    backfill for the start of the schedule, and at once makes up today's run, which crawls.
    """

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        last = last_automated_data_interval
        if restriction.earliest and restriction.latest:
            day = self._named_day(restriction.earliest)
            if last:
                day = last.start.in_timezone(self._timezone).add(days=1).start_of("day")
            # Its one second of width tells a backfill's run from a scheduled one, which has none.
            run = DagRunInfo.interval(day.in_timezone("UTC"), day.add(seconds=1).in_timezone("UTC"))
            return run if day <= self._named_day(restriction.latest) else None
        scheduled = last if last and last.start == last.end else None
        return super().next_dagrun_info(last_automated_data_interval=scheduled, restriction=restriction)

    def _named_day(self, bound: datetime) -> pendulum.DateTime:
        """The local start of the day that a bound names. A bare date reaches us as midnight in UTC."""
        utc = pendulum.instance(bound).in_timezone("UTC")
        day = utc if utc.time() == time() else utc.in_timezone(self._timezone)
        return pendulum.datetime(day.year, day.month, day.day, tz=self._timezone)


class TimetablePlugin(AirflowPlugin):
    name = "venuerank_timetable"
    timetables = [WholeDaysTimetable]
