const FIRST_WAIT_MS = 300;
// A stopped worker should not cost the server more than this from each open tab.
const LONGEST_WAIT_MS = 5000;
const BACKOFF = 1.4;
// A busy project always has runs pending again, and its pages must stay still long enough to be read.
const REST_MS = 30_000;

/** While `[data-pending]` is shown, asks its address how many runs wait, and reloads when none does. */
export async function reloadWhenJudged(): Promise<void> {
  const notice = document.querySelector<HTMLElement>("[data-pending]");
  const address = notice?.dataset.pending;
  if (!address) return;
  if (history.state?.reloaded) await sleep(REST_MS);
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * BACKOFF, LONGEST_WAIT_MS)) {
    await sleep(wait);
    if (document.hidden || isEditing()) continue;
    const pending = await countPending(address);
    if (pending === 0) {
      history.replaceState({ reloaded: true }, "");
      return location.reload();
    }
    const bar = notice.querySelector("progress");
    if (bar && pending) bar.value = bar.max - pending;
  }
}

async function countPending(address: string): Promise<number | undefined> {
  try {
    return (await (await fetch(address)).json()).pending;
  } catch {
    return undefined; // The server may be restarting.
  }
}

/** A reload would lose what the visitor has typed or ticked. */
function isEditing(): boolean {
  const fields = document.querySelectorAll<HTMLInputElement>("textarea, input[type=search]");
  return (
    [...fields].some((field) => field.value !== field.defaultValue) ||
    !!document.querySelector("[data-pick]:checked")
  );
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
