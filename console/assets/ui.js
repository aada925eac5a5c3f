// The parts that every page is made of. Templates insert values as text, never as markup.

export const html = htm.bind(preact.h);
export const { useState, useEffect, useLayoutEffect, useRef } = preactHooks;

// useLoad runs load when a dependency changes. It keeps the last data meanwhile, and drops an answer that was overtaken.
export function useLoad(load, dependencies) {
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    let wanted = true;
    load().then((data) => wanted && setState({ data }), (error) => wanted && setState({ error }));
    return () => { wanted = false; };
  }, dependencies);
  return state;
}

export function useEvent(type, listener) {
  useLayoutEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  });
}

export function Loaded({ state, children }) {
  if (state.error) return html`<${Problem} error=${state.error} />`;
  return 'data' in state ? children(state.data) : html`<p class="loading" role="status">Loading…</p>`;
}

export const Problem = ({ error }) => error && html`
  <div class="notice problem" role="alert">${error.number && html`<strong>Error ${error.number}</strong>`} ${error.message}</div>`;

export const Empty = ({ icon, title, children }) => html`
  <div class="empty"><${Icon} name=${icon} /><h3>${title}</h3><p>${children}</p></div>`;

export const Badge = ({ tone, children }) => html`<span class="badge ${tone}">${children}</span>`;

const states = { current: ['active', 'Current'], time_travel: ['travel', 'Time travel'], fail_safe: ['safe', 'Fail-safe'], erased: ['', 'Erased'] };
export const State = ({ of }) => html`<${Badge} tone=${states[of][0]}>${states[of][1]}<//>`;

const icons = {
  FOLDER: 'M2 4.5a1 1 0 011-1h3l1.5 1.5H13a1 1 0 011 1v6a1 1 0 01-1 1H3a1 1 0 01-1-1z',
  QUERY: 'M5.5 5L2.5 8l3 3M10.5 5l3 3-3 3',
  NOTEBOOK: 'M4 2.5h8.5v11H4zM2.5 5.5h3M2.5 10.5h3M8 5.5h2.5',
  'DATA CANVAS': 'M2.5 2.5h4v4h-4zM9.5 9.5h4v4h-4zM4.5 6.5v5h5',
  'DATA PREPARATION': 'M2.5 3h11L9.5 8v5l-3-1.5V8z',
  table: 'M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13',
  people: 'M6 7.5a2.2 2.2 0 100-4.4 2.2 2.2 0 000 4.4zM2 13a4 3.5 0 018 0M10.5 3.3a2.2 2.2 0 010 4M12 10a3.5 3.5 0 012 3',
  clock: 'M8 14A6 6 0 108 2a6 6 0 000 12zM8 5v3l2 1.5',
  undo: 'M5.5 3.5l-3 3 3 3M2.5 6.5H10a3.25 3.25 0 010 6.5H7',
  play: 'M5 3l8 5-8 5z', plus: 'M8 3v10M3 8h10', chevron: 'M6 4l4 4-4 4', more: 'M3 8h.5M7.75 8h.5M12.5 8h.5',
  download: 'M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10', check: 'M3 8.5l3.5 3.5L13 4.5',
};
export const Icon = ({ name }) => html`<svg class="icon ${name === 'chevron' ? name : ''}" viewBox="0 0 16 16" aria-hidden="true"><path d=${icons[name]} /></svg>`;

export const Field = ({ label, hint, ...input }) => html`
  <label class="field"><span>${label}</span><input autocomplete="off" spellcheck="false" ...${input} />${hint && html`<small>${hint}</small>`}</label>`;

// Grid takes columns as [heading, what a row shows there, class].
export const Grid = ({ label, columns, rows }) => html`
  <table class="grid" aria-label=${label}>
    <thead><tr>${columns.map(([heading, , kind]) => html`<th scope="col" class=${kind}>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${columns.map(([, cell, kind]) => html`<td class=${kind}>${cell(row)}</td>`)}</tr>`)}</tbody>
  </table>`;

