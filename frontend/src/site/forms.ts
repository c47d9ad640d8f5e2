import { on } from "./events";

export function enableForms(): void {
  on("click", "button[data-confirm]", (button, event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
  on<HTMLFormElement>("change", "form[data-autosubmit]", (form) => form.requestSubmit());
}
