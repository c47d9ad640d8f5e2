// Menus and text boxes for the fields of a reading. They have no `name`: the reading sends them, not the form.
import { make } from "../site/dom";

export interface Control {
  // The upload field that it sets, which also finds it again after a redraw.
  field: string;
  label: string;
  value: string;
  guessed: boolean;
  set: (value: string) => void;
}

export type Choices = [value: string, text: string][];

export function menu(control: Control, choices: Choices, more: Choices = []): HTMLSelectElement {
  const list = document.createElement("select");
  list.append(...choices.map(option));
  if (more.length) list.append(Object.assign(make("optgroup", "", ...more.map(option)), { label: "More" }));
  list.value = control.value;
  list.addEventListener("change", () => control.set(list.value));
  return described(list, control, "menu");
}

export function textBox(control: Control, placeholder: string, suggestions = ""): HTMLInputElement {
  const box = Object.assign(document.createElement("input"), { value: control.value, placeholder });
  Object.assign(box, { autocomplete: "off", spellcheck: false, size: 1 });
  if (suggestions) box.setAttribute("list", suggestions);
  box.addEventListener("input", () => control.set(box.value.trim()));
  return described(box, control, "text");
}

export function labelled(text: string, ...controls: HTMLElement[]): HTMLElement {
  return make("span", "labelled", make("span", "muted", text), ...controls);
}

export function button(text: string, className: string, onClick: () => void): HTMLElement {
  const element = Object.assign(make("button", `button small ${className}`, text), { type: "button" });
  element.dataset.control = text;
  element.addEventListener("click", onClick);
  return element;
}

/** Replaces what a box holds, and keeps the focus, what is being typed, and how far it is scrolled. */
export function redraw(box: HTMLElement, children: HTMLElement[]): void {
  const before = box.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
  const scrolled = box.querySelector(".table-scroll")?.scrollLeft ?? 0;
  box.replaceChildren(...children);
  box.querySelector(".table-scroll")?.scrollTo(scrolled, 0);
  const id = before?.dataset.control;
  const after = id ? box.querySelector<HTMLElement>(`[data-control="${CSS.escape(id)}"]`) : null;
  after?.focus({ preventScroll: true });
  if (before instanceof HTMLInputElement && after instanceof HTMLInputElement) {
    after.value = before.value;
    after.setSelectionRange(before.selectionStart, before.selectionEnd);
  }
}

function option([value, text]: Choices[number]): HTMLOptionElement {
  return new Option(text, value);
}

function described<Element extends HTMLElement>(element: Element, control: Control, kind: string): Element {
  element.ariaLabel = control.label;
  element.dataset.control = `${kind} ${control.field}`;
  element.classList.toggle("suggested", control.guessed);
  return element;
}
