"""GeoJSON features as venues. OpenStreetMap's tags are translated; other properties are read as columns."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from crawler.files.objects import Object, Objects

_KINDS = ("amenity", "shop", "tourism", "leisure")
_GONE = ("disused:amenity", "abandoned:amenity", "was:amenity", "disused:shop")
_COMFORTS = (
    "outdoor_seating",
    "takeaway",
    "delivery",
    "wheelchair",
    "breakfast",
    "lunch",
    "live_music",
    "dog",
)
# Tags whose names mean something else as columns: a hotel's stars, a survey's source, a relation's type.
_FALSE_FRIENDS = {
    "stars",
    "source",
    "type",
    "comment",
    "user",
    "uid",
    "timestamp",
    "place",
    "reviews",
    "tags",
}


def is_feature(item: Object) -> bool:
    return item.get("type") == "Feature" or {"geometry", "properties"} <= item.keys()


def venues(features: Objects) -> Iterator[tuple[int, Any]]:
    for number, feature in features():
        yield number, _venue(feature) if isinstance(feature, dict) else feature


def _venue(feature: Object) -> Object:
    properties = _known(feature.get("properties"))
    properties |= _known(properties.get("tags"))  # as Overpass's older converter nests them
    if properties.keys() & {*_KINDS, *_GONE, "osm_id", "@id"}:
        properties = {key: value for key, value in properties.items() if key not in _FALSE_FRIENDS} | _osm(
            properties
        )
    own_id = feature.get("id", properties.get("@id", properties.get("osm_id")))
    return _known({"id": own_id}) | properties | _centre(feature.get("geometry"))


def _osm(tags: Object) -> Object:
    kinds = [tags[key] for key in (*_KINDS, *_GONE, "cuisine") if key in tags]
    offered = [
        key.removeprefix("diet:")
        for key, value in tags.items()
        if (key in _COMFORTS or key.startswith("diet:")) and value in ("yes", "only")
    ]
    street = " ".join(str(tags[key]) for key in ("addr:housenumber", "addr:street") if key in tags)
    translated = {
        "categories": ";".join(map(str, kinds)).replace("_", " "),
        "tags": ";".join(offered).replace("_", " "),
        "address": street or tags.get("addr:full"),
        "city": tags.get("addr:city"),
        "phone": tags.get("phone") or tags.get("contact:phone"),
        "url": tags.get("website") or tags.get("contact:website"),
        "closed": bool(tags.keys() & _GONE and not tags.keys() & _KINDS),
    }
    return {key: value for key, value in translated.items() if value}


def _centre(geometry: Any) -> Object:
    """The mean of a building's corners is near enough to its middle."""
    points = sorted(set(_points(_known(geometry).get("coordinates"))))
    if not points:
        return {}
    lon, lat = (round(fmean(axis), 7) for axis in zip(*points, strict=True))
    return {"lat": lat, "lon": lon}


def _points(coordinates: Any) -> Iterator[tuple[float, float]]:
    if not isinstance(coordinates, list):
        return
    try:
        yield float(coordinates[0]), float(coordinates[1])
    except (TypeError, ValueError, IndexError):
        for inner in coordinates:
            yield from _points(inner)


def _known(mapping: Any) -> Object:
    return (
        {key: value for key, value in mapping.items() if value is not None}
        if isinstance(mapping, dict)
        else {}
    )
