// The upload page: every change is tried as a dry run, and the button stores what the preview shows.
import { find, make } from "./site/dom";
import { revealFields, uploadBody } from "./upload/fields";
import { counted, preview, summary } from "./upload/preview";
import { type Answer, send } from "./upload/request";

// Each preview sends the files again, so it waits for a pause in typing.
const TYPING_PAUSE_MS = 600;

const form = find<HTMLFormElement>("#upload");
const files = find<HTMLInputElement>("#upload [type=file]");
const zone = find(".drop-zone");
const status = find("#upload-status");
const bar = find<HTMLProgressElement>("#upload progress");
const shown = find("#upload-preview");
const store = find<HTMLButtonElement>("#upload-store");
let latest = new AbortController();
let storing = false;
let typing: number | undefined;

async function post(dryRun: boolean): Promise<Answer | undefined> {
  clearTimeout(typing);
  latest.abort();
  latest = new AbortController();
  storing = !dryRun;
  status.textContent = dryRun ? "Reading…" : "Storing…";
  showBusy(true);
  try {
    const body = uploadBody(form);
    body.set("dry_run", String(dryRun));
    const token = find<HTMLInputElement>("[name=csrfmiddlewaretoken]").value;
    return await send(form.action, body, token, latest.signal, showProgress);
  } catch (error) {
    showError((error as Error).message);
    return undefined;
  } finally {
    showBusy(false);
  }
}

function showBusy(busy: boolean): void {
  bar.hidden = !busy;
  bar.value = 0;
  shown.ariaBusy = String(busy);
}

/** Once all is sent, the bar has no value until the server answers. */
function showProgress(share: number): void {
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
}

function showError(message: string): void {
  storing = false;
  status.textContent = "Nothing was stored.";
  shown.replaceChildren(Object.assign(make("p", "notice error", message), { role: "alert" }));
  store.textContent = "Store";
  revealFields(form, message);
}

async function tryOut(): Promise<void> {
  const names = [...(files.files ?? [])].map((file) => file.name);
  if (storing) return;
  store.disabled = names.length === 0;
  if (store.disabled) return;
  find("#upload-names").textContent = names.join(", ");
  const answer = await post(true);
  if (!answer) return;
  status.textContent = summary(answer);
  shown.replaceChildren(...preview(answer));
  store.textContent = `Store ${counted(answer.runs.length, "run")}`;
  revealFields(form, "");
}

form.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(tryOut, target === files ? 0 : TYPING_PAUSE_MS);
});

// Only the button stores, not Enter in a field.
form.addEventListener("submit", (event) => event.preventDefault());

store.addEventListener("click", async () => {
  const answer = storing ? undefined : await post(false);
  if (!answer) return;
  const only = answer.runs.length === 1 ? answer.runs[0]?.url : null;
  const href = only ?? form.dataset.overview ?? "/";
  if (answer.created) return location.assign(href);
  storing = false;
  status.textContent = "Nothing new was stored.";
  const link = Object.assign(make("a", "", only ? "Open that run" : "Open the overview"), { href });
  shown.replaceChildren(make("div", "notice", make("p", "", "These results were uploaded before. ", link)));
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  zone.classList.remove("over");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  files.files = event.dataTransfer.files;
  void tryOut();
});

addEventListener("pageshow", () => {
  storing = false;
  void tryOut();
});
