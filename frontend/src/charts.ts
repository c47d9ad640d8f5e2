// Draws the charts whose data the server put in the page.
import "./charts/charts.css";
import { Chart } from "chart.js";
import { toFont } from "chart.js/helpers";
import { enableControls } from "./charts/controls";
import { Figure } from "./charts/figure";
import { forgetColours } from "./charts/paint";
import { paintLegends } from "./charts/swatches";
import { onThemeChange } from "./site/theme";

// A page of so few charts is drawn whole, so that it is complete in a screenshot too.
const ALWAYS_DRAWN = 12;

const all = <Kind extends HTMLElement>(selector: string) => [...document.querySelectorAll<Kind>(selector)];
const figures = all("figure.chart").map((element) => new Figure(element));

// The others are drawn once they are within a screen's height of the view.
const waiting = new Map<Element, Figure>();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) drawWaiting(target);
  },
  { rootMargin: "100% 0px" },
);

function drawWaiting(element: Element): void {
  waiting.get(element)?.draw();
  waiting.delete(element);
  watcher.unobserve(element);
}

async function drawAll(): Promise<void> {
  forgetColours();
  paintLegends(all("[data-look]"));
  for (const figure of figures) {
    figure.measure();
    waiting.set(figure.element, figure);
  }
  for (const figure of figures.filter((one) => one.inView)) drawWaiting(figure.element);
  // A hidden tab paints no frame to wait for.
  if (!document.hidden) await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  for (const figure of figures.slice(0, ALWAYS_DRAWN)) drawWaiting(figure.element);
  for (const element of waiting.keys()) watcher.observe(element);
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
addEventListener("beforeprint", () => {
  for (const element of waiting.keys()) drawWaiting(element);
});
// A canvas keeps the font that it was drawn with. If that is already here, the first frame has the charts.
const font = toFont(Chart.defaults.font).string;
void (document.fonts.check(font) ? drawAll() : document.fonts.load(font).then(drawAll, drawAll));
