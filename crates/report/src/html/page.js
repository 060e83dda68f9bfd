"use strict";

const byId = (id) => document.getElementById(id);
const { tally, boards } = JSON.parse(byId("data").textContent);

/** Strings among the children become text nodes, never markup. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The table of boards.

const VERDICTS = ["failed", "unfinished", "finished"];
const FIGURES = [
  ["Connections", (board) => board.report.connections, 0],
  ["Open", (board) => board.counts[0], 0],
  ["Problems", (board) => board.counts[1], 0],
  ["Compromises", (board) => board.counts[2], 0],
  ["Length (mm)", (board) => board.report.length_mm, 0],
  ["Vias", (board) => board.report.vias, 0],
  ["Time (s)", (board) => board.report.seconds, 2],
];

function tableRow(board, index) {
  const { report, art } = board;
  const link = (content) => element("a", { href: `#${index}` }, content);
  const thumbnail = art && element("img", { src: `data:image/png;base64,${art.thumbnail}`, alt: "View", loading: "lazy" });
  return element(
    "tr",
    {},
    element("td", {}, art ? link(thumbnail) : ""),
    element("td", {}, link(report.board), element("small", {}, report.error ?? "")),
    element("td", { className: report.verdict }, report.verdict, element("small", {}, report.cut_short ? "cut short" : "")),
    ...FIGURES.map(([, value, digits]) => element("td", {}, report.error ? "" : value(board).toFixed(digits))),
  );
}

function buildTable() {
  const rows = boards.map((board, index) => ({ board, index, row: tableRow(board, index) }));
  const columns = [["Board", (_, index) => index], ["Verdict", (board) => VERDICTS.indexOf(board.report.verdict)], ...FIGURES];
  const heads = columns.map(([title, key]) => {
    const head = element("th", { scope: "col" }, element("button", {}, title));
    head.onclick = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      heads.forEach((other) => (other.ariaSort = null));
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * (key(a.board, a.index) - key(b.board, b.index)));
      byId("rows").replaceChildren(...rows.map(({ row }) => row));
    };
    return head;
  });
  byId("tally").textContent = tally;
  byId("columns").append(element("th"), ...heads);
  heads[1].click();
  byId("filter").oninput = ({ target }) => {
    const wanted = target.value.toLowerCase();
    rows.forEach(({ board, row }) => (row.hidden = !board.report.board.toLowerCase().includes(wanted)));
  };
}

// The view of one board. Its SVG counts in micrometres.

const CLOSE_UP = 12000;

class Viewer {
  constructor(svg, art) {
    this.svg = svg;
    this.nets = art.nets;
    this.whole = svg.getAttribute("viewBox");
    this.marker = svg.appendChild(document.createElementNS(svg.namespaceURI, "circle"));
    this.marker.classList.add("marker");
    this.addTools(art.layers);
    this.followPointer();
    byId("canvas").replaceChildren(svg);
  }

  addTools(layers) {
    const switches = layers.map(([name, colour]) => {
      const box = element("input", { type: "checkbox", checked: true });
      box.style.accentColor = colour;
      return element("label", {}, box, ` ${name}`);
    });
    byId("layers").replaceChildren(...switches);
    byId("layers").onchange = byId("fills").onchange = () => this.showLayers();
    this.showLayers();
    const names = this.nets.map((name, index) => new Option(name, index));
    names.sort((a, b) => a.text.localeCompare(b.text, undefined, { numeric: true }));
    byId("net").replaceChildren(new Option("All nets", -1), ...names);
    byId("net").onchange = ({ target }) => this.highlight(Number(target.value));
    byId("zoom-in").onclick = () => this.zoom(1 / 1.5);
    byId("zoom-out").onclick = () => this.zoom(1.5);
    byId("fit").onclick = () => this.svg.setAttribute("viewBox", this.whole);
  }

  showLayers() {
    const boxes = byId("layers").querySelectorAll("input");
    for (const group of this.svg.querySelectorAll("[data-layer]")) {
      const shown = boxes[group.dataset.layer].checked && (byId("fills").checked || !group.matches(".fill"));
      group.style.display = shown ? "" : "none";
    }
  }

  followPointer() {
    const { svg } = this;
    const onBoard = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let grip = null;
    svg.onwheel = (event) => {
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, onBoard(event));
    };
    svg.onpointerdown = (event) => {
      grip = { place: onBoard(event), x: event.clientX, y: event.clientY, net: event.target.dataset.net };
      svg.setPointerCapture(event.pointerId);
    };
    svg.onpointermove = (event) => {
      if (!grip) return;
      const [box, place] = [svg.viewBox.baseVal, onBoard(event)];
      box.x += grip.place.x - place.x;
      box.y += grip.place.y - place.y;
    };
    svg.onpointerup = svg.onpointercancel = (event) => {
      const clicked = grip && Math.hypot(event.clientX - grip.x, event.clientY - grip.y) < 4;
      if (clicked) this.highlight(Number(grip.net ?? -1));
      grip = null;
    };
  }

  zoom(factor, about) {
    const { x, y, width, height } = this.svg.viewBox.baseVal;
    const fixed = about ?? { x: x + width / 2, y: y + height / 2 };
    const corner = [fixed.x + (x - fixed.x) * factor, fixed.y + (y - fixed.y) * factor];
    this.svg.setAttribute("viewBox", [...corner, width * factor, height * factor].join(" "));
  }

  /** A net by its index; -1 shows all alike. */
  highlight(net) {
    byId("net").value = net;
    this.svg.classList.toggle("picked", net >= 0);
    for (const path of this.svg.querySelectorAll("[data-net]")) {
      path.classList.toggle("lit", Number(path.dataset.net) === net);
    }
  }

  show(remark) {
    this.highlight(this.nets.indexOf(remark.net));
    this.marker.setAttribute("r", remark.at ? CLOSE_UP / 12 : 0);
    if (!remark.at) return this.svg.setAttribute("viewBox", this.whole);
    const [x, y] = remark.at.map((mm) => mm * 1000);
    this.marker.setAttribute("cx", x);
    this.marker.setAttribute("cy", y);
    this.svg.setAttribute("viewBox", [x - CLOSE_UP / 2, y - CLOSE_UP / 2, CLOSE_UP, CLOSE_UP].join(" "));
  }
}

async function unpackSvg(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  return document.adoptNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
}

function remarkList({ report, traits }, viewer) {
  const nodes = report.remarks.flatMap((remark, index) => {
    const [weight, heading] = traits[index];
    const title = weight === "slip" ? `likely slip: ${heading}` : heading;
    const properties = { disabled: !viewer || !(remark.at || remark.net), onclick: () => viewer.show(remark) };
    const entry = element("button", properties, remark.text, remark.remedy ? element("small", {}, remark.remedy) : "");
    return heading === traits[index - 1]?.[1] ? [entry] : [element("h2", { className: weight }, title), entry];
  });
  return nodes.length || report.error ? nodes : [element("p", {}, "Nothing is open, and nothing was compromised.")];
}

async function navigate() {
  const hash = location.hash;
  const board = boards[hash === "" && boards.length === 1 ? 0 : hash.slice(1)];
  const svg = board?.art && (await unpackSvg(board.art.svg));
  if (hash !== location.hash) return;
  byId("overview").hidden = Boolean(board);
  byId("board").hidden = !board;
  if (!board) return;
  Object.assign(byId("headline"), { textContent: board.headline, className: board.report.verdict });
  byId("viewer").hidden = !svg;
  byId("remarks").replaceChildren(...remarkList(board, svg && new Viewer(svg, board.art)));
}

buildTable();
addEventListener("hashchange", navigate);
navigate();
