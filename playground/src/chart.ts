import Chart from "chart.js/auto";
import type { Block } from "dicevm";
import { byId } from "./dom";

const LONGEST_NAME = 40;
/** Past this many bars, each is too thin to read, so the series become outlines. */
const MAX_BARS = 120;

let chart: Chart | undefined;

/** Draws the first table that has a drawing. */
export function drawChart(blocks: Block[]) {
  chart?.destroy();
  chart = undefined;
  const table = blocks.flatMap((block) => ("table" in block ? [block.table] : [])).find((it) => it.drawings.length > 0);
  if (!table) return;
  const { title, form, view, subject, unit, series } = table.drawings[0];
  const [keys, factor] = [table.columns[0], unit === "number" ? 1 : 100];
  const style = (name: string) => getComputedStyle(document.body).getPropertyValue(name);
  const areFew = series.length === 1 || keys.cells.length * series.length <= MAX_BARS;
  const hasBars = form === "stacked" || form === "bars" || (view === "exactly" && areFew);
  const datasets = series.map(([name, column], index) => ({
    label: name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name,
    data: table.columns[column].cells.map(({ value }) => value && value * factor),
    ...{ borderColor: style(`--series-${index % 8}`), backgroundColor: style(`--series-${index % 8}`) },
    ...{ borderWidth: hasBars ? 0 : 2, borderRadius: 3, pointRadius: form === "lines" ? 3 : 0 },
    stepped: form === "lines" ? false : ("middle" as const),
  }));
  const hovered = ({ datasetIndex, dataIndex }: { datasetIndex: number; dataIndex: number }) =>
    `${datasets[datasetIndex].label}: ${table.columns[series[datasetIndex][1]].cells[dataIndex].text}`;
  const stacked = form === "stacked";
  Object.assign(Chart.defaults, { color: style("--muted"), borderColor: style("--line") });
  chart = new Chart(byId<HTMLCanvasElement>("chart"), {
    type: hasBars ? "bar" : "line",
    data: { labels: keys.cells.map((cell) => cell.text), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: {
          stacked,
          title: { display: true, text: keys.heading },
          grid: { display: false },
          ticks: keys.has_words ? { autoSkip: false } : { maxRotation: 0, autoSkipPadding: 10 },
        },
        y: {
          stacked,
          title: { display: true, text: unit === "number" ? subject : `${subject}, %` },
          grid: { color: style("--line") },
          beginAtZero: true,
        },
      },
      plugins: {
        title: { display: true, text: title },
        legend: { labels: { boxWidth: 12 } },
        tooltip: { boxPadding: 4, callbacks: { label: hovered } },
      },
    },
  });
}
