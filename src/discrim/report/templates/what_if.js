const byId = (id) => document.getElementById(id);
const toEven = (x) => (x % 1 === 0.25 ? x - 0.01 : x); // as the rest of the page is rounded
const percent = (part, whole) => (whole > 0 ? `${toEven(100 * (part / whole)).toFixed(1)}%` : "–");

if (byId("counts")) whatIf(JSON.parse(byId("counts").textContent));

function whatIf({ focus, cutoffs, matrices, own, own_cutoff, unscored, costs, in_points }) {
  const slider = byId("cutoff");
  const boxes = [...document.querySelectorAll("#what-if [data-actual]")];
  const write = (id, text) => (byId(id).textContent = text);
  const named = (cutoff) => (in_points ? `${cutoff} points` : `${cutoff.toFixed(1)}%`);
  const sizes = own.map((row, i) => sum(row) + unscored[i]);
  let chosen = null; // a position among the cut-offs, or null for the rule's own

  // An unscored case costs as much as its group's worst error.
  const cost = (matrix) =>
    sum(matrix.map((row, i) => sum(row.map((n, j) => n * costs[i][j])) + unscored[i] * Math.max(...costs[i]))) / sum(sizes);

  // The costs are read from their boxes every time, so the two cannot disagree.
  function show(position) {
    chosen = position;
    const priced = boxes.every((box) => box.validity.valid);
    for (const box of boxes) costs[box.dataset.actual][box.dataset.predicted] = box.valueAsNumber;
    byId("fault").hidden = priced;
    byId("cheapest").disabled = !priced;

    const [matrix, cutoff] = chosen === null ? [own, own_cutoff] : [matrices[chosen], cutoffs[chosen]];
    const whose = chosen === null ? [byId("own").textContent.toLowerCase()] : [];
    slider.value = cutoff ?? 50;
    write("cutoff-value", [...whose, ...(cutoff === null ? [] : [named(cutoff)])].join(", "));
    document.querySelectorAll("#what-if tbody tr").forEach((line, i) => {
      line.querySelectorAll(".count").forEach((cell, j) => {
        cell.textContent = matrix[i][j].toLocaleString("en", { maximumFractionDigits: 2 });
      });
      line.querySelector(".hits").textContent = percent(matrix[i][i], sizes[i]);
    });
    if (in_points) {
      const accepted = matrix.map((row) => row[1 - focus]);
      write("approval", percent(sum(accepted), sum(sizes)));
      write("bad-rate", percent(accepted[focus], sum(accepted)));
    } else {
      write("accuracy", percent(sum(matrix.map((row, i) => row[i])), sum(sizes)));
    }
    write("cost", priced ? cost(matrix).toFixed(4) : "–");
    byId("curve").style.visibility = priced ? "visible" : "hidden";
    if (priced) drawCurve(cutoffs, matrices.map(cost), [cutoff, cost(matrix)], in_points ? "" : "%");
  }

  for (const box of boxes) box.addEventListener("input", () => show(chosen));
  slider.addEventListener("input", () => show(Math.round((slider.value - slider.min) / slider.step)));
  byId("own").addEventListener("click", () => show(null));
  byId("cheapest").addEventListener("click", () => {
    const all = matrices.map(cost);
    show(all.indexOf(Math.min(...all)));
  });
  addEventListener("pageshow", () => show(chosen)); // Back may have put old values in the boxes
  byId("printed-curve")?.classList.add("paper-only");
  show(null);
}

// The cost at each cut-off, with a dot on the chosen one.
function drawCurve(cutoffs, costs, [cutoff, cost], unit) {
  const [axes, line, dot] = ["g", "polyline", "circle"].map((tag) => byId("curve").querySelector(tag));
  const [low, high, top] = [cutoffs[0], cutoffs.at(-1), Math.max(...costs, cost) || 1];
  const x = (value) => 46 + (336 * (value - low)) / (high - low);
  const y = (value) => 220 - (192 * value) / top;
  const level = (v) => `<path d="M46 ${y(v)}h336"/><text x="40" y="${y(v) + 4}" text-anchor="end">${v}</text>`;
  const mark = (v) => `<path d="M${x(v)} 220v5"/><text x="${x(v)}" y="238" text-anchor="middle">${v}${unit}</text>`;
  axes.innerHTML = [...ticks(0, top).map(level), ...ticks(low, high).map(mark)].join("");
  line.setAttribute("points", cutoffs.map((value, k) => `${x(value)},${y(costs[k])}`).join(" "));
  dot.setAttribute("cx", x(cutoff ?? low));
  dot.setAttribute("cy", y(cost));
  dot.style.display = cutoff !== null && low <= cutoff && cutoff <= high ? "" : "none";
}

// A few round numbers in a range.
function ticks(low, high) {
  const least = (high - low) / 6;
  const step = [1, 2, 5, 10].map((k) => k * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => +((first + k) * step).toPrecision(12));
}
