/**
 * A large table in a closed <details> comes within <noscript>. With scripts on, the browser keeps that as
 * text and makes no elements of it, until it is opened here. The text is the server's own, escaped markup.
 */
export function enableFolded(): void {
  // This event does not bubble.
  document.addEventListener("toggle", unfold, { capture: true });
  unfold();
}

function unfold(): void {
  for (const folded of document.querySelectorAll("details[open] > noscript[data-folded]")) {
    folded.outerHTML = folded.textContent;
  }
}
