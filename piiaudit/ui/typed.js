// Streamlit sends a field's text only when it is left. This sends notes in a pause, and any field before a reload.
{
  const NOTES = ".st-key-notes textarea";
  const show = () => {
    const field = document.querySelector(NOTES), state = document.querySelector(".notes-state");
    if (field && state) state.textContent = field.value === state.dataset.saved ? state.dataset.said : "Not saved yet…";
  };
  const send = (field) =>
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
  if (!window.watchesTyping) {
    window.watchesTyping = true;
    let pause;
    document.addEventListener("input", ({ target }) => {
      if (!target.matches(NOTES)) return;
      show();
      clearTimeout(pause);
      pause = setTimeout(() => send(target), 800);
    });
    window.addEventListener("beforeunload", () => document.activeElement?.blur());
  }
  show();
}
