// From the server's looks to what a canvas understands, in the current theme.
import type { PointStyle } from "chart.js";
import { drawPoint } from "chart.js/helpers";
import { colour } from "../site/theme";
import type { Look } from "./model";

const MARKERS: PointStyle[] = ["circle", "triangle", "rect", "rectRot", "crossRot", "cross", "star"];
const DASHES = [[], [6, 4], [1.5, 3.5], [12, 4]];
const RAMP = ["ramp-1", "ramp-2", "ramp-3", "ramp-4"];
export const SWATCH = { width: 34, height: 14 };

const resolved = new Map<string, string>();

export function forgetColours(): void {
  resolved.clear();
}

/** A design token's colour, or for a number from 0 to 1 that of a place on the ramp. */
export function ink(name: string | number, opacity = 1): string {
  const solid = typeof name === "number" ? onRamp(name) : token(name);
  return opacity === 1 ? solid : `color-mix(in srgb, ${solid} ${100 * opacity}%, transparent)`;
}

function token(name: string): string {
  const known = resolved.get(name) ?? colour(`--${name}`);
  resolved.set(name, known);
  return known;
}

function onRamp(place: number): string {
  const steps = place * (RAMP.length - 1);
  const below = Math.min(Math.floor(steps), RAMP.length - 2);
  const [from, to] = RAMP.slice(below, below + 2).map(token);
  return `color-mix(in oklab, ${from}, ${to} ${(100 * (steps - below)).toFixed(1)}%)`;
}

/** After the plain patterns comes a dash with one dot, then with two, and so on. */
export function dashOf({ dash }: Look): number[] {
  return DASHES[dash] ?? [9, 3, ...Array.from({ length: dash - DASHES.length + 1 }, () => [1.5, 3]).flat()];
}

export function markerOf({ marker }: Look): PointStyle {
  return MARKERS[marker % MARKERS.length] ?? "circle";
}

/** Dashed lines have hollow markers, which tell them apart where a lone point leaves no line to see. */
export function fillOf(look: Look): string {
  return ink(look.dash % 2 ? "surface" : look.colour);
}

/** A piece of line with its marker, for a legend. */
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

export function swatch(look: Look, canvas = document.createElement("canvas")): HTMLCanvasElement {
  const scale = Math.ceil(devicePixelRatio);
  Object.assign(canvas, { className: "swatch", width: SWATCH.width * scale, height: SWATCH.height * scale });
  const pen = canvas.getContext("2d");
  if (pen) {
    pen.scale(scale, scale);
    paintSwatch(pen, look, 0, SWATCH.height / 2);
  }
  return canvas;
}

/** Cuts from the middle, since long names tend to differ at one of their ends. */
export function shorten(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  const half = Math.max(1, Math.floor((most - 1) / 2));
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

export function fit(pen: CanvasRenderingContext2D, text: string, width: number): string {
  let shown = text;
  for (let most = text.length - 1; most > 2 && pen.measureText(shown).width > width; most -= 2) {
    shown = shorten(text, most);
  }
  return shown;
}
