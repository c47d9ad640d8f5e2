// An axis whose places have names, such as versions. They lie flat where all fit, and else slant.
import { Chart, type Scale, type ScaleOptions } from "chart.js";
import { toFont } from "chart.js/helpers";
import type { Axis } from "./model";
import { shorten, textWidth } from "./paint";

const MOST_LETTERS = 24;
const SLANT_DEGREES = 45;
// Between two slanted names, and between the ends of two flat ones.
const SLANTED_PIXELS = 18;
const FLAT_PIXELS = 10;
// About what the value axis takes of a chart's width.
const VALUE_AXIS_PIXELS = 80;

export function namedTicks({ names }: Axis): ScaleOptions<"linear"> {
  const labels = new Map(names.map(([x, name]) => [x, shorten(name, MOST_LETTERS)]));
  const half = (x: number) => textWidth(labels.get(x) ?? "", toFont(Chart.defaults.font).string) / 2;
  return {
    afterBuildTicks(scale: Scale) {
      const perUnit = (scale.chart.width - VALUE_AXIS_PIXELS) / (scale.max - scale.min);
      // From the newest, which is never the one to be left out.
      const spaced = (room: (left: number, right: number) => number) =>
        [...labels.keys()].reduceRight<number[]>((kept, x) => {
          const next = kept[0];
          if (next === undefined || (next - x) * perUnit >= room(x, next)) kept.unshift(x);
          return kept;
        }, []);
      const flat = spaced((left, right) => half(left) + half(right) + FLAT_PIXELS);
      const slanted = spaced(() => SLANTED_PIXELS);
      // Above the chart, a slant would take the room of the data.
      const slant = scale.position !== "top" && slanted.length > flat.length ? SLANT_DEGREES : 0;
      Object.assign((scale.options as ScaleOptions<"linear">).ticks ?? {}, {
        minRotation: slant,
        maxRotation: slant,
      });
      scale.ticks = (slant ? slanted : flat).map((value) => ({ value }));
    },
    ticks: { autoSkip: false, callback: (value) => labels.get(Number(value)) },
  };
}
