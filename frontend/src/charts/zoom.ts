// Zooming along a history. The server crops it to the runs that the address names, so a zoom is a link.
import type { Chart } from "chart.js";
import { make } from "../site/dom";
import { loadView } from "./controls";
import type { Plot, Point } from "./model";

// A shorter drag is a click.
const DRAG_PIXELS = 8;
const CANVAS = "[data-zooms]";

export function enableZoom(
  figure: HTMLElement,
  plot: Plot,
  chart: () => Chart | undefined,
  pointed: () => Point | undefined,
): void {
  const canvas = figure.querySelector<HTMLElement>(CANVAS);
  if (!canvas) return;
  const runs = plot.lines[0]?.points ?? [];
  const zoomTo = (shown: Point[]) => {
    if (shown.length < 2 || shown.length === runs.length) return;
    const url = new URL(canvas.dataset.zooms ?? "", location.href);
    url.searchParams.set("from", `${shown[0]?.run}`);
    url.searchParams.set("to", `${shown.at(-1)?.run}`);
    loadView(url.href, CANVAS);
  };
  onDrag(canvas, (left, right) => {
    const pixel = (x: number) => chart()?.scales.x?.getPixelForValue(x) ?? Number.NaN;
    zoomTo(runs.filter(({ x }) => pixel(x) >= left && pixel(x) <= right));
  });
  const steps = [...figure.querySelectorAll<HTMLAnchorElement>("[data-zoom][href]")];
  canvas.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    const step = steps.find(({ dataset }) => dataset.zoom === key.replace("=", "+"));
    if (!step || ctrlKey || metaKey) return;
    const at = runs.findIndex(({ run }) => run === pointed()?.run);
    if (step.dataset.zoom === "+" && at >= 0) zoomTo(halfAround(runs, at));
    else loadView(step.href, CANVAS);
  });
  for (const step of steps) {
    step.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      loadView(step.href, `[data-zoom="${step.dataset.zoom}"][href]`);
    });
  }
}

function halfAround(runs: Point[], at: number): Point[] {
  const count = Math.ceil(runs.length / 2);
  const first = Math.max(0, Math.min(at - Math.floor(count / 2), runs.length - count));
  return runs.slice(first, first + count);
}

/** With a mouse or a finger. A finger that moves up or down scrolls the page, which cancels the drag. */
function onDrag(canvas: HTMLElement, done: (left: number, right: number) => void): void {
  const band = Object.assign(make("div", "chart-drag"), { hidden: true });
  canvas.after(band);
  let start: number | undefined;
  const stop = () => {
    start = undefined;
    band.hidden = true;
  };
  canvas.addEventListener("pointerdown", ({ button, offsetX, pointerId }) => {
    if (button !== 0) return;
    start = offsetX;
    canvas.setPointerCapture(pointerId);
  });
  canvas.addEventListener("pointermove", ({ offsetX }) => {
    if (start === undefined) return;
    const end = Math.max(0, Math.min(offsetX, canvas.clientWidth));
    band.hidden = Math.abs(end - start) < DRAG_PIXELS;
    Object.assign(band.style, { left: `${Math.min(start, end)}px`, width: `${Math.abs(end - start)}px` });
  });
  canvas.addEventListener("pointerup", ({ offsetX }) => {
    if (start !== undefined && !band.hidden) done(Math.min(start, offsetX), Math.max(start, offsetX));
    stop();
  });
  canvas.addEventListener("pointercancel", stop);
}
