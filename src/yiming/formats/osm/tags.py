"""What an object's tags say that it is."""

from typing import Any

from yiming.formats.osm.objects import Tags

# The first of these keys that an object has says what it is.
_CATEGORY_KEYS = (  # noqa: SIM905
    "place highway railway waterway natural aeroway amenity leisure tourism historic shop office "
    "craft healthcare emergency military man_made power aerialway public_transport boundary "
    "landuse water route route_master bridge tunnel junction barrier building site type"
).split()
_LINEAR_KEYS = {"highway", "railway", "waterway", "barrier", "aerialway", "route", "boundary"}
_AREAS_AMONG_LINES = {"waterway=riverbank", "waterway=dock", "railway=station", "railway=platform"}
_LINES_AMONG_AREAS = {"natural=coastline", "natural=cliff", "natural=ridge", "natural=tree_row"}


def category_tag(tags: Tags) -> str:
    """The tag that says what an object is, such as highway=residential."""
    if tags.get("natural") == "water" and "water" in tags:
        return f"water={tags['water']}"
    present = [key for key in _CATEGORY_KEYS if tags.get(key, "no") != "no"]
    telling = [key for key in present if tags[key] != "yes" and key != "type"]
    key = next(iter(telling or present), None)
    return f"{key}={tags[key]}" if key else ""


def is_named(tags: Any) -> bool:
    return "name" in tags or "name:en" in tags


def is_area(tags: Tags) -> bool:
    """Whether a closed way with these tags is the area inside it, as a ring road is not."""
    category = category_tag(tags)
    linear = category.partition("=")[0] in _LINEAR_KEYS and category not in _AREAS_AMONG_LINES
    return tags.get("area", "no" if linear or category in _LINES_AMONG_AREAS else "yes") != "no"
