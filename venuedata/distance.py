"""Distance over the Earth's surface."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

EARTH_RADIUS_KM = 6371.0088


def distance_km(lat: ArrayLike, lon: ArrayLike, to_lat: ArrayLike, to_lon: ArrayLike) -> NDArray[np.float64]:
    """Haversine distance between points in degrees. Arrays broadcast; a NaN coordinate gives NaN."""
    north, east, to_north, to_east = (np.radians(degrees) for degrees in (lat, lon, to_lat, to_lon))
    across = np.cos(north) * np.cos(to_north) * np.sin((to_east - east) / 2) ** 2
    haversine = np.sin((to_north - north) / 2) ** 2 + across
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
