"use strict";

// What depends on a table's measured width: the columns that are pinned, and its blocks on paper.
// A table's `stub` is how many columns name a row, and its `key` the column that matters most.

const sum = (values) => values.reduce((a, b) => a + b, 0);
const widthsOf = (table) => [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);

const resized = new ResizeObserver((frames) => frames.forEach(({ target }) => pin(target)));
for (const scroller of document.querySelectorAll(".scroll")) resized.observe(scroller.parentElement);

// The stub stays at the left and the key at the right, as far as that leaves room to read the rest.
function pin(frame) {
  const table = frame.querySelector(".scroll table");
  const [widths, room, key] = [widthsOf(table), frame.clientWidth, +table.dataset.key];
  const fits = table.offsetWidth <= room;
  table.parentElement.classList.toggle("fits", fits);
  if (fits) return;
  const upTo = (j) => sum(widths.slice(0, j));
  let stub = +table.dataset.stub;
  while (stub > 1 && upTo(stub) + (widths[key] ?? 0) > 0.8 * room) stub--;
  for (const { cells } of table.rows) {
    for (let j = 0; j < table.dataset.stub; j++) {
      cells[j].classList.toggle("stub", j < stub);
      cells[j].classList.toggle("edge", j === stub - 1);
      cells[j].style.setProperty("--left", `${upTo(j)}px`);
    }
    cells[key]?.classList.add("key");
  }
}

// Paper can be neither unfolded nor scrolled. Its copies last only while it is being printed.
addEventListener("afterprint", discardCopies);
addEventListener("beforeprint", () => {
  discardCopies();
  for (const figure of document.querySelectorAll("details .table:not(.bulky), details[open] .table")) {
    document.getElementById("appendix").append(figure.cloneNode(true));
  }
  for (const table of document.querySelectorAll(".table table:not(details *)")) {
    const paper = Object.assign(document.createElement("div"), { className: "paper" });
    document.body.append(paper); // where it is laid out, and so can be measured
    paper.replaceChildren(...inBlocks(paper.appendChild(table.cloneNode(true)), paper.clientWidth));
    table.parentElement.after(paper);
  }
});

function discardCopies() {
  for (const copy of document.querySelectorAll(".paper, #appendix figure")) copy.remove();
}

// As few tables as will each fit in the room, about equally wide. Each repeats the stub.
function inBlocks(table, room) {
  if (table.offsetWidth <= room) return [table];
  const [widths, stub] = [widthsOf(table), +table.dataset.stub];
  const split = (most) => {
    const starts = [stub];
    for (let j = stub + 1; j < widths.length; j++) {
      if (sum(widths.slice(0, stub)) + sum(widths.slice(starts.at(-1), j + 1)) > most) starts.push(j);
    }
    return starts;
  };
  while (room > 0 && split(room - 8).length === split(room).length) room -= 8;
  return split(room).map((start, k, starts) => {
    const block = table.cloneNode();
    block.createCaption().textContent = `Part ${k + 1} of ${starts.length} of the columns`;
    const [head, body] = [block.createTHead(), block.createTBody()];
    for (const { cells, rowIndex } of table.rows) {
      const kept = [...cells].filter((_, j) => j < stub || (j >= start && j < (starts[k + 1] ?? Infinity)));
      (rowIndex ? body : head).insertRow().append(...kept.map((cell) => cell.cloneNode(true)));
    }
    return block;
  });
}
