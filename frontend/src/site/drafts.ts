// Keeps what was typed into a form that the server refused, even across signing in again.

const KEY = "benchsite-draft";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

interface Draft {
  address: string;
  // Only what the user changed, so that the rest shows what is stored now.
  entries: { name: string; value: string; checked?: boolean }[];
  refused: boolean;
}

export function saveDraft(form: HTMLFormElement): void {
  // The sign-in form leaves the draft that it interrupts alone.
  if (form.querySelector("[type=password]")) return;
  const entries = fieldsOf(form)
    .filter(isChanged)
    .map((field) => ({
      name: field.name,
      value: field.value,
      ...(isBox(field) && { checked: field.checked }),
    }));
  store(entries.length ? { address: addressOf(form), entries, refused: false } : undefined);
}

/** A draft is dropped at the next page, unless that page reports an error. It then waits for its form. */
export function restoreDraft(): void {
  const draft = load();
  store(undefined);
  if (!draft || !(draft.refused || document.querySelector("[data-message=error]"))) return;
  const form = [...document.querySelectorAll<HTMLFormElement>("form[method=post]")].find(
    (form) =>
      addressOf(form) === draft.address &&
      fieldsOf(form).some((field) => draft.entries.some(({ name }) => name === field.name)),
  );
  if (form) fill(form, draft);
  else store({ ...draft, refused: true });
}

function fill(form: HTMLFormElement, draft: Draft): void {
  for (const field of fieldsOf(form)) {
    const entry = draft.entries.find(
      ({ name, value }) => name === field.name && (!isBox(field) || value === field.value),
    );
    if (!entry) continue;
    if (isBox(field)) field.checked = !!entry.checked;
    else field.value = entry.value;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }
  const notice = document.createElement("p");
  notice.className = "notice warning";
  notice.role = "status";
  notice.textContent = "What you had entered is back in its form. It is not saved yet.";
  document.getElementById("main")?.prepend(notice);
}

/** A hidden field with `data-draft` says which version of a text was edited, so it stays with the draft. */
function fieldsOf(form: HTMLFormElement): Field[] {
  return [...form.querySelectorAll<Field>("[name]:not(button, [type=hidden], [type=file]), [data-draft]")];
}

function isBox(field: Field): field is HTMLInputElement & { type: "checkbox" | "radio" } {
  return field.type === "checkbox" || field.type === "radio";
}

function isChanged(field: Field): boolean {
  if (isBox(field)) return field.checked !== field.defaultChecked;
  if (field instanceof HTMLSelectElement) return !field.selectedOptions[0]?.defaultSelected;
  return field.type === "hidden" || field.value !== field.defaultValue;
}

function addressOf(form: HTMLFormElement): string {
  return new URL(form.getAttribute("action") ?? "", location.href).pathname;
}

// A browser may deny the storage, and forms must work all the same.
function load(): Draft | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

function store(draft: Draft | undefined): void {
  try {
    if (draft) sessionStorage.setItem(KEY, JSON.stringify(draft));
    else sessionStorage.removeItem(KEY);
  } catch {}
}
