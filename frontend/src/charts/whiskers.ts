// Error bars, for lines and bars alike, in one path a line.
import type { Chart, Plugin } from "chart.js";
import type { Plot, Point } from "./model";
import { ink } from "./paint";

const CAP_PIXELS = 3;

export function whiskers(plot: Plot): Plugin {
  const across = plot.x.scale === "bars";
  const valueAxis = across ? "x" : "y";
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
      const path = erring[index]
        ?.map((point) => (across ? lying(chart, point, index) : upright(chart, point)))
        .join("");
      if (!path) return;
      chart.ctx.save();
      Object.assign(chart.ctx, {
        lineWidth: 1,
        strokeStyle: ink(across ? "text" : (plot.lines[index]?.look.colour ?? "text")),
      });
      chart.ctx.stroke(new Path2D(path));
      chart.ctx.restore();
    },
  };
}

function upright(chart: Chart, point: Point): string {
  const x = chart.scales.x?.getPixelForValue(point.x) ?? 0;
  const [low, high] = ends(chart, "y", point);
  const cap = (y: number) => `M${x - CAP_PIXELS} ${y}h${2 * CAP_PIXELS}`;
  return `M${x} ${low}V${high}${cap(low)}${cap(high)}`;
}

function lying(chart: Chart, point: Point, row: number): string {
  const y = chart.scales.y?.getPixelForValue(row) ?? 0;
  const [low, high] = ends(chart, "x", point);
  const cap = (x: number) => `M${x} ${y - CAP_PIXELS}v${2 * CAP_PIXELS}`;
  return `M${low} ${y}H${high}${cap(low)}${cap(high)}`;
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
