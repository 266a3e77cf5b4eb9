// Gives each command a button that copies it.
"use strict";

for (const command of document.querySelectorAll("pre.command")) {
  const text = command.textContent ?? "";
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(command.querySelector("code") ?? command); // there is no clipboard over plain HTTP
      button.textContent = "Selected";
    }
  });
  command.prepend(button);
}
