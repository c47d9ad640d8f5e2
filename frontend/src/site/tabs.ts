/** On a phone the tabs scroll sideways, and the current one may be out of sight. */
export function showCurrentTabs(): void {
  for (const tab of document.querySelectorAll<HTMLElement>(":is(.tabs, .side-nav) > [aria-current]")) {
    tab.parentElement?.scrollTo({ left: tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2 });
  }
}
