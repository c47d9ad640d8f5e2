import { on } from "./events";

export function enableKeys(): void {
  on("keydown", "body", (_, event) => {
    const { key, target, ctrlKey, metaKey } = event as KeyboardEvent;
    const typing = (target as Element).matches("textarea, select, input:not([type=checkbox], [type=radio])");
    const search = [...document.querySelectorAll<HTMLElement>("input[type=search]")].at(-1);
    if (key === "/" && search && !typing && !ctrlKey && !metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
}
