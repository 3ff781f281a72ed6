// What lies under the labels of the web map: its areas, lines and dots.
"use strict";

const YimingBase = (() => {
  const CRS = L.CRS.EPSG3857;

  const lineWidth = (kind, zoom) => Math.max(0.6, kind.width * 1.4 ** Math.min(3, zoom - 15));

  /** The data's whole-number positions, as latitudes and longitudes or as pixels. */
  class Plane {
    constructor({ corner, unit }) {
      Object.assign(this, { corner, unit });
    }

    latLng(x, y) {
      return CRS.unproject(L.point(this.corner[0] + x * this.unit, this.corner[1] + y * this.unit));
    }

    latLngs(path) {
      return Array.from({ length: path.length / 2 }, (_, n) => this.latLng(path[2 * n], path[2 * n + 1]));
    }

    /** A function from the data's units to pixels at a zoom, counted from `topLeft`. */
    pixels(zoom, topLeft) {
      const { x, y } = CRS.latLngToPoint(this.latLng(0, 0), zoom).subtract(topLeft);
      const scale = (this.unit * CRS.scale(zoom)) / (2 * Math.PI * CRS.projection.R);
      return (east, north) => [x + east * scale, y - north * scale];
    }
  }

  /** One path for each kind's areas, then all casings, then all lines. */
  function addShapes(map, data, plane) {
    const { kinds, shapes, frame, edge } = data;
    const plain = { interactive: false, fillOpacity: 1, fillRule: "nonzero", smoothFactor: 0.5 };
    const [lines, areas] = [kinds.map(() => []), kinds.map(() => [])];
    for (const [kind, , isArea, paths] of shapes) {
      (isArea ? areas : lines)[kind].push(...paths.map((path) => plane.latLngs(path)));
    }
    const layers = [];
    const add = (draw, paths, kind, color, weight, more = {}) => {
      if (!color || !paths.length) return;
      layers.push({ kind, weight, path: draw(paths, { ...plain, color, ...more }).addTo(map) });
    };
    kinds.forEach((kind, n) => {
      const outline = kind.casing ?? kind.stroke ?? kind.fill;
      add(L.polygon, areas[n], kind, outline, () => 0.6, { fillColor: kind.fill });
    });
    kinds.forEach((kind, n) => {
      const bare = (zoom) => lineWidth(kind, zoom);
      if (!kind.casing) add(L.polyline, lines[n], kind, kind.stroke, bare, { dashArray: kind.dash?.join(" ") });
    });
    for (const [color, extra] of [["casing", 1.4], ["stroke", 0]]) {
      kinds.forEach((kind, n) => {
        if (kind.casing) add(L.polyline, lines[n], kind, kind[color], (zoom) => lineWidth(kind, zoom) + extra);
      });
    }
    if (edge) {
      const corners = (box) => [box.getSouthWest(), box.getNorthWest(), box.getNorthEast(), box.getSouthEast()];
      const rings = [L.latLngBounds([-90, -1080], [90, 1080]), L.latLngBounds(plane.latLngs(edge))].map(corners);
      L.polygon(rings, { ...plain, fillRule: "evenodd", color: data.beyond, weight: 0 }).addTo(map);
    }
    const restyle = () => {
      const zoom = map.getZoom();
      for (const { kind, weight, path } of layers) {
        const stroke = (!frame || zoom >= kind.drawn_from) && zoom <= kind.drawn_until;
        path.setStyle({ stroke, fill: stroke && Boolean(path.options.fillColor), weight: weight(zoom) });
      }
    };
    map.on("zoomend", restyle);
    restyle();
  }

  /** Every point, small. Where there is no other base, they draw the lie of the land. */
  function addDots(map, data, plane, rows) {
    const { anchors, kinds, rowKinds, frame, zooms } = data;
    const coastUntil = data.hasCoasts ? kinds.find(({ name }) => name === "land").drawn_until : -1;
    const layer = L.gridLayer({ pane: "shadowPane", noWrap: true, tileSize: 512, maxZoom: 20 });
    layer.createTile = (tile) => {
      const canvas = document.createElement("canvas");
      canvas.width = canvas.height = 512 * devicePixelRatio;
      const pen = canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.globalAlpha = 0.6;
      const pixel = plane.pixels(tile.z, L.point(tile.x, tile.y).multiplyBy(512));
      const radius = Math.min(2.2, Math.max(0.7, (tile.z - 4) / 3));
      // How many zooms before its label a dot appears.
      const lead = frame ? -1 : tile.z <= coastUntil ? 4 : Infinity;
      for (const row of rows) {
        const [x, y] = pixel(anchors[2 * row], anchors[2 * row + 1]);
        const kind = kinds[rowKinds[row]];
        if (x < -3 || y < -3 || x > 515 || y > 515 || tile.z < zooms[row] - lead) continue;
        pen.fillStyle = kind.dot;
        if (radius < 1.5) {
          pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        } else {
          pen.beginPath();
          pen.arc(x, y, radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
      return canvas;
    };
    layer.addTo(map);
  }

  return { Plane, addShapes, addDots };
})();
