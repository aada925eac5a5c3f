// The Dropped page: databases, tables, files and folders that can still come back.
import { execute, keyword, name, query, settings } from './api.js';
import { nameOf } from './filedialogs.js';
import { duration, instant, sentence, when } from './format.js';
import { changed, Dialog, Empty, Field, Grid, html, Icon, Loaded, show, State, toast, useLoad } from './ui.js';

const NAME_IN_USE = 1050;
const FOLDER_RULE = 50007;

async function tablesOf({ database }) {
  const rows = await query`SHOW TABLES DROPPED IN ${name(database)}`;
  return rows.map((row) => ({
    ...row, kind: 'TABLE', icon: 'table', title: `${database}.${row.name}`,
    undrop: (as = row.name) => execute`UNDROP TABLE ${name(database, row.name)} RENAME TO ${name(database, as)}`,
  }));
}

function fileOf(row) {
  const word = keyword(row.kind === 'FOLDER' ? 'FOLDER' : 'FILE');
  return {
    ...row, icon: row.kind, title: row.path, name: nameOf(row.path),
    undrop: (as) => (as ? execute`UNDROP ${word} ${row.path} RENAME TO ${as}` : execute`UNDROP ${word} ${row.path}`),
  };
}

async function loadDropped() {
  const [[{ now }], databases, schemas, files] = await Promise.all([query`SELECT NOW() AS now`, query`SHOW DATABASES`, query`SHOW SCHEMAS DROPPED`, query`SHOW FILES DROPPED`]);
  const tables = await Promise.all(databases.filter(({ database }) => !['information_schema', 'mysql'].includes(database)).map(tablesOf));
  const all = [
    ...tables.flat(),
    ...schemas.map((row) => ({ ...row, kind: 'DATABASE', icon: 'table', title: row.name, undrop: () => execute`UNDROP SCHEMA ${name(row.name)}` })),
    ...files.map(fileOf),
  ].sort((a, b) => b.dropped_at.localeCompare(a.dropped_at));
  // UNDROP takes the latest of a name.
  const named = Map.groupBy(all, (row) => `${row.kind === 'DATABASE'} ${row.kind === 'FOLDER'} ${row.title}`);
  for (const [latest] of named.values()) latest.latest = true;
  return all.map((row) => ({ ...row, left: instant(row.recoverable_until) - instant(now) }));
}

async function bringBack(row, as) {
  const { warnings } = await row.undrop(as);
  toast(`${as ?? row.title} is back.`, warnings);
  changed();
}

function tryToBringBack(row) {
  bringBack(row).catch((error) => {
    const inUse = error.number === NAME_IN_USE || (error.number === FOLDER_RULE && error.message.includes('RENAME TO'));
    if (!inUse) return toast(`${row.title} did not come back.`, [error.message]);
    return show(html`
      <${Dialog} title="Another ${row.path ? 'item' : 'table'} is called ${row.name}" action="Bring back" submit=${({ as }) => bringBack(row, as)}>
        <${Field} label="Bring it back as" name="as" defaultValue="${row.name}_undropped" required autofocus />
      <//>`);
  });
}

function Action({ row }) {
  if (row.state !== 'time_travel') return html`<span class="muted">Ask an administrator</span>`;
  if (!row.latest) return html`<span class="muted">The later one comes back first</span>`;
  return html`<button aria-label="Bring back ${row.title}" onClick=${() => tryToBringBack(row)}><${Icon} name="undo" />Bring back</button>`;
}

const columns = [
  ['Name', (row) => html`<${Icon} name=${row.icon} /> <strong>${row.title}</strong>`, 'wraps'], ['Kind', (row) => sentence(row.kind)],
  ['Dropped', (row) => when(row.dropped_at)],
  ['Can come back until', (row) => (row.state === 'time_travel'
    ? html`${when(row.recoverable_until)} <span class="muted">· ${duration(row.left)} left</span>` : html`<${State} of=${row.state} />`)],
  ['Due for erasure', (row) => when(row.erased_at)], ['', (row) => html`<${Action} row=${row} />`, 'actions'],
];

export function DroppedPage({ revision }) {
  const state = useLoad(loadDropped, [revision]);
  return html`
    <main class="sheet">
      <header class="heading"><div>
        <h1>Dropped</h1><p class="muted">Databases and tables, and files in the region “${settings.region}”. Each comes back with its history.</p>
      </div></header>
      <${Loaded} state=${state}>${(rows) => html`
        <section class="card">${rows.length > 0 ? html`<${Grid} label="Dropped" columns=${columns} rows=${rows} />` : html`
          <${Empty} icon="undo" title="Nothing was dropped">What you drop waits here for the length of its time travel window.<//>`}
        </section>`}<//>
    </main>`;
}
