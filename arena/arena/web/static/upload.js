// Sends the editor's text, or files that were chosen or dropped, as a new version.
"use strict";

(() => {
  const form = document.getElementById("write");
  const sending = document.getElementById("sending");
  const { team, junk, most_bytes: mostBytes } = botEditor.data;
  const JUNK = new RegExp(`^(${junk})$`);
  let isSending = false;

  function say(text, isTrouble = false) {
    sending.textContent = text;
    sending.className = isTrouble ? "fault" : "faint";
    if (isTrouble) sending.scrollIntoView({ block: "nearest" });
  }

  /** The server's answer. This is not `fetch`, which cannot tell how much has been sent. */
  function post(files) {
    const body = new FormData();
    for (const [path, file] of files) body.append(encodeURIComponent(path), file, "file");
    const request = new XMLHttpRequest();
    const query = { name: `${team}/${form.elements.bot.value}`, hidden: form.querySelector("[name=is_hidden]:checked") ? "1" : "" };
    request.open("POST", `${form.action}?${new URLSearchParams(query)}`);
    request.setRequestHeader("X-CSRF-Token", form.elements.csrf_token.value);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => say(`Sending: ${Math.floor((100 * loaded) / total)}%`);
    return new Promise((resolve) => {
      request.onloadend = () => {
        const lost = "No answer came, so it may not be stored. Send it again: the same files make no second version.";
        const tooLarge = "A proxy before the server refused the upload's size. The organiser can raise its limit.";
        resolve(request.response ?? { error: request.status === 413 ? tooLarge : lost });
      };
      request.send(body);
    });
  }

  /** `files` has pairs of a path and a file. */
  async function send(files, stored = () => {}) {
    if (isSending || !form.reportValidity()) return;
    if (!files.length) return say("There are no files in that.", true);
    if (files.reduce((sum, [, file]) => sum + file.size, 0) > mostBytes) {
      return say(`The upload is over the limit of ${mostBytes / 2 ** 20} MiB.`, true);
    }
    isSending = true;
    say("Sending.");
    const answer = await post(files);
    isSending = false;
    if (answer.error) return say(`Not submitted: ${answer.error}`, true);
    const label = `${answer.bot} v${answer.version}`;
    say(`${label} is stored${answer.practice ? ", for practice" : ""}.`);
    stored(label);
    document.getElementById("notice")?.remove();
    const address = new URL(location);
    address.searchParams.delete("edit");
    history.replaceState(null, "", address);
    await teamPage.refresh();
    document.getElementById("latest").scrollIntoView({ block: "nearest" });
  }

  async function filesUnder(entry) {
    if (JUNK.test(entry.name)) return [];
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
    const [reader, found] = [entry.createReader(), []];
    // A reader gives a folder's entries a batch at a time.
    for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      found.push(...(await Promise.all(batch.map(filesUnder))).flat());
    }
    return found;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { file, stored } = botEditor.take();
    send([[file.name, file]], stored);
  });

  for (const chooser of form.querySelectorAll("[type=file]")) {
    chooser.addEventListener("change", async () => {
      const files = [...chooser.files].map((file) => [file.webkitRelativePath || file.name, file]);
      await send(files.filter(([path]) => !path.split("/").some((part) => JUNK.test(part))));
      chooser.value = "";
    });
  }

  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const lightUp = (on) => document.getElementById("drop").classList.toggle("ready", on);
  document.addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), lightUp(true)));
  document.addEventListener("dragleave", () => lightUp(false));
  document.addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    lightUp(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const read = (entry, file) => (entry?.isDirectory ? filesUnder(entry) : [[file.name, file]]);
    try {
      await send((await Promise.all(items.map((item) => read(item.webkitGetAsEntry(), item.getAsFile())))).flat());
    } catch (error) {
      say(`The browser could not read that: ${error.message}`, true);
    }
  });
})();
