// Reading a chart point by point, with a mouse, a finger or the keyboard.
import type { Chart } from "chart.js";
import { make } from "../site/dom";
import type { Plot, Point, Spot } from "./model";
import { ink } from "./paint";
import { swatches } from "./swatches";

const REACH_PIXELS = 36;
const TOOLTIP_OFFSET = 14;
// A press that moves further than this is a drag, not a click.
const DRAG_PIXELS = 4;

export class Pointer {
  private spot: Spot | undefined;
  private readonly ring = make("span", "chart-ring");
  private readonly tooltip = Object.assign(make("div", "chart-tooltip"), { role: "status" });

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly plot: Plot,
    private readonly chart: () => Chart,
  ) {
    this.ring.hidden = true;
    canvas.after(this.ring, this.tooltip);
    canvas.addEventListener(
      "pointermove",
      (event) => event.pointerType !== "touch" && this.show(this.nearest(event)),
    );
    canvas.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && this.show(undefined));
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("keydown", (event) => this.key(event));
    canvas.addEventListener("blur", () => this.show(undefined));
  }

  get point(): Point | undefined {
    return this.spot && this.plot.lines[this.spot.datasetIndex]?.points[this.spot.index];
  }

  show(spot: Spot | undefined): void {
    this.spot = spot;
    const { point } = this;
    const look = spot && this.plot.lines[spot.datasetIndex]?.look;
    this.ring.hidden = !point;
    this.canvas.classList.toggle("on-point", Boolean(point?.run));
    this.tooltip.replaceChildren();
    this.tooltip.style.translate = "";
    if (!spot || !point || !look) return;
    this.tooltip.append(
      make("div", "legend-entry", swatches([look]), look.label),
      make("div", "muted", point.place),
      make("strong", "number", point.value),
      make("div", "", point.detail),
    );
    this.ring.style.color = ink(look.colour);
    this.place(spot);
  }

  /** The tooltip stands beside the point, on whichever side keeps it in the window. */
  private place({ datasetIndex, index }: Spot): void {
    const { x = 0, y = 0 } = this.chart().getDatasetMeta(datasetIndex).data[index] ?? {};
    this.ring.style.translate = `${x}px ${y}px`;
    const box = this.canvas.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const beside = (at: number, size: number, limit: number) =>
      at + TOOLTIP_OFFSET + size < limit ? at + TOOLTIP_OFFSET : Math.max(0, at - TOOLTIP_OFFSET - size);
    const left = beside(box.left + x, this.tooltip.offsetWidth, clientWidth) - box.left;
    const top = beside(box.top + y, this.tooltip.offsetHeight, clientHeight) - box.top;
    this.tooltip.style.translate = `${left}px ${top}px`;
  }

  /** The points that stand for measurements, line by line. */
  private spots(): Spot[][] {
    return this.plot.lines
      .map(({ points }, datasetIndex) =>
        points.flatMap(({ value }, index) => (value ? [{ datasetIndex, index }] : [])),
      )
      .filter((line) => line.length > 0);
  }

  /** Of points at one place the last wins, as marks follow the line that they stand on. */
  private nearest({ offsetX, offsetY }: MouseEvent): Spot | undefined {
    let [best, least] = [undefined as Spot | undefined, REACH_PIXELS];
    for (const spot of this.spots().flat()) {
      const { x = 0, y = 0 } = this.chart().getDatasetMeta(spot.datasetIndex).data[spot.index] ?? {};
      const distance = Math.hypot(this.plot.x.scale === "bars" ? 0 : x - offsetX, y - offsetY);
      if (distance <= least) [best, least] = [spot, distance];
    }
    return best;
  }

  /** A click opens the run of the point that is shown, so a finger's first tap only shows it. */
  private press(down: PointerEvent): void {
    const shown = this.point;
    this.canvas.onclick = (click) => {
      if (Math.hypot(click.offsetX - down.offsetX, click.offsetY - down.offsetY) > DRAG_PIXELS) return;
      this.show(this.nearest(click));
      if (this.point === shown) this.openRun(click.ctrlKey || click.metaKey);
    };
  }

  private openRun(newTab: boolean): void {
    const run = this.point?.run;
    const embedded = window.top !== window;
    if (run) window.open(`${this.canvas.dataset.runs}${run}/`, newTab || embedded ? "_blank" : "_self");
  }

  private key(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.openRun(false);
    if (event.key === "Escape") this.show(undefined);
    const next = this.step(event.key);
    if (next) {
      event.preventDefault();
      this.show(next);
    }
  }

  /** Left and right go along a line; up and down go to the nearest point of the next one. */
  private step(key: string): Spot | undefined {
    const lines = this.spots();
    const row = lines.findIndex((line) => line[0]?.datasetIndex === this.spot?.datasetIndex);
    const line = lines[row] ?? lines[0] ?? [];
    const at = line.findIndex(({ index }) => index === this.spot?.index);
    const away = ({ datasetIndex, index }: Spot) =>
      Math.abs((this.plot.lines[datasetIndex]?.points[index]?.x ?? 0) - (this.point?.x ?? -Infinity));
    const across = (to: number) => lines.at(to % lines.length)?.reduce((a, b) => (away(b) < away(a) ? b : a));
    const moves: Record<string, () => Spot | undefined> = {
      ArrowLeft: () => line[Math.max(at - 1, 0)],
      ArrowRight: () => line[Math.min(at + 1, line.length - 1)],
      ArrowUp: () => across(Math.max(row, 0) - 1),
      ArrowDown: () => across(row + 1),
      Home: () => line[0],
      End: () => line.at(-1),
    };
    return moves[key]?.();
  }
}
