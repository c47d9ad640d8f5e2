// Error bars, for lines and bars alike, in one path a line.
import type { Chart, Plugin } from "chart.js";
import { isCrowded } from "./lines";
import type { Plot, Point } from "./model";
import { ink } from "./paint";

const CAP_PIXELS = 3;

export function whiskers(plot: Plot): Plugin {
  const across = plot.x.scale === "bars";
  const valueAxis = across ? "x" : "y";
  const segment = across ? lying : upright;
  // Among many lines, caps would merge into bars.
  const capped = across || !isCrowded(plot);
  const erring = plot.lines.map(({ points }) => points.filter(({ error }) => error));
  return {
    id: "whiskers",
    afterDataLimits(_, { scale }) {
      if (scale.id !== valueAxis) return;
      for (const { y, error } of erring.flat()) {
        scale.max = Math.max(scale.max, y + (error ?? 0));
        if (plot.y.scale !== "log" && plot.y.scale !== "from_zero")
          scale.min = Math.min(scale.min, y - (error ?? 0));
      }
    },
    afterDatasetDraw(chart, { index }) {
      const points = erring[index] ?? [];
      if (points.length === 0) return;
      const { ctx: pen, scales } = chart;
      pen.save();
      pen.lineWidth = 1;
      pen.strokeStyle = ink(across ? "text" : (plot.lines[index]?.look.colour ?? "text"));
      pen.beginPath();
      for (const point of points) {
        const at = (across ? scales.y?.getPixelForValue(index) : scales.x?.getPixelForValue(point.x)) ?? 0;
        const [low, high] = ends(chart, valueAxis, point);
        segment(pen, at, low, at, high);
        if (capped) for (const end of [low, high]) segment(pen, at - CAP_PIXELS, end, at + CAP_PIXELS, end);
      }
      pen.stroke();
      pen.restore();
    },
  };
}

/** Each takes a place along the axis of concurrency, or of bars, and then one along the axis of values. */
function upright(pen: CanvasRenderingContext2D, x1: number, y1: number, x2: number, y2: number): void {
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
}

function lying(pen: CanvasRenderingContext2D, y1: number, x1: number, y2: number, x2: number): void {
  upright(pen, x1, y1, x2, y2);
}

/** The lower end stops at the axis, which may not reach below zero. */
function ends({ scales }: Chart, axis: "x" | "y", { y, error }: Point): [number, number] {
  const scale = scales[axis];
  if (!scale) return [0, 0];
  return [
    scale.getPixelForValue(Math.max(scale.min, y - (error ?? 0))),
    scale.getPixelForValue(y + (error ?? 0)),
  ];
}
