// What the page benchmarks share.

/** The saved pages that are measured. */
export const PAGES = ['wikipedia', 'wikipedia-2', 'nytimes-3', 'bbc-1', 'cnn', 'medium-3', 'mozilla-1', 'yahoo-2'];

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {number[]} values */
export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/**
 * Prints figures beside their upper limits, and tells whether all are within them.
 * @param {{name: string, value: number, most: number, detail?: string}[]} rows
 */
export function printTargets(rows) {
  // A geometric mean of whole numbers comes back with rounding error.
  const meets = (/** @type {{value: number, most: number}} */ row) => row.value <= row.most + 1e-9;
  console.log('| Measure | Result | From | At most | |\n|---|---|---|---|---|');
  for (const row of rows) {
    const verdict = Number.isNaN(row.value) ? 'not measured' : meets(row) ? 'met' : 'MISSED';
    console.log(`| ${row.name} | ${Number(row.value.toFixed(2))} | ${row.detail ?? ''} | ${row.most} | ${verdict} |`);
  }
  return rows.every(meets);
}