// useSubmit calls action with a form's fields, and keeps its failure.
export function useSubmit(action) {
  const [state, setState] = useState({});
  async function onSubmit(event) {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    try {
      await action(Object.fromEntries(new FormData(event.target)), event.target);
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return { ...state, onSubmit };
}

const announce = (type, detail) => dispatchEvent(new CustomEvent(type, { detail }));
export const show = (dialog) => announce('dialog', dialog);
export const toast = (message, warnings = []) => announce('toast', { message, warnings });
// changed makes the pages load their data again.
export const changed = () => announce('changed');

// Dialog closes after a submit that succeeds, unless it stays.
export function Dialog({ title, action, danger, disabled, stays, submit, children }) {
  const element = useRef();
  useLayoutEffect(() => element.current.showModal(), []);
  const form = useSubmit(async (...fields) => {
    await submit(...fields);
    changed();
    if (!stays) element.current?.close();
  });
  return html`
    <dialog ref=${element} aria-labelledby="dialog-title" onClose=${() => show(null)}>
      <form onSubmit=${form.onSubmit}>
        <h2 id="dialog-title">${title}</h2>
        ${children}
        <${Problem} error=${form.error} />
        <footer>
          <button type="button" onClick=${() => element.current.close()}>${action && !stays ? 'Cancel' : 'Close'}</button>
          ${action && html`<button class=${danger ? 'danger' : 'primary'} disabled=${disabled || form.busy}>${action}</button>`}
        </footer>
      </form>
    </dialog>`;
}

// Overlays holds the one dialog and the one message. A message with warnings stays until it is dismissed.
export function Overlays() {
  const [dialog, setDialog] = useState(null);
  const [note, setNote] = useState(null);
  useEvent('dialog', ({ detail }) => setDialog(detail));
  useEvent('toast', ({ detail }) => setNote(detail));
  useEvent('hashchange', () => note?.warnings.length === 0 && setNote(null));
  useEffect(() => {
    const timer = note?.warnings.length === 0 && setTimeout(() => setNote(null), 5000);
    return () => clearTimeout(timer);
  }, [note]);
  return html`${dialog}
    <div role="status">${note && html`
      <div class="toast"><div>${note.message}${note.warnings.map((warning) => html`<p>${warning}</p>`)}</div>
        <button onClick=${() => setNote(null)}>Dismiss</button></div>`}</div>`;
}

// Menu takes its choices as [label, action]; anything false among them is left out.
export function Menu({ label, choices, children }) {
  const list = useRef();
  function open({ currentTarget }) {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    list.current.showPopover({ source: currentTarget });
    Object.assign(list.current.style, { left: `${left}px`, top: `${Math.min(bottom + 4, innerHeight - list.current.offsetHeight - 8)}px` });
    list.current.firstChild.focus();
  }
  return html`
    <button class="menu-button" aria-haspopup="menu" aria-label=${label} onClick=${open}>${children}</button>
    <div ref=${list} popover="auto" class="menu" role="menu" onKeyDown=${arrowKeys('[role=menuitem]')}>
      ${choices.filter(Boolean).map(([text, action]) => html`
        <button role="menuitem" onClick=${() => { list.current.hidePopover(); action(); }}>${text}</button>`)}
    </div>`;
}

// arrowKeys moves the focus up and down among a list's elements.
export const arrowKeys = (selector) => (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches(selector)) return;
  event.preventDefault();
  const all = [...event.currentTarget.querySelectorAll(selector)];
  all[all.indexOf(event.target) + step]?.focus();
};

export function download(fileName, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

export const link = (...parts) => `#${parts.map(encodeURIComponent).join('/')}`;
export const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Plot draws a Chart.js configuration, again whenever a dependency changes.
export function Plot({ label, config, dependencies }) {
  const canvas = useRef();
  useEffect(() => {
    Object.assign(Chart.defaults, { color: color('muted'), borderColor: color('line'), animation: false, maintainAspectRatio: false });
    Chart.defaults.font.family = color('font');
    const chart = new Chart(canvas.current, config());
    return () => chart.destroy();
  }, dependencies);
  return html`<div class="plot"><canvas ref=${canvas} role="img" aria-label=${label}></canvas></div>`;
}
export const legend = { position: 'bottom', labels: { boxWidth: 10, boxHeight: 10 } };
