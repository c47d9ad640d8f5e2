// A chart as a picture that stands alone in a report: with its title, its legend and a background.
import { Chart } from "chart.js";
import { barsHeight } from "./bars";
import { draw } from "./drawing";
import type { Look, Plot } from "./model";
import { fit, ink } from "./paint";
import { paintSwatch, SWATCH } from "./swatches";

const WIDTH = 960;
const PLOT_HEIGHT = 440;
const MARGIN = 24;
const INNER_WIDTH = WIDTH - 2 * MARGIN;
const ROW = 22;
const GAP = 8;
// Twice the size it is laid out in, so that it stays sharp on a dense screen.
const SCALE = 2;
const MAX_NAME_LETTERS = 100;

type Pen = CanvasRenderingContext2D;

export function downloadPng(plot: Plot, shown: Chart): void {
  const name = `${plot.title} ${plot.subtitle}`.replace(/[^\p{L}\p{N}_.]+/gu, "-").slice(0, MAX_NAME_LETTERS);
  Object.assign(document.createElement("a"), {
    download: `${name}.png`,
    href: picture(plot, shown).toDataURL(),
  }).click();
}

function picture(plot: Plot, shown: Chart): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d") as Pen;
  const bars = plot.x.scale === "bars";
  const entries = layOut(pen, bars ? [] : plot.lines.map(({ look }) => look));
  const plotTop = MARGIN + (plot.about ? 3.5 : 2.5) * ROW;
  const plotHeight = bars ? barsHeight(plot) : PLOT_HEIGHT;
  const keyTop = plotTop + plotHeight + ROW;
  const height = keyTop + ROW * ((entries.at(-1)?.row ?? -1) + 1) + MARGIN;

  Object.assign(canvas, { width: WIDTH * SCALE, height: height * SCALE });
  pen.scale(SCALE, SCALE);
  Object.assign(pen, { fillStyle: ink("surface"), textBaseline: "middle" });
  pen.fillRect(0, 0, WIDTH, height);
  write(pen, plot.title, MARGIN + GAP, "text", "600 18px");
  write(pen, plot.subtitle, MARGIN + GAP + ROW, "muted");
  write(pen, plot.about, MARGIN + GAP + 2 * ROW, "muted");
  paintPlot(pen, plot, shown, plotTop, plotHeight);
  write(pen, plot.key, keyTop, "muted");
  for (const { look, text, left, row } of entries) {
    const middle = keyTop + (row + 1) * ROW;
    paintSwatch(pen, look, left, middle);
    pen.fillStyle = ink("text");
    pen.fillText(text, left + SWATCH.width + GAP, middle);
  }
  return canvas;
}

function paintPlot(pen: Pen, plot: Plot, shown: Chart, top: number, height: number): void {
  const canvas = Object.assign(document.createElement("canvas"), { width: INNER_WIDTH, height });
  const zoomed = plot.zoom ? { scales: { x: { min: shown.scales.x?.min, max: shown.scales.x?.max } } } : {};
  const chart = draw(canvas, plot, { devicePixelRatio: SCALE, ...zoomed });
  pen.drawImage(canvas, MARGIN, top, INNER_WIDTH, height);
  chart.destroy();
}

/** The legend's entries flow like words, one for each label. */
function layOut(pen: Pen, looks: Look[]) {
  pen.font = font();
  let [next, row] = [MARGIN, 0];
  return [...new Map(looks.map((look) => [look.label, look])).values()].map((look) => {
    const text = fit(pen, look.label, INNER_WIDTH - SWATCH.width - GAP);
    const width = SWATCH.width + GAP + pen.measureText(text).width;
    if (next > MARGIN && next + width > WIDTH - MARGIN) [next, row] = [MARGIN, row + 1];
    const left = next;
    next += width + MARGIN;
    return { look, text, left, row };
  });
}

function write(pen: Pen, text: string, middle: number, colour: string, size?: string): void {
  Object.assign(pen, { font: font(size), fillStyle: ink(colour) });
  pen.fillText(fit(pen, text, INNER_WIDTH), MARGIN, middle);
}

function font(size = "13px"): string {
  return `${size} ${Chart.defaults.font.family}`;
}
