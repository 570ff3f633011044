// Covers a bracket's results, and reveals them a round at a time. The address keeps the number that are shown.
"use strict";

(() => {
  const revealed = () => Number(/^#round=(\d+)$/.exec(location.hash)?.[1] ?? 0);
  const decided = () => document.querySelectorAll(".stage[data-decided]").length;

  function draw() {
    const stages = [...document.querySelectorAll(".stage")];
    const shown = Math.min(revealed(), decided());
    stages.forEach((stage, index) => {
      stage.classList.toggle("covered", index > shown);
      for (const part of stage.querySelectorAll(".before")) part.hidden = index < shown;
      for (const part of stage.querySelectorAll(".after")) part.hidden = index >= shown;
    });
    const controls = document.getElementById("reveal");
    const next = controls.querySelector("[data-step=next]");
    controls.hidden = !decided();
    next.disabled = shown === decided();
    next.textContent = next.disabled ? "All revealed" : `Reveal: ${stages[shown].dataset.name}`;
  }

  document.addEventListener("click", (event) => {
    const step = event.target.closest("[data-step]")?.dataset.step;
    if (!step) return;
    const shown = { next: Math.min(revealed(), decided()) + 1, all: decided(), none: 0 }[step];
    location.replace(`#round=${shown}`);
    draw();
    document.querySelectorAll(".stage")[shown]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  document.addEventListener("refreshed", draw);
  addEventListener("hashchange", draw);
  draw();
})();
