// One chart of a page, with what a visitor can do to it.
import type { Chart } from "chart.js";
import { barsHeight } from "./bars";
import { draw } from "./drawing";
import { type Plot, readPlot } from "./model";
import { downloadPng } from "./png";
import { Pointer } from "./pointer";
import { enableZoom } from "./zoom";

const FADED = 0.12;

export class Figure {
  private readonly plot: Plot;
  private readonly canvas: HTMLCanvasElement;
  private readonly pointer: Pointer;
  private chart: Chart | undefined;
  private size = { width: 0, height: 0 };
  private stressed: string | undefined;

  constructor(readonly element: HTMLElement) {
    this.plot = readPlot(element.querySelector("script")?.textContent ?? "");
    this.canvas = element.querySelector(".plot > canvas") as HTMLCanvasElement;
    this.pointer = new Pointer(this.canvas, this.plot, () => this.chart as Chart);
    element.querySelector("[data-png]")?.addEventListener("click", () => downloadPng(this.plot));
    enableZoom(
      element,
      this.plot,
      () => this.chart,
      () => this.pointer.point,
    );
    // An observer may not change the size that it observes, so it waits for the next frame.
    new ResizeObserver(() => requestAnimationFrame(() => this.measure())).observe(this.frame);
    // Moving to another screen may change only the pixels' density.
    addEventListener("resize", () => this.measure());
  }

  private get frame(): HTMLElement {
    return this.canvas.parentElement as HTMLElement;
  }

  /** A page measures all its figures before it draws any. Chart.js would lay it out again for each. */
  measure(): void {
    const { chart, size } = this;
    const bars = this.plot.x.scale === "bars";
    if (bars)
      this.frame.style.setProperty("--bars-height", `${barsHeight(this.plot, this.frame.clientWidth)}px`);
    const { clientWidth: width, clientHeight: height } = this.frame;
    this.size = { width, height };
    if (
      width !== size.width ||
      height !== size.height ||
      chart?.currentDevicePixelRatio !== devicePixelRatio
    ) {
      // Bars' names wrap to the width.
      if (bars && chart) this.draw();
      else chart?.resize(width, height);
    }
  }

  get inView(): boolean {
    const { top, bottom } = this.element.getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  }

  draw(): void {
    this.pointer.show(undefined);
    this.chart?.destroy();
    const { canvas, plot } = this;
    Object.assign(canvas, this.size);
    try {
      this.chart = draw(canvas, plot, {}, [this.fading]);
      this.element.dataset.state = "drawn";
    } catch (error) {
      this.element.dataset.state = "failed";
      reportError(error);
    }
  }

  /** Fades every line but those with this label. */
  stress(label: string | undefined): void {
    this.stressed = label;
    this.chart?.draw();
  }

  private readonly fading = {
    id: "fading",
    beforeDatasetDraw: ({ ctx }: Chart, { index }: { index: number }) => {
      const faded = this.stressed !== undefined && this.plot.lines[index]?.look.label !== this.stressed;
      ctx.globalAlpha = faded ? FADED : 1;
    },
    afterDatasetDraw: ({ ctx }: Chart) => {
      ctx.globalAlpha = 1;
    },
  };
}
