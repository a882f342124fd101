// Colours follow the page's text, so that any theme works. `:where` lets any rule of the page's win.
export const STYLES = `
:where(.reverie-chat) {
  --accent: var(--reverie-accent, #5b4bdb);
  --line: color-mix(in srgb, currentColor 18%, transparent);
  box-sizing: border-box; display: flex; flex-direction: column; height: 100%; min-height: 20rem;
  border: 1px solid var(--line); border-radius: 0.75rem; overflow: hidden;
}
:where(.reverie-log) {
  flex: 1; display: flex; flex-direction: column; gap: 0.75rem; padding: 1rem; overflow-y: auto;
}
:where(.reverie-empty) { margin: auto; text-align: center; opacity: 0.7; }
:where(.reverie-message) { max-width: 85%; align-self: flex-start; }
:where(.reverie-user) { align-self: flex-end; }
:where(.reverie-message p) {
  margin: 0; padding: 0.5rem 0.8rem; border-radius: 0.9rem; white-space: pre-wrap; overflow-wrap: anywhere;
  background: color-mix(in srgb, currentColor 8%, transparent);
}
:where(.reverie-user p) { background: var(--accent); color: white; }
:where(.reverie-recalled, .reverie-waiting) {
  display: block; margin: 0.25rem 0.8rem 0; font-size: 0.75em; opacity: 0.7;
}
:where(.reverie-error) {
  display: flex; gap: 0.75rem; align-items: center; justify-content: space-between; padding: 0.5rem 0.8rem;
  border: 1px solid #dc262680; border-radius: 0.5rem; background: #dc26261a;
}
:where(.reverie-composer) {
  display: flex; gap: 0.5rem; align-items: flex-end; padding: 0.75rem; border-top: 1px solid var(--line);
}
:where(.reverie-composer textarea, .reverie-chat button) {
  font: inherit; color: inherit; background: none; padding: 0.5rem 0.8rem;
  border: 1px solid var(--line); border-radius: 0.5rem;
}
:where(.reverie-composer textarea) {
  flex: 1; min-width: 0; max-height: 8lh; resize: none; field-sizing: content;
}
:where(.reverie-chat button) { cursor: pointer; }
:where(.reverie-composer [type=submit]) { background: var(--accent); border-color: transparent; color: white; }
:where(.reverie-chat button:disabled) { cursor: default; opacity: 0.5; }
`;
