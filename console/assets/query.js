// The Query page: the open file, and the controls that run it. It stays in place behind the other pages.
import { execute, keyword, query, whole } from './api.js';
import { Editor } from './editor.js';
import { extensions, nameOf, parentOf, SaveAs, Share, Versions } from './filedialogs.js';
import { FilesPane } from './files.js';
import { sentence } from './format.js';
import { newNotebook, Notebook } from './notebook.js';
import { Outcome, RunButton, useRunner } from './results.js';
import { Badge, changed, Dialog, download, Empty, html, Icon, show, toast, useEvent, useLoad, useRef, useState } from './ui.js';

let opened = 0;

// An open file has a path once it is saved. text is what the editor holds, and content what was saved.
function blank(kind, folder) {
  const text = kind === 'NOTEBOOK' ? newNotebook() : '';
  return { key: ++opened, kind, folder, role: 'ADMIN', text, content: text };
}

// Unsaved text that has no file waits in the tab's storage, but only while the page reloads.
function firstFile(home) {
  const kept = JSON.parse(sessionStorage.getItem('scratch'));
  sessionStorage.removeItem('scratch');
  return kept?.home === home ? { ...blank(kept.kind, home), text: kept.text } : blank('QUERY', home);
}

const report = (error) => toast('That did not work.', [error.message]);

function When({ value, onChange }) {
  const start = () => query`SELECT DATE_FORMAT(NOW(), '%Y-%m-%dT%H:%i:%s') AS now`.then(([{ now }]) => onChange(now), report);
  return html`
    <button class="toggle" aria-pressed=${value !== null} onClick=${() => (value === null ? start() : onChange(null))}><${Icon} name="clock" />At a past time</button>
    ${value !== null && html`<input type="datetime-local" step="1" required aria-label="Past time" value=${value} onInput=${({ target }) => onChange(target.value)} />`}`;
}

function Query({ file, context, controls, onChange, onAnswer }) {
  const editor = useRef();
  const runner = useRunner(onAnswer);
  function run() {
    const sql = editor.current.getSelection() || editor.current.getValue();
    if (sql.trim()) runner.start({ ...context, sql });
  }
  return html`
    <${Editor} label="SQL" placeholder="Write SQL here" value=${file.text} onChange=${onChange} onRun=${run} handle=${editor} />
    <div class="toolbar"><${RunButton} runner=${runner} onRun=${run} />${controls}</div>
    <${Outcome} runner=${runner}>
      <${Empty} icon="table" title="Results appear here">
        <kbd>Ctrl</kbd> <kbd>Enter</kbd> runs the selection, or everything. <kbd>Ctrl</kbd> <kbd>S</kbd> saves.
      <//>
    <//>`;
}

