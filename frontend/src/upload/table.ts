// The table as it was read, with a menu over each column.
import { make } from "../site/dom";
import { button, type Choices, type Control, labelled, menu, redraw, textBox } from "./controls";
import type { Column, Metric, Preview, Table } from "./model";
import { counted } from "./outcome";
import type { Reading } from "./reading";

const ROLES: Choices = [
  ["workload", "Workload"],
  ["concurrency", "Concurrency"],
  ["tag", "Tag"],
  ["metric", "Metric"],
  ["value", "Results"],
  ["started_at", "Time"],
  ["note", "Note"],
  ["ignore", "Ignore"],
];
const RARER_ROLES: Choices = [
  ["commit", "Commit"],
  ["branch", "Branch"],
  ["committed_at", "Commit date"],
  ["stddev", "Standard deviation"],
  ["repeats", "Number of repeats"],
  ["metric_name", "Names of metrics"],
  ["unit", "Units"],
  ["better", "Directions"],
];
const DIRECTIONS: Choices = [
  ["", "No direction"],
  ["higher", "Higher is better"],
  ["lower", "Lower is better"],
];
const DECIMALS: Choices = [
  ["", "Detect"],
  ["point", "1,234.5"],
  ["comma", "1.234,5"],
];
const DATE_ORDERS: Choices = [
  ["", "Detect"],
  ["dmy", "Day first"],
  ["mdy", "Month first"],
];

export function drawTable(box: HTMLElement, { is_table, table, problem }: Preview, reading: Reading): void {
  const parts = table ? [...blockBar(table, reading), grid(table, reading)] : [];
  box.hidden = !is_table;
  redraw(box, is_table ? [heading(table, reading), ...parts, options(table, problem, reading)] : []);
}

/** The API's advice names a field, where this page has a menu. */
export function inPageTerms(problem: string): string {
  return problem
    .replace(/Send date_order=.*/, "Choose which in the menu Dates, below the table.")
    .replace(/Send decimal=.*/, "Choose which in the menu Numbers, below the table.")
    .replace(/Say so in a field for each.*/, "Choose in the menus over the table.");
}

function heading(table: Table | null, reading: Reading): HTMLElement {
  const badges = [
    ...(reading.remembered ? [make("span", "badge good", "Read as last time")] : []),
    ...(reading.guessed.size ? [make("span", "badge accent", "Outlined choices are guesses")] : []),
  ];
  const rows = table ? [make("span", "muted small", counted(table.row_count, "row"))] : [];
  const sheet = { sheet: reading.fields.sheet ?? "" };
  const isChosen = Object.keys(reading.fields).some((name) => name !== "sheet" && !reading.guessed.has(name));
  const reset = isChosen ? [button("Start over", "quiet", () => reading.startOver(sheet, false))] : [];
  const title = make("div", "row", make("h2", "", "The table as read"), ...rows);
  return make("header", "", title, make("div", "row", ...badges, ...reset));
}

/** One menu for all the columns of a wide table, whose headers are values. */
function blockBar({ block, columns }: Table, reading: Reading): HTMLElement[] {
  if (!block) return [];
  const parts = [];
  if (block.metric) {
    const name = typed(reading, "metric", "Metric of the results", reading.fields.metric ?? "");
    const set = (metric: string) => reading.set({ metric, unit: "", better: "" }, true);
    const box = textBox({ ...name, set }, "qps", "known-metrics");
    parts.push(
      labelled("The results are", box, ...unitAndDirection(block.metric, "", "the results", reading)),
    );
  }
  if (block.headers && columns.some((column) => column.holds === "value")) {
    const headers = typed(reading, "columns", "What the headers are", block.headers);
    parts.push(labelled("Each header names the", textBox(headers, "kernel", "known-headers")));
  }
  return [make("div", "block-bar", ...parts)];
}

function grid(table: Table, reading: Reading): HTMLElement {
  const cells = (tag: string, content: (column: Column, at: number) => (Node | string)[]) =>
    table.columns.map((column, at) => make(tag, `holds-${column.holds || "doubt"}`, ...content(column, at)));
  const menus = make("tr", "menus", ...cells("td", (column) => [columnMenu(column, reading)]));
  const headers = make(
    "tr",
    "",
    ...cells("th", (column, at) => [column.header || make("span", "muted", `Column ${at + 1}`)]),
  );
  const rows = table.rows.map((row) => make("tr", "", ...cells("td", (_, at) => [row[at] ?? ""])));
  const sheet = make("table", "sheet", make("thead", "", menus, headers), make("tbody", "", ...rows));
  return Object.assign(make("div", "table-scroll", sheet), { tabIndex: 0 });
}

