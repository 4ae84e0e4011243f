"use strict";
const byId = (id) => document.getElementById(id);
const drive = JSON.parse(byId("data").textContent);
const { views, levels } = drive;
const first = views[0].t;
const last = drive.lanes.severity.reduce((latest, [, end]) => Math.max(latest, end), first);
const span = last - first || 1;
const jumps = [];
let shown = 0;
let playing = null;

// Strings go in through append(), which makes text nodes of them.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(byId("plan").namespaceURI, tag), attributes, children);

const seconds = (t) => `${t.toFixed(1)} s`;
const percent = (t) => `${(100 * t) / span}%`;
const minor = (text) => html("span", { class: "minor" }, text);
const chip = (level) =>
  html("span", { class: `chip ${level}`, style: `background: ${levels[level].colour}` }, levels[level].word);
const reasonWithChain = ({ role, text, score, chain }) =>
  html(
    "details",
    {},
    html("summary", {}, `${role}: ${text} (${score})`),
    html("ol", {}, ...chain.map((link) => html("li", {}, link))),
  );

// The ego's x points up the page, and its y to the left.
const onPage = ([x, y]) => [-y, -x];
const polygon = (points, attributes) => svg("polygon", { points: points.map(onPage).join(" "), ...attributes });
const middle = (outline) => [0, 1].map((axis) => (outline[0][axis] + outline[2][axis]) / 2);

function drawPlan(view) {
  const edge = (end, kind) => polygon([middle(view.ego), end], { class: kind });
  const rings = [10, 20, 30].flatMap((r) => [
    svg("circle", { r, class: "ring" }),
    svg("text", { x: r * 0.42, y: -r * 0.92 }, `${r} m`),
  ]);
  const boxes = view.boxes.map(({ outline, severity }) => {
    const { colour, weight } = levels[severity ?? "irrelevant"];
    const look = { stroke: colour, "stroke-width": 0.5 + weight * 0.6, fill: colour, "fill-opacity": 0.1 * weight };
    return polygon(outline, { class: `box ${severity ?? "irrelevant"}`, ...look });
  });
  const ranks = view.hazards.slice(0, drive.ranked).flatMap((hazard, index) =>
    view.boxes
      .filter((box) => box.id === hazard.id)
      .map(({ outline }) => {
        const x = Math.max(...outline.map((corner) => onPage(corner)[0])) + 0.6;
        const style = `fill: ${levels[hazard.severity].colour}`;
        return svg("text", { x, y: onPage(middle(outline))[1] + 0.7, class: "rank", style }, index + 1);
      }),
  );
  byId("plan").replaceChildren(
    ...rings,
    polygon(view.path, { class: "path" }),
    ...view.edges.map((end) => edge(end, "edge")),
    ...(view.cause ? [edge(view.cause, "cause")] : []),
    polygon(view.ego, { class: "ego" }),
    ...boxes,
    ...ranks,
  );
}

function show(index) {
  shown = Math.min(Math.max(index, 0), views.length - 1);
  const view = views[shown];
  const picture = drive.pictures[view.picture];
  byId("overlay").hidden = !picture;
  if (picture) byId("overlay").src = `data:image/jpeg;base64,${picture}`;
  drawPlan(view);
  byId("scrub").value = view.t;
  byId("cursor").style.left = percent(view.t - first);
  byId("clock").textContent = seconds(view.t);
  byId("frame").textContent = view.name;
  byId("explanation").textContent = view.explanation;
  byId("warnings").replaceChildren(...view.warnings.map((warning) => html("li", {}, `! ${warning}`)));
  byId("ranking").replaceChildren(
    ...view.hazards.map(({ severity, name, relation, measures, evidence }, index) => {
      const facts = [relation, measures].filter(Boolean).join(", ");
      return html("li", {}, `${index + 1}. `, chip(severity), `${name}: ${facts}`, minor(evidence));
    }),
  );
  byId("reasons").replaceChildren(...view.reasons.map((reason) => filled(reasonWithChain(reason), { open: "" }, [])));
  for (const { item, start, end } of jumps) item.classList.toggle("current", start <= view.t && view.t <= end);
}

