import {
  BarElement,
  Chart,
  type ChartConfiguration,
  type ChartOptions,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  type Plugin,
  PointElement,
} from "chart.js";
import { merge } from "chart.js/helpers";
import {
  BarWithErrorBar,
  BarWithErrorBarsController,
  LineWithErrorBarsController,
  PointWithErrorBar,
} from "chartjs-chart-error-bars";
import annotationPlugin from "chartjs-plugin-annotation";
import { barChart } from "./bars";
import { lineChart } from "./lines";
import type { Plot } from "./model";

Chart.register(BarElement, LineController, LineElement, PointElement);
Chart.register(BarWithErrorBar, BarWithErrorBarsController, LineWithErrorBarsController, PointWithErrorBar);
Chart.register(LinearScale, LogarithmicScale, annotationPlugin);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
// Sizes are given: see figure.ts.
Chart.defaults.responsive = false;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.font.size = 11.5;
// Pointing is handled without redrawing the chart: see pointer.ts.
Chart.defaults.events = [];

export function draw(
  canvas: HTMLCanvasElement,
  plot: Plot,
  options: ChartOptions = {},
  plugins: Plugin[] = [],
): Chart {
  const config = (
    plot.x.scale === "bars" ? barChart(plot, canvas.width) : lineChart(plot)
  ) as ChartConfiguration;
  return new Chart(canvas, {
    ...config,
    options: merge(config.options ?? {}, options) as ChartOptions,
    plugins: [...(config.plugins ?? []), ...plugins],
  });
}
