import type { Scale, ScaleOptions, Tick } from "chart.js";
import { niceNum } from "chart.js/helpers";
import type { Axis, Plot, Point } from "./model";
import { namedTicks } from "./names";
import { ink } from "./paint";

type Options = ScaleOptions<"linear" | "logarithmic">;

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const TIME_STEPS = [1 / 60, 1 / 6, 1, 5, 15, 60, 180, 360, 720].map((minutes) => minutes * MINUTE);
const DATE_STEPS = [1, 2, 4, 7, 14, 28, 56, 91, 182, 364, 728, 1820].map((days) => days * DAY);
const PIXELS_PER_DATE = 100;
// Beyond this many levels their labels no longer fit, and powers of two stand in for them.
const MAX_LEVEL_TICKS = 14;
// An axis that reaches this far writes all its thousands as "k".
const COMPACT_FROM = 10_000;

// At most, on a logarithmic axis that spans less than a power of ten.
const EVEN_STEPS = 8;
// In steps between names, beyond the first and the last.
const NAMES_MARGIN = 0.3;

const THOUSANDS = ["", "k", "M", "B", "T"];

/** Without Intl, which is slow to start. */
function tickLabel(value: number, _index = 0, ticks: Tick[] = []): string {
  const size = Math.abs(value);
  const extreme = size !== 0 && (size < 1e-4 || size >= 1e15);
  if (extreme) return Number(value.toPrecision(4)).toExponential().replace("-", "−");
  const compact = Math.max(size, ticks.at(-1)?.value ?? 0) >= COMPACT_FROM && size >= 1000;
  const power = compact ? Math.floor(Math.log10(size) / 3) : 0;
  const digits = `${Number((size / 1000 ** power).toPrecision(6))}`.replace(/^\d(?=\d{3})/, "$&,");
  return `${value < 0 ? "−" : ""}${digits}${THOUSANDS[power]}`;
}

/** The options of the axis that shows each point's `x` or `y`. */
export function axisOptions(plot: Plot, of: "x" | "y"): Options {
  const axis = plot[of];
  const reference = (tick?: Tick) => axis.scale === "percent" && tick?.value === 0;
  const common = {
    type: "linear",
    title: { display: axis.title !== "", text: axis.title, color: ink("muted") },
    border: { display: of === "x", color: ink("border-strong") },
    grid: {
      color: ({ tick }: { tick?: Tick }) =>
        reference(tick) ? ink("muted") : ink("border", of === "x" ? 0.5 : 1),
      drawTicks: false,
    },
    ticks: { color: ink("muted"), padding: 6, maxRotation: 0, maxTicksLimit: 9, callback: tickLabel },
  };
  const { ticks, ...special } = ofScale(axis, () =>
    plot.lines.flatMap(({ points }) => points.map((p) => p[of])),
  );
  const reach = axis.reach && {
    suggestedMin: Math.min(axis.reach[0], Number(special.suggestedMin ?? Infinity)),
    suggestedMax: Math.max(axis.reach[1], Number(special.suggestedMax ?? -Infinity)),
  };
  return { ...common, ...special, ...reach, ticks: { ...common.ticks, ...ticks } } as Options;
}

/** A time axis has dates below it, so its versions stand above. */
export function versionAxis({ x, lines }: Plot): Record<string, Options> {
  if (x.scale !== "time" || !x.names.length) return {};
  const { ticks, ...named } = namedTicks(x);
  const points = lines[0]?.points ?? [];
  const versions = {
    ...named,
    type: "linear",
    position: "top",
    min: points[0]?.x,
    max: points.at(-1)?.x,
    border: { display: false },
    grid: { drawOnChartArea: false, tickLength: 5, tickColor: ink("muted") },
    ticks: { ...ticks, color: ink("text"), padding: 2 },
  };
  return { versions: versions as Options };
}

/** The ends of a point's error bar. The lower stops at an axis that cannot reach below zero. */
export function errorEnds({ y: { scale }, lines }: Plot): (point: Point) => number[] {
  const least = lines.flatMap(({ points }) => points).reduce((low, { y }) => Math.min(low, y), Infinity);
  const floor = scale === "log" ? least / 2 : scale === "from_zero" && least >= 0 ? 0 : -Infinity;
  return ({ y, error }) => (error ? [Math.max(y - error, floor), y + error] : []);
}

function ofScale(axis: Axis, values: () => number[]): Options {
  switch (axis.scale) {
    case "from_zero":
      return { beginAtZero: true };
    case "percent":
      return {
        suggestedMin: -1,
        suggestedMax: 1,
        // Skipping could take the tick of zero.
        ticks: { autoSkip: false, callback: (value) => percentLabel(Number(value)) },
      };
    case "log":
      return { type: "logarithmic", ...withTicks(roundValues) };
    case "log2":
      return levels([...new Set(values())].sort((a, b) => a - b));
    case "order":
      if (axis.names.length) return { bounds: "data", ...namedTicks(axis) };
      return { bounds: "data", ticks: { precision: 0, includeBounds: false } };
    case "names":
      return { min: -NAMES_MARGIN, max: axis.names.length - 1 + NAMES_MARGIN, ...namedTicks(axis) };
    case "time":
      return { bounds: "data", ...withTicks(dates), ticks: { callback: dateLabel } };
    default:
      return { grace: "5%" };
  }
}

function percentLabel(value: number): string {
  return `${value > 0 ? "+" : ""}${tickLabel(value)}%`;
}

function withTicks(choose: (scale: Scale) => number[]): Options {
  return {
    afterBuildTicks: (scale) => {
      scale.ticks = choose(scale).map((value) => ({ value }));
    },
  };
}

/** Concurrency: a tick at each measured level, and a little room beyond the ends. */
function levels(measured: number[]): Options {
  const [first = 1, last = first] = [measured[0], measured.at(-1)];
  const room = Math.max((last / first) ** 0.035, 1.05);
  const whole = measured.filter(Number.isInteger);
  const powers = range(Math.ceil(Math.log2(first)), Math.log2(last), 1).map((power) => 2 ** power);
  const few = whole.length <= MAX_LEVEL_TICKS || powers.length < 2;
  return {
    type: "logarithmic",
    min: first / room,
    max: last * room,
    ...withTicks(() => (few ? whole : powers)),
    ticks: { maxTicksLimit: MAX_LEVEL_TICKS, autoSkipPadding: 6 },
  };
}

/** 1, 2 and 5 times the powers of ten, or even steps where the range holds too few of those. */
function roundValues({ min, max }: Scale): number[] {
  const decades = range(Math.floor(Math.log10(min)), Math.log10(max), 1);
  const round = decades
    .flatMap((power) => (decades.length > 3 ? [1] : [1, 2, 5]).map((digit) => digit * 10 ** power))
    .filter((value) => value >= min && value <= max);
  if (round.length >= 3) return round;
  const step = niceNum((max - min) / EVEN_STEPS);
  return range(Math.ceil(min / step) * step, max, step);
}

function dates({ min, max, chart }: Scale): number[] {
  const least = ((max - min) * PIXELS_PER_DATE) / chart.width;
  const step = [...TIME_STEPS, ...DATE_STEPS].find((step) => step >= least) ?? least;
  return range(Math.ceil(min / step) * step, max, step);
}

function dateLabel(value: number | string): string {
  const [date = "", time = ""] = new Date(value).toISOString().split("T");
  return Number(value) % DAY ? `${date.slice(5)} ${time.slice(0, Number(value) % MINUTE ? 8 : 5)}` : date;
}

function range(first: number, last: number, step: number): number[] {
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
}