const nearest = (t) => views.reduce((best, view, i) => (Math.abs(view.t - t) < Math.abs(views[best].t - t) ? i : best), 0);

function pause() {
  clearTimeout(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function jumpTo(index) {
  pause();
  show(index);
}

function play(index) {
  show(index);
  if (shown === views.length - 1) return pause();
  byId("play").textContent = "Pause";
  playing = setTimeout(() => play(shown + 1), 1000 * Math.min(views[shown + 1].t - views[shown].t, 1));
}

function addJump(list, { start, end, peak }, time, label, below) {
  const button = html("button", {}, html("time", {}, seconds(time)), ...label);
  button.onclick = () => jumpTo(nearest(peak));
  const item = html("li", {}, button, ...below);
  jumps.push({ item, start, end });
  byId(list).append(item);
  return item;
}

function addLane(runs, look) {
  const lane = html("div", { class: "lane" });
  for (const [start, end, value] of runs.filter((run) => run[2])) {
    const { text, kind, style } = { text: value, kind: value, style: "", ...look(value) };
    const place = `left: ${percent(start - first)}; width: ${percent(end - start)}; ${style}`;
    lane.append(html("div", { class: kind, style: place, title: `${seconds(start)}: ${value}` }, text));
  }
  byId("timeline").append(lane);
}

function fillHeader() {
  const alerts = drive.encounters.filter((each) => each.severity === "imminent").length;
  const thinned = views.length < drive.frames ? ` (${views.length} shown)` : "";
  document.title = `${drive.name} - HATS report`;
  byId("name").textContent = drive.name;
  byId("notes").textContent = drive.notes.join(" · ");
  byId("summary").textContent =
    `${seconds(last - first)} · frames: ${drive.frames}${thinned} · imminent hazards: ${alerts}`;
  byId("export").href = URL.createObjectURL(new Blob([drive.table], { type: "text/csv" }));
  byId("export").download = `${drive.name}.episodes.csv`;
}

function fillLists() {
  for (const episode of drive.episodes) addJump("episodes", episode, episode.start, [episode.text], episode.reasons.map(reasonWithChain));
  if (!drive.episodes.length) byId("episodes").append(html("li", {}, minor("None: actions need tracks.")));
  const lesser = [];
  for (const each of drive.encounters.toSorted((one, other) => one.peak - other.peak)) {
    const least = [
      each.least_distance !== null && `nearest ${each.least_distance.toFixed(1)} m`,
      each.least_ttc !== null && `least time to collision ${seconds(each.least_ttc)}`,
    ];
    const item = addJump("hazards", each, each.peak, [chip(each.severity), each.hazard], [minor(least.filter(Boolean).join(", "))]);
    if (each.severity === "info") lesser.push(item);
  }
  const withInfo = byId("with-info");
  withInfo.checked = lesser.length === drive.encounters.length;
  withInfo.onchange = () => lesser.forEach((item) => (item.hidden = !withInfo.checked));
  withInfo.onchange();
}

function fillControls() {
  addLane(drive.lanes.action, () => ({}));
  addLane(drive.lanes.severity, (level) => ({
    text: "",
    style: `background: ${levels[level].colour}; height: ${20 * levels[level].weight}%`,
  }));
  addLane(drive.lanes.warning, () => ({ kind: "warning" }));
  byId("legend").append(...Object.keys(levels).map(chip));
  filled(byId("scrub"), { min: first, max: last }, []).oninput = ({ target }) => jumpTo(nearest(target.valueAsNumber));
  byId("timeline").onpointerdown = byId("timeline").onpointermove = ({ buttons, clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    if (buttons) jumpTo(nearest(first + (span * (clientX - left)) / width));
  };
  byId("play").onclick = () => (playing ? pause() : play(shown === views.length - 1 ? 0 : shown));
  document.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    jumpTo(shown + step);
  };
}

byId("camera").hidden = !drive.pictures.some(Boolean);
fillHeader();
fillLists();
fillControls();
show(0);
