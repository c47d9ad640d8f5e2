// Chart.js's lines, with each one's style taken as given. Its own search through layers of defaults
// and callbacks is slow on a page of 800 lines.
import { type ChartDataset, LineController } from "chart.js";

type Style = Record<string, unknown>;

export class PlainLines extends LineController {
  static override id = "plainLine";
  // Declared, since a field would be reset after the base class's constructor has run.
  declare private pointStyle: Style | undefined;

  private get given(): ChartDataset<"line"> {
    return this.getDataset() as ChartDataset<"line">;
  }

  /** Nothing is animated, so no line needs to look up how. */
  override update(): void {
    super.update("none");
  }

  override resolveDatasetElementOptions(): Style {
    const { borderColor, borderDash, borderWidth } = this.given;
    return { ...LINE, borderColor, borderDash, borderWidth };
  }

  override resolveDataElementOptions(): Style {
    const { backgroundColor, borderColor, pointBorderWidth, pointRadius, pointStyle } = this.given;
    this.pointStyle ??= {
      ...POINT,
      backgroundColor,
      borderColor,
      borderWidth: pointBorderWidth,
      radius: pointRadius,
      pointStyle,
    };
    return this.pointStyle;
  }
}

const LINE = { borderCapStyle: "butt", borderDashOffset: 0, borderJoinStyle: "round", tension: 0 };
// The mark tells Chart.js that all of a line's points share one style.
const POINT = { rotation: 0, $shared: true };
