import { make } from "../site/dom";
import type { Answer, Point, Run } from "./request";

// Enough to see that a file was read rightly, and few enough to draw at once.
const MAX_RUNS = 12;
const MAX_POINTS = 50;
const MAX_METRICS = 12;
const numbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 7 });

export function counted(count: number, noun: string): string {
  return `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function summary({ runs }: Answer): string {
  const points = runs.flatMap((run) => run.results ?? []);
  const values = points.reduce((sum, point) => sum + Object.keys(point.metrics).length, 0);
  const formats = [...new Set(runs.map((run) => run.format))].join(", ");
  return `Read as ${formats}: ${counted(runs.length, "run")}, ${counted(values, "measurement")}. Nothing is stored yet.`;
}

export function preview({ runs, warnings }: Answer): HTMLElement[] {
  return [
    ...warnings.map(({ message }) => make("p", "notice warning", message)),
    ...runs.slice(0, MAX_RUNS).map(runPreview),
    ...more(runs.length - MAX_RUNS, "more run"),
  ];
}

function runPreview(run: Run, index: number): HTMLElement {
  const chips = Object.entries(run.tags).map(([name, value]) =>
    make("span", "tag", make("span", "name", name), ` ${value}`),
  );
  const when = `${new Date(run.started_at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const heading = make(
    "summary",
    "",
    make("span", "tags", ...(chips.length ? chips : [make("span", "tag", "no tags")])),
    make("span", "muted small", [run.commit?.slice(0, 10), when].filter(Boolean).join(" · ")),
  );
  const points = run.results ?? [];
  const details = make(
    "details",
    "card fold",
    heading,
    table(points),
    ...more(points.length - MAX_POINTS, "more row"),
  );
  details.toggleAttribute("open", index === 0);
  return details;
}

function table(all: Point[]): HTMLElement {
  const points = all.slice(0, MAX_POINTS);
  const names = [...new Set(points.flatMap((point) => Object.keys(point.metrics)))];
  const metrics = names.slice(0, MAX_METRICS);
  const head = make(
    "tr",
    "",
    make("th", "", "Workload"),
    ...["Concurrency", ...metrics].map((name) => make("th", "number", name)),
  );
  const rows = points.map((point) =>
    make(
      "tr",
      "",
      make("td", "text", point.workload),
      make("td", "number", `${point.concurrency ?? "–"}`),
      ...metrics.map((name) => cell(point.metrics[name])),
    ),
  );
  const grid = make("table", "table", make("thead", "", head), make("tbody", "", ...rows));
  const box = make("div", "table-scroll", grid, ...more(names.length - MAX_METRICS, "more metric"));
  box.tabIndex = 0;
  return box;
}

function cell(measured: Point["metrics"][string] | undefined): HTMLElement {
  if (measured?.value === undefined) return make("td", "number muted", "–");
  const spread = measured.stddev ? ` ± ${numbers.format(Number(measured.stddev.toPrecision(3)))}` : "";
  return make("td", "number", numbers.format(measured.value), make("span", "muted", spread));
}

function more(count: number, noun: string): HTMLElement[] {
  return count > 0 ? [make("p", "muted small card-body", `and ${counted(count, noun)}`)] : [];
}
