// A bilingual map in a container, from the data that yiming.maps.web.map_data makes.
// Names reach the page through textContent alone.
"use strict";

const YimingMap = (() => {
  const ACCENT = "#d9480f";
  const REACH = 10; // Pixels from a dot within which a click picks it.
  const WHOLE_MAP = "全图 Whole map";
  const OUTSIDE = "此地在地图范围之外 This place lies outside the map";
  const UNLOCATED = "此地没有位置 This place has no position";

  function element(tag, className, text = "", lang = "") {
    const made = Object.assign(document.createElement(tag), { className, textContent: text });
    if (lang) made.lang = lang;
    return made;
  }

  class BilingualMap {
    #data;
    #plane;
    #map;
    #onSelect;
    #language = "both";
    #chosen = [];
    #absences;
    #dots;
    #labels = L.layerGroup();
    #highlight = L.layerGroup();
    #overlay = L.svg();
    #notice = element("div", "yiming-notice");
    #rulerFont;
    #ruler = document.createElement("canvas").getContext("2d");

    constructor(container, data, { onSelect = () => {}, onMove = () => {} } = {}) {
      [this.#data, this.#onSelect, this.#plane] = [data, onSelect, new YimingBase.Plane(data)];
      this.#absences = new Map([
        ...data.unlocated.map((row) => [row, UNLOCATED]),
        ...data.outside.map((row) => [row, OUTSIDE]),
      ]);
      this.#dots = [...data.dots.keys()].filter((row) => data.dots[row]);
      container.classList.add("yiming-map");
      container.style.background = data.land;
      const map = (this.#map = L.map(container, {
        attributionControl: false,
        renderer: L.canvas({ padding: 0.3 }),
        fadeAnimation: false,
        zoomControl: false,
        zoomSnap: 0.05,
        minZoom: 0,
        maxZoom: 20,
      }));
      this.showAll();
      YimingBase.addShapes(map, data, this.#plane);
      YimingBase.addDots(map, data, this.#plane, this.#dots);
      this.#addControls();
      this.#highlight.addTo(map);
      this.#labels.addTo(map);
      map.on("moveend", () => (this.#writeLabels(), onMove()));
      map.on("click", ({ containerPoint }) => onSelect(this.#dotAt(containerPoint)));
      new ResizeObserver(() => map.invalidateSize()).observe(container);
      this.#writeLabels();
    }

    /** Go back to the opening view. */
    showAll() {
      this.#map.fitBounds(this.#plane.latLngs(this.#data.view), { animate: false });
    }

    /** Give rows new Chinese names: {row: name}. */
    rename(names) {
      Object.assign(this.#data.chinese, names);
      this.#writeLabels();
    }

    /** Say whose labels are "pinned" or "hidden": {row: state}. Any other state is automatic. */
    setLabelStates(states) {
      for (const [row, state] of Object.entries(states)) {
        const feature = this.#data.features[row];
        if (state === "pinned" || state === "hidden") this.#data.labelStates[feature] = state;
        else delete this.#data.labelStates[feature];
      }
      this.#writeLabels();
    }

    /** Show "both" languages, or only "zh" or "en". */
    setLanguage(language) {
      this.#language = language;
      this.#writeLabels();
    }

    /** Why a row cannot be shown, in both languages; undefined if it can. */
    absence(row) {
      return this.#absences.get(row);
    }

    /** The rows whose anchors are in view. */
    rowsInView() {
      const [pixel, size, { anchors, names }] = [this.#viewPixels(), this.#map.getSize(), this.#data];
      return [...names.keys()].filter((row) => {
        const [x, y] = pixel(anchors[2 * row], anchors[2 * row + 1]);
        return x >= 0 && y >= 0 && x <= size.x && y <= size.y && !this.#absences.has(row);
      });
    }

    /**
     * Mark a row's feature, or none (null), with a line to its origin. With `move`, both are brought
     * into view; without, the map only slides if the feature is under a panel.
     */
    select(row, origin = null, { move = true } = {}) {
      const isShown = (each) => each !== null && !this.#absences.has(each);
      this.#chosen = isShown(row) ? [row, origin].filter(isShown) : [];
      this.#notice.textContent = this.absence(row) ?? "";
      const places = this.#chosen.map((each) => this.#anchor(each));
      const outlines = places.length ? this.#outlines(row) : [];
      this.#mark(places, outlines);
      if (places.length) this.#reveal(row, move ? [...places, ...outlines.flat()] : places.slice(0, 1), move);
      this.#writeLabels();
    }

    /** The lines and rings of all the rows of a feature, such as the ways of a street. */
    #outlines(row) {
      const { shapes, features } = this.#data;
      const own = shapes.filter(([, other]) => other >= 0 && features[other] === features[row]);
      return own.flatMap(([, , , paths]) => paths.map((path) => this.#plane.latLngs(path)));
    }

    #mark(places, outlines) {
      const style = { color: ACCENT, weight: 2, interactive: false, renderer: this.#overlay };
      const mark = (layer) => this.#highlight.addLayer(layer);
      this.#highlight.clearLayers();
      if (outlines.length) mark(L.polyline(outlines, { ...style, weight: 4, opacity: 0.45, className: "yiming-outline" }));
      if (places.length > 1) mark(L.polyline(places, { ...style, dashArray: "6 5", className: "yiming-link" }));
      places.forEach((place, n) => {
        const fillColor = n ? "#fff" : ACCENT;
        mark(L.circleMarker(place, { ...style, radius: 5, fillOpacity: 1, fillColor, className: "yiming-mark" }));
      });
    }

    /** Bring places into the part of the map that no panel covers. */
    #reveal(row, places, mayZoom) {
      const [map, size] = [this.#map, this.#map.getSize()];
      const [left, top, right, bottom] = this.#clearBox();
      const [dx, dy] = [Math.min(110, (right - left) / 3), Math.min(70, (bottom - top) / 3)];
      const room = { paddingTopLeft: [left + dx, top + dy], paddingBottomRight: [size.x - right + dx, size.y - bottom + dy] };
      const slack = mayZoom ? 0.9 : 0.2;
      const isClear = places.map((place) => map.latLngToContainerPoint(place)).every(({ x, y }) =>
        x > left + slack * dx && x < right - slack * dx && y > top + slack * dy && y < bottom - slack * dy);
      // The present zoom is kept unless it is far from the one that suits the feature.
      const suited = Math.min(18, this.#data.zooms[row] + 2.5);
      const maxZoom = map.getZoom() > suited + 3 ? suited : Math.max(map.getZoom(), suited);
      if (mayZoom && (!isClear || Math.abs(map.getZoom() - maxZoom) > 1)) {
        map.fitBounds(places, { ...room, maxZoom, animate: false });
      } else if (!isClear && this.#panels().length) {
        const { x, y } = map.latLngToContainerPoint(places[0]);
        const isNear = ([west, north, east, south]) => x > west - dx && x < east + dx && y > north - 20 && y < south + 20;
        if (this.#panels().some(isNear)) map.panInside(places[0], { ...room, animate: false });
      }
    }

    /** The left, top, right and bottom of what `selector` finds, in the map's pixels. */
    #boxes(selector) {
      const { left, top } = this.#map.getContainer().getBoundingClientRect();
      return [...document.querySelectorAll(selector)]
        .map((each) => each.getBoundingClientRect())
        .filter(({ width, height }) => width && height)
        .map((box) => [box.left - left, box.top - top, box.right - left, box.bottom - top]);
    }

    #panels() {
      return this.#boxes(".yiming-over-map");
    }

    /** The largest box that is left when each panel is cut off by a straight edge. */
    #clearBox() {
      const { x, y } = this.#map.getSize();
      const area = ([left, top, right, bottom]) => Math.max(0, right - left) * Math.max(0, bottom - top);
      const cut = ([left, top, right, bottom], panel) => [
        [Math.max(left, panel[2]), top, right, bottom],
        [left, Math.max(top, panel[3]), right, bottom],
        [left, top, Math.min(right, panel[0]), bottom],
        [left, top, right, Math.min(bottom, panel[1])],
      ].sort((a, b) => area(b) - area(a))[0];
      return this.#panels().reduce(cut, [0, 0, x, y]);
    }

    #anchor(row) {
      return this.#plane.latLng(this.#data.anchors[2 * row], this.#data.anchors[2 * row + 1]);
    }

    #viewPixels() {
      return this.#plane.pixels(this.#map.getZoom(), this.#map.getPixelBounds().min);
    }

    #addControls() {
      const whole = element("button", "yiming-whole", "⌂");
      Object.assign(whole, { type: "button", title: WHOLE_MAP, ariaLabel: WHOLE_MAP, onclick: () => this.showAll() });
      L.DomEvent.disableClickPropagation(whole);
      this.#notice.role = "status";
      const control = (content, position) => Object.assign(L.control({ position }), { onAdd: () => content });
      [
        control(element("div", "yiming-credit", this.#data.credit), "bottomright"),
        L.control.zoom({ position: "bottomright" }),
        control(whole, "bottomright"),
        L.control.scale({ imperial: false }),
        control(this.#notice, "bottomleft"),
      ].forEach((each) => each.addTo(this.#map));
    }

    #dotAt(point) {
      const pixel = this.#viewPixels();
      let [nearest, least] = [null, REACH];
      for (const row of this.#dots) {
        const [x, y] = pixel(this.#data.anchors[2 * row], this.#data.anchors[2 * row + 1]);
        const distance = Math.hypot(x - point.x, y - point.y);
        if (distance < least) [nearest, least] = [row, distance];
      }
      return nearest;
    }

    /** A row's lines of text with their languages. One that would repeat the other is left out. */
    #lines(row) {
      const [chinese, english] = [this.#data.chinese[row], this.#data.names[row]];
      const wanted = { both: [chinese, english], zh: [chinese || english], en: [english || chinese] };
      const texts = new Set(wanted[this.#language].filter(Boolean));
      return [...texts].map((text) => [text, text === english ? "en" : "zh-Hans"]);
    }

    #writeLabels() {
      const map = this.#map;
      const { fontFamily } = getComputedStyle(map.getContainer());
      const { labels, shields } = YimingLabels.place(this.#data, {
        size: map.getSize(),
        zoom: map.getZoom(),
        covered: this.#boxes(".leaflet-control, .yiming-over-map").map(([left, top, right, bottom]) =>
          [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]),
        chosen: this.#chosen,
        isOnMap: (row) => !this.#absences.has(row),
        pixel: this.#viewPixels(),
        lines: (row) => this.#lines(row),
        width: (text, size, bold) => {
          const font = `${bold ? 700 : 400} 100px ${fontFamily}`;
          if (font !== this.#rulerFont) this.#ruler.font = this.#rulerFont = font;
          return (this.#ruler.measureText(text).width * size) / 100;
        },
      });
      this.#labels.clearLayers();
      for (const label of labels) this.#labels.addLayer(this.#label(label));
      for (const { number, kind, x, y } of shields) {
        const shield = element("div", "yiming-shield", number);
        shield.style.background = kind.shield;
        this.#labels.addLayer(this.#marker(shield, x, y));
      }
    }

    #marker(html, x, y) {
      const icon = L.divIcon({ html, className: "", iconSize: [0, 0] });
      return L.marker(this.#map.containerPointToLatLng([x, y]), { icon, keyboard: false });
    }

    #label({ row, kind, lines, x, y, angle, anchor, isDot, isSteep }) {
      const label = element("div", "yiming-label");
      label.dataset.row = row;
      label.classList.toggle("yiming-chosen", row === this.#chosen[0]);
      for (const { text, lang, size, bold } of lines) {
        const line = label.appendChild(element("div", "", text, lang));
        Object.assign(line.style, { fontSize: `${size}px`, fontWeight: bold ? 700 : 400 });
        if (isSteep && /^[\p{Script=Han}·]+$/u.test(text)) {
          line.replaceChildren(...[...text].map((character) => element("span", "yiming-upright", character)));
        }
      }
      const [dx, dy] = isDot ? [x - anchor[0], y - anchor[1]] : [0, 0];
      Object.assign(label.style, {
        color: kind.ink,
        textAlign: dx > 0 ? "left" : dx < 0 ? "right" : "center",
        transform: `translate(-50%, -50%) translate(${dx}px, ${dy}px) rotate(${angle}rad)`,
      });
      const html = element("div", "");
      if (isDot && !this.#chosen.includes(row)) {
        html.appendChild(element("i", `yiming-dot yiming-${kind.marker}`)).style.background = kind.dot;
      }
      html.append(label);
      return this.#marker(html, x - dx, y - dy).on("click", () => this.#onSelect(row));
    }
  }

  return { create: (...parameters) => new BilingualMap(...parameters), element };
})();
