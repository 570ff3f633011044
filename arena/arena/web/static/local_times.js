// Shows each moment in the reader's own time zone. The server writes it in UTC.
"use strict";

(() => {
  const parts = { day: "numeric", month: "long", year: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" };
  const format = new Intl.DateTimeFormat("en-GB", { ...parts, timeZoneName: "short" });

  function localise() {
    for (const time of document.querySelectorAll("time[datetime]")) time.textContent = format.format(new Date(time.dateTime));
  }

  document.addEventListener("refreshed", localise);
  localise();
})();
