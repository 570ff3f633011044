// Moves a link's secret from the address into the form. It follows a #, so no server or proxy ever logs it.
"use strict";

(() => {
  const form = document.querySelector("main form");
  const field = form.elements.link;
  const newTeam = document.getElementById("new-team");

  function fitForm() {
    if (newTeam) newTeam.hidden = field.value.split("#").at(-1).trim().startsWith("invitation_");
  }

  function takeSecret() {
    if (/^#(link|join|invitation)_/.test(location.hash)) {
      field.value = location.hash.slice(1);
      document.getElementById("pasted").hidden = true;
      history.replaceState(null, "", location.pathname);
      // The form waits for a press, so that another site cannot sign its visitor in to a team of its choice.
      (form.elements.name ?? form.querySelector("button")).focus();
    }
    fitForm();
  }

  field.addEventListener("input", fitForm);
  addEventListener("hashchange", takeSecret);
  takeSecret();
})();
