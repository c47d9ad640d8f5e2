import { on } from "./events";

const YEAR_SECONDS = 365 * 24 * 3600;
const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** The choice is kept in a cookie, so that the server sends the next page in the right theme. */
export function enableThemeToggle(): void {
  on("click", "[data-theme-toggle]", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
    root.dataset.theme = dark ? "light" : "dark";
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
    document.cookie = `theme=${root.dataset.theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  });
}

export function onThemeChange(redraw: () => void): void {
  prefersDark.addEventListener("change", redraw);
  new MutationObserver(redraw).observe(root, { attributeFilter: ["data-theme"] });
}

/** A CSS colour such as `var(--series-1)`, worked out so that a canvas understands it. */
export function colour(css: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = css;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