function columnMenu(column: Column, reading: Reading): HTMLElement {
  const { key, holds, metric } = column;
  const [field, title] = [`column.${key}`, column.header || `column ${key.replace("#", "")}`];
  const role: Control = {
    field,
    label: `What ${title} holds`,
    value: holds,
    guessed: reading.guessed.has(field),
    set: (value) => reading.set({ [field]: value, [`unit.${key}`]: "", [`better.${key}`]: "" }),
  };
  const list = menu(role, holds ? ROLES : [["", "Choose…"], ...ROLES], RARER_ROLES);
  if (!holds) list.ariaInvalid = "true";
  const parts: HTMLElement[] = [list];
  if (holds === "tag" || metric) {
    const name: Control = {
      field,
      label: `Name of the ${holds} in ${title}`,
      value: metric?.name ?? column.tag,
      guessed: false,
      set: (value) => reading.set({ [field]: value ? `${holds}.${value}` : holds }, true),
    };
    parts.push(textBox(name, "Name", `known-${holds}s`));
  }
  if (metric) parts.push(...unitAndDirection(metric, `.${key}`, title, reading));
  if (column.caption) parts.push(make("span", "caption", column.caption));
  return make("div", "column-menu", ...parts);
}

/** A name such as qps or time_ms settles both, and then they are only shown. */
function unitAndDirection(metric: Metric, suffix: string, title: string, reading: Reading): HTMLElement[] {
  const [unitField, betterField] = [`unit${suffix}`, `better${suffix}`];
  const settled = make(
    "span",
    "caption",
    [metric.unit, `${metric.better} is better`].filter(Boolean).join(", "),
  );
  const unit = textBox(
    typed(reading, unitField, `Unit of ${title}`, reading.fields[unitField] || metric.unit),
    "Unit",
  );
  if (metric.known) return reading.fields[unitField] ? [unit, settled] : [settled];
  return [unit, menu(chosen(reading, betterField, `Direction of ${title}`), DIRECTIONS)];
}

function options(table: Table | null, problem: string | null, reading: Reading): HTMLElement {
  const parts = [];
  const sheet = reading.fields.sheet ?? "";
  if (table && table.sheets.length > 1) {
    const set = (name: string) => reading.startOver({ sheet: name }, true);
    const names: Choices = table.sheets.map((name) => [name, name]);
    parts.push(
      labelled("Sheet", menu({ ...chosen(reading, "sheet", "Sheet"), value: table.sheet, set }, names)),
    );
  }
  const line = table ? String(table.header_line ?? "none") : (reading.fields.header ?? "");
  const set = (header: string) => reading.startOver({ sheet, header }, false);
  parts.push(
    labelled("Header", menu({ ...chosen(reading, "header", "Header"), value: line, set }, lines(line))),
  );
  for (const [field, label, choices] of [
    ["decimal", "Numbers", DECIMALS],
    ["date_order", "Dates", DATE_ORDERS],
  ] as const) {
    const list = menu(chosen(reading, field, label), choices);
    if (problem?.includes(`${field}=`)) list.ariaInvalid = "true";
    parts.push(labelled(label, list));
  }
  return make("footer", "", ...parts);
}

// The server looks this far for a header.
const HEADER_LINES = 40;

function lines(current: string): Choices {
  const numbers = Array.from(
    { length: Math.max(HEADER_LINES, Number(current) || 0) },
    (_, at) => `${at + 1}`,
  );
  return [
    ["", "Detect"],
    ["none", "None"],
    ...numbers.map((line): Choices[number] => [line, `Line ${line}`]),
  ];
}

function chosen(reading: Reading, field: string, label: string): Control {
  const set = (value: string) => reading.set({ [field]: value });
  return { field, label, value: reading.fields[field] ?? "", guessed: reading.guessed.has(field), set };
}

function typed(reading: Reading, field: string, label: string, value: string): Control {
  return { ...chosen(reading, field, label), value, set: (text) => reading.set({ [field]: text }, true) };
}
