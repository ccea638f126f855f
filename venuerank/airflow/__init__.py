"""venuerank under Airflow: what the DAGs' tasks call, their timetable, and a local Airflow to run them."""
