// Draws the venues that the page lists. Names are other people's text: they enter the page only as text nodes.

const frame = document.getElementById("map");
const { bounds, pins, others } = JSON.parse(frame.dataset.map);
const form = document.getElementById("wish");
const map = L.map(frame, { scrollWheelZoom: false, maxZoom: 18, zoomSnap: frame.dataset.tiles ? 1 : 0.25 });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function popup(venue) {
  return element("a", { href: venue.url, textContent: venue.name, dir: "auto" });
}

function drawTiles() {
  map.attributionControl.setPrefix(false);
  L.control.scale({ imperial: false }).addTo(map);
  if (!frame.dataset.tiles) return;
  const attribution = element("span", { textContent: frame.dataset.credit }).outerHTML;
  // Tile servers ask who uses them. They get the origin alone, since the address may hold a user's id.
  L.tileLayer(frame.dataset.tiles, { attribution, referrerPolicy: "origin" }).addTo(map);
}

function drawOther(venue) {
  L.circleMarker(venue.point, { radius: 3.5, className: "other", bubblingMouseEvents: false })
    .bindPopup(() => popup(venue))
    .addTo(map);
}

function drawPin(venue, position) {
  const size = venue.rank > 99 ? 36 : venue.rank ? 28 : 18;
  const html = element("span", { textContent: venue.rank ?? "" });
  const icon = L.divIcon({ html, className: "pin", iconSize: [size, size] });
  const marker = L.marker(venue.point, { icon, title: venue.name, zIndexOffset: 50 * (pins.length - position) });
  const pin = marker.bindPopup(popup(venue)).addTo(map).getElement();
  const card = document.querySelector(`.card[data-venue="${CSS.escape(venue.id)}"]`);
  if (!card) return;
  for (const [type, isLit] of Object.entries({ mouseenter: true, focusin: true, mouseleave: false, focusout: false })) {
    pin.addEventListener(type, () => card.classList.toggle("lit", isLit));
    card.addEventListener(type, () => pin.classList.toggle("lit", isLit));
  }
}

function chosenPoint() {
  const point = form?.elements.near.value.split(",").map(Number) ?? [];
  return point.length === 2 && Math.abs(point[0]) <= 90 && Math.abs(point[1]) <= 180 ? point : null;
}

function drawChosen(point) {
  const icon = L.divIcon({ className: "here", iconSize: [18, 18] });
  L.marker(point, { icon, interactive: false, keyboard: false, zIndexOffset: 100000 }).addTo(map);
  const km = Number(form.elements.within.value);
  if (km > 0) L.circle(point, { radius: km * 1000, className: "reach", interactive: false }).addTo(map);
}

function choose(point) {
  const { lat, lng } = point.wrap();
  form.elements.near.value = `${lat.toFixed(5)},${lng.toFixed(5)}`;
  form.requestSubmit();
}

function letUserChoose() {
  let waiting; // a double click zooms, and must not choose
  map.on("click", (event) => {
    clearTimeout(waiting);
    waiting = setTimeout(() => choose(event.latlng), 300);
  });
  map.on("dblclick", () => clearTimeout(waiting));
  frame.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === frame) choose(map.getCenter());
  });
}

const chosen = chosenPoint();
const shown = [...pins.map((venue) => venue.point), ...(chosen ? [chosen] : [])];
const maxZoom = shown.length > 1 ? 16 : 14;
map.fitBounds(shown.length ? shown : [bounds.slice(0, 2), bounds.slice(2)], { padding: [36, 36], maxZoom });
drawTiles();
others.forEach(drawOther);
pins.forEach(drawPin);
if (chosen) drawChosen(chosen);
if (form) letUserChoose();
