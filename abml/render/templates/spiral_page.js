// The four drawings in turn, and the file that holds them.
const TEMPLATE_TURNS = 3;
const TEMPLATE_RADIUS = 0.44; // of the pad's width
const REACH = 0.15; // of the pad's width: a pen put down this near to the line's end goes on with it
const CODE = /^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u; // plain text in a table, in a spreadsheet and in a file's name

const byId = (id) => document.getElementById(id);
const pad = byId("pad");
// `points` are in the CSS pixels of a pad `size` wide; `began` is the first one's time stamp.
const blank = () => ({ points: [], size: 0, began: 0, byStylus: false, good: false });
const drawings = ["right", "left"].flatMap((hand) => ["template", "freehand"].map((way) => ({ hand, way, ...blank() })));
let current = drawings[0];
let stroke = null; // the pointer that is drawing, and where in `points` it began
let reviewing = false;
let unsaved = false;

const nameOf = ({ hand, way }) =>
  `${hand === "left" ? "Left" : "Right"} hand, ${way === "template" ? "tracing" : "freehand"}`;

function say(id, text, tone = "") {
  Object.assign(byId(id), { textContent: text, className: tone });
}

// Painting

function line(canvas, points, size, colour, width) {
  const context = canvas.getContext("2d");
  const scale = canvas.width / size;
  Object.assign(context, { strokeStyle: colour, lineWidth: width * canvas.width, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x * scale, y * scale);
  context.stroke();
}

function ink(canvas, drawing, from = 0) {
  line(canvas, drawing.points.slice(Math.max(from - 1, 0)), drawing.size, "#12395e", 0.008);
}

// Each hand turns its natural way: the right clockwise, and the left as its mirror image.
function templateFor(hand) {
  return Array.from({ length: 601 }, (_, at) => {
    const [radius, angle] = [(TEMPLATE_RADIUS * at) / 600, (TEMPLATE_TURNS * TURN * at) / 600];
    return { x: 0.5 + (hand === "left" ? -1 : 1) * radius * Math.cos(angle), y: 0.5 + radius * Math.sin(angle) };
  });
}

function paint() {
  pad.width = pad.height = Math.round(pad.clientWidth * devicePixelRatio);
  if (current.way === "template") line(pad, templateFor(current.hand), 1, "#b8bec5", 0.016);
  line(pad, [{ x: 0.5, y: 0.5 }, { x: 0.5001, y: 0.5 }], 1, "#e2582f", 0.045);
  ink(pad, current);
}

// Recording

function placeOf(event) {
  const box = pad.getBoundingClientRect();
  const scale = current.size / box.width; // 1, unless the device was turned meanwhile
  const t = (event.timeStamp - current.began) / 1000;
  return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale, t };
}

function record(events) {
  const from = current.points.length;
  current.points.push(...events.map(placeOf));
  ink(pad, current, from);
}

function goesOn(event) {
  const [last, place] = [current.points[current.points.length - 1], placeOf(event)];
  return Boolean(last) && Math.hypot(place.x - last.x, place.y - last.y) <= REACH * current.size;
}

pad.addEventListener("pointerdown", (event) => {
  const byStylus = event.pointerType === "pen";
  if (event.button || (current.byStylus && !byStylus)) return;
  if (stroke) {
    if (!byStylus) return;
    current.points.length = stroke.from; // that was the palm, which came down first
    stroke = null;
  }
  if (!goesOn(event)) {
    if (current.good) return judge(); // a stray touch must not lose a finished drawing
    Object.assign(current, blank(), { size: pad.getBoundingClientRect().width, began: event.timeStamp });
  }
  current.byStylus = byStylus;
  stroke = { pointer: event.pointerId, from: current.points.length };
  unsaved = true;
  paint();
  record([event]);
  say("status", "");
  enableButtons();
  pad.setPointerCapture(event.pointerId);
});

pad.addEventListener("pointermove", (event) => {
  if (event.pointerId !== stroke?.pointer) return;
  // A browser sends one event a frame, and keeps the device's other samples inside it.
  const samples = event.getCoalescedEvents?.() ?? [];
  record(samples.length ? samples : [event]);
});

for (const ending of ["pointerup", "pointercancel"]) {
  addEventListener(ending, (event) => {
    if (event.pointerId !== stroke?.pointer) return;
    stroke = null;
    judge();
  });
}

function judge() {
  const fault = faultOf(current.points);
  current.good = !fault;
  if (!current.points.length) say("status", "Use a finger or a stylus. Try not to lift it.");
  else say("status", fault || "Recorded. Press Next, or Redo to draw it again.", fault ? "bad" : "good");
  enableButtons();
}

// While the pen is down, a resting hand can press nothing.
function enableButtons() {
  byId("skip").disabled = Boolean(stroke) || current.good;
  byId("redo").disabled = Boolean(stroke) || !current.points.length;
  byId("next").disabled = Boolean(stroke) || !current.good;
}

// From one drawing to the next

function show(drawing) {
  current = drawing;
  byId("drawing").hidden = false;
  byId("summary").hidden = true;
  say("title", `${drawings.indexOf(drawing) + 1} of ${drawings.length}: ${nameOf(drawing)}`);
  const task = drawing.way === "template" ? "follow the grey line outwards" : "draw a spiral of three turns";
  say("instruction", `Start at the dot and ${task}, at your own pace.`);
  paint();
  judge();
}

function preview(drawing) {
  const button = document.createElement("button");
  const canvas = Object.assign(document.createElement("canvas"), { width: 150, height: 150 });
  ink(canvas, drawing);
  button.append(canvas, nameOf(drawing) + (drawing.good ? "" : " (skipped)"));
  button.onclick = () => show(drawing);
  return button;
}

function goOn() {
  const following = drawings[drawings.indexOf(current) + 1];
  if (following && !reviewing) return show(following);
  reviewing = true;
  byId("drawing").hidden = true;
  byId("summary").hidden = false;
  byId("previews").replaceChildren(...drawings.map(preview));
  byId("save").disabled = !drawings.some((drawing) => drawing.good);
  say("saved", byId("save").disabled ? "There is no drawing to save." : "");
}

// Saving

function dateAndTime() {
  const now = new Date();
  const local = new Date(now - now.getTimezoneOffset() * 60000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_at_");
}

function save() {
  const id = byId("code").value.trim().normalize() || dateAndTime();
  if (!CODE.test(id)) return say("saved", "A code starts with a letter or digit, and may also hold - _ and dots.", "bad");
  const rows = drawings.flatMap(({ hand, way, points }) =>
    points.map(({ x, y, t }) => `${id},${hand}_${way},${x.toFixed(3)},${y.toFixed(3)},${t.toFixed(5)}\n`),
  );
  const file = new Blob(["id,test,x,y,t\n", rows.join("")], { type: "text/csv" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `spirals-${id}.csv` });
  link.click();
  unsaved = false;
  say("saved", `Look for ${link.download} among this device's downloads.`, "good");
}

byId("next").onclick = goOn;
byId("save").onclick = save;
byId("redo").onclick = () => show(Object.assign(current, blank()));
byId("skip").onclick = () => {
  Object.assign(current, blank());
  goOn();
};
byId("again").onclick = () => {
  if (unsaved && !byId("save").disabled && !confirm("These drawings are not saved. Discard them?")) return;
  for (const drawing of drawings) Object.assign(drawing, blank());
  byId("code").value = "";
  reviewing = unsaved = false;
  show(drawings[0]);
};
pad.addEventListener("contextmenu", (event) => event.preventDefault()); // a slow start is no long press
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
new ResizeObserver(paint).observe(pad);
show(current);
