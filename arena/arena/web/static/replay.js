// Steps through a finished match. The address keeps the move and the viewer: #move=12&seat=2.
"use strict";

(() => {
  const ids = "felt caption log scrub count viewer pace run result withheld remarks";
  const [felt, caption, log, scrub, count, viewer, pace, run, result, withheld, remarks] = ids
    .split(" ")
    .map((id) => document.getElementById(id));
  const replay = JSON.parse(document.getElementById("replay").textContent);
  const viewpoints = replay.viewpoints.map(({ changes, said }) => ({ scenes: unwind(changes), said }));
  const scenes = viewpoints[0].scenes;
  const last = scenes.length - 1;
  const roundStarts = [...scenes.keys()].filter((number) => scenes[number].round !== scenes[number - 1]?.round);
  const faultNotes = document.querySelectorAll("[data-fault]");
  let step = 0;
  let lines = [];
  let items = []; // For each step, its line and any heading before it.
  let playing = null;
  let noting = null;
  let staleHash = null;

  /** Whole scenes, from each one's changes to the one before. */
  function unwind(changes) {
    let scene = {};
    return changes.map((change) => {
      scene = { ...scene };
      for (const [name, value] of Object.entries(change)) {
        if (name.startsWith("+")) scene[name.slice(1)] = scene[name.slice(1)].concat(value);
        else scene[name] = value;
      }
      return scene;
    });
  }

  const viewpoint = () => viewpoints[viewer.selectedIndex];
  // A move that ends a round takes two steps: the board as the round ended, and then the board cleared.
  const isCleared = (number) => replay.moves[number] === replay.moves[number - 1];
  const seatPart = () => viewer.value && `&seat=${viewer.value}`;
  const address = (number) => `#move=${replay.moves[number]}${isCleared(number) ? "&cleared" : ""}${seatPart()}`;

  function stepOf(move, cleared) {
    const made = Math.max(0, Math.min(replay.moves[last], move));
    return cleared ? replay.moves.lastIndexOf(made) : replay.moves.indexOf(made);
  }

  function sentences(number) {
    const faults = replay.faults.filter((fault) => fault.turn + 1 === replay.moves[number] && !isCleared(number));
    const warnings = faults.map((fault) => `⚠ ${replay.names[fault.seat]} has a fault (${fault.kind}); ${replay.stand_in} plays its seat.`);
    return [...warnings, ...(viewpoint().said[number] ?? viewpoints[0].said[number])].join(" ");
  }

  /** What a bot noted of a move, or a review found. A seat's view has only its own. */
  const about = (list, turn) => list?.find((each) => each.turn === turn && (!viewer.value || each.seat === Number(viewer.value)));

  function marks(number) {
    const turn = isCleared(number) ? -1 : replay.moves[number] - 1;
    const value = about(replay.values, turn);
    const words = [value?.cost > value?.error && `cost ${value.cost.toFixed(2)}`, about(replay.notes, turn) && "note"];
    return words.filter(Boolean).map((word) => [" ", el("small", "mark", word)]);
  }

  function remarkOn(turn, heading) {
    const [value, note] = [about(replay.values, turn), about(replay.notes, turn)];
    if (!value && !note) return [];
    const place = (move, expected) => `${move}: place ${expected.toFixed(2)}`;
    return el("div", "",
      el("h3", "", `${heading}, by `, el("bdi", "", replay.names[(value ?? note).seat])),
      value && el("p", "", `It chose ${place(value.played, value.played_place)}.`, el("br"), `search chose ${place(value.better, value.better_place)}.`),
      value && el("p", "", el("b", "", `Cost ${value.cost.toFixed(2)}`), ` ± ${value.error.toFixed(2)}`),
      note?.text && el("samp", "", note.text),
      Object.entries(note?.numbers ?? {}).map(([name, number]) => el("p", "", el("bdi", "", name), ` ${Number(number.toPrecision(8))}`)),
    );
  }

  function showRemarks(made) {
    const shown = [remarkOn(made, "The next move"), remarkOn(made - 1, "The last move")].flat();
    remarks?.replaceChildren(...(shown.length ? shown : [el("p", "faint", "None on the last move or the next.")]));
  }

  function writeLog() {
    lines = scenes.map((_, number) => Object.assign(el("a", "", sentences(number), marks(number)), { href: address(number), tabIndex: -1 }));
    const heading = (number) => !replay.general && roundStarts.includes(number) && el("li", "", el("h3", "", `Round ${scenes[number].round + 1}`));
    items = lines.map((line, number) => [heading(number) || [], el("li", "", line)].flat());
    log.replaceChildren();
    // These links keep the viewer, or they would turn every hand face up.
    for (const link of document.querySelectorAll(".other-rotations a")) link.hash = viewer.value && `seat=${viewer.value}`;
    for (const note of faultNotes) note.querySelector("a").hash = `move=${note.dataset.fault}${seatPart()}`;
  }

  /** A seat's view holds nothing that is yet to happen. */
  function showWhatIsKnown() {
    const known = viewer.value ? step : last;
    const wanted = items.slice(0, known + 1).flat();
    while (log.children.length > wanted.length) log.lastChild.remove();
    log.append(...wanted.slice(log.children.length));
    result.hidden = known < last;
    withheld.hidden = !result.hidden;
    for (const note of faultNotes) note.hidden = note.dataset.fault > replay.moves[known];
  }

  function showNoSuchSeat() {
    for (const part of [felt, log, remarks]) part?.replaceChildren();
    for (const part of [result, ...faultNotes]) part.hidden = true;
    caption.textContent = "The address names a seat that this game does not have. Choose a view under Show.";
  }

  function show(number) {
    const from = step;
    step = Math.max(0, Math.min(last, number));
    const move = replay.moves[step];
    const wasUncovered = coveredPixels(felt) <= 0;
    drawBoard(felt, replay, viewpoint().scenes[step], {
      before: viewpoint().scenes[step - 1],
      moving: step === from + 1,
      roundOver: isCleared(step + 1),
      ranks: replay.ranks,
      badges: (seat) => (replay.faults.some((fault) => fault.seat === seat && fault.turn < move) ? ["⚠ fault"] : []),
    });
    caption.textContent = sentences(step);
    showRemarks(move);
    showWhatIsKnown();
    if (viewer.value && wasUncovered) uncoverOwnSeat(felt);
    scrub.value = move;
    count.textContent = `${move} / ${replay.moves[last]}`;
    count.href = address(step);
    lines[from].removeAttribute("aria-current");
    lines[step].setAttribute("aria-current", "step");
    log.scrollTop = lines[step].offsetTop - log.clientHeight / 2;
  }

  /** Browsers limit how often the address may change, so it follows a moment behind. */
  function go(number) {
    if (!viewpoint()) return;
    show(number);
    clearTimeout(noting);
    staleHash = location.hash;
    noting = setTimeout(noteAddress, 200);
  }

  /** An address that has changed meanwhile is the reader's wish, and is about to be followed. */
  function noteAddress() {
    if (location.hash === staleHash) history.replaceState(null, "", address(step));
    staleHash = null;
  }

  function setPlaying(on) {
    clearTimeout(playing);
    playing = on ? setTimeout(advance, pace.value * (isCleared(step + 1) ? 3 : 1)) : null;
    run.setAttribute("aria-pressed", on);
    caption.setAttribute("aria-live", on ? "off" : "polite");
  }

  function advance() {
    go(step === last ? 0 : step + 1);
    setPlaying(Boolean(viewpoint()) && step < last);
  }

  function jump(number) {
    setPlaying(false);
    go(number);
  }

  function followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    if (lines.length && location.hash && !wanted.has("move") && !wanted.has("seat")) return;
    viewer.value = wanted.get("seat") ?? "";
    staleHash = null;
    setPlaying(false);
    if (!viewpoint()) return showNoSuchSeat();
    writeLog();
    show(stepOf(parseInt(wanted.get("move"), 10) || 0, wanted.has("cleared")));
  }

  function changeViewer() {
    writeLog();
    go(step);
  }

  const toggle = () => (playing ? setPlaying(false) : advance());
  const keys = {
    ArrowLeft: (byRound) => jump(byRound ? (roundStarts.findLast((start) => start < step) ?? 0) : step - 1),
    ArrowRight: (byRound) => jump(byRound ? (roundStarts.find((start) => start > step) ?? last) : step + 1),
    Home: () => jump(0),
    End: () => jump(last),
    " ": toggle,
    v() {
      viewer.selectedIndex = viewpoint() ? (viewer.selectedIndex + 1) % viewpoints.length : 1;
      changeViewer();
    },
  };
  keys.V = keys.v;

  document.addEventListener("keydown", (event) => {
    // In a list of choices, the up and down arrows choose. The others steer the replay, as they do everywhere.
    const belongsToControl = event.key === " " && event.target.closest("button, select, summary");
    if (!keys[event.key] || belongsToControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](event.shiftKey);
  });
  const clicks = { first: keys.Home, back: keys.ArrowLeft, run: toggle, next: keys.ArrowRight, last: keys.End };
  for (const [id, action] of Object.entries(clicks)) document.getElementById(id).addEventListener("click", () => action());
  scrub.max = replay.moves[last];
  scrub.addEventListener("input", () => jump(stepOf(Number(scrub.value))));
  viewer.addEventListener("change", changeViewer);
  // A link to the address that is still shown would do nothing, so the address catches up first.
  document.addEventListener("click", (event) => event.target.closest("a") && noteAddress());
  addEventListener("hashchange", followAddress);
  remember(pace, "speed of replays");
  followAddress();
})();
