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

/** A design token such as `--series-1`, as a colour that a canvas understands. */
export function colour(token: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
