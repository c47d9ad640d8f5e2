import { on } from "./events";

export function enableForms(): void {
  on("click", "button[data-confirm]", (button, event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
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
