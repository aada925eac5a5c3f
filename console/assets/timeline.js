// The Tables page: a table's versions, the rows that each changed, and the way back.
import { execute, name, nameInQuotes, query, whole } from './api.js';
import { count, plural, sentence, when } from './format.js';
import { Cell, Headings } from './results.js';
import { finds, NoSuchTable, NoTables, TablePane, useTables } from './tables.js';
import { arrowKeys, Badge, Dialog, Empty, Field, html, Icon, link, Loaded, show, State, toast, useLoad, useState } from './ui.js';

const PAGE = 50;
const MOST_CHANGES = 500;

const readable = (entry) => entry?.state === 'current' || entry?.state === 'time_travel';

function Counts({ entry }) {
  const { numInsertedRows, numUpdatedRows, numDeletedRows } = JSON.parse(entry.operationmetrics);
  return [[numInsertedRows, 'active', 'inserted'], [numUpdatedRows, 'travel', 'updated'], [numDeletedRows, 'bad', 'deleted']]
    .map(([rows, tone, verb]) => rows > 0 && html`<${Badge} tone=${tone}>${count(rows)} ${verb}<//>`);
}

async function sizeAt(target, version) {
  const empty = execute`SELECT * FROM ${target} VERSION AS OF ${whole(version)} LIMIT 0`;
  const [[{ n }], { results: [{ columns }] }] = await Promise.all([query`SELECT COUNT(*) AS n FROM ${target} VERSION AS OF ${whole(version)}`, empty]);
  return { rows: n, columns: columns.map((column) => column.name) };
}

async function effectsOfRestore(target, version) {
  const [later] = await query`
    SELECT COUNT(*) AS versions, MAX(version) AS latest, SUM(operation IN ('ALTER TABLE', 'REPLACE TABLE', 'RESTORE')) AS definitions,
      SUM(operationMetrics->>'$.numInsertedRows') AS inserted, SUM(operationMetrics->>'$.numUpdatedRows') AS updated,
      SUM(operationMetrics->>'$.numDeletedRows') AS deleted
    FROM (DESCRIBE HISTORY ${target}) h WHERE version > ${whole(version)}`;
  const [now, then] = await Promise.all([sizeAt(target, later.latest), sizeAt(target, version)]);
  const only = (a, b) => a.columns.filter((column) => !b.columns.includes(column)).join(', ');
  return { ...later, now, past: then, lost: only(now, then), regained: only(then, now) };
}

const undone = (effects) => ['inserted', 'updated', 'deleted']
  .filter((verb) => effects[verb] > 0).map((verb) => `${plural(effects[verb], 'row')} ${verb}`).join(', ');

function Restore({ schema, table, entry }) {
  const target = name(schema, table);
  // The user hears of newer versions once, so that a table that is written all the time can still be restored.
  const [warned, setWarned] = useState(false);
  const effects = useLoad(() => effectsOfRestore(target, entry.version), [warned]);
  async function submit() {
    const [{ version }] = await query`DESCRIBE HISTORY ${target} LIMIT 1`;
    if (!warned && version !== effects.data.latest) {
      setWarned(true);
      throw new Error(`Someone has just written to ${table}. Restoring undoes that too, and whatever else is written before you confirm again.`);
    }
    const { warnings } = await execute`RESTORE TABLE ${target} TO VERSION AS OF ${whole(entry.version)}`;
    toast(`Restored ${table} to version ${entry.version}.`, warnings);
  }
  return html`
    <${Dialog} title="Restore ${table} to version ${entry.version}?" action="Restore" disabled=${!effects.data} submit=${submit}>
      <p><code>${schema}.${table}</code> will be as it was on ${when(entry.timestamp, true)}, for everyone.</p>
      <${Loaded} state=${effects}>${(e) => html`
        <ul class="effects">
          <li>It has <strong>${plural(e.now.rows, 'row')}</strong>, and will have <strong>${count(e.past.rows)}</strong>.</li>
          <li>This undoes ${plural(e.versions, 'later version')}${undone(e) && `: ${undone(e)}`}.</li>
          ${e.lost && html`<li>These columns go: <strong>${e.lost}</strong>.</li>`}
          ${e.regained && html`<li>These columns come back: <strong>${e.regained}</strong>.</li>`}
          ${e.definitions > 0 && html`<li>Its indexes and its row deletion policy go back too.</li>`}
        </ul>`}<//>
      <p class="muted">The restore is a new version, so it can be undone in turn.</p>
    <//>`;
}

function Clone({ schema, table, entry }) {
  const size = useLoad(() => sizeAt(name(schema, table), entry.version), []);
  async function submit(to) {
    const { warnings } = await execute`CREATE TABLE ${name(to.schema, to.table)} CLONE ${name(schema, table)} VERSION AS OF ${whole(entry.version)}`;
    if (warnings) toast(`Created ${to.table}.`, warnings);
    location.hash = link('tables', to.schema, to.table);
  }
  return html`
    <${Dialog} title="Clone version ${entry.version} of ${table}" action="Clone" submit=${submit}>
      <${Loaded} state=${size}>${({ rows }) => html`
        <p>This makes a new table with the <strong>${plural(rows, 'row')}</strong> of ${when(entry.timestamp, true)}. <code>${table}</code> does not change.</p>`}<//>
      <div class="pair">
        <${Field} label="Database" name="schema" defaultValue=${schema} required />
        <${Field} label="New table" name="table" defaultValue="${table}_v${entry.version}" required autofocus />
      </div>
    <//>`;
}

