// A person's game against house bots. The server sends that seat's view and its legal moves, and nothing more.
"use strict";

(() => {
  const ids = "setup lobby game leave trouble felt caption choices log pace";
  const [setup, lobby, room, leave, trouble, felt, caption, choices, log, pace] = ids
    .split(" ")
    .map((id) => document.getElementById(id));
  let game, scene, before;

  /** The server's answer, or null once the trouble is on the page. */
  async function ask(path, body) {
    const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    let answer;
    try {
      answer = await (await fetch(`/api/play${path}`, body && posting)).json();
    } catch {
      answer = { error: "The server did not answer. Try again." };
    }
    trouble.textContent = answer.error ?? "";
    trouble.hidden = !answer.error;
    if (answer.error) trouble.scrollIntoView({ block: "nearest" });
    return answer.error ? null : answer;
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
    }
    if (game.ranks) finish();
    else askForMove(undefined, delay() > 0);
  }

  function askForMove(picked, moving) {
    const pick = (what) => askForMove(what === picked ? undefined : what);
    const board = draw({ moving, turn: { moves: game.moves, picked, pick, play } });
    say(`Your turn. ${board.drawing.prompt(board)}`, game.steps.at(-1).said.join(" "));
    // Drawing anew drops the focus. Someone at the keyboard gets it back on the first thing that they can choose.
    if (document.activeElement === caption || document.activeElement === document.body) {
      const next = picked === undefined ? felt.querySelector("button") : felt.querySelector(".gap");
      (next ?? choices.querySelector("button") ?? felt.querySelector("button"))?.focus({ preventScroll: true });
    }
  }

  async function play(move) {
    draw();
    caption.focus({ preventScroll: true });
    const report = await ask(`/${game.id}/moves`, { turn: game.turn, move: move.move });
    if (report) return show(report);
    // The move may have arrived though its answer did not, or another tab may have moved.
    const reason = trouble.textContent;
    if (await resume(game.id)) return;
    trouble.textContent = reason;
    askForMove();
  }

  function finish() {
    draw();
    const rank = game.ranks[scene.seat];
    const shared = game.ranks.filter((other) => other === rank).length > 1;
    const verdict = rank === 1 && !shared ? "You win!" : `You ${shared ? "share" : "take"} ${ordinal(rank)} place.`;
    say(verdict, game.steps.at(-1).said.join(" "));
    choices.append(Object.assign(el("a", "button primary", "Play again"), { href: leave.href, id: "again" }));
  }

  function sitDown(report, delay) {
    lobby.hidden = true;
    room.hidden = leave.hidden = false;
    history.replaceState(null, "", `#game=${report.id}`);
    log.replaceChildren();
    report.earlier.forEach(note);
    show(report, delay);
    felt.parentNode.scrollIntoView({ block: "nearest" });
  }

  async function resume(id) {
    const report = await ask(`/${encodeURIComponent(id)}`);
    if (report?.game === setup.dataset.game) sitDown(report, () => 0);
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
    if (report) sitDown(report);
  });

  const open = new URLSearchParams(location.hash.slice(1)).get("game");
  if (open) resume(open);
})();
