"""Where the stages that grow with the data run: in this process, or on a Spark cluster."""

from functools import partial
from importlib.util import find_spec

from venuedata.errors import UserError
from venuedata.parts import Engine, locally
from venuerank.workspace import Workspace


def engine_of(workspace: Workspace) -> Engine:
    """A cluster is contacted only once there is work for it."""
    if workspace.settings.engine == "local":
        return locally
    if not all(map(find_spec, ("pyspark", "pyarrow", "pandas"))):
        raise UserError(
            """engine = "spark" needs the spark extra: pip install '.[spark]' in venuerank's folder."""
        )
    from venuerank.engines.spark import on_spark

    return partial(on_spark, workspace)
