// Each number is a dot, the ring marks the right answer, and the star is where the model points.

import { onPoint } from "pointer";
import { run } from "run";
import { change, state, watch } from "state";
import { colour, font, themed } from "theme";

const TURN = 2 * Math.PI;
// As in the film: the scale's edge is just inside the panel, and dots beyond it dwindle away.
const REACH = 0.45;
const VANISH = 1.1;
const NEAR_PIXELS = 14;

const presence = ([x, y]) => Math.min(Math.max((VANISH - Math.hypot(x, y) / run.clockUnits) * 10, 0), 1);

class Clock {
  constructor(figure, place) {
    this.place = place;
    this.canvas = figure.querySelector("canvas");
    this.caption = figure.querySelector("figcaption span");
    this.pen = this.canvas.getContext("2d");
  }

  fit() {
    this.side = this.canvas.clientWidth;
    this.canvas.width = this.canvas.height = Math.round(this.side * devicePixelRatio);
    const zoom = this.canvas.width / this.side;
    this.pen.setTransform(zoom, 0, 0, zoom, this.canvas.width / 2, this.canvas.width / 2);
    this.scale = (REACH * this.side) / run.clockUnits;
    this.dot = (1 + this.side / 150) * (113 / Math.max(run.modulus, 40)) ** 0.3;
    this.mark = 4 + this.side / 48;
  }

  pixels(position) {
    return position.map((units) => units * this.scale);
  }

  circle(position, radius) {
    this.pen.beginPath();
    this.pen.arc(...this.pixels(position), radius, 0, TURN);
  }

  stroke(style, width) {
    Object.assign(this.pen, { strokeStyle: style, lineWidth: width, lineJoin: "round" }).stroke();
  }

  fill(style) {
    Object.assign(this.pen, { fillStyle: style }).fill();
  }

  draw({ frame, sum, pointedNumber }) {
    const { a, b, rings } = run.sums[sum];
    const dots = frame.dots[this.place];
    this.pen.clearRect(-this.side, -this.side, 2 * this.side, 2 * this.side);
    this.circle([0, 0], run.clocks[this.place].rim * this.scale);
    this.stroke(`${colour("muted")}50`, 1);
    for (const number of run.onRing) {
      this.circle(dots[number], this.dot * presence(dots[number]));
      this.fill(themed(run.palettes.numbers[number]));
    }
    const taken = this.name(a, dots, colour("first"));
    if (b !== a) this.name(b, dots, colour("second"), taken);
    this.circle(rings[this.place], this.mark * 1.2);
    this.stroke(colour("ink"), 1.75);
    this.star(this.pixels(frame.stars[this.place][sum]));
    this.name(pointedNumber, dots, colour("ink"));
    const miss = frame.misses[this.place];
    this.caption.textContent = miss ? `typical miss ${miss}` : "";
  }

  star([x, y]) {
    const { pen } = this;
    pen.beginPath();
    pen.moveTo(0, 0);
    pen.lineTo(x, y);
    this.stroke(`${colour("accent")}99`, 1.25);
    pen.beginPath();
    for (let corner = 0; corner < 10; corner++) {
      const [radius, angle] = [this.mark * (corner % 2 ? 0.45 : 1), (corner * TURN) / 10];
      pen.lineTo(x + radius * Math.sin(angle), y - radius * Math.cos(angle));
    }
    pen.closePath();
    this.stroke(colour("background"), 2.5);
    this.fill(colour("accent"));
  }

  /** Circles a number's dot, and writes the number in the first free place beside it, which it returns. */
  name(number, dots, style, taken) {
    if (!run.onRing.includes(number) || presence(dots[number]) < 0.5) return;
    const { pen } = this;
    this.circle(dots[number], this.dot + 2);
    this.stroke(style, 1.5);
    const [x, y] = this.pixels(dots[number]);
    const around = [0, 0.5, 0.25, 0.75].map((turn) => Math.atan2(y, x) + turn * TURN);
    const places = around.map((angle) => [x + 17 * Math.cos(angle), y + 14 * Math.sin(angle) + 4]);
    const inside = (place) => place.every((pixels) => Math.abs(pixels) < this.side / 2 - 11);
    const free = (place) => !taken || Math.hypot(place[0] - taken[0], place[1] - taken[1]) > 20;
    const at = places.find((place) => inside(place) && free(place)) ?? places[1];
    Object.assign(pen, { font: font(12, 600), textAlign: "center", fillStyle: style });
    Object.assign(pen, { strokeStyle: colour("background"), lineWidth: 3 }).strokeText(number, ...at);
    pen.fillText(number, ...at);
    return at;
  }

  /** The number whose dot is at these shares of the panel, or null. */
  numberAt(across, down) {
    let [found, least] = [null, NEAR_PIXELS];
    for (const number of run.onRing) {
      const dot = state.frame.dots[this.place][number];
      const [x, y] = this.pixels(dot);
      const distance = Math.hypot(x - (across - 0.5) * this.side, y - (down - 0.5) * this.side);
      if (distance < least && presence(dot)) [found, least] = [number, distance];
    }
    return found;
  }
}

export function showClocks() {
  const point = (pointedNumber) => pointedNumber === state.pointedNumber || change({ pointedNumber });
  document.querySelectorAll("#clocks figure").forEach((figure, place) => {
    const clock = new Clock(figure, place);
    watch(["layout"], () => clock.fit());
    watch(["frame", "sum", "dark", "layout", "pointedNumber"], (now) => clock.draw(now), figure);
    const describe = (across, down) => {
      const number = clock.numberAt(across, down);
      point(number);
      return number === null ? "" : `number ${number}`;
    };
    onPoint(clock.canvas, describe, () => point(null));
  });
}
