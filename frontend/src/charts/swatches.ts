// The pieces of line that stand for the lines in a legend or a tooltip.
import { drawPoint } from "chart.js/helpers";
import type { Look } from "./model";
import { dashOf, fillOf, ink, markerOf } from "./paint";

export const SWATCH = { width: 34, height: 14 };
// A canvas can be only so tall.
const STRIP_SWATCHES = 100;

export function paintSwatch(pen: CanvasRenderingContext2D, look: Look, left: number, middle: number): void {
  pen.save();
  Object.assign(pen, { strokeStyle: ink(look.colour), fillStyle: fillOf(look), lineWidth: 2 });
  pen.setLineDash(dashOf(look));
  if (!look.bare) pen.stroke(new Path2D(`M${left} ${middle}h${SWATCH.width}`));
  pen.setLineDash([]);
  pen.lineWidth = 1.5;
  drawPoint(
    pen,
    { pointStyle: markerOf(look), radius: look.bare ? 4.5 : 3.5, borderWidth: 1 },
    left + SWATCH.width - 6,
    middle,
  );
  pen.restore();
}

/** A canvas with a swatch for each look, one below the other. */
export function swatches(looks: Look[]): HTMLCanvasElement {
  const scale = Math.ceil(devicePixelRatio);
  const size = { width: SWATCH.width * scale, height: SWATCH.height * looks.length * scale };
  const canvas = Object.assign(document.createElement("canvas"), { className: "swatch", ...size });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(scale, scale);
  for (const [row, look] of looks.entries()) paintSwatch(pen, look, 0, (row + 0.5) * SWATCH.height);
  return canvas;
}

/** The entries share one picture, since a canvas for each would be a layer for the browser to compose. */
export function paintLegends(entries: HTMLElement[]): void {
  for (let first = 0; first < entries.length; first += STRIP_SWATCHES) {
    const some = entries.slice(first, first + STRIP_SWATCHES);
    const strip = swatches(some.map((entry) => JSON.parse(entry.dataset.look ?? ""))).toDataURL();
    for (const [row, entry] of some.entries()) {
      entry.style.background = `url(${strip}) 0 ${-row * SWATCH.height}px / 100% no-repeat`;
    }
  }
}
