// What would be stored: in a sentence, on the button, and run by run.
import { make } from "../site/dom";
import { button } from "./controls";
import type { Fields, Outcome, Result, Run } from "./model";
import type { Reading } from "./reading";

const MAX_METRICS = 12;
// Runs with no more metrics than these fit side by side.
const NARROW_METRICS = 2;
const OPEN_RUNS = 4;
const numbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 7 });

export function counted(count: number, noun: string): string {
  return `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function isNews({ new_runs, new_notes }: Outcome): boolean {
  return new_runs + new_notes > 0;
}

export function buttonText({ new_runs, new_values, new_notes, stored_runs, warnings }: Outcome): string {
  if (warnings.some(({ code }) => code === "stored_before"))
    return `Store ${counted(new_values, "new measurement")}`;
  if (new_runs) return `Store ${counted(new_runs, stored_runs ? "new run" : "run")}`;
  return new_notes ? `Store ${counted(new_notes, "new note")}` : "Nothing new to store";
}

export function summary({ formats, new_runs, new_values, stored_runs }: Outcome): string {
  const fresh = `${counted(new_runs, stored_runs ? "new run" : "run")}, ${counted(new_values, "measurement")}`;
  const old = `${counted(stored_runs, "run")} ${stored_runs === 1 ? "was" : "were"} stored before`;
  const read = `Read as ${formats.join(", ")}: `;
  if (!stored_runs) return `${read}${fresh}. Nothing is stored yet.`;
  return new_runs ? `${read}${fresh}. ${old}.` : `${read}${old}.`;
}

export function outcomeParts(outcome: Outcome, reading: Reading): HTMLElement[] {
  const { runs, new_runs, stored_runs } = outcome;
  const open = new Set(runs.filter((run) => !run.stored_at || !new_runs).slice(0, OPEN_RUNS));
  const isNarrow = runs.every((run) => metricNames(run.results).length <= NARROW_METRICS);
  const cards = runs.map((run) => runCard(run, open.has(run), stored_runs > 0));
  return [
    make("div", "row spread", make("h2", "", "What will be stored"), ...order(outcome, reading)),
    make("div", isNarrow ? "run-cards" : "stack-sm", ...cards),
    ...more(new_runs + stored_runs - runs.length, "more run"),
  ];
}

/** A loss and a gain are each other with the order reversed. */
function order({ oldest_and_newest, new_runs, stored_runs }: Outcome, reading: Reading): HTMLElement[] {
  if (!oldest_and_newest || !new_runs) return [];
  const [oldest, newest] = oldest_and_newest;
  const [older, newer] = new_runs + stored_runs > 2 ? ["oldest", "newest"] : ["older", "newer"];
  const sentence = stored_runs
    ? make("span", "", "New runs count as newer than the stored ones.")
    : make("span", "", chips(oldest), ` counts as the ${older}, `, chips(newest), ` as the ${newer}`);
  const reverse = () => reading.set({ oldest: reading.fields.oldest === "last" ? "" : "last" });
  const buttons = new_runs > 1 ? [button("Reverse", "", reverse)] : [];
  return [make("p", "row small muted", sentence, ...buttons)];
}

function chips(tags: Fields): HTMLElement {
  const each = Object.entries(tags).map(([name, value]) =>
    make("span", "tag", make("span", "name", name), ` ${value}`),
  );
  return make("span", "tags", ...(each.length ? each : [make("span", "tag", "no tags")]));
}

function runCard(run: Run, open: boolean, someStored: boolean): HTMLElement {
  const when =
    run.started_at && `${new Date(run.started_at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const badge = run.stored_at ? make("span", "badge", "Stored before") : make("span", "badge good", "New");
  const about = make("span", "muted small", [run.commit, when].filter(Boolean).join(" · "));
  const link = Object.assign(make("a", "small", "Open that run"), { href: run.stored_at });
  const extras = [
    ...run.notes.map((note) => make("p", "small", make("span", "muted", "Note: "), note)),
    ...(run.stored_at ? [link] : []),
  ];
  const card = make(
    "details",
    "card fold",
    make("summary", "", chips(run.tags), ...(someStored ? [badge] : []), about),
    resultTable(run.results),
    ...more(run.result_count - run.results.length, "more row"),
    ...(extras.length ? [make("footer", "stack-sm", ...extras)] : []),
  );
  card.toggleAttribute("open", open || run.notes.length > 0);
  return card;
}

function metricNames(results: Result[]): string[] {
  return [...new Set(results.flatMap((result) => Object.keys(result.metrics)))];
}

function resultTable(results: Result[]): HTMLElement {
  const names = metricNames(results);
  const metrics = names.slice(0, MAX_METRICS);
  const hasLevels = results.some((result) => result.concurrency !== null);
  const head = make(
    "tr",
    "",
    make("th", "", "Workload"),
    ...[...(hasLevels ? ["Concurrency"] : []), ...metrics].map((name) => make("th", "number", name)),
  );
  const rows = results.map((result) =>
    make(
      "tr",
      "",
      make("td", "workload", result.workload),
      ...(hasLevels ? [make("td", "number", `${result.concurrency ?? "–"}`)] : []),
      ...metrics.map((name) => cell(result.metrics[name])),
    ),
  );
  const grid = make("table", "table", make("thead", "", head), make("tbody", "", ...rows));
  const box = make("div", "table-scroll", grid, ...more(names.length - MAX_METRICS, "more metric"));
  return Object.assign(box, { tabIndex: 0 });
}

function cell(measured: Result["metrics"][string] | undefined): HTMLElement {
  if (measured?.value === undefined) return make("td", "number muted", "–");
  const spread = measured.stddev ? ` ± ${numbers.format(Number(measured.stddev.toPrecision(3)))}` : "";
  const repeats = (measured.n ?? 1) > 1 ? ` (${measured.n} repeats)` : "";
  return make("td", "number", numbers.format(measured.value), make("span", "muted", spread, repeats));
}

function more(count: number, noun: string): HTMLElement[] {
  return count > 0 ? [make("p", "muted small card-body", `and ${counted(count, noun)}`)] : [];
}
