// Cards and the other pieces that every game is drawn from. Text only ever goes into the page as text.
"use strict";

/** An element. `classes` may hold false values, and `children` text, nodes, lists of them or nothing. */
function el(tag, classes, ...children) {
  const node = document.createElement(tag);
  const names = [classes].flat().filter(Boolean).join(" ");
  if (names) node.className = names;
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function ordinal(place) {
  return place + (["st", "nd", "rd"][place - 1] ?? "th");
}

/** A picture, from the path of its outline in a square of 24. */
function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/**
 * A card. Its `face` has a `name` to be read aloud, a `look` of classes, and any of:
 * `index` with a `pip` (picture) or `mark` (text) under it, in the corners; `art` (picture), `tilt`, `big` (text) and
 * `word`, in the middle. With `onPick` it is a button. Cards with the same `key` are one card, and are seen to move.
 */
function card(face, { key, look, onPick } = {}) {
  const index = (turn) =>
    el("span", ["index", turn], face.index, face.pip && icon(face.pip), face.mark && el("i", "", face.mark));
  const middle = el("span", "middle", face.art && icon(face.art), face.big && el("b", "", face.big));
  if (face.word) middle.append(el("i", "", face.word));
  const corners = face.index || face.pip ? [index(), index("upturned")] : [];
  const node = el(onPick ? "button" : "span", ["card", face.look, look].flat(), middle, corners);
  node.setAttribute("aria-label", face.name);
  if (onPick) node.addEventListener("click", onPick);
  else node.setAttribute("role", "img");
  if (face.tilt) node.style.setProperty("--tilt", `${face.tilt}deg`);
  if (key !== undefined) node.dataset.key = key;
  return node;
}

const FACE_DOWN = { name: "a face-down card", look: "back" };
const NO_CARD = { name: "no card", look: "vacant" };

/** Cards side by side, which overlap when they must. */
function fan(cards, look) {
  const node = el("div", ["fan", look], cards);
  node.style.setProperty("--n", cards.length);
  return node;
}

/** A hand that the viewer cannot see. */
function closedFan(size) {
  const node = fan(times(size, () => card(FACE_DOWN)), "closed");
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", counted(size, "hidden card"));
  return node;
}

/** A place on the board, with words under it. */
function spot(caption, content, look) {
  return el("figure", ["spot", look], content, el("figcaption", "", caption));
}

function pile(size, name = "Pile") {
  return spot(`${name}: ${size}`, card(size ? FACE_DOWN : NO_CARD, { look: size > 1 && "stacked" }));
}

function button(content, onClick, look) {
  const node = el("button", look ?? "button", content);
  node.addEventListener("click", onClick);
  return node;
}

/** Has this browser remember what is chosen in a `select`, unless it allows no storage. */
function remember(select, name) {
  try {
    const kept = localStorage.getItem(name);
    if ([...select.options].some((option) => option.value === kept)) select.value = kept;
    select.addEventListener("change", () => localStorage.setItem(name, select.value));
  } catch {
    // The choice then lasts as long as the page.
  }
}
