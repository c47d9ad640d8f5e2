// Draws the charts whose data the server put in the page.
import "./charts/charts.css";
import { Chart } from "chart.js";
import { toFont } from "chart.js/helpers";
import { enableControls } from "./charts/controls";
import { Figure } from "./charts/figure";
import { forgetColours } from "./charts/paint";
import { paintLegends } from "./charts/swatches";
import { onThemeChange } from "./site/theme";

// Drawing pauses this often, so that the page answers while the charts that are out of view follow.
const SLICE_MS = 200;

const all = <Kind extends HTMLElement>(selector: string) => [...document.querySelectorAll<Kind>(selector)];
const figures = all("figure.chart").map((element) => new Figure(element));

async function drawAll(): Promise<void> {
  forgetColours();
  paintLegends(all("[data-look]"));
  for (const figure of figures) figure.measure();
  const inView = figures.filter((figure) => figure.inView);
  for (const figure of inView) figure.draw();
  // A hidden tab paints no frame to wait for.
  if (!document.hidden) await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  let rested = performance.now();
  for (const figure of figures.filter((one) => !inView.includes(one))) {
    if (performance.now() - rested > SLICE_MS) {
      await new Promise((resume) => setTimeout(resume));
      rested = performance.now();
    }
    figure.draw();
  }
  performance.mark("charts drawn");
}

/** Pointing at a legend's entry picks its line out on every chart. */
function enableLegends(): void {
  for (const entry of all("[data-line]")) {
    const stress = (label?: string) => () => {
      for (const figure of figures) figure.stress(label);
    };
    for (const type of ["pointerenter", "focus"]) entry.addEventListener(type, stress(entry.dataset.line));
    for (const type of ["pointerleave", "blur"]) entry.addEventListener(type, stress());
  }
}

// For the console and for tests: Chart.getChart(canvas) gives what is drawn.
Object.assign(window, { Chart });
enableControls();
enableLegends();
onThemeChange(drawAll);
// A canvas keeps the font that it was drawn with. If that is already here, the first frame has the charts.
const font = toFont(Chart.defaults.font).string;
void (document.fonts.check(font) ? drawAll() : document.fonts.load(font).then(drawAll, drawAll));
