// Running the user's SQL, and showing what came of it.
import { run } from './api.js';
import { count, csv, plural } from './format.js';
import { changed, color, download, Empty, html, Icon, legend, Plot, Problem, useLayoutEffect, useRef, useState } from './ui.js';

const PAGE = 200;
const LONGEST_CELL = 500;
const MOST_POINTS = 1000;

export function useRunner(onAnswer) {
  const [state, setState] = useState({});
  const running = useRef(null);
  const cancel = () => running.current?.abort();
  useLayoutEffect(() => cancel, []);
  async function start(order) {
    if (running.current) return;
    const { signal } = running.current = new AbortController();
    setState({ running: true });
    try {
      const answer = await run(order, signal);
      setState({ answer: { ...answer, asOf: order.asOf } });
      onAnswer?.(answer);
    } catch (error) {
      setState(signal.aborted ? { cancelled: true } : { error });
    }
    running.current = null;
    changed();
  }
  return { ...state, start, cancel };
}

export const RunButton = ({ runner, onRun, label = 'Run' }) => (runner.running
  ? html`<button onClick=${runner.cancel}>Cancel</button>`
  : html`<button class="primary" title="Ctrl+Enter" onClick=${onRun}><${Icon} name="play" />${label}</button>`);

export function Cell({ value, numeric, changes }) {
  const text = value?.length > LONGEST_CELL ? `${value.slice(0, LONGEST_CELL)}…` : value;
  return html`<td class="${numeric ? 'number' : ''} ${changes ? 'changes' : ''}" title=${text?.length > 40 ? text : null}>${text ?? html`<span class="null">NULL</span>`}</td>`;
}

export const Headings = ({ columns }) => columns.map(({ name, numeric }) => html`<th scope="col" class=${numeric ? 'number' : ''}>${name}</th>`);

function Rows({ result: { columns, rows } }) {
  const [shown, setShown] = useState(PAGE);
  return html`
    <div class="scroll" tabindex="0" role="region" aria-label="Rows">
      <table class="grid data">
        <thead><tr><${Headings} columns=${columns} /></tr></thead>
        <tbody>${rows.slice(0, shown).map((row) => html`<tr>${row.map((value, i) => html`<${Cell} value=${value} numeric=${columns[i].numeric} />`)}</tr>`)}</tbody>
      </table>
      ${rows.length === 0 && html`<p class="aside">The query returned no rows.</p>`}
      ${rows.length > shown && html`<p class="aside"><button onClick=${() => setShown(shown + 5 * PAGE)}>Show more rows</button></p>`}
    </div>`;
}

// Picture labels the points with the first column, and draws each other column of numbers.
function Picture({ result, type }) {
  const rows = result.rows.slice(0, MOST_POINTS);
  const series = result.columns.map((column, i) => ({ ...column, i })).filter(({ numeric, i }) => numeric && i > 0);
  if (series.length === 0) return html`<${Empty} icon="table" title="Nothing to draw">A chart needs labels in the first column, and numbers in another.<//>`;
  const palette = ['accent', 'safe', 'travel', 'active', 'bad', 'muted'].map(color);
  const config = () => ({
    type,
    data: {
      labels: rows.map(([label]) => label ?? 'NULL'),
      datasets: series.map(({ name, i }, n) => ({
        label: name, data: rows.map((row) => (row[i] === null ? null : Number(row[i]))), maxBarThickness: 56, borderRadius: 3,
        backgroundColor: palette[n % palette.length], borderColor: palette[n % palette.length],
      })),
    },
    options: { plugins: { legend }, scales: { x: { grid: { display: false } } } },
  });
  return html`
    ${result.count > rows.length && html`<p class="aside">The chart shows the first ${count(rows.length)} rows.</p>`}
    <${Plot} label="Chart of the result" config=${config} dependencies=${[result, type]} />`;
}

function Answer({ answer }) {
  const { results, error, warnings = [], seconds, affected, asOf } = answer;
  const [index, setIndex] = useState(results.length - 1);
  const [view, setView] = useState('table');
  const result = results[index];
  const partial = result && result.count > result.rows.length;
  const time = `${seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`}${asOf ? ` · as of ${asOf}` : ''}`;
  return html`
    <${Problem} error=${error} />
    ${warnings.map((warning) => html`<div class="notice">${warning}</div>`)}
    ${(affected > 0 || !result && !error) && html`
      <p class="done"><${Icon} name="check" />${error ? 'Before the error:' : 'Done.'} ${plural(affected, 'row')} affected <span class="muted">· ${time}</span></p>`}
    ${result && html`
      <div class="toolbar">
        <div class="segments" role="group" aria-label="Show as">
          ${Object.entries({ table: 'Table', bar: 'Bars', line: 'Line' }).map(([id, title]) => html`
            <button aria-pressed=${view === id} onClick=${() => setView(id)}>${title}</button>`)}
        </div>
        ${results.length > 1 && html`
          <select aria-label="Result" value=${index} onChange=${({ target }) => setIndex(Number(target.value))}>
            ${results.map((_, i) => html`<option value=${i}>Result ${i + 1} of ${results.length}</option>`)}
          </select>`}
        <span class="muted grow">${partial && `First ${count(result.rows.length)} of `}${plural(result.count, 'row')} · ${time}</span>
        <button onClick=${() => download('result.csv', csv(result), 'text/csv')}>
          <${Icon} name="download" />${partial ? `CSV of the first ${count(result.rows.length)}` : 'CSV'}
        </button>
      </div>
      ${view === 'table' ? html`<${Rows} key=${index} result=${result} />` : html`<${Picture} result=${result} type=${view} />`}`}`;
}

export const Outcome = ({ runner, children }) => html`
  <section class="outcome" aria-label="Results" aria-busy=${Boolean(runner.running)}>
    ${runner.running && html`<p class="loading" role="status">Running…</p>`}
    ${runner.cancelled && html`<div class="notice" role="status">Cancelled. Whatever had already been committed stands.</div>`}
    <${Problem} error=${runner.error} />
    ${runner.answer && html`<${Answer} answer=${runner.answer} />`}
    ${!(runner.running || runner.cancelled || runner.error || runner.answer) && children}
  </section>`;
