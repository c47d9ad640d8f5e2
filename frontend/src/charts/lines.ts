import type { ChartConfiguration, ChartDataset } from "chart.js";
import { annotations, roomForLabels } from "./annotations";
import { axisOptions, errorEnds, versionAxis } from "./axes";
import type { Line, Plot, Point } from "./model";
import { dashOf, errorStyle, fillOf, ink, markerOf } from "./paint";

// With more lines than this, or more points in a trace, markers would hide the shape.
// They stay where nothing else tells two lines apart.
const CROWDED_LINES = 12;
const CROWDED_POINTS = 30;
// A run is worth a marker for longer, since it can be clicked.
const CROWDED_RUNS = 400;
const DASHED_TRACE_OPACITY = 0.6;

export function lineChart(plot: Plot): ChartConfiguration<"line"> {
  const crowded = plot.lines.length > CROWDED_LINES;
  const ends = errorEnds(plot);
  const strokes = new Set(plot.lines.map(({ look }) => `${look.colour} ${look.dash}`));
  const marked = !crowded || strokes.size < plot.lines.length;
  return {
    type: "line",
    data: {
      datasets: plot.lines.map((line) => ({
        ...dataset(line, crowded, marked),
        ...errorBars(line, ends, crowded),
      })),
    },
    options: {
      clip: false,
      scales: {
        x: axisOptions(plot, "x"),
        y: { ...axisOptions(plot, "y"), ...roomForLabels(plot) },
        ...versionAxis(plot),
      },
      plugins: { annotation: { annotations: annotations(plot) } },
    },
  };
}

function dataset(line: Line, crowded: boolean, marked: boolean): ChartDataset<"line"> {
  const { look, points } = line;
  return {
    xAxisID: "x",
    label: look.label,
    data: points,
    borderColor: ink(look.colour),
    backgroundColor: fillOf(look),
    borderDash: dashOf(look),
    borderJoinStyle: "round",
    borderWidth: crowded ? 1.25 : 2,
    pointStyle: markerOf(look),
    pointRadius: marked || points.length === 1 ? (crowded ? 2 : 3.25) : 0,
    pointBorderWidth: crowded ? 1 : 1.5,
    ...ofStroke(line),
  };
}

/** Among many lines, caps would merge into bars. */
function errorBars({ look, points }: Line, ends: (point: Point) => number[], crowded: boolean): object {
  if (!points.some(({ error }) => error)) return {};
  const data = points.map((point) => {
    const [yMin, yMax] = ends(point);
    return { ...point, yMin, yMax };
  });
  return { type: "lineWithErrorBars", data, ...errorStyle(ink(look.colour), !crowded) };
}

function ofStroke({ look, stroke, points }: Line): Partial<ChartDataset<"line">> {
  switch (stroke) {
    case "trace":
      return {
        borderWidth: 1.25,
        // Dashes alone are lost in a jagged line.
        borderColor: ink(look.colour, look.dash ? DASHED_TRACE_OPACITY : 1),
        backgroundColor: ink(look.colour),
        pointRadius: points.length > (points[0]?.run ? CROWDED_RUNS : CROWDED_POINTS) ? 0 : 1.75,
        pointBorderWidth: 0,
      };
    case "curve":
      return { pointRadius: 0 };
    case "dots":
      return { showLine: false, order: -1 };
    case "marks":
      return { showLine: false, pointRadius: 6, order: -2 };
    default:
      return {};
  }
}
