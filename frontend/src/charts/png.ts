// A chart as a picture that stands alone in a report: with its title, verdict, legend, remarks and a background.
import { Chart } from "chart.js";
import { barsHeight } from "./bars";
import { draw } from "./drawing";
import type { Look, Plot } from "./model";
import { ink, textWidth, wrap } from "./paint";
import { paintSwatch, SWATCH } from "./swatches";

const WIDTH = 960;
const PLOT_HEIGHT = 440;
const MARGIN = 24;
const INNER_WIDTH = WIDTH - 2 * MARGIN;
const ROW = 22;
const GAP = 8;
// Twice the size it is laid out in, so that it stays sharp on a dense screen.
const SCALE = 2;
const MAX_NAME_LETTERS = 100;

const VERDICT_COLOURS: Record<string, string> = { regression: "bad", improvement: "good" };

type Pen = CanvasRenderingContext2D;

/** The picture is a column of these. */
interface Block {
  height: number;
  paint(pen: Pen, top: number): void;
}

export function downloadPng(plot: Plot): void {
  const name = `${plot.title} ${plot.subtitle}`.replace(/[^\p{L}\p{N}_.]+/gu, "-").slice(0, MAX_NAME_LETTERS);
  const link = { download: `${name}.png`, href: picture(plot).toDataURL() };
  Object.assign(document.createElement("a"), link).click();
}

function picture(plot: Plot): HTMLCanvasElement {
  const verdict = plot.verdict.replace("_", " ").replace(/^./, (letter) => letter.toUpperCase());
  const blocks = [
    ...text(plot.title, "text", "600 18px"),
    ...text(verdict, VERDICT_COLOURS[plot.verdict] ?? "muted", "600 14px"),
    ...text(plot.subtitle, "muted"),
    ...text(plot.about, "muted"),
    chart(plot),
    ...text(plot.key, "muted"),
    ...legend(plot.x.scale === "bars" ? [] : plot.lines.map(({ look }) => look)),
    ...plot.remarks.flatMap((remark) => text(remark, "text")),
  ];
  const height = blocks.reduce((sum, block) => sum + block.height, 2 * MARGIN);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: WIDTH * SCALE,
    height: height * SCALE,
  });
  const pen = canvas.getContext("2d") as Pen;
  pen.scale(SCALE, SCALE);
  Object.assign(pen, { fillStyle: ink("surface"), textBaseline: "middle" });
  pen.fillRect(0, 0, WIDTH, height);
  let top = MARGIN;
  for (const block of blocks) {
    block.paint(pen, top);
    top += block.height;
  }
  return canvas;
}

function chart(plot: Plot): Block {
  const height = plot.x.scale === "bars" ? barsHeight(plot, INNER_WIDTH) : PLOT_HEIGHT;
  const paint = (pen: Pen, top: number) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: INNER_WIDTH, height });
    const drawn = draw(canvas, plot, { devicePixelRatio: SCALE });
    pen.drawImage(canvas, MARGIN, top + GAP, INNER_WIDTH, height);
    drawn.destroy();
  };
  return { height: height + 2 * GAP, paint };
}

/** The entries flow like words, one for each label. */
function legend(looks: Look[]): Block[] {
  const indent = SWATCH.width + GAP;
  const blocks: Block[] = [];
  let next = MARGIN;
  for (const look of new Map(looks.map((look) => [look.label, look])).values()) {
    const width = indent + textWidth(look.label, font());
    const beside = blocks.length > 0 && next + width <= WIDTH - MARGIN;
    const left = beside ? next : MARGIN;
    const label = text(look.label, "text", undefined, left + indent);
    // An entry beside another takes no height, and is painted in the row that has just ended.
    const rise = beside ? ROW : 0;
    const paint = (pen: Pen, top: number) => {
      paintSwatch(pen, look, left, top - rise + ROW / 2);
      for (const [at, row] of label.entries()) row.paint(pen, top - rise + at * ROW);
    };
    blocks.push({ height: label.length * ROW - rise, paint });
    next = left + width + MARGIN;
  }
  return blocks;
}

function text(words: string, colour: string, size?: string, left = MARGIN): Block[] {
  return (words ? wrap(words, font(size), WIDTH - MARGIN - left) : []).map((row) => ({
    height: ROW,
    paint: (pen, top) => {
      Object.assign(pen, { font: font(size), fillStyle: ink(colour) });
      pen.fillText(row, left, top + ROW / 2);
    },
  }));
}

function font(size = "13px"): string {
  return `${size} ${Chart.defaults.font.family}`;
}
