// Choosing the labels of one view: the most prominent first, and none over another.
// maps/placement.py does the same for print, where the scale and the fonts are known beforehand.
"use strict";

const YimingLabels = (() => {
  const CELL = 2; // Pixels on a side of one cell of the space that labels claim.
  const REPEAT = 420; // Pixels between two labels of one name.
  const ENGLISH = 0.8; // The size of the English line under a Chinese one.
  const LEADING = 1.15;
  const LONGEST_LINE = 24; // Letters, past which a name takes two lines. A Chinese character counts as two.
  const STRAIGHT = 0.97; // The least ratio of a stretch's chord to its length.
  const STEEP = (62 * Math.PI) / 180; // Past this slope a label reads downward, its Chinese upright.
  const SHIELD = { text: 10, height: 15, repeat: 450, after: 40 }; // Shields come after 40 labels.
  const MOST = 300; // Labels on a million pixels, halved for each zoom that they are early,
  const FEWEST = 24; // down to this.
  const WAITING = 80; // How many of the next labels' anchors a label tries to leave uncovered.

  /** The pixels that labels have claimed. */
  class Space {
    constructor(width, height) {
      this.columns = Math.ceil(width / CELL);
      this.rows = Math.ceil(height / CELL);
      this.taken = new Uint8Array(this.columns * this.rows);
    }

    /** Whether a box lies in view, with nothing claimed within `margin` of it. */
    isFree([x, y, width, height], margin) {
      const [right, bottom] = [x + width / 2, y + height / 2];
      if (x < width / 2 || y < height / 2) return false;
      if (right > this.columns * CELL || bottom > this.rows * CELL) return false;
      return this.#everyRow(x, y, width + 2 * margin, height + 2 * margin, (from, to) => {
        for (let cell = from; cell < to; cell++) if (this.taken[cell]) return false;
        return true;
      });
    }

    claim([x, y, width, height]) {
      this.#everyRow(x, y, width, height, (from, to) => this.taken.fill(1, from, to));
    }

    #everyRow(x, y, width, height, visit) {
      const left = Math.max(0, Math.floor((x - width / 2) / CELL));
      const right = Math.min(this.columns, Math.ceil((x + width / 2) / CELL));
      const top = Math.max(0, Math.floor((y - height / 2) / CELL));
      const bottom = Math.min(this.rows, Math.ceil((y + height / 2) / CELL));
      for (let row = top; row < bottom && left < right; row++) {
        if (!visit(row * this.columns + left, row * this.columns + right)) return false;
      }
      return true;
    }
  }

  const pairs = (numbers = []) => Array.from({ length: numbers.length / 2 }, (_, n) => numbers.slice(2 * n, 2 * n + 2));

  const isApart = ({ x, y }, others, pixels) => others.every((other) => Math.hypot(other.x - x, other.y - y) > pixels);

  /** Upright boxes that cover a label, which may be turned. */
  function boxesOf({ x, y, angle }, width, height) {
    if (!angle) return [[x, y, width, height]];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const count = Math.ceil((3 * width) / height);
    const step = width / count;
    const across = step * Math.abs(cos) + height * Math.abs(sin);
    const down = step * Math.abs(sin) + height * Math.abs(cos);
    return Array.from({ length: count }, (_, n) => {
      const along = (n + 0.5) * step - width / 2;
      return [x + along * cos, y + along * sin, across, down];
    });
  }

  /** Places round a dot, or on and just beside the anchor of an area. The best comes first. */
  function spotsAround([x, y], isDot, width, height) {
    const [dx, dy] = isDot ? [width / 2 + 7, height / 2 + 6] : [width / 2 - 4, height / 2 - 2];
    const corner = [isDot ? dx - 2 : dx, isDot ? dy - 4 : dy];
    const steps = [[1, 0], [-1, 0], [0, -1], [0, 1]].map(([right, down]) => [right * dx, down * dy]);
    const corners = [[1, -1], [1, 1], [-1, -1], [-1, 1]].map(([right, down]) => [right * corner[0], down * corner[1]]);
    const offsets = isDot ? [...steps, ...corners] : [[0, 0], ...steps.reverse(), ...corners];
    return offsets.map(([right, down]) => ({ x: x + right, y: y + down, angle: 0 }));
  }

  /** The straight stretches of a line that are in view and long enough, from the middle out. */
  function spotsAlong(points, width, inView) {
    const reached = [0];
    for (let n = 1; n < points.length; n++) {
      const [[x0, y0], [x1, y1]] = [points[n - 1], points[n]];
      reached.push(reached[n - 1] + Math.hypot(x1 - x0, y1 - y0));
    }
    const walker = () => {
      let n = 1;
      return (distance) => {
        while (n < points.length - 1 && reached[n] < distance) n++;
        const share = (distance - reached[n - 1]) / (reached[n] - reached[n - 1] || 1);
        return points[n - 1].map((start, axis) => start + share * (points[n][axis] - start));
      };
    };
    const [start, middle, end] = [walker(), walker(), walker()];
    const slack = reached.at(-1) - width;
    const spots = [];
    for (let from = (slack / 2) % 12; from >= 0 && from <= slack; from += 12) {
      const [x, y] = middle(from + width / 2);
      if (!inView(x, y)) continue;
      const [[x0, y0], [x1, y1]] = [start(from), end(from + width)];
      if (Math.hypot(x1 - x0, y1 - y0) < STRAIGHT * width) continue;
      const slope = Math.atan((y1 - y0) / (x1 - x0));
      spots.push({ x, y, angle: slope < -STEEP ? slope + Math.PI : slope });
    }
    const half = spots.length / 2;
    return spots
      .map((spot, n) => [Math.abs(n - half), spot])
      .sort((a, b) => a[0] - b[0])
      .map(([, spot]) => spot);
  }

  /** A long name as two lines: parted between the halves of a dual name, or else at a space. */
  function wrapped(text) {
    if (text.replace(/\p{Script=Han}/gu, "..").length <= LONGEST_LINE) return [text];
    const offCentre = ({ index }) => Math.abs(index - text.length / 2);
    const nearest = (pattern) => [...text.matchAll(pattern)].sort((a, b) => offCentre(a) - offCentre(b))[0]?.index;
    const cut = nearest(/(?<=...\/)(?=...)|(?<=...)(?=[(（]...)/g) ?? nearest(/ /g);
    return cut ? [text.slice(0, cut).trim(), text.slice(cut).trim()] : [text];
  }

  /** The lines of a label and the room that they take. A label long overdue is set larger. */
  function setType(row, isAlongLine, kind, lead, view) {
    const largest = kind.size * Math.min(1.3, Math.max(0.92, 0.9 + 0.04 * lead));
    const lines = view.lines(row).flatMap(([name, lang], n) => {
      const size = n ? Math.max(9.5, ENGLISH * largest) : largest;
      return (isAlongLine ? [name] : wrapped(name)).map((text) => ({ text, lang, size, bold: kind.bold && !n }));
    });
    const width = Math.max(...lines.map(({ text, size, bold }) => view.width(text, size, bold)));
    return { lines, width, height: LEADING * lines.reduce((sum, { size }) => sum + size, 0) };
  }

  /** The labels of one view, as they are placed one by one. */
  class Layout {
    placed = [];
    shields = [];
    #data;
    #view;
    #space;
    #written = new Map();
    #waiting = new Map();

    constructor(data, view) {
      [this.#data, this.#view] = [data, view];
      this.#space = new Space(view.size.x, view.size.y);
      view.covered.forEach((box) => this.#space.claim(box));
      for (const [row, line] of data.labels) {
        if (this.#waiting.size === WAITING) break;
        if (!line && this.#inView(...this.#anchor(row))) this.#waiting.set(row, this.#anchor(row));
      }
    }

    #anchor(row) {
      return this.#view.pixel(this.#data.anchors[2 * row], this.#data.anchors[2 * row + 1]);
    }

    #pixels(numbers) {
      return pairs(numbers).map((point) => this.#view.pixel(...point));
    }

    #inView = (x, y) => x >= 0 && y >= 0 && x <= this.#view.size.x && y <= this.#view.size.y;

    /** Write a label if there is room. One that is `chosen` is written in any case. */
    add(row, line, { margin = 1, chosen = false } = {}) {
      const [data, view] = [this.#data, this.#view];
      const anchor = this.#anchor(row);
      const isDot = Boolean(data.dots[row]) || chosen;
      this.#waiting.delete(row);
      const inside = isDot ? [] : this.#pixels(data.inside[row]);
      if (!line && ![anchor, ...inside].some((point) => this.#inView(...point))) return;
      if (isDot && !chosen && !this.#space.isFree([...anchor, 4, 4], margin / 2)) return;
      if (!view.lines(row).length) return;
      const kind = data.kinds[data.rowKinds[row]];
      const { lines, width, height } = setType(row, Boolean(line), kind, view.zoom - data.zooms[row], view);
      const spots = line
        ? spotsAlong(this.#pixels(line), 0.8 * width, this.#inView)
        : spotsAround(anchor, isDot, width, height).concat(inside.map(([x, y]) => ({ x, y, angle: 0 })));
      const name = `${data.chinese[row]}\n${data.names[row]}`.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
      const namesakes = this.#written.get(name) ?? [];
      const free = spots.filter((spot) =>
        isApart(spot, namesakes, REPEAT) && boxesOf(spot, width, height).every((box) => this.#space.isFree(box, margin)));
      const cost = (spot) => (chosen ? this.#nearnessToLink(spot) : this.#harm(spot, width, height, row));
      const costs = free.map((spot, n) => cost(spot) + 0.03 * n);
      const spot = free[costs.indexOf(Math.min(...costs))] ?? (chosen && spots[0]);
      if (!spot) return;
      boxesOf(spot, width, height).forEach((box) => this.#space.claim(box));
      if (isDot) this.#space.claim([...anchor, 7, 7]);
      this.#written.set(name, [...namesakes, spot]);
      this.placed.push({ ...spot, row, kind, lines, anchor, isDot, isSteep: spot.angle > STEEP });
    }

    /** Write a route number as often as its road allows. */
    addShield([number, kind, roads]) {
      const width = this.#view.width(number, SHIELD.text, true) + 8;
      const written = [];
      for (const road of roads) {
        for (const { x, y } of spotsAlong(this.#pixels(road), width, this.#inView)) {
          const box = [x, y, width, SHIELD.height];
          if (!isApart({ x, y }, written, SHIELD.repeat) || !this.#space.isFree(box, 5)) continue;
          this.#space.claim(box);
          written.push({ x, y, number, kind: this.#data.kinds[kind] });
        }
      }
      this.shields.push(...written);
    }

    /** How much a spot is in the way of the labels still to come, by their prominence. */
    #harm(spot, width, height, row) {
      const boxes = boxesOf(spot, width, height);
      let harm = 0;
      for (const [other, [x, y]] of this.#waiting) {
        const gap = Math.min(...boxes.map((box) =>
          Math.max((Math.abs(x - box[0]) - box[2] / 2) / 2, Math.abs(y - box[1]) - box[3] / 2)));
        if (gap < 16) harm += (gap < 3 ? 1 : 0.25) * 1.5 ** (this.#data.zooms[row] - this.#data.zooms[other]);
      }
      return harm;
    }

    /** A chosen name keeps clear of the line between it and its origin. */
    #nearnessToLink({ x, y }) {
      const ends = this.#view.chosen.length > 1 ? this.#view.chosen.map((row) => this.#anchor(row)) : [];
      return -ends.reduce((sum, end) => sum + Math.hypot(end[0] - x, end[1] - y), 0);
    }
  }

  /**
   * The labels and route shields to write. `view` has the map's `size` and `zoom`, the boxes that are `covered` by
   * controls, the `chosen` rows, `pixel(x, y)`, and `lines(row)` and `width(text, size, bold)`.
   */
  function place(data, view) {
    const layout = new Layout(data, view);
    const stateOf = (row) => data.labelStates[data.features[row]];
    for (const row of view.chosen) layout.add(row, null, { chosen: true });
    for (const leader of Object.keys(data.labelStates).map(Number).filter((row) => stateOf(row) === "pinned")) {
      // A pinned name with no room in its usual places is written level, at its anchor.
      for (const [row, line] of data.labels) if (data.features[row] === leader) layout.add(row, line);
      if (!layout.placed.some(({ row }) => data.features[row] === leader) && view.isOnMap(leader)) layout.add(leader);
    }
    const shields = [...data.shields];
    const addShields = () => shields.splice(0).forEach((shield) => layout.addShield(shield));
    const room = (MOST * view.size.x * view.size.y) / 1e6;
    for (const [row, line] of data.labels) {
      // A label that is not due yet needs more room round it, so it shows only where little does.
      const early = Math.max(0, data.zooms[row] - view.zoom);
      if (layout.placed.length >= Math.max(FEWEST, room / 2 ** early)) break;
      if (layout.placed.length >= SHIELD.after * Math.min(1, room / MOST)) addShields();
      const isSettled = stateOf(row) || (!line && view.chosen.includes(row));
      if (!isSettled) layout.add(row, line, { margin: 2 + 2 * Math.min(3, early) ** 2 });
    }
    addShields();
    return { labels: layout.placed, shields: layout.shields };
  }

  return { place };
})();
