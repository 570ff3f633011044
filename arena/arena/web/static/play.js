// A person's game against house bots. The server sends that seat's view and its legal moves, and nothing more.
"use strict";

(() => {
  const ids = "setup lobby game leave trouble felt caption choices log pace";
  const [setup, lobby, room, leave, trouble, felt, caption, choices, log, pace] = ids
    .split(" ")
    .map((id) => document.getElementById(id));
  const DOUBLE_CLICK_MS = 500;
  const DOUBLE_CLICK_PIXELS = 30;
  let game, scene, before, lastClick;

  function warn(words) {
    trouble.textContent = words ?? "";
    trouble.hidden = !words;
    if (words) trouble.scrollIntoView({ block: "nearest" });
  }

  /** The server's answer. A refusal has `error`, which is then on the page, and `isClosed` if the game is gone. */
  async function ask(path, body) {
    const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    let answer;
    try {
      const response = await fetch(`../../api/play${path}`, body && posting);
      answer = { ...(await response.json()), isClosed: response.status === 404 };
    } catch {
      answer = { error: "The server did not answer. Try again." };
    }
    warn(answer.error);
    return answer;
  }

  function note(said) {
    log.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const line = el("p", "", said.join(" "));
    line.setAttribute("aria-current", "step");
    log.append(el("li", "", line));
    log.scrollTop = log.scrollHeight;
  }

  function draw(extra = {}) {
    const badges = (seat) => (seat === scene.seat ? ["you"] : []);
    const board = drawBoard(felt, game, scene, { before, ranks: game.ranks, badges, ...extra });
    choices.replaceChildren(...board.choices);
    return board;
  }

  function say(heading, words) {
    caption.replaceChildren(el("span", "", words, " ", el("b", "", heading)));
  }

  /** Shows the moves one by one, and then asks for the next. */
  async function show(report, delay = () => Number(pace.value)) {
    game = report;
    for (const step of game.steps) {
      [before, scene] = [scene, step.scene];
      note(step.said);
      if (step === game.steps.at(-1) || !delay()) continue;
      draw({ moving: true, roundOver: step.round_over });
      say("", step.said.join(" "));
      // A move that settles a trick or a round has more to read.
      await new Promise((resume) => setTimeout(resume, delay() * (step.round_over ? 4 : Math.min(step.said.length, 3))));
      if (game !== report) return;
    }
    if (game.ranks) finish();
    else askForMove(undefined, delay() > 0);
  }

  function askForMove(picked, moving) {
    const pick = (what) => askForMove(what === picked ? undefined : what);
    const board = draw({ moving, turn: { moves: game.moves, picked, pick, play } });
    say(`Your turn. ${board.drawing.prompt(board)}`, game.steps.at(-1).said.join(" "));
    if (trouble.hidden) uncoverOwnSeat(felt);
    // Drawing anew drops the focus. Someone at the keyboard gets it back on the first thing that they can choose.
    if (document.activeElement === caption || document.activeElement === document.body) {
      const next = picked === undefined ? felt.querySelector("button") : felt.querySelector(".gap");
      (next ?? choices.querySelector("button") ?? felt.querySelector("button"))?.focus({ preventScroll: true });
    }
  }

  async function play(move) {
    draw();
    say("Sending your move…", "");
    caption.focus({ preventScroll: true });
    const { id, turn } = game;
    const report = await ask(`/${id}/moves`, { turn, move: move.move });
    if (game.id !== id) return;
    if (!report.error) return show(report);
    // The move may have arrived though its answer did not, or another tab may have moved.
    const now = await resume(id);
    if (now.isClosed) return offerNewGame("This game has closed.", "");
    if (now.error) return askForMove();
    warn(now.turn === turn ? report.error : "The game had moved on, perhaps in another tab. This is where it stands.");
  }

  function offerNewGame(heading, words) {
    say(heading, words);
    choices.append(Object.assign(el("a", "button primary", "Play again"), { href: leave.href, id: "again" }));
  }

  function finish() {
    draw();
    const rank = game.ranks[scene.seat];
    const shared = game.ranks.filter((other) => other === rank).length > 1;
    const verdict = rank === 1 && !shared ? "You win!" : `You ${shared ? "share" : "take"} ${ordinal(rank)} place.`;
    offerNewGame(verdict, game.steps.at(-1).said.join(" "));
    uncoverOwnSeat(felt);
  }

  function sitDown(report, delay) {
    lobby.hidden = true;
    room.hidden = leave.hidden = false;
    history.replaceState(null, "", `#game=${report.id}`);
    log.replaceChildren();
    report.earlier.forEach(note);
    felt.parentNode.scrollIntoView({ block: "nearest" });
    show(report, delay);
  }

  async function resume(id) {
    const report = await ask(`/${encodeURIComponent(id)}`);
    if (report.game === setup.dataset.game) sitDown(report, () => 0);
    else if (report.game) location.replace(new URL(`../${report.game}/play#game=${report.id}`, location.href));
    return report;
  }

  setup.addEventListener("submit", async (event) => {
    event.preventDefault();
    const value = (input) => (input.type === "checkbox" ? input.checked : Number(input.value));
    const options = [...setup.querySelectorAll("[data-option]")].map((input) => [input.dataset.option, value(input)]);
    setup.inert = true;
    const report = await ask("", {
      game: setup.dataset.game,
      players: Number(setup.elements.players.value),
      opponent: setup.elements.opponent.value,
      options: Object.fromEntries(options),
    });
    setup.inert = false;
    if (!report.error) sitDown(report);
  });

  /** The board is redrawn under the pointer, so the second half of a double click would hit what nobody chose. */
  function dropSecondClick(event) {
    if (!event.detail) return; // It came from the keyboard.
    const isSoon = lastClick && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS;
    const isNear = isSoon && Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < DOUBLE_CLICK_PIXELS;
    if ((isNear || event.detail === 2) && !event.target.closest("form, select")) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      lastClick = event;
    }
  }

  function followAddress() {
    const id = new URLSearchParams(location.hash.slice(1)).get("game");
    if (id && id !== game?.id) resume(id);
  }

  addEventListener("click", dropSecondClick, { capture: true });
  // A key that is held down would play one card after another.
  room.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  addEventListener("hashchange", followAddress);
  remember(pace, "speed of play");
  followAddress();
})();
