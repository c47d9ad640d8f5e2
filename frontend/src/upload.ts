// The upload page: every change is previewed, and the button stores what the preview shows.
import { find, make } from "./site/dom";
import { enableDropping } from "./upload/dropping";
import { formFields, restoreFields } from "./upload/fields";
import { drawFolder } from "./upload/folder";
import type { Fields, Outcome, Preview, Stored } from "./upload/model";
import { buttonText, isNews, outcomeParts, summary } from "./upload/outcome";
import { Reading } from "./upload/reading";
import { LostAnswer, send } from "./upload/request";
import { drawTable, inPageTerms } from "./upload/table";

// Each preview sends the files again, so it waits for a pause in typing.
const TYPING_PAUSE_MS = 500;

const form = find<HTMLFormElement>("#upload");
const files = find<HTMLInputElement>("#upload [name=file]");
const status = find("#upload-status");
const bar = find<HTMLProgressElement>("#upload progress");
const notices = find("#upload-notices");
const table = find("#upload-table");
const folder = find("#upload-folder");
const runs = find("#upload-preview");
const store = find<HTMLButtonElement>("#upload-store");

let reading = new Reading(changed);
let shown: Preview | undefined;
let latest = new AbortController();
let storing = false;
let waiting: number | undefined;

/** The button is off until the preview has caught up. */
function changed(typed: boolean): void {
  if (storing || !files.files?.length) return;
  store.disabled = true;
  latest.abort();
  clearTimeout(waiting);
  waiting = setTimeout(preview, typed ? TYPING_PAUSE_MS : 0);
}

function filesChosen(): void {
  if (storing || !files.files?.length) return;
  find("#upload-names").textContent = [...files.files].map((file) => file.name).join(", ");
  form.classList.add("has-files");
  restoreFields(form, {});
  reading = new Reading(changed);
  changed(false);
}

async function post<Answer>(address: string, fields: Fields): Promise<Answer> {
  latest = new AbortController();
  bar.value = 0;
  bar.hidden = false;
  runs.ariaBusy = "true";
  const answer = send<Answer>(address, form, fields, latest.signal, showProgress);
  return answer.finally(() => {
    bar.hidden = true;
    runs.ariaBusy = "false";
  });
}

/** Once all is sent, the bar has no value until the server answers. */
function showProgress(share: number): void {
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
}

async function preview(): Promise<Preview | undefined> {
  status.textContent = "Reading…";
  try {
    const typed = formFields(form);
    shown = await post<Preview>(`${form.action}preview/`, { ...reading.request(), ...typed });
    const restored = Object.keys(shown.restored).length ? restoreFields(form, shown.restored) : {};
    reading.take(shown, { ...typed, ...restored });
    show(shown);
    return shown;
  } catch (error) {
    showError("The file could not be read.", (error as Error).message, error instanceof LostAnswer);
    return undefined;
  }
}

function show(answer: Preview): void {
  const { outcome, problem } = answer;
  drawTable(table, answer, reading);
  drawFolder(folder, answer, reading);
  find("#upload-script code").textContent = answer.curl;
  if (!outcome) {
    showError("This can't be stored yet.", inPageTerms(problem ?? ""), false);
    return;
  }
  status.textContent = summary(outcome);
  // The table itself shows which columns are left out.
  const warnings = outcome.warnings.filter(({ code }) => code !== "column_skipped");
  notices.replaceChildren(...warnings.map(({ message }) => make("p", "notice warning", message)));
  runs.replaceChildren(...outcomeParts(outcome, reading));
  store.textContent = buttonText(outcome);
  store.disabled = !isNews(outcome);
}

function showError(state: string, message: string, mayRetry: boolean): void {
  const retry = Object.assign(make("button", "button small", "Try again"), { type: "button" });
  retry.addEventListener("click", () => changed(false));
  const notice = make("div", "notice error", make("p", "", message), ...(mayRetry ? [retry] : []));
  status.textContent = state;
  notices.replaceChildren(Object.assign(notice, { role: "alert" }));
  runs.replaceChildren();
  bar.hidden = true;
  store.textContent = "Store";
  store.disabled = true;
}

async function storeShown(fields: Fields, outcome: Outcome): Promise<void> {
  storing = store.disabled = true;
  status.textContent = "Storing…";
  try {
    const stored = await post<Stored>(form.action, fields);
    const only = stored.runs.length === 1 ? stored.runs[0]?.url : null;
    const study =
      fields.study && `${form.dataset.overview}studies/${encodeURIComponent(fields.study.trim())}/`;
    location.assign(only ?? study ?? outcome.chart ?? form.dataset.overview ?? "/");
  } catch (error) {
    storing = false;
    if (error instanceof LostAnswer) await findOutIfStored();
    else showError("Nothing was stored.", (error as Error).message, true);
  }
}

/** The upload may have arrived though its answer did not. A preview tells which runs the server has. */
async function findOutIfStored(): Promise<void> {
  const outcome = (await preview())?.outcome;
  if (!outcome) {
    const advice = "No answer came from the server. Try again: what it has stored is not stored twice.";
    showError("It is not known whether this was stored.", advice, true);
  } else if (isNews(outcome)) {
    const advice = "No answer came, and the server does not have these results so far. Store them again.";
    notices.prepend(Object.assign(make("p", "notice warning", advice), { role: "alert" }));
  } else {
    status.textContent = "Stored. Only the server's answer was lost.";
  }
}

form.addEventListener("input", ({ target }) => {
  if (target === files) filesChosen();
  else if (target instanceof Element && target.matches("[name]")) changed(true);
});

// Only the button stores, not Enter in a field.
form.addEventListener("submit", (event) => event.preventDefault());

store.addEventListener("click", () => {
  if (shown?.outcome) void storeShown(shown.fields, shown.outcome);
});

enableDropping(find(".drop-zone"), (dropped) => {
  if (storing) return;
  files.files = dropped;
  filesChosen();
});

// The browser may come back to this page with its files still chosen.
addEventListener("pageshow", () => {
  storing = false;
  filesChosen();
});
