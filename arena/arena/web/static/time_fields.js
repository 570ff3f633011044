// Has the forms take times in the reader's own zone. Without this script they are in UTC, and say so.
"use strict";

for (const field of document.querySelectorAll("[type=datetime-local]")) {
  field.closest("label").querySelector("[data-zone]").textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (field.value) {
    const moment = new Date(`${field.value}Z`);
    field.value = new Date(moment - moment.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  }
  // The offset is that of the day which was chosen, since the clocks may change before it.
  field.form.addEventListener("formdata", ({ formData }) => formData.set("offset", -new Date(field.value).getTimezoneOffset() || 0));
}
