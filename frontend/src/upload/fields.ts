// The fields of the page's own form: workload, tags and the like. A new one needs only a name in the template.
import type { Fields } from "./model";

type Control = HTMLInputElement | HTMLTextAreaElement;

// What was put into a control from an earlier upload, and what it held before.
const restored = new Map<Control, { before: string; after: string }>();

/** The form as the API's fields. It throws a sentence for the user. */
export function formFields(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  const fields: Fields = {};
  for (const [name, value] of data) {
    const own = name === "tags" || name === "csrfmiddlewaretoken";
    if (typeof value === "string" && value.trim() && !own) fields[name] = value;
  }
  const lines = String(data.get("tags")).split("\n");
  for (const line of lines.map((each) => each.trim()).filter(Boolean)) {
    const equals = line.indexOf("=");
    if (equals < 1) throw new Error(`Other tags: write "${line}" as name=value.`);
    fields[`tag.${line.slice(0, equals).trim()}`] = line.slice(equals + 1).trim();
  }
  return { ...fields, notify: String(data.has("notify")) };
}

/** Fills in these fields, in place of those restored for another file. Returns those that the form has. */
export function restoreFields(form: HTMLFormElement, fields: Fields): Fields {
  for (const [control, { before, after }] of restored) {
    if (control.value === after) control.value = before;
    control.classList.remove("suggested");
  }
  restored.clear();
  const placed: Fields = {};
  for (const [name, value] of Object.entries(fields)) {
    const isTag = name.startsWith("tag.");
    const control = form.querySelector<Control>(`[name="${CSS.escape(isTag ? "tags" : name)}"]`);
    if (!control) continue;
    const before = restored.get(control)?.before ?? control.value;
    control.value = isTag ? `${control.value}\n${name.slice("tag.".length)}=${value}`.trim() : value;
    control.classList.add("suggested");
    control.closest("details")?.setAttribute("open", "");
    restored.set(control, { before, after: control.value });
    placed[name] = value;
  }
  return placed;
}
