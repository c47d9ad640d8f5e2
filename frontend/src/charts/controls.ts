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
    sessionStorage.setItem(PLACE, JSON.stringify({ focus: document.activeElement?.id, scrollY }));
    document.querySelector("[data-results]")?.setAttribute("aria-busy", "true");
    location.assign(`${location.pathname}?${new URLSearchParams(given as [string, string][])}`);
  });
  on("click", "[data-copy-address]", () => void copy(location.href));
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

function returnToPlace(): void {
  const place = JSON.parse(sessionStorage.getItem(PLACE) ?? "null");
  sessionStorage.removeItem(PLACE);
  if (!place) return;
  const control = document.getElementById(place.focus);
  for (let part = control?.closest("details"); part; part = part.parentElement?.closest("details"))
    part.open = true;
  scrollTo({ top: place.scrollY });
  control?.focus();
}
