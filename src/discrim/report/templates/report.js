"use strict";

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const detail of document.querySelectorAll("details")) detail.open = true;
});

if (document.getElementById("counts")) whatIf(JSON.parse(document.getElementById("counts").textContent));

function whatIf({ focus, cutoffs, matrices, own, own_cutoff, unscored, costs }) {
  const [slider, missed, wrong] = ["cutoff", "cost-missed", "cost-false"].map((id) => document.getElementById(id));
  const write = (id, text) => (document.getElementById(id).textContent = text);
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const sizes = own.map((row, i) => sum(row) + unscored[i]);
  const other = focus ? 0 : 1;
  let chosen = null; // a position among the cut-offs, or null for the rule's own

  // An unscored case costs as much as its group's worst error.
  const cost = (matrix) =>
    sum(matrix.map((row, i) => sum(row.map((n, j) => n * costs[i][j])) + unscored[i] * Math.max(...costs[i]))) / sum(sizes);

  function show(position) {
    chosen = position;
    const matrix = chosen === null ? own : matrices[chosen];
    const cutoff = chosen === null ? own_cutoff : cutoffs[chosen];
    slider.value = Math.round(100 * (cutoff ?? 0.5));
    write("cutoff-value", chosen !== null ? percent(cutoff) : `the rule's own${cutoff === null ? "" : `, ${percent(cutoff)}`}`);
    document.querySelectorAll("#what-if tbody tr").forEach((line, i) => {
      line.querySelectorAll(".count").forEach((cell, j) => {
        cell.textContent = matrix[i][j].toLocaleString("en", { maximumFractionDigits: 2 });
      });
      line.querySelector(".hits").textContent = sizes[i] ? percent(matrix[i][i] / sizes[i]) : "";
    });
    write("accuracy", percent(sum(matrix.map((row, i) => row[i])) / sum(sizes)));
    write("cost", cost(matrix).toFixed(4));
  }

  function watch(box, set) {
    box.addEventListener("input", () => {
      if (!(box.valueAsNumber >= 0)) return;
      costs.forEach((_, j) => j !== focus && set(j, box.valueAsNumber));
      show(chosen);
    });
  }

  missed.value = costs[focus][other];
  wrong.value = costs[other][focus];
  watch(missed, (j, value) => (costs[focus][j] = value));
  watch(wrong, (j, value) => (costs[j][focus] = value));
  slider.addEventListener("input", () => show(slider.valueAsNumber - 1));
  document.getElementById("own").addEventListener("click", () => show(null));
  document.getElementById("cheapest").addEventListener("click", () => {
    const all = matrices.map(cost);
    show(all.indexOf(Math.min(...all)));
  });
  show(null);
}
