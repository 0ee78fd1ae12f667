// The charts on the screen. They follow the theme and the width, and show a figure on hover.

import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Title,
  Tooltip,
} from "chart.js";
import type { Drawing, Table } from "dicevm";
import { element } from "../dom";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Legend, Title, Tooltip);

/** More charts than this would hold up typing. Their tables are still shown. */
const MAX_CHARTS = 8;
/** Past this many bars, each is too thin to read, so the series become outlines. */
const MAX_BARS = 120;
const MAX_IN_LEGEND = 24;
const LONGEST_NAME = 36;
const THEME_COLOURS = 8;
const DASHES = [[], [8, 4], [2, 3]];
/** In a gap, the chance of "at least" is that of the next total, and the chance of "at most" that of the one before. */
const STEPS_OVER_GAPS = { exactly: "middle", at_least: "after", at_most: "before" } as const;

const style = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name);

/** Past the theme's own colours, each hue is as far as it can be from those before. */
export const seriesColour = (index: number) =>
  index < THEME_COLOURS ? style(`--series-${index}`) : `hsl(${Math.round(index * 137.5)} 60% 52%)`;

/** From blue to red, for series that follow each other. */
const orderedColour = (index: number, count: number) => `hsl(${240 + (150 * index) / (count - 1 || 1)} 65% 56%)`;

/** Long names often start alike, so the middle gives way. */
const shortened = (name: string) =>
  name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME / 2)}…${name.slice(-LONGEST_NAME / 2)}` : name;

/** Making a chart is slow, so each redraw reuses those of the last. */
export class Charts {
  #kept: { box: HTMLElement; chart?: Chart; kind?: string }[] = [];
  #wanted: ChartConfiguration[] = [];

  begin() {
    this.#wanted = [];
  }

  /** The place for a chart, if there is room for another. It is drawn at the `end`, once it has its size. */
  draw(table: Table, drawing: Drawing, hasOwnTitle: boolean): HTMLElement[] {
    if (this.#wanted.length === MAX_CHARTS) return [];
    const { box } = (this.#kept[this.#wanted.length] ??= { box: element("div", { className: "plot" }) });
    this.#wanted.push(configurationOf(table, drawing, hasOwnTitle));
    const barCount = table.columns[0].cells.length * drawing.series.length;
    box.style.height = drawing.form === "bars" ? `${Math.min(90 + 22 * barCount, 640)}px` : "";
    Object.assign(box, { role: "img", ariaLabel: `A chart of the table below: ${drawing.title}` });
    return [box];
  }

  end() {
    this.#kept.splice(this.#wanted.length).forEach(({ chart }) => chart?.destroy());
    Object.assign(Chart.defaults, { color: style("--muted"), borderColor: style("--line") });
    for (const [index, configuration] of this.#wanted.entries()) {
      const kept = this.#kept[index];
      const { scales, indexAxis } = configuration.options ?? {};
      const kind = [configuration.type, indexAxis, scales?.x?.type, Chart.defaults.color, kept.box.style.height].join();
      if (kept.chart && kept.kind === kind) {
        Object.assign(kept.chart, { data: configuration.data, options: configuration.options }).update();
      } else {
        const canvas = element("canvas", {});
        kept.chart?.destroy();
        kept.box.replaceChildren(canvas);
        Object.assign(kept, { chart: new Chart(canvas, configuration), kind });
      }
    }
  }
}

function configurationOf({ columns }: Table, drawing: Drawing, hasOwnTitle: boolean): ChartConfiguration {
  const { form, view, subject, unit, series } = drawing;
  const [keys] = columns;
  const areFew = series.length === 1 || keys.cells.length * series.length <= MAX_BARS;
  const hasBars = form === "stacked" || form === "bars" || (view === "exactly" && areFew);
  // An outline would run across a gap, as if the totals in it had a chance.
  const values = view === "exactly" && !hasBars ? undefined : drawing.values;
  const stepped = view && (values ? STEPS_OVER_GAPS[view] : "middle");
  const datasets = series.map(([name, column], index) => {
    const colour = drawing.is_ordered ? orderedColour(index, series.length) : seriesColour(index);
    return {
      label: shortened(name),
      data: columns[column].cells.map(({ value }) => value),
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: hasBars ? 0 : 2,
      borderDash: drawing.is_ordered ? [] : DASHES[Math.floor(index / THEME_COLOURS) % DASHES.length],
      borderRadius: form === "stacked" ? 0 : 3,
      pointRadius: form === "lines" && keys.cells.length <= 40 ? 3 : 0,
      stepped,
    };
  });
  const keyAxis = {
    type: values ? ("linear" as const) : ("category" as const),
    bounds: "data" as const,
    stacked: form === "stacked",
    title: { display: form !== "bars", text: keys.heading },
    grid: { display: false },
    ticks: form === "bars" ? { autoSkip: false } : { maxRotation: 0, autoSkipPadding: 10, precision: 0 },
  };
  const figureAxis = {
    stacked: form === "stacked",
    max: form === "stacked" ? 1 : undefined,
    title: { display: true, text: subject },
    grid: { color: style("--line") },
    ticks: unit === "number" ? {} : { format: { style: "percent", maximumSignificantDigits: 3 } as const },
    beginAtZero: true,
  };
  const hovered = ({ datasetIndex, dataIndex }: { datasetIndex: number; dataIndex: number }) =>
    `${datasets[datasetIndex].label}: ${columns[series[datasetIndex][1]].cells[dataIndex].text}`;
  const labels = values?.map((value) => Number(value ?? NaN)) ?? keys.cells.map(({ text }) => shortened(text));
  return {
    type: hasBars ? "bar" : "line",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: form === "bars" ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: form === "bars" ? "y" : "x" },
      scales: form === "bars" ? { x: figureAxis, y: keyAxis } : { x: keyAxis, y: figureAxis },
      plugins: {
        title: { display: hasOwnTitle, text: drawing.title },
        legend: { display: series.length > 1 && series.length <= MAX_IN_LEGEND, labels: { boxWidth: 12 } },
        tooltip: { boxPadding: 4, callbacks: { label: hovered } },
      },
    },
  };
}
