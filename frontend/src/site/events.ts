/** Calls `handle` for each event of a type that happens in an element that matches, now or later. */
export function on<Target extends HTMLElement = HTMLElement>(
  type: keyof DocumentEventMap,
  selector: string,
  handle: (element: Target, event: Event) => void,
): void {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest<Target>(selector) : null;
    if (element) handle(element, event);
  });
}
