// Gives each command a button that copies it.
"use strict";

for (const command of document.querySelectorAll("pre.command")) {
  const code = command.querySelector("code") ?? command;
  const button = document.createElement("button");
  button.type = "button";
  button.className = "copy";
  button.textContent = "Copy";
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // There is no clipboard over plain HTTP.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  command.prepend(button);
}
