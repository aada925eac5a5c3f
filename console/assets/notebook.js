// A Jupyter notebook, cell by cell. Only SQL cells run and can be changed; the rest is kept as it came.
import { Editor } from './editor.js';
import { Outcome, RunButton, useRunner } from './results.js';
import { html, Icon, Problem } from './ui.js';

const newCell = () => ({ cell_type: 'code', metadata: { language: 'sql' }, source: '', outputs: [], execution_count: null });
const write = (notebook) => JSON.stringify(notebook, null, 1);
export const newNotebook = () => write({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells: [newCell()] });

function read(text) {
  try {
    const notebook = JSON.parse(text);
    return notebook.cells.every((cell) => cell.cell_type) ? notebook : null;
  } catch {
    return null;
  }
}

function NotebookCell({ cell, number, context, onChange, onRemove }) {
  const runner = useRunner();
  const source = [cell.source ?? ''].flat().join('');
  const [magic] = source.match(/^[ \t]*(%%(sql|bigquery)( .*)?\r?(\n|$)|%sql( |\r?\n|$))/) ?? [''];
  if (cell.cell_type !== 'code' || !(magic || cell.metadata?.language === 'sql')) {
    return html`<pre class="cell ${cell.cell_type === 'code' ? 'foreign' : 'prose'}">${source}</pre>`;
  }
  const sql = source.slice(magic.length);
  const run = () => runner.start({ ...context, sql });
  return html`
    <section class="cell card">
      <${Editor} label="SQL of cell ${number}" value=${sql} onRun=${run}
        onChange=${(text) => onChange({ ...cell, source: (magic && `${magic.trim()}\n`) + text })} />
      <div class="toolbar">
        <${RunButton} runner=${runner} onRun=${run} label="Run cell" />
        <button class="quiet" onClick=${onRemove}>Remove</button>
      </div>
      <${Outcome} runner=${runner} />
    </section>`;
}

export function Notebook({ text, context, onChange }) {
  const notebook = read(text);
  if (!notebook) return html`<${Problem} error=${{ message: 'This notebook is not in Jupyter’s format, so it can only be downloaded.' }} />`;
  const { cells } = notebook;
  const setCells = (next) => onChange(write({ ...notebook, cells: next }));
  return html`
    <div class="notebook">
      ${cells.map((cell, i) => html`
        <${NotebookCell} key="${i} of ${cells.length}" cell=${cell} number=${i + 1} context=${context}
          onChange=${(next) => setCells(cells.with(i, next))} onRemove=${() => setCells(cells.toSpliced(i, 1))} />`)}
      <button onClick=${() => setCells([...cells, newCell()])}><${Icon} name="plus" />SQL cell</button>
    </div>`;
}
