// Results with no concurrency: a bar for each line, with its name and value written above it.
import { Chart, type ChartConfiguration, type Plugin } from "chart.js";
import { toFont } from "chart.js/helpers";
import { axisOptions } from "./axes";
import type { Plot } from "./model";
import { fit, ink } from "./paint";

const BAR_PIXELS = 14;
const ROW_PIXELS = 44;
const AXIS_PIXELS = 56;
// A bar's shade stands in for a line's dash.
const SHADES = [0.9, 0.4, 0.08];

export function barsHeight(plot: Plot): number {
  return plot.lines.length * ROW_PIXELS + AXIS_PIXELS;
}

export function barChart(plot: Plot): ChartConfiguration {
  const datasets = plot.lines.map(({ look, points }, row) => ({
    label: look.label,
    data: points.map((point) => ({ ...point, x: point.y, y: row })),
    backgroundColor: ink(look.colour, SHADES[look.dash % SHADES.length]),
    borderColor: ink(look.colour),
    borderWidth: 1.5,
    borderRadius: 2,
    borderSkipped: false,
    barThickness: BAR_PIXELS,
    grouped: false,
  }));
  const rows = {
    type: "linear",
    display: false,
    offset: false,
    min: -0.7,
    max: datasets.length - 0.6,
  } as const;
  return {
    type: "bar",
    data: { datasets },
    options: {
      indexAxis: "y",
      parsing: false,
      scales: { x: axisOptions(plot, "y"), y: { ...rows, reverse: true } },
    },
    plugins: [captions(plot)],
  };
}

function captions(plot: Plot): Plugin {
  return {
    id: "captions",
    afterDatasetsDraw({ ctx: pen, chartArea: { left, right }, scales }) {
      Object.assign(pen, { font: toFont(Chart.defaults.font).string, textBaseline: "bottom" });
      plot.lines.forEach(({ look, points }, row) => {
        const bottom = (scales.y?.getPixelForValue(row) ?? 0) - BAR_PIXELS / 2 - 3;
        const value = points[0]?.value ?? "";
        Object.assign(pen, { textAlign: "right", fillStyle: ink("text") });
        pen.fillText(value, right, bottom);
        pen.textAlign = "left";
        pen.fillText(
          fit(pen, look.label, right - left - pen.measureText(value).width - BAR_PIXELS),
          left + 4,
          bottom,
        );
      });
    },
  };
}
