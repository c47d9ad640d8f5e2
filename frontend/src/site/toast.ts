const SHOWN_MS = 2500;
let timer: number | undefined;

/** Says briefly what just happened, to the eye and to screen readers. */
export function toast(message: string): void {
  const box = document.getElementById("toast");
  if (!box) return;
  box.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => box.replaceChildren(), SHOWN_MS);
}
