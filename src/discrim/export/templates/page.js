const form = document.forms[0];
const say = (id, text) => { document.getElementById(id).textContent = text; };
const percent = (p) => p > 0.995 ? "over 99%" : p < 0.005 ? "under 1%" : Math.round(100 * p) + "%";

function given() {
  const answers = Object.create(null), skipped = [];
  FACTS.questions.forEach((question, j) => {
    const field = form.elements["q" + j], unreadable = field.validity && field.validity.badInput;
    const value = field.type === "radio" && !field.checked ? "" : field.value;
    const answer = unreadable ? "unreadable" : value === "" ? null : question.entries ? question.entries[value] : value;
    if (question.option) {
      answers[question.column] = (answers[question.column] || []).concat(answer === "Yes" ? question.option : []);
    } else {
      answers[question.column] = answer;
    }
    if (answer === null || question.blanks.includes(answer)) skipped.push(question.name);
  });
  return { answers, skipped };
}

function verdict(result) {
  const chance = percent(result["p_" + result.predicted]), card = FACTS.card;
  if (!card) return `The chance that this is the right ${FACTS.noun} is ${chance}.`;
  return `${result.points.toFixed(card.whole ? 0 : 1)} points, against a cut-off of ${card.cutoff}.`;
}

function show() {
  const { answers, skipped } = given(), result = classify(answers), count = FACTS.questions.length;
  const known = result.predicted !== null && skipped.length < count;
  const reasons = Object.keys(result).filter((key) => known && key.startsWith("reason_") && result[key]);
  const notes = (result.note || "").split("; ").filter((note) => !skipped.some((name) => note.startsWith(name + " ")));
  say("progress", `${count - skipped.length} of ${count} answered`);
  say("group", known ? result.predicted : "No result yet");
  say("sure", known ? verdict(result) : skipped.length ? "Answer more of the questions." : "");
  say("note", known || !skipped.length ? notes.join("; ") : "");
  document.getElementById("reasons").replaceChildren(
    ...reasons.map((key) => Object.assign(document.createElement("li"), { textContent: result[key] })),
  );
  FACTS.groups.forEach((group, k) => {
    const row = document.getElementById("chances").rows[k], p = known ? result["p_" + group] : 0;
    const chosen = known && group === result.predicted, portrait = document.querySelectorAll(".portrait")[k];
    row.classList.toggle("chosen", chosen);
    row.cells[1].firstChild.style.width = 100 * p + "%";
    row.cells[2].textContent = known ? percent(p) : "";
    if (portrait) portrait.hidden = !(chosen && portrait.querySelector("li"));
  });
}

form.addEventListener("input", show);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(show));
addEventListener("pageshow", show);
