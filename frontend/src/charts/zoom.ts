// Zooming along a history. The address holds the first and last run in view, so Back undoes a zoom.
import type { Chart, ChartOptions } from "chart.js";
import type { Plot, Point } from "./model";

// A shorter drag is a click.
const DRAG_PIXELS = 8;

function pointsOf(plot: Plot): Point[] {
  return plot.lines[0]?.points ?? [];
}

/** The options of a chart that shows what the address names, and writes a new zoom to it. */
export function zoomOptions(plot: Plot, band: string): ChartOptions {
  const query = new URLSearchParams(location.search);
  const [min, max] = ["from", "to"].map(
    (end) => pointsOf(plot).find(({ run }) => `${run}` === query.get(end))?.x,
  );
  const drag = { enabled: true, threshold: DRAG_PIXELS, backgroundColor: band };
  const onZoomComplete = ({ chart }: { chart: Chart }) => {
    const shown = inView(plot, chart);
    // The plugin still has work to do with the chart that this replaces.
    setTimeout(() => zoomTo(shown.length > 1 ? shown : undefined));
  };
  return {
    scales: { x: min !== undefined && max !== undefined && min < max ? { min, max } : {} },
    plugins: { zoom: { zoom: { mode: "x", drag, onZoomComplete } } },
  };
}

/** Multiplies the number of runs in view, keeping those around a point or else the latest. */
export function zoomBy(factor: number, plot: Plot, chart: Chart, around: Point | undefined): void {
  const [all, shown] = [pointsOf(plot), inView(plot, chart)];
  const count = Math.max(2, Math.ceil(shown.length * factor));
  const indexOf = (point?: Point) => all.findIndex(({ run }) => run === point?.run);
  const end = around ? indexOf(around) + Math.ceil(count / 2) : indexOf(shown.at(-1)) + 1;
  const first = Math.max(0, Math.min(end, all.length) - count);
  zoomTo(count < all.length ? all.slice(first, first + count) : []);
}

function inView(plot: Plot, { scales }: Chart): Point[] {
  const { min = -Infinity, max = Infinity } = scales.x ?? {};
  return pointsOf(plot).filter(({ x }) => x >= min && x <= max);
}

/** No points stand for all of them, and undefined for those that were in view. */
function zoomTo(points: Point[] | undefined): void {
  const url = new URL(location.href);
  for (const [end, point] of points ? Object.entries({ from: points[0], to: points.at(-1) }) : []) {
    if (point) url.searchParams.set(end, `${point.run}`);
    else url.searchParams.delete(end);
  }
  if (url.href !== location.href) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}
