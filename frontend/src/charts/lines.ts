import type { ChartConfiguration, ChartDataset } from "chart.js";
import { annotations, roomForLabels } from "./annotations";
import { axisOptions } from "./axes";
import type { Line, Plot } from "./model";
import { dashOf, fillOf, ink, markerOf } from "./paint";
import { PlainLines } from "./plain-lines";

// With more lines than this, or more points in a trace, markers would hide the shape.
// They stay where nothing else tells two lines apart.
const CROWDED_LINES = 12;
const CROWDED_POINTS = 400;

export function isCrowded(plot: Plot): boolean {
  return plot.lines.length > CROWDED_LINES;
}

export function lineChart(plot: Plot): ChartConfiguration<"line"> {
  const crowded = isCrowded(plot);
  const strokes = new Set(plot.lines.map(({ look }) => `${look.colour} ${look.dash}`));
  const marked = !crowded || strokes.size < plot.lines.length;
  return {
    type: "line",
    data: { datasets: plot.lines.map((line) => dataset(line, crowded, marked)) },
    options: {
      // Only a zoom leaves points outside the axes.
      ...(plot.zoom ? {} : { clip: false }),
      scales: { x: axisOptions(plot, "x"), y: { ...axisOptions(plot, "y"), ...roomForLabels(plot) } },
      plugins: { annotation: { annotations: annotations(plot) } },
    },
  };
}

function dataset(line: Line, crowded: boolean, marked: boolean): ChartDataset<"line"> {
  const { look, points } = line;
  return {
    type: PlainLines.id as "line",
    label: look.label,
    data: points,
    borderColor: ink(look.colour),
    backgroundColor: fillOf(look),
    borderDash: dashOf(look),
    borderWidth: crowded ? 1.25 : 2,
    pointStyle: markerOf(look),
    pointRadius: marked || points.length === 1 ? (crowded ? 2 : 3.25) : 0,
    pointBorderWidth: crowded ? 1 : 1.5,
    ...ofStroke(line),
  };
}

function ofStroke({ stroke, points }: Line): Partial<ChartDataset<"line">> {
  switch (stroke) {
    case "trace":
      return {
        borderWidth: 1.25,
        pointRadius: points.length > CROWDED_POINTS ? 0 : 1.75,
        pointBorderWidth: 0,
      };
    case "curve":
      return { pointRadius: 0 };
    case "dots":
      return { showLine: false };
    case "marks":
      return { showLine: false, pointRadius: 6, order: -1 };
    default:
      return {};
  }
}
