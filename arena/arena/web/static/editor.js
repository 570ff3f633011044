// The editor on a team's page. What has not been submitted is kept for as long as the tab is open.
"use strict";

const botEditor = (() => {
  const MODES = { cpp: "c_cpp", go: "golang" };
  const data = JSON.parse(document.getElementById("editor-data").textContent);
  const form = document.getElementById("write");
  const language = form.elements.language;
  const holder = document.getElementById("editor");

  ace.config.set("useStrictCSP", true);
  ace.config.set("basePath", holder.dataset.files);
  const editor = ace.edit(holder, {
    useWorker: false,
    showPrintMargin: false,
    showFoldWidgets: false,
    fontSize: 14,
    wrap: true,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Your bot's code",
  });
  const submit = () => form.requestSubmit();
  editor.commands.addCommand({ name: "submit", bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" }, exec: submit });

  const source = () => data.sources[language.value];
  const draftKey = () => `draft/${data.team}/${source().origin}`;
  const isChanged = () => editor.getValue() !== source().text;

  function describe() {
    document.getElementById("origin").textContent = `${source().file}, ${isChanged() ? "changed from" : "as in"} ${source().origin}`;
  }

  /** Marks the line that the latest rejection blames, while the editor holds that very version. */
  function markLine() {
    const { line, of } = document.getElementById("latest").dataset;
    const applies = of === source().origin && !isChanged();
    editor.session.setAnnotations(applies ? [{ row: line - 1, text: "The failure is here.", type: "error" }] : []);
  }

  function keepDraft() {
    if (isChanged()) sessionStorage.setItem(draftKey(), editor.getValue());
    else sessionStorage.removeItem(draftKey());
    describe();
  }

  function open() {
    const session = ace.createEditSession(sessionStorage.getItem(draftKey()) ?? source().text);
    session.setOptions({ useWorker: false, wrap: true, newLineMode: "unix", mode: `ace/mode/${MODES[language.value] ?? language.value}` });
    session.on("change", keepDraft);
    editor.setSession(session);
    describe();
    markLine();
  }

  language.addEventListener("change", open);
  document.addEventListener("refreshed", markLine);
  // It is an edit like any other, so undo takes it back.
  document.getElementById("starter").addEventListener("click", () => editor.setValue(data.starters[language.value].text, -1));
  document.getElementById("sign-out").addEventListener("submit", () => sessionStorage.clear());
  open();

  return {
    data,
    /** The file to send, and what to do once the server has stored it under a label. */
    take() {
      const [id, key, text] = [language.value, draftKey(), editor.getValue()];
      const stored = (label) => {
        sessionStorage.removeItem(key);
        data.sources[id] = { ...data.sources[id], origin: label, text };
        keepDraft();
      };
      return { file: new File([text], source().file), stored };
    },
  };
})();
