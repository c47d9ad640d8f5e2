import { on } from "./events";

/** Rows with `[data-pick]` boxes: ticking shows the form's bar of actions, or compares two rows. */
export function enablePicking(): void {
  on<HTMLInputElement>("change", "[data-pick-all]", (all) => {
    for (const box of boxes(all.form)) box.checked = all.checked;
  });
  on<HTMLInputElement>("change", "[data-pick], [data-pick-all]", (box) => update(box.form));
  // Back brings the ticks back without a change event.
  addEventListener("pageshow", () => [...document.forms].forEach(update));
}

function boxes(form: HTMLFormElement | null): HTMLInputElement[] {
  return [...(form?.querySelectorAll<HTMLInputElement>("[data-pick]") ?? [])];
}

function update(form: HTMLFormElement | null): void {
  const picked = boxes(form).filter((box) => box.checked).length;
  form?.querySelector("[data-picked]")?.replaceChildren(`${picked} selected`);
  for (const button of form?.querySelectorAll<HTMLButtonElement>("[data-needs-two]") ?? []) {
    button.disabled = picked !== 2;
  }
}
