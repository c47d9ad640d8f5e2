import { on } from "./events";
import { toast } from "./toast";

/** A button with `data-copy` copies that attribute, or if it is empty the code beside it. */
export function enableCopying(): void {
  on("click", "[data-copy]", (button) => {
    void copy(button.dataset.copy || button.parentElement?.querySelector("code")?.textContent || "");
  });
}

export async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    toast(copyBySelection(text) ? "Copied" : "The browser refused to copy. Select the text instead.");
  }
}

/** A site served over plain HTTP has no clipboard API. */
function copyBySelection(text: string): boolean {
  const focused = document.activeElement;
  const area = Object.assign(document.createElement("textarea"), { value: text, className: "sr-only" });
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}
