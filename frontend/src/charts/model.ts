// What the server sends for a chart. It mirrors apps/dashboard/charts/model.py, which explains each field.

export interface Look {
  label: string;
  colour: string | number;
  dash: number;
  marker: number;
  bare: boolean;
}

export interface Point {
  x: number;
  y: number;
  value: string;
  detail: string;
  place: string;
  run: number | null;
  error: number | null;
}

export interface Line {
  look: Look;
  points: Point[];
  stroke: "line" | "trace" | "curve" | "dots" | "marks";
}

export interface Axis {
  title: string;
  scale: "linear" | "from_zero" | "percent" | "log" | "log2" | "time" | "order" | "names" | "bars";
  names: [number, string][];
  reach: [number, number] | null;
}

export interface Band {
  start: number;
  end: number;
  level: number;
  low: number;
  high: number;
}

export interface Callout {
  x: number;
  label: string;
  colour: string;
  span: [number, number] | null;
  until: number | null;
}

export interface Plot {
  title: string;
  subtitle: string;
  x: Axis;
  y: Axis;
  lines: Line[];
  key: string;
  about: string;
  bands: Band[];
  callouts: Callout[];
  verdict: string;
  remarks: string[];
}

/** A point's place in a plot, as Chart.js names it. */
export interface Spot {
  datasetIndex: number;
  index: number;
}

type SentPoint = [number, number, string, string, string, number | null, number | null];
type SentPlot = Omit<Plot, "lines"> & { lines: (Omit<Line, "points"> & { points: SentPoint[] })[] };

export function readPlot(json: string): Plot {
  const sent: SentPlot = JSON.parse(json);
  return { ...sent, lines: sent.lines.map((line) => ({ ...line, points: line.points.map(readPoint) })) };
}

function readPoint([x, y, place, value, detail, run, error]: SentPoint): Point {
  return { x, y, place, value, detail, run, error };
}
