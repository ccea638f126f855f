"""A daily schedule whose backfills cover whole days. The package's entry point registers it with Airflow."""

from datetime import datetime, time

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction
from airflow.timetables.trigger import CronTriggerTimetable


class WholeDaysTimetable(CronTriggerTimetable):
    """Airflow reads a backfill's last day as its first instant, which would leave out that day's run."""

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        if restriction.earliest and restriction.latest:
            first, last = self._named_day(restriction.earliest), self._named_day(restriction.latest)
            restriction = restriction._replace(earliest=first, latest=last.end_of("day"))
        return super().next_dagrun_info(
            last_automated_data_interval=last_automated_data_interval, restriction=restriction
        )

    def _named_day(self, bound: datetime) -> pendulum.DateTime:
        """The local start of the day that a bound names. A bare date reaches us as midnight in UTC."""
        utc = pendulum.instance(bound).in_timezone("UTC")
        day = utc if utc.time() == time() else utc.in_timezone(self._timezone)
        return pendulum.datetime(day.year, day.month, day.day, tz=self._timezone)


class TimetablePlugin(AirflowPlugin):
    name = "venuerank_timetable"
    timetables = [WholeDaysTimetable]
