// Steps through a finished match. The address keeps the move and the viewer: #move=12&seat=2.
"use strict";

(() => {
  const [felt, caption, log, scrub, count, viewer, pace, run] = "felt caption log scrub count viewer pace run"
    .split(" ")
    .map((id) => document.getElementById(id));
  const film = JSON.parse(document.getElementById("film").textContent);
  const reels = film.reels.map(({ changes, said }) => ({ scenes: unwind(changes), said }));
  const scenes = reels[0].scenes;
  const last = scenes.length - 1;
  const roundStarts = [...scenes.keys()].filter((number) => scenes[number].round !== scenes[number - 1]?.round);
  let step = 0;
  let lines = [];
  let playing = null;
  let noting = null;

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

  const reel = () => reels[viewer.selectedIndex];
  // A move that ends a round takes two steps: the board as the round ended, and then the board cleared.
  const isCleared = (number) => film.moves[number] === film.moves[number - 1];
  const address = (number) =>
    `#move=${film.moves[number]}${isCleared(number) ? "&cleared" : ""}${viewer.value && `&seat=${viewer.value}`}`;

  function stepOf(move, cleared) {
    const made = Math.max(0, Math.min(film.moves[last], move));
    return cleared ? film.moves.lastIndexOf(made) : film.moves.indexOf(made);
  }

  function sentences(number) {
    const faults = film.faults.filter((fault) => fault.turn + 1 === film.moves[number] && !isCleared(number));
    const warnings = faults.map((fault) => `⚠ ${film.names[fault.seat]} has a fault (${fault.kind}); greedy plays its seat.`);
    return [...warnings, ...(reel().said[number] ?? reels[0].said[number])].join(" ");
  }

  function writeLog() {
    lines = scenes.map((_, number) => Object.assign(el("a", "", sentences(number)), { href: address(number), tabIndex: -1 }));
    const heading = (number) => roundStarts.includes(number) && el("li", "", el("h3", "", `Round ${scenes[number].round + 1}`));
    log.replaceChildren(...lines.flatMap((line, number) => [heading(number) || [], el("li", "", line)].flat()));
  }

  function show(number) {
    const from = step;
    step = Math.max(0, Math.min(last, number));
    const move = film.moves[step];
    drawBoard(felt, film, reel().scenes[step], {
      before: reel().scenes[step - 1],
      moving: step === from + 1,
      roundOver: isCleared(step + 1),
      ranks: film.ranks,
      badges: (seat) => (film.faults.some((fault) => fault.seat === seat && fault.turn < move) ? ["⚠ fault"] : []),
    });
    caption.textContent = sentences(step);
    scrub.value = move;
    count.textContent = `${move} / ${film.moves[last]}`;
    count.href = address(step);
    lines[from].removeAttribute("aria-current");
    lines[step].setAttribute("aria-current", "step");
    log.scrollTop = lines[step].offsetTop - log.clientHeight / 2;
  }

  /** Browsers limit how often the address may change, so it follows a moment behind. */
  function go(number) {
    show(number);
    clearTimeout(noting);
    noting = setTimeout(() => history.replaceState(null, "", address(step)), 200);
  }

  function setPlaying(on) {
    clearTimeout(playing);
    playing = on ? setTimeout(advance, pace.value * (isCleared(step + 1) ? 3 : 1)) : null;
    run.setAttribute("aria-pressed", on);
    caption.setAttribute("aria-live", on ? "off" : "polite");
  }

  function advance() {
    go(step === last ? 0 : step + 1);
    setPlaying(step < last);
  }

  function jump(number) {
    setPlaying(false);
    go(number);
  }

  function followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    if (lines.length && location.hash && !wanted.has("move") && !wanted.has("seat")) return;
    viewer.value = wanted.get("seat") ?? "";
    if (viewer.selectedIndex < 0) viewer.selectedIndex = 0;
    clearTimeout(noting);
    setPlaying(false);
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
      viewer.selectedIndex = (viewer.selectedIndex + 1) % reels.length;
      changeViewer();
    },
  };
  keys.V = keys.v;

  document.addEventListener("keydown", (event) => {
    const belongsToControl = event.target.closest(event.key === " " ? "button, select, summary" : "select");
    if (!keys[event.key] || belongsToControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](event.shiftKey);
  });
  const clicks = { first: keys.Home, back: keys.ArrowLeft, run: toggle, next: keys.ArrowRight, last: keys.End };
  for (const [id, action] of Object.entries(clicks)) document.getElementById(id).addEventListener("click", () => action());
  scrub.max = film.moves[last];
  scrub.addEventListener("input", () => jump(stepOf(Number(scrub.value))));
  viewer.addEventListener("change", changeViewer);
  addEventListener("hashchange", followAddress);
  followAddress();
})();
