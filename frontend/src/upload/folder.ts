// An archive's pattern, and what it makes of some of the paths.
import { make } from "../site/dom";
import { redraw, textBox } from "./controls";
import type { Folder, Preview } from "./model";
import { counted } from "./outcome";
import type { Reading } from "./reading";

export function drawFolder(box: HTMLElement, { folder }: Preview, reading: Reading): void {
  box.hidden = !folder;
  redraw(box, folder ? [heading(folder), pattern(reading), paths(folder)] : []);
}

function heading({ file_count, matched }: Folder): HTMLElement {
  const count = `${matched.toLocaleString("en")} of ${counted(file_count, "file")} ${matched === 1 ? "matches" : "match"}`;
  return make("header", "", make("h2", "", "What the paths mean"), make("span", "muted small", count));
}

function pattern(reading: Reading): HTMLElement {
  const guessed = reading.guessed.has("pattern");
  const set = (value: string) => reading.set({ pattern: value }, true);
  const control = { field: "pattern", label: "Pattern", value: reading.fields.pattern ?? "", guessed, set };
  const code = (text: string) => make("code", "", text);
  const help = make(
    "p",
    "helptext",
    guessed ? "Proposed from the paths. " : "",
    ...[code("{workload}"), ", ", code("{concurrency}"), ", ", code("{tag.NAME}")],
    " or any other field takes its value from the path. Files that differ only at a ",
    code("*"),
    " are repeats.",
  );
  return make("div", "card-body stack-sm", textBox(control, "*/{tag.database}/{workload}.log"), help);
}

function paths({ placeholders, paths }: Folder): HTMLElement {
  const names = placeholders.length ? placeholders : [""];
  const head = make("tr", "", ...["Path", ...names].map((name) => make(name ? "th" : "td", "", name)));
  const rows = paths.map(({ path, fields }) =>
    make(
      "tr",
      fields ? "" : "muted",
      make("td", "path", path),
      ...(fields
        ? names.map((name) => make("td", "", fields[name] ?? ""))
        : [Object.assign(make("td", "", "Left out"), { colSpan: names.length })]),
    ),
  );
  const grid = make("table", "table", make("thead", "", head), make("tbody", "", ...rows));
  return Object.assign(make("div", "table-scroll", grid), { tabIndex: 0 });
}
