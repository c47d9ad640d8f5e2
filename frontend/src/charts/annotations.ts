// What is drawn behind and beside the data: noise bands, change points, stalls and the worst loss.
import type { Chart, Scale } from "chart.js";
import type { AnnotationOptions } from "chartjs-plugin-annotation";
import type { Band, Callout, Plot } from "./model";
import { ink, shorten } from "./paint";

// Labels of change points take turns over this many rows, so that neighbours do not cover each other.
const LABEL_ROWS = 3;
const ROW_PIXELS = 22;
// About what a row takes of the data's height.
const ROW_SHARE = 0.1;
const GAP_LABEL_PIXELS = 26;
const LETTER_PIXELS = 6.5;
const SIZE_LETTERS = "−100.0%".length;

export function annotations(plot: Plot): AnnotationOptions[] {
  const marks = plot.callouts.map((callout, index) =>
    callout.span ? gap(callout, callout.span) : changePoint(callout, index, plot.callouts),
  );
  return [...plot.bands.flatMap(band), ...plot.callouts.flatMap(shade), ...marks];
}

/** Stretches the value axis upward, so that the labels of change points cover no data. */
export function roomForLabels({ callouts, y }: Plot) {
  const share = Math.min(callouts.filter(({ span }) => !span).length, LABEL_ROWS) * ROW_SHARE;
  return {
    afterDataLimits(scale: Scale) {
      const { min, max } = scale;
      if (share) scale.max = y.scale === "log" ? max * (max / min) ** share : max + (max - min) * share;
    },
  };
}

function band({ start, end, level, low, high }: Band): AnnotationOptions[] {
  const along = {
    xScaleID: "x",
    xMin: start,
    xMax: end,
    drawTime: "beforeDatasetsDraw",
    adjustScaleRange: false,
  } as const;
  const middle = {
    ...along,
    type: "line",
    yMin: level,
    yMax: level,
    borderColor: ink("muted"),
    borderWidth: 1,
  } as const;
  return [
    { ...along, type: "box", yMin: low, yMax: high, backgroundColor: ink("band"), borderWidth: 0 },
    middle,
  ];
}

function shade({ x, until, colour }: Callout): AnnotationOptions[] {
  const box = { type: "box", drawTime: "beforeDatasetsDraw", borderWidth: 0 } as const;
  return until === null ? [] : [{ ...box, xMin: x, xMax: until, backgroundColor: ink(colour, 0.12) }];
}

function badge(colour: string) {
  return {
    display: true,
    color: ink(colour),
    backgroundColor: ink("surface", 0.92),
    borderColor: ink(colour),
    borderWidth: 1,
    borderRadius: 4,
    padding: { x: 5, y: 2 },
    font: { weight: 600 },
  } as const;
}

/** An arrow from the baseline's value to the candidate's. */
function gap({ x, label, colour }: Callout, [from, to]: [number, number]): AnnotationOptions {
  const onTheRight = (chart: Chart) => (chart.scales.x?.getPixelForValue(x) ?? 0) > chart.width / 2;
  // Past the arrow's tip, unless that is outside the chart.
  const beyond = ({ scales, chartArea }: Chart) => {
    const step = to < from ? GAP_LABEL_PIXELS : -GAP_LABEL_PIXELS;
    const edge = (scales.y?.getPixelForValue(to) ?? 0) + 1.2 * step;
    return edge > chartArea.top && edge < chartArea.bottom ? step : -step;
  };
  return {
    type: "line",
    xMin: x,
    xMax: x,
    yMin: from,
    yMax: to,
    borderColor: ink("text"),
    borderWidth: 1.25,
    arrowHeads: { end: { display: true, length: 6, width: 3 } },
    label: {
      ...badge(colour),
      content: label,
      position: "end",
      xAdjust: ({ chart }) => (onTheRight(chart) ? -GAP_LABEL_PIXELS : GAP_LABEL_PIXELS),
      yAdjust: ({ chart }) => beyond(chart),
    },
  };
}

/** A label takes the room up to its neighbours in the row: all its text, its size alone, or nothing. */
function changePoint({ x, label, colour }: Callout, index: number, all: Callout[]): AnnotationOptions {
  const letters = ({ scales, chartArea }: Chart) => {
    const pixel = (value: number) => scales.x?.getPixelForValue(value) ?? 0;
    const neighbours = [all[index - LABEL_ROWS], all[index + LABEL_ROWS]];
    const room = Math.min(
      ...neighbours.map((other) => (other ? Math.abs(pixel(other.x) - pixel(x)) : Infinity)),
    );
    return Math.min(room - ROW_PIXELS, chartArea.width * 0.8) / LETTER_PIXELS;
  };
  return {
    type: "line",
    scaleID: "x",
    value: x,
    adjustScaleRange: false,
    borderColor: ink(colour),
    borderWidth: 1.25,
    borderDash: [4, 3],
    label: {
      ...badge(colour),
      display: ({ chart }) => letters(chart) >= SIZE_LETTERS,
      content: ({ chart }) =>
        letters(chart) < 4 * SIZE_LETTERS ? (label.split(" ")[0] ?? "") : shorten(label, letters(chart)),
      position: "start",
      yAdjust: (index % LABEL_ROWS) * ROW_PIXELS,
    },
  };
}
