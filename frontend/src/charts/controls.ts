// The forms that choose a view. A change loads the new address, and leaves the visitor where they were.
import { copy } from "../site/copy";
import { on } from "../site/events";

const PLACE = "chart-controls";

export function enableControls(): void {
  on<HTMLInputElement>("change", "form[data-view] :is(input, select)", (control) =>
    control.form?.requestSubmit(),
  );
  on<HTMLFormElement>("submit", "form[data-view]", (form, event) => {
    event.preventDefault();
    const given = [...new FormData(form)].filter(([name, value]) => value !== "" || name.startsWith("tag."));
    const focus = `[id="${document.activeElement?.id}"]`;
    loadView(`${location.pathname}?${new URLSearchParams(given as [string, string][])}`, focus);
  });
  on(
    "click",
    "[data-copy-address]",
    ({ dataset }) => void copy(new URL(dataset.copyAddress ?? "", location.href).href),
  );
  // Back may bring the page as it was left: busy, and with the control already changed.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    document.querySelector("[data-results]")?.removeAttribute("aria-busy");
    for (const form of document.querySelectorAll<HTMLFormElement>("form[data-view]")) form.reset();
  });
  // On a phone the facets would push the charts out of sight.
  if (matchMedia("(width < 60rem)").matches) document.querySelector(".facets")?.removeAttribute("open");
  if (document.querySelector("form[data-view]")) returnToPlace();
}

/** `focus` selects the element of the new page that gets the focus. */
export function loadView(address: string, focus: string): void {
  // A frame in another site has no form, and may have no storage.
  if (document.querySelector("form[data-view]"))
    sessionStorage.setItem(PLACE, JSON.stringify({ focus, scrollY }));
  document.querySelector("[data-results]")?.setAttribute("aria-busy", "true");
  location.assign(address);
}

function returnToPlace(): void {
  const place = JSON.parse(sessionStorage.getItem(PLACE) ?? "null");
  sessionStorage.removeItem(PLACE);
  if (!place) return;
  const control = document.querySelector<HTMLElement>(place.focus);
  for (let part = control?.closest("details"); part; part = part.parentElement?.closest("details"))
    part.open = true;
  scrollTo({ top: place.scrollY });
  control?.focus();
}