export function QueryPage({ me, revision, hidden }) {
  const [file, setFile] = useState(() => firstFile(me.home));
  const [chosen, setDatabase] = useState('');
  const [asOf, setAsOf] = useState(null);
  const { data: databases = [] } = useLoad(async () => (await query`SHOW DATABASES`).map((row) => row.database), [revision]);
  const edit = (change) => setFile((old) => ({ ...old, ...change }));
  const unsaved = file.text !== file.content;
  const item = file.path && { ...file, name: nameOf(file.path) };

  const leave = (next) => (unsaved
    ? show(html`<${Dialog} title="Discard your changes?" action="Discard" danger submit=${next}><p>The editor holds text that is not saved.</p><//>`)
    : next().catch(report));
  const onNew = (kind, folder) => leave(async () => setFile(blank(kind, folder)));
  const onOpen = ({ path, role }, version) => leave(async () => {
    const [latest] = await query`SHOW FILE ${path}`;
    const [read] = version === undefined ? [latest] : await query`SHOW FILE ${path} VERSION AS OF ${whole(version)}`;
    setFile({ ...read, key: ++opened, role, text: read.content, latest: latest.version, earlier: read.version !== latest.version });
  });
  // A file that was dropped, or lies in another region, stays in the editor as unsaved text.
  const detach = () => file.path && edit({ path: null, folder: me.home, content: '', role: 'ADMIN', earlier: false });
  function onMoved(from, to) {
    if (`${file.path}/`.startsWith(`${from}/`)) to ? edit({ path: to + file.path.slice(from.length) }) : detach();
  }

  async function onSaved(path, version = 0) {
    const listed = path === file.path ? [] : await query`SHOW FILES IN ${parentOf(path)}`;
    edit({ path, version, latest: version, content: file.text, earlier: false, role: listed.find((row) => row.path === path)?.role ?? file.role });
    toast(`Saved “${nameOf(path)}”.`);
    changed();
  }
  const saveAs = () => show(html`<${SaveAs} kind=${file.kind} content=${file.text} folder=${file.folder ?? me.home} onSaved=${onSaved} />`);
  const writable = file.path && file.role !== 'VIEWER';
  async function saveAfter(version) {
    await execute`CREATE OR REPLACE ${keyword(file.kind)} ${file.path} AS ${file.text} AFTER VERSION ${whole(version)}`;
    await onSaved(file.path, Number(version) + 1);
  }
  async function onRefused(error) {
    const newest = (await query`SHOW FILE VERSIONS ${file.path}`).reduce((a, b) => (Number(a.version) > Number(b.version) ? a : b));
    if (Number(newest.version) === Number(file.latest)) throw error;
    show(html`
      <${Dialog} title="${newest.author} saved a newer version" action="Save mine after it" danger submit=${() => saveAfter(newest.version)}>
        <p>Your text lacks the changes up to version ${newest.version}. If you save it, they stay only under Versions.</p>
      <//>`);
  }
  function save() {
    if (!writable) saveAs();
    else if (unsaved || file.earlier) saveAfter(file.latest).catch(onRefused).catch(report);
  }
  useEvent('keydown', (event) => {
    if (hidden || event.key !== 's' || !(event.ctrlKey || event.metaKey) || document.querySelector('dialog')) return;
    event.preventDefault();
    save();
  });
  useEvent('beforeunload', (event) => unsaved && file.path && event.preventDefault());
  useEvent('pagehide', () => unsaved && !file.path && sessionStorage.setItem('scratch', JSON.stringify({ home: me.home, kind: file.kind, text: file.text })));
  useEvent('pageshow', ({ persisted }) => persisted && sessionStorage.removeItem('scratch'));

  const database = databases.includes(chosen) ? chosen : '';
  // A time that is half typed must fail, and not pass for the present.
  const context = { database, asOf: asOf === null ? '' : asOf.replace('T', ' ').replace(/ \d\d:\d\d$/, '$&:00') || 'an incomplete time' };
  const controls = html`
    <select aria-label="Database" value=${database} onChange=${({ target }) => setDatabase(target.value)}>
      <option value="">No database</option>${databases.map((name) => html`<option key=${name}>${name}</option>`)}
    </select>
    <${When} value=${asOf} onChange=${setAsOf} />`;
  const body = { key: file.key, context, onChange: (text) => edit({ text }) };
  const title = item?.name ?? `Untitled ${file.kind.toLowerCase()}`;
  return html`
    <div class="split" hidden=${hidden}>
      <${FilesPane} me=${me} revision=${revision} current=${file.path} onNew=${onNew} onOpen=${onOpen} onMoved=${onMoved} onRegion=${detach} />
      <main class="document">
        <header class="heading">
          <div class="grow">
            <h1>${title} ${unsaved && html`<${Badge}>Not saved<//>`}${file.earlier && html`<${Badge} tone="travel">An earlier version<//>`}</h1>
            ${item && html`<p class="muted">${sentence(file.kind)} in ${parentOf(file.path)} · version ${file.version}</p>`}
          </div>
          ${item && html`
            <button onClick=${() => show(html`<${Versions} item=${item} onOpen=${onOpen} />`)}>Versions</button>
            <button onClick=${() => download(title.includes('.') ? title : title + extensions[file.kind], file.text, 'application/octet-stream')}>Download</button>
            <button onClick=${() => show(html`<${Share} item=${item} />`)}><${Icon} name="people" />Share</button>`}
          <button title="Ctrl+S" disabled=${writable && !unsaved && !file.earlier} onClick=${save}>${item && !writable ? 'Save a copy' : 'Save'}</button>
        </header>
        ${file.kind === 'QUERY' && html`
          <${Query} ...${body} file=${file} controls=${controls} onAnswer=${(answer) => answer.database && setDatabase(answer.database)} />`}
        ${file.kind === 'NOTEBOOK' && html`<div class="toolbar">${controls}</div><${Notebook} ...${body} text=${file.text} />`}
        ${file.kind.startsWith('DATA') && html`<div class="whole"><${Editor} key=${file.key} label="Content" value=${file.text} sql=${false} readOnly /></div>`}
      </main>
    </div>`;
}
