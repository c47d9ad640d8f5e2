// Results with no concurrency: a bar for each line, with its name and value written above it.
import { Chart, type ChartConfiguration, type Plugin } from "chart.js";
import { toFont } from "chart.js/helpers";
import { axisOptions, errorEnds } from "./axes";
import type { Plot } from "./model";
import { errorStyle, ink, textWidth, wrap } from "./paint";

const BAR_PIXELS = 14;
const TEXT_PIXELS = 14;
// For each further row of text. It is more than the text takes, so that a long name stays with its own bar.
const WRAP_PIXELS = 18;
// A bar with one line of text. apps/dashboard/charts/takeaways.py sizes a frame by these two.
const ROW_PIXELS = 44;
const AXIS_PIXELS = 56;
// What the axis' outer labels may take from the width of the bars.
const SIDE_PIXELS = 44;
// A bar's shade stands in for a line's dash.
const SHADES = [0.9, 0.4, 0.08];

/** A name is never cut, since any part may be the one that tells it apart. The value ends its last row. */
function names({ lines }: Plot, width: number): string[][] {
  const font = toFont(Chart.defaults.font).string;
  const whole = width - SIDE_PIXELS;
  return lines.map(({ look, points }) => {
    const beside = whole - textWidth(points[0]?.value ?? "", font) - BAR_PIXELS;
    const rows = wrap(look.label, font, whole);
    return textWidth(rows.at(-1) ?? "", font) > beside ? [...rows, ""] : rows;
  });
}

function rowHeight(texts: string[][]): number {
  return ROW_PIXELS + WRAP_PIXELS * (Math.max(...texts.map(({ length }) => length)) - 1);
}

/** With any less, a name would stand in the bar above its own. */
export function barsHeight(plot: Plot, width: number): number {
  return plot.lines.length * rowHeight(names(plot, width)) + AXIS_PIXELS;
}

export function barChart(plot: Plot, width: number): ChartConfiguration<"barWithErrorBars"> {
  const texts = names(plot, width);
  const ends = errorEnds(plot);
  const datasets = plot.lines.map(({ look, points }, row) => ({
    label: look.label,
    data: points.map((point) => {
      const [xMin, xMax] = ends(point);
      return { x: point.y, y: row, xMin, xMax };
    }),
    backgroundColor: ink(look.colour, SHADES[look.dash % SHADES.length]),
    borderColor: ink(look.colour),
    borderWidth: 1.5,
    borderRadius: 2,
    borderSkipped: false,
    barThickness: BAR_PIXELS,
    grouped: false,
    ...errorStyle(ink("text"), true),
  }));
  // A row ends a little below its bar, and the rest of it is above, for the text.
  const below = (BAR_PIXELS + 2) / rowHeight(texts);
  const rows = {
    type: "linear",
    display: false,
    offset: false,
    min: below - 1,
    max: datasets.length - 1 + below,
  };
  return {
    type: "barWithErrorBars",
    data: { datasets },
    options: { indexAxis: "y", scales: { x: axisOptions(plot, "y"), y: { ...rows, reverse: true } } },
    plugins: [captions(plot, texts)],
  } as ChartConfiguration<"barWithErrorBars">;
}

function captions(plot: Plot, texts: string[][]): Plugin {
  return {
    id: "captions",
    afterDatasetsDraw({ ctx: pen, chartArea: { left, right }, scales }) {
      const font = toFont(Chart.defaults.font).string;
      pen.save();
      Object.assign(pen, { font, textBaseline: "bottom", fillStyle: ink("text") });
      // An outline in the card's colour keeps grid lines from striking through the text.
      Object.assign(pen, { strokeStyle: ink("surface"), lineWidth: 4, lineJoin: "round" });
      const write = (text: string, x: number, y: number) => {
        pen.strokeText(text, x, y);
        pen.fillText(text, x, y);
      };
      for (const [row, name] of texts.entries()) {
        const bottom = (scales.y?.getPixelForValue(row) ?? 0) - BAR_PIXELS / 2 - 3;
        pen.textAlign = "right";
        write(plot.lines[row]?.points[0]?.value ?? "", right, bottom);
        pen.textAlign = "left";
        for (const [at, text] of name.entries()) {
          write(text, left + 4, bottom - (name.length - 1 - at) * TEXT_PIXELS);
        }
      }
      pen.restore();
    },
  };
}