const changeKinds = { insert: ['active', 'Inserted'], delete: ['bad', 'Deleted'], update_preimage: ['', 'Before'], update_postimage: ['travel', 'After'] };

function Changes({ schema, table, entry }) {
  const version = whole(entry.version);
  const state = useLoad(() => execute`SELECT * FROM table_changes(${nameInQuotes(schema, table)}, ${version}, ${version}) LIMIT ${whole(MOST_CHANGES + 1)}`, []);
  function grid({ results: [{ columns, rows }] }) {
    if (rows.length === 0) return html`<${Empty} icon="table" title="No rows changed">This version changed only the table itself.<//>`;
    const kind = columns.findLastIndex((column) => column.name === '_change_type');
    const own = columns.slice(0, kind);
    const isPair = (before, after) => before?.[kind] === 'update_preimage' && after?.[kind] === 'update_postimage';
    return html`
      <div class="scroll" tabindex="0" role="region" aria-label="Changed rows">
        <table class="grid data">
          <thead><tr><th scope="col">Change</th><${Headings} columns=${own} /></tr></thead>
          <tbody>${rows.slice(0, MOST_CHANGES).map((row, n) => html`
            <tr class=${row[kind]}>
              <td><${Badge} tone=${changeKinds[row[kind]][0]}>${changeKinds[row[kind]][1]}<//></td>
              ${own.map(({ numeric }, i) => html`<${Cell} value=${row[i]} numeric=${numeric} changes=${isPair(rows[n - 1], row) && rows[n - 1][i] !== row[i]} />`)}
            </tr>`)}</tbody>
        </table>
        ${rows.length > MOST_CHANGES && html`<p class="aside">These are the first ${MOST_CHANGES}. <code>table_changes</code> gives them all.</p>`}
      </div>`;
  }
  return html`<${Loaded} state=${state}>${grid}<//>`;
}

function Version({ entry, previous, frozen, ...table }) {
  const restore = (to) => () => show(html`<${Restore} ...${table} entry=${to} />`);
  const { statement } = JSON.parse(entry.operationparameters);
  return html`
    <section class="version" aria-label="Version ${entry.version}">
      <header class="heading">
        <div class="grow">
          <h2>Version ${entry.version} <${State} of=${entry.state} /></h2>
          <p class="muted">${when(entry.timestamp, true)} by ${entry.username}</p>
        </div>
        ${readable(entry) && html`<button onClick=${() => show(html`<${Clone} ...${table} entry=${entry} />`)}>Clone</button>`}
        ${!frozen && entry.state === 'time_travel' && html`<button onClick=${restore(entry)}>Restore this version</button>`}
        ${!frozen && readable(previous) && html`<button class="primary" onClick=${restore(previous)}><${Icon} name="undo" />Restore to before this</button>`}
      </header>
      ${entry.usermetadata && html`<p class="message">${entry.usermetadata}</p>`}
      ${statement && html`<pre class="statement">${statement}</pre>`}
      ${readable(previous ?? entry) ? html`<${Changes} key=${entry.version} ...${table} entry=${entry} />` : html`
        <${Empty} icon="clock" title="Outside the time travel window">What this version changed can no longer be read.<//>`}
    </section>`;
}

function Timeline({ row, revision }) {
  const { table_schema: schema, table_name: table } = row;
  const [limit, setLimit] = useState(PAGE);
  const [chosen, choose] = useState({});
  const history = useLoad(() => query`DESCRIBE HISTORY ${name(schema, table)} LIMIT ${whole(limit + 1)}`, [limit, revision]);
  function body(entries) {
    // A new version, such as a restore's, takes the selection.
    const latest = entries[0]?.version;
    const index = chosen.latest === latest ? chosen.index : 0;
    return html`
      <div class="history">
        <ol class="timeline" aria-label="Versions" onKeyDown=${arrowKeys('button')}>
          ${entries.slice(0, limit).map((entry, i) => html`
            <li key=${entry.version} class=${entry.state}>
              <button aria-current=${i === index} onClick=${() => choose({ latest, index: i })}>
                <span><strong>${sentence(entry.operation)}</strong><span class="muted">v${entry.version}</span></span>
                <span class="muted">${entry.username} · ${when(entry.timestamp, true)}</span>
                <span><${Counts} entry=${entry} /></span>
              </button>
            </li>`)}
          ${entries.length > limit && html`<li><button onClick=${() => setLimit(limit * 2)}>Earlier versions…</button></li>`}
        </ol>
        ${entries[index] && html`
          <${Version} schema=${schema} table=${table} frozen=${row.table_type === 'SNAPSHOT'} entry=${entries[index]} previous=${entries[index + 1]} />`}
      </div>`;
  }
  return html`
    <header class="heading">
      <div class="grow"><h1>${table}</h1><p class="muted">In ${schema} · ${plural(row.total_rows, 'row')}</p></div>
      <a class="button" href=${link('retention', schema, table)}><${Icon} name="clock" />Retention</a>
    </header>
    <${Loaded} state=${history}>${body}<//>`;
}

export function TablesPage({ revision, schema, table }) {
  const tables = useTables(revision);
  const current = table ? tables.data?.find(finds(schema, table)) : tables.data?.[0];
  return html`
    <div class="split">
      <${TablePane} page="tables" tables=${tables} current=${current} />
      <main class="document">
        ${current && html`<${Timeline} key=${link(current.table_schema, current.table_name)} row=${current} revision=${revision} />`}
        ${!current && tables.data && (table ? html`<${NoSuchTable} schema=${schema} table=${table} />` : html`<${NoTables} />`)}
      </main>
    </div>`;
}
