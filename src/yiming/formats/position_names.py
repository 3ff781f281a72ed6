"""The usual names of the columns that hold a row's position."""

from yiming.formats.table import WGS84, Table

# The usual names of the x column and of the y column, and the system that they imply.
COORDINATE_COLUMNS = (
    (
        ("lon", "longitude", "lng", "long", "prim_long_dec", "crd_longitude", "decimalLongitude",
         "longitude_deg", "lon_dd", "long_dd", "intptlong", "stop_lon", "geom:longitude", "经度"),
        ("lat", "latitude", "prim_lat_dec", "crd_latitude", "decimalLatitude", "latitude_deg",
         "lat_dd", "intptlat", "stop_lat", "geom:latitude", "纬度"),
        WGS84,
    ),
    (("x", "point_x", "easting"), ("y", "point_y", "northing"), None),
)  # fmt: skip
# `with_wkt` numbers its column if the table has a wkt of its own, so the highest is the latest.
WKT_COLUMNS = ("wkt_4", "wkt_3", "wkt_2", "wkt", "geometry", "geom", "the_geom", "wkt_geom")


def may_have_positions(table: Table) -> bool:
    """Whether a table has geometry or any such column. This loads no library for geometry."""
    x_names = [name for names, _, _ in COORDINATE_COLUMNS for name in names]
    return table.shapes is not None or bool(table.matching([*WKT_COLUMNS, *x_names]))
