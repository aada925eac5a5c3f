// The Retention page: how long each table's rows last, what they take up, and how the background jobs are doing.
import { name, query } from './api.js';
import { bytes, clock, count, DAY, day, duration, HOUR, instant, plural, sentence, when } from './format.js';
import { finds, NoSuchTable, NoTables, TablePane, useTables } from './tables.js';
import { Badge, color, Grid, html, Icon, legend, link, Loaded, Plot, useLoad } from './ui.js';

const FAIL_SAFE = 7 * DAY;
const MOST_BARS = 12;
const MOST_ROWS = 300;

const stages = [['Active', 'current_physical_bytes', 'active'], ['Time travel', 'time_travel_physical_bytes', 'travel'], ['Fail-safe', 'fail_safe_physical_bytes', 'safe']];
const total = (row) => stages.reduce((sum, [, column]) => sum + Number(row[column]), 0);

function Storage({ rows }) {
  const largest = rows.toSorted((a, b) => total(b) - total(a)).slice(0, MOST_BARS);
  const config = () => ({
    type: 'bar',
    data: {
      labels: largest.map((row) => `${row.table_schema}.${row.table_name}`),
      datasets: stages.map(([label, column, tone]) => ({
        label: `${label}: ${bytes(rows.reduce((sum, row) => sum + Number(row[column]), 0))}`, stage: label,
        data: largest.map((row) => Number(row[column])), backgroundColor: color(tone), maxBarThickness: 22,
      })),
    },
    options: {
      indexAxis: 'y',
      scales: { x: { stacked: true, ticks: { maxTicksLimit: 6, precision: 0, callback: bytes } }, y: { stacked: true, grid: { display: false } } },
      plugins: { legend, tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.stage}: ${bytes(raw)}` } } },
    },
  });
  return html`
    <section class="card">
      <h2>Storage${rows.length > MOST_BARS && html` <span class="muted">of the ${MOST_BARS} largest tables</span>`}</h2>
      <div style=${{ height: `${90 + 32 * largest.length}px` }}>
        <${Plot} label="Active, time travel and fail-safe bytes" config=${config} dependencies=${[JSON.stringify(rows)]} />
      </div>
    </section>`;
}

const jobColumns = [
  ['Started', (job) => when(job.start_time, true)], ['Table', (job) => [job.schema_name, job.table_name].filter(Boolean).join('.')],
  ['Job', (job) => sentence(job.operation_type.replaceAll('_', ' '))],
  ['Outcome', (job) => (job.operation_status === 'SUCCESSFUL'
    ? html`<${Badge} tone="active">Done<//> <span class="muted">${workOf(job)}</span>`
    : html`<${Badge} tone="bad">Failed<//> ${job.operation_status.replace('FAILED: ', '')}`), 'wraps'],
];

const workOf = (job) => Object.entries(JSON.parse(job.operation_metrics) ?? {})
  .filter(([key, value]) => key.startsWith('number_of_') && value > 0)
  .map(([key, value]) => plural(value, key.slice('number_of_'.length, -1).replaceAll('_', ' '))).join(', ');

// Jobs covers all tables if it is given none.
function Jobs({ schema = '', table = '', revision }) {
  const latest = (status) => query`
    SELECT * FROM system.storage.predictive_optimization_operations_history
    WHERE (${table} = '' OR schema_name = ${schema} AND table_name = ${table}) AND operation_status LIKE ${status} ORDER BY start_time DESC LIMIT 8`;
  const state = useLoad(() => Promise.all([latest('FAILED%'), latest('%')]), [schema, table, revision]);
  return html`
    <${Loaded} state=${state}>${([failed, recent]) => html`
      ${failed.length > 0 && html`<section class="card"><h2>Failed jobs</h2><${Grid} label="Failed jobs" columns=${jobColumns} rows=${failed} /></section>`}
      <section class="card">
        <h2>Recent jobs ${failed.length === 0 && recent.length > 0 && html`<${Badge} tone="active">None failed<//>`}</h2>
        ${recent.length > 0 ? html`<${Grid} label="Recent jobs" columns=${jobColumns} rows=${recent} />` : html`
          <p class="muted">No job has run yet. One runs when rows expire, or when deleted rows fall due for erasure.</p>`}
      </section>`}<//>`;
}

// LifeCycle follows a row that is dated now, if the table has a policy, and otherwise one that is deleted now.
function LifeCycle({ status, policy }) {
  const window = status.window_hours * HOUR;
  const steps = policy
    ? [['active', 'Active', policy.days * DAY, 'Dated now'], ['travel', 'Time travel', window, 'Expires']]
    : [['travel', 'Time travel', window, 'Deleted now'], ['safe', 'Fail-safe', FAIL_SAFE, 'Leaves the window']];
  let at = instant(status.now);
  const mark = (event, time) => html`<span class="mark"><strong>${event}</strong>${day(time)}, ${clock(time)}</span>`;
  return html`
    <ol class="life">
      ${steps.map(([tone, title, length, event]) => html`
        <li class=${tone} style=${{ flexGrow: length / HOUR }}>
          <span class="stage"><strong>${title}</strong> ${length ? duration(length) : 'no time'}</span>${mark(event, (at += length) - length)}
        </li>`)}
      <li><span class="stage"><strong>Erased</strong> within an hour</span>${mark('Due for erasure', at)}</li>
    </ol>
    <p class="muted">${policy
    ? html`Rows are deleted ${plural(policy.days, 'day')} after the time in their column <code>${policy.column}</code>. Under a policy, what is deleted skips fail-safe.`
    : 'This table has no row deletion policy. A deleted or replaced row can be read during time travel; in fail-safe only an administrator can recover it.'}</p>`;
}

async function loadRules({ table_schema: schema, table_name: table, table_type: type }) {
  const [[status], properties, options] = await Promise.all([
    query`SELECT *, NOW() AS now FROM system.storage.retention_status WHERE schema_name = ${schema} AND table_name = ${table} AND dropped_at IS NULL`,
    query`SHOW TBLPROPERTIES ${name(schema, table)}`,
    query`SELECT option_name, option_value FROM information_schema.table_options
      WHERE table_schema = ${schema} AND table_name = ${table} AND option_name LIKE '%expiration%'`,
  ]);
  const property = (key) => properties.find((row) => row.key === `autottl.${key}`)?.value;
  const policy = type !== 'SNAPSHOT' && property('expireInDays') && { days: property('expireInDays'), column: property('timestampColumn') };
  return { status, policy, options };
}

function Standing({ status }) {
  if (status.overdue_rows > 0) return html`<${Badge} tone="bad">${plural(status.overdue_rows, 'row')} overdue<//>`;
  if (status.expired_rows_waiting > 0) return html`<${Badge} tone="safe">${plural(status.expired_rows_waiting, 'expired row')} waiting<//>`;
  return html`<${Badge} tone="active">On time<//>`;
}

function OneTable({ row, revision }) {
  const { table_schema: schema, table_name: table } = row;
  const rules = useLoad(() => loadRules(row), [revision]);
  const facts = ({ status, options }) => [
    ['Readable since', when(status.earliest_time)], ['Next row expires', when(status.next_expiry) || 'None has an expiry'],
    ['Next erasure', when(status.next_erasure) || 'Nothing is waiting'], ['Also held by', status.held_by],
    ...options.map((option) => [sentence(option.option_name.replaceAll('_', ' ')), option.option_value]),
  ].filter(([, value]) => value);
  return html`
    <header class="heading">
      <div class="grow"><h1>${table}</h1><p class="muted">In ${schema} · ${plural(row.total_rows, 'row')}</p></div>
      <a class="button" href=${link('tables', schema, table)}><${Icon} name="undo" />Timeline</a>
    </header>
    <${Loaded} state=${rules}>${(loaded) => html`
      <section class="card">
        <h2>The life of a row <${Standing} status=${loaded.status} /></h2>
        <${LifeCycle} ...${loaded} />
        <dl class="facts">${facts(loaded).map(([term, value]) => html`<div><dt>${term}</dt><dd>${value}</dd></div>`)}</dl>
      </section>`}<//>
    <${Storage} rows=${[row]} />
    <${Jobs} schema=${schema} table=${table} revision=${revision} />`;
}

const statusColumns = [
  ['Table', (row) => html`<a href=${link('retention', row.schema_name, row.table_name)}>${row.schema_name}.${row.table_name}</a>`],
  ['Window', (row) => duration(row.window_hours * HOUR)], ['Next row expires', (row) => when(row.next_expiry) || '–'],
  ['Next erasure', (row) => when(row.next_erasure) || '–'], ['Standing', (row) => html`<${Standing} status=${row} />`],
];

function AllTables({ rows, revision }) {
  const statuses = useLoad(() => query`
    SELECT * FROM system.storage.retention_status WHERE dropped_at IS NULL
    ORDER BY overdue_rows DESC, expired_rows_waiting DESC, schema_name, table_name`, [revision]);
  return html`
    <header class="heading"><div><h1>Retention</h1><p class="muted">Choose a table to see the life of its rows.</p></div></header>
    <${Storage} rows=${rows} />
    <section class="card">
      <h2>Deadlines</h2>
      <${Loaded} state=${statuses}>${(list) => html`
        <${Grid} label="Deadlines" columns=${statusColumns} rows=${list.slice(0, MOST_ROWS)} />
        ${list.length > MOST_ROWS && html`<p class="aside">${count(list.length - MOST_ROWS)} more; those that are behind come first.</p>`}`}<//>
    </section>
    <${Jobs} revision=${revision} />`;
}

export function RetentionPage({ revision, schema, table }) {
  const tables = useTables(revision);
  const current = tables.data?.find(finds(schema, table));
  function body(rows) {
    if (current) return html`<${OneTable} key=${link(schema, table)} row=${current} revision=${revision} />`;
    if (table) return html`<${NoSuchTable} schema=${schema} table=${table} />`;
    return rows.length > 0 ? html`<${AllTables} rows=${rows} revision=${revision} />` : html`<${NoTables} />`;
  }
  return html`
    <div class="split">
      <${TablePane} page="retention" tables=${tables} current=${current}>
        <div class="row" aria-current=${!table}><a class="entry" href=${link('retention')}><${Icon} name="clock" /><span>All tables</span></a></div>
      <//>
      <main class="sheet">${tables.data && body(tables.data)}</main>
    </div>`;
}
