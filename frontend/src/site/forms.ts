import { saveDraft } from "./drafts";
import { on } from "./events";

// A form that is still on screen after this long was stopped, and may be sent again.
const SENDING_MS = 10_000;

export function enableForms(): void {
  on("click", "button[data-confirm]", (button, event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });

  // The server carries a form out once, but a second click would lose the first answer, which may hold a token.
  let sentAt = Number.NEGATIVE_INFINITY;
  on<HTMLFormElement>("submit", "form[method=post]", (form, event) => {
    if (event.defaultPrevented) return;
    if (event.timeStamp - sentAt < SENDING_MS) return event.preventDefault();
    sentAt = event.timeStamp;
    saveDraft(form);
  });
  addEventListener("pageshow", () => {
    sentAt = Number.NEGATIVE_INFINITY;
  });

  // Arrow keys change a closed list at each step, so from the keyboard only the button applies a filter.
  let byPointer = false;
  on("pointerdown", "form[data-filters]", () => {
    byPointer = true;
  });
  on("keydown", "form[data-filters]", () => {
    byPointer = false;
  });
  on<HTMLSelectElement>("change", "form[data-filters] select", (list) => {
    if (byPointer) list.form?.requestSubmit();
  });
}
