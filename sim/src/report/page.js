"use strict";
const arrows = document.getElementById("arrows");
const folds = [...document.querySelectorAll("details")];
const isInView = (card) => Boolean(card) && !card.closest("details:not([open])");
const laneOf = (card) => Number(card.style.getPropertyValue("--lane"));

// Shares the window among the lanes in view, and shows each time once.
function arrange(cards) {
  const lanes = cards.reduce((most, card) => Math.max(most, laneOf(card) + 1), 1);
  const width = Math.floor(Math.min(Math.max((innerWidth - 130) / lanes, 190), 440));
  document.documentElement.style.setProperty("--lane-width", `${width}px`);
  let above = null;
  for (const card of cards) {
    const time = card.previousSibling.textContent;
    card.parentNode.className = `row ${time === above ? "same" : above === null ? "" : "later"}`;
    above = time;
  }
}

// A curve between the sides of two cards that face each other.
function curve(from, to) {
  const way = Math.sign(laneOf(to) - laneOf(from));
  const side = (card, right) => card.offsetLeft + (right ? card.offsetWidth : 0);
  const [x1, x2] = [side(from, way >= 0), side(to, way <= 0)];
  const [y1, y2] = [from.offsetTop + 14, to.offsetTop + 9];
  const bend = way === 0 ? 20 : way * Math.max(24, Math.abs(x2 - x1) / 2);
  return `M${x1},${y1} C${x1 + bend},${y1} ${way === 0 ? x2 + bend : x2 - bend},${y2} ${x2},${y2}`;
}

// The card that stands for each one in view or in a minor fold: the nearest of its lane, going
// through `cards`. So a wake-up deep inside a library is drawn from the call that led to it.
function standIns(cards) {
  const [latest, found] = [[], new Map()];
  for (const card of cards) {
    if (isInView(card)) latest[laneOf(card)] = card;
    else if (!card.closest(".minor")) latest[laneOf(card)] = undefined;
    found.set(card, latest[laneOf(card)]);
  }
  return found;
}

function draw() {
  const cards = [...document.querySelectorAll(".row p")];
  arrange(cards.filter(isInView));
  const [before, after] = [standIns(cards), standIns(cards.toReversed())];
  const paths = document.createDocumentFragment();
  const woken = new Set();
  for (const card of cards.toReversed()) {
    for (const [, kind, row] of card.dataset.links.matchAll(/(\w+):(\d+)/g)) {
      let [from, to] = [document.getElementById(`r${row}`), card];
      if (kind === "WokenBy") [from, to] = [before.get(from), after.get(to)];
      if (kind === "WaitsFor") [from, to] = [to, from];
      if (!isInView(from) || !isInView(to)) continue;
      // That a thread reads its own store needs no arrow, and a step needs only its last wake-up.
      if (kind === "ReadFrom" && laneOf(from) === laneOf(to)) continue;
      if (kind === "WokenBy" && woken.size === woken.add(to).size) continue;
      const path = paths.appendChild(document.createElementNS(arrows.namespaceURI, "path"));
      path.setAttribute("class", kind);
      path.setAttribute("d", curve(from, to));
    }
  }
  arrows.replaceChildren(paths);
}

let pending;
function drawSoon() {
  clearTimeout(pending);
  pending = setTimeout(draw);
}

document.getElementById("unfold").onclick = ({ target }) => {
  const opens = folds.some((fold) => !fold.open);
  folds.forEach((fold) => (fold.open = opens));
  target.textContent = opens ? "Fold all" : "Unfold all";
};
addEventListener("toggle", drawSoon, true);
addEventListener("resize", drawSoon);
draw();
