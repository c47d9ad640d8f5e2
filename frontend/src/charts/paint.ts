// From the server's looks to what a canvas understands, in the current theme.
import type { PointStyle } from "chart.js";
import { colour } from "../site/theme";
import type { Look } from "./model";

const MARKERS: PointStyle[] = ["circle", "triangle", "rect", "rectRot", "crossRot", "cross", "star"];
const DASHES = [[], [6, 4], [1.5, 3.5], [12, 4]];
const RAMP = ["ramp-1", "ramp-2", "ramp-3", "ramp-4"];

const CAP_PIXELS = 6;

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
const resolved = new Map<string, string>();

export function forgetColours(): void {
  resolved.clear();
}

/** A design token's colour, or for a number from 0 to 1 that of a place on the ramp. */
export function ink(name: string | number, opacity = 1): string {
  const key = `${name} ${opacity}`;
  let known = resolved.get(key);
  if (!known) {
    const solid = typeof name === "number" ? onRamp(name) : `var(--${name})`;
    known = colour(opacity === 1 ? solid : `color-mix(in srgb, ${solid} ${100 * opacity}%, transparent)`);
    resolved.set(key, known);
  }
  return known;
}

function onRamp(place: number): string {
  const steps = place * (RAMP.length - 1);
  const below = Math.min(Math.floor(steps), RAMP.length - 2);
  const [from, to] = RAMP.slice(below, below + 2).map((stop) => `var(--${stop})`);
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

/** Cuts from the middle, since long names tend to differ at one of their ends. */
export function shorten(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  const half = Math.max(1, Math.floor((most - 1) / 2));
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

export function errorStyle(colour: string, capped: boolean) {
  return {
    errorBarColor: colour,
    errorBarLineWidth: 1,
    errorBarWhiskerColor: colour,
    errorBarWhiskerLineWidth: 1,
    errorBarWhiskerRatio: 0,
    errorBarWhiskerSize: capped ? CAP_PIXELS : 0,
  };
}

export function textWidth(text: string, font: string): number {
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** Breaks after a space or a list's comma, and within a word that is longer than a row. */
export function wrap(text: string, font: string, width: number): string[] {
  const fits = (row: string) => textWidth(row.trimEnd(), font) <= width;
  const rows: string[] = [];
  let row = "";
  for (const piece of text
    .split(/(?<=[ ,])(?![ \d])|(?<= )/)
    .flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (row && !fits(row + piece)) {
      rows.push(row);
      row = "";
    }
    row += piece;
  }
  return [...rows, row];
}
