"""What the operator can set about a folder of exports."""

from venuedata.options import Options


class Folder(Options):
    """A folder whose files are imported at each run."""

    name: str
    """Names the source in logs and the Airflow graph."""
    folder: str
    """Its path, absolute or from the home."""
