// The drawing of a general game: the fields of its views by name, or the text that the game drew.
"use strict";

(() => {
  const MANY_MOVES = 24;
  const isPlain = (value) => value === null || typeof value !== "object";
  const isRow = (value) => Array.isArray(value) && value.every(isPlain);
  const words = (value) => (value === true ? "yes" : value === false ? "no" : value === null || value === "" ? "·" : String(value));

  function show(value) {
    if (isPlain(value)) return el(String(value).includes("\n") ? "pre" : "span", "", words(value));
    if (!Array.isArray(value)) return fields(Object.entries(value));
    if (!value.length) return el("span", "none", "none");
    if (isRow(value)) return el("span", "chips", value.map((item) => el("span", "chip", words(item))));
    const isGrid = value.every((row) => isRow(row) && row.length && row.length === value[0].length);
    if (isGrid) return el("table", "squares", value.map((row) => el("tr", "", row.map((item) => el("td", "", words(item))))));
    return el("div", "rows", value.map(show));
  }

  function fields(entries) {
    if (entries.length === 1 && entries[0][0] === "") return el("pre", "drawn", entries[0][1]);
    return el("dl", "facts general", entries.map(([name, value]) => [el("dt", "", name.replaceAll("_", " ")), el("dd", "", show(value))]));
  }

  function fieldsAt(scene, place, names) {
    return names.length > 0 && fields(names.map((name) => [name, scene[`${place}:${name}`]]));
  }

  /** A box that narrows a long list of moves to those with its text in them. */
  function finder(board) {
    const box = Object.assign(el("input", "finder"), { type: "search", placeholder: "Find a move", ariaLabel: "Find a move" });
    box.addEventListener("input", () => {
      for (const choice of board.choices.slice(1)) choice.hidden = !choice.textContent.toLowerCase().includes(box.value.trim().toLowerCase());
    });
    return box;
  }

  DRAWINGS[""] = {
    seat: ({ scene }, seat) => fieldsAt(scene, seat, scene.own[seat]),
    score: ({ scene }, seat) => scene.scores && [el("small", "", "score "), String(Number(scene.scores[seat].toFixed(4)))],
    middle(board) {
      if (board.moves.length > MANY_MOVES) board.choices.push(finder(board));
      return fieldsAt(board.scene, "shared", board.scene.shared);
    },
  };
})();
