// The list of tables beside the Tables and Retention pages.
import { query } from './api.js';
import { arrowKeys, Empty, html, Icon, link, Loaded, useLoad, useState } from './ui.js';

const MOST_LISTED = 300;

export const useTables = (revision) => useLoad(() => query`
  SELECT table_schema, table_name, table_type, total_rows, current_physical_bytes, time_travel_physical_bytes, fail_safe_physical_bytes
  FROM information_schema.table_storage WHERE NOT deleted ORDER BY table_schema, table_name`, [revision]);

export const finds = (schema, table) => (row) => row.table_schema === schema && row.table_name === table;

export const NoTables = () => html`
  <${Empty} icon="table" title="No tables yet">Create one on the <a href="#query">Query page</a>, or ask an administrator for a privilege on one.<//>`;

export const NoSuchTable = ({ schema, table }) => html`
  <${Empty} icon="table" title="There is no table ${schema}.${table}">If it was dropped, the <a href="#dropped">Dropped page</a> may bring it back.<//>`;

export function TablePane({ page, tables, current, children }) {
  const [filter, setFilter] = useState('');
  function list(rows) {
    const matches = rows.filter((row) => `${row.table_schema}.${row.table_name}`.toLowerCase().includes(filter.toLowerCase()));
    return html`
      ${[...Map.groupBy(matches.slice(0, MOST_LISTED), (row) => row.table_schema)].map(([schema, group]) => html`
        <h3>${schema}</h3>
        <ul>${group.map((row) => html`
          <li class="row" aria-current=${row === current}>
            <a class="entry" href=${link(page, schema, row.table_name)}><${Icon} name="table" /><span>${row.table_name}</span></a>
          </li>`)}</ul>`)}
      ${matches.length > MOST_LISTED && html`<p class="aside">Type a name to find the others.</p>`}
      ${matches.length === 0 && filter && html`<p class="aside">No table matches.</p>`}`;
  }
  return html`
    <aside class="pane" aria-label="Tables">
      <header><input type="search" placeholder="Find a table" aria-label="Find a table" onInput=${({ target }) => setFilter(target.value)} /></header>
      <div class="tree" onKeyDown=${arrowKeys('.entry')}>${children}<${Loaded} state=${tables}>${list}<//></div>
    </aside>`;
}
