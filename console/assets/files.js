// The files pane: the user's tree, the teams and what was shared, in one region.
import { query, settings, whole } from './api.js';
import { Drop, Move, NewFolder, NewTeam, Share, Upload, Versions } from './filedialogs.js';
import { arrowKeys, changed, Dialog, Field, html, Icon, Loaded, Menu, show, useLoad, useState } from './ui.js';

const PAGE = 100;

const additions = (folder, { onNew }) => [
  ['New query', () => onNew('QUERY', folder)], ['New notebook', () => onNew('NOTEBOOK', folder)],
  ['New folder', () => show(html`<${NewFolder} folder=${folder} />`)], ['Upload a file', () => show(html`<${Upload} folder=${folder} />`)],
];

function choicesFor(item, pane) {
  const [folder, admin] = [item.kind === 'FOLDER', item.role === 'ADMIN'];
  const dialog = (Kind, more) => () => show(html`<${Kind} item=${item} onMoved=${pane.onMoved} onOpen=${pane.onOpen} ...${more} />`);
  return [
    ...(folder && item.role !== 'VIEWER' ? additions(item.path, pane) : []),
    [admin ? 'Share' : 'Who has access', dialog(Share)], !folder && ['Versions', dialog(Versions)],
    admin && ['Rename', dialog(Move, { rename: true })], admin && ['Move', dialog(Move)], admin && ['Drop', dialog(Drop)],
  ];
}

function Item({ item, pane }) {
  const folder = item.kind === 'FOLDER';
  const [chosen, setOpen] = useState(null);
  const open = folder && (chosen ?? pane.current?.startsWith(`${item.path}/`) ?? false);
  const onKeyDown = ({ key }) => folder && (key === 'ArrowRight' || key === 'ArrowLeft') && setOpen(key === 'ArrowRight');
  return html`
    <li>
      <div class="row" aria-current=${pane.current === item.path}>
        <button class="entry" title=${item.path} aria-expanded=${folder ? open : null} onKeyDown=${onKeyDown}
          onClick=${() => (folder ? setOpen(!open) : pane.onOpen(item))}>
          ${folder ? html`<${Icon} name="chevron" />` : html`<span class="icon"></span>`}<${Icon} name=${item.kind} /><span>${item.name}</span>
        </button>
        <${Menu} label="Actions for ${item.name}" choices=${choicesFor(item, pane)}><${Icon} name="more" /><//>
      </div>
      ${open && html`<${Listing} path=${item.path} pane=${pane} empty="Empty" />`}
    </li>`;
}

function Listing({ path, pane, empty }) {
  const [limit, setLimit] = useState(PAGE);
  const state = useLoad(() => query`SHOW FILES IN ${path} LIMIT ${whole(limit + 1)}`, [path, limit, pane.revision]);
  return html`
    <${Loaded} state=${state}>${(items) => html`
      <ul>
        ${items.slice(0, limit).map((item) => html`<${Item} key=${item.path} item=${item} pane=${pane} />`)}
        ${items.length === 0 && html`<li class="aside">${empty}</li>`}
        ${items.length > limit && html`<li><button class="entry" onClick=${() => setLimit(limit * 2)}>Show more…</button></li>`}
      </ul>`}<//>`;
}

function Region({ onRegion }) {
  function submit({ region }) {
    localStorage.setItem('region', settings.region = region.trim().toLowerCase());
    onRegion();
  }
  return html`
    <${Dialog} title="Change region" action="Change" submit=${submit}>
      <${Field} label="Region" name="region" defaultValue=${settings.region} required autofocus maxlength="64"
        hint="Each region has a tree of its own. The first is called default." />
    <//>`;
}

export function FilesPane({ me, ...pane }) {
  const sections = [
    ['My files', me.home, 'Queries that you save appear here.'], ['Teams', '/Teams', 'You are in no team folder.'],
    ['Shared with me', '/Shared', 'Nothing is shared with you.'],
  ];
  return html`
    <aside class="pane" aria-label="Files">
      <header>
        <h2>Files</h2>
        <${Menu} label="New" choices=${[...additions(me.home, pane), ['New team folder', () => show(html`<${NewTeam} />`)], ['Refresh', changed]]}>
          <${Icon} name="plus" />New
        <//>
      </header>
      <div class="tree" key=${settings.region} onKeyDown=${arrowKeys('.entry')}>
        ${sections.map(([title, path, empty]) => html`<h3>${title}</h3><${Listing} path=${path} pane=${pane} empty=${empty} />`)}
      </div>
      <footer>
        <button class="quiet" onClick=${() => show(html`<${Region} onRegion=${pane.onRegion} />`)}>Region: <strong>${settings.region}</strong></button>
      </footer>
    </aside>`;
}
