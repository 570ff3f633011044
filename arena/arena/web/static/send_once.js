// A form is sent once, however often it is pressed. A second answer would replace the first, which may show a secret.
"use strict";

(() => {
  // After this long it may be pressed again, in case the first answer was lost.
  const PATIENCE_MS = 10000;
  let sent = -Infinity;

  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    if (Date.now() - sent < PATIENCE_MS) event.preventDefault();
    else sent = Date.now();
  });
  addEventListener("pageshow", () => (sent = -Infinity));
})();
